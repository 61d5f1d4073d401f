"""The example homes that ship with the package."""

from dataclasses import dataclass

from dar_core.errors import InputError
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import GIBSON, Vocabulary
from dar_core.resources import shipped


@dataclass(frozen=True)
class ExampleHome:
    whole: SemanticMap
    seen: SemanticMap
    target: str  # a class that the home has and `seen` does not show


def example_names() -> list[str]:
    return sorted(path.stem for path in shipped("assets", "homes").glob("*.npz"))


def load_example(name: str, vocabulary: Vocabulary = GIBSON) -> ExampleHome:
    """Objects that the vocabulary has no class for become plain furniture."""
    if name not in example_names():
        raise InputError(f"There is no example called {name!r}.")
    (partial,) = (path for path in shipped("assets", "partial").glob("*.npz") if path.stem.rpartition("_")[0] == name)
    whole, seen = (
        SemanticMap.load(path).in_terms_of(vocabulary, lossy=True)
        for path in (shipped("assets", "homes", f"{name}.npz"), partial)
    )
    label = vocabulary.find(partial.stem.rpartition("_")[2])
    return ExampleHome(whole, seen, vocabulary.classes[label] if label else (whole.objects or vocabulary.objects)[0])
