"""The example homes that ship with the package."""

from dataclasses import dataclass

from dar_core.maps.semantic_map import SemanticMap
from dar_core.resources import shipped


@dataclass(frozen=True)
class ExampleHome:
    whole: SemanticMap
    seen: SemanticMap
    target: str  # a class that the home has and `seen` does not show


def example_names() -> list[str]:
    return sorted(path.stem for path in shipped("assets", "homes").glob("*.npz"))


def load_example(name: str) -> ExampleHome:
    (partial,) = (path for path in shipped("assets", "partial").glob("*.npz") if path.stem.rpartition("_")[0] == name)
    whole = SemanticMap.load(shipped("assets", "homes", f"{name}.npz"))
    return ExampleHome(whole, SemanticMap.load(partial), partial.stem.rpartition("_")[2])
