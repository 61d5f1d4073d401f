"""What is searched for: one of the network's classes, or any word that the matrix has a row for."""

from dataclasses import dataclass

from dar_core.knowledge.lexicon import Lexicon
from dar_core.knowledge.words import Word, is_plural
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, Vocabulary

_SURELY = 0.9  # an object with this score for a word simply is that thing


@dataclass(frozen=True, eq=False)
class Target:
    """A class is a target that is that class, and stands near nothing. Scores are by the network's labels."""

    name: str
    is_a: dict[int, float]
    near: dict[int, float]
    label: int | None  # on a map that has a class for it, so that seen ground shows whether it is there
    word: Word
    lexicon: Lexicon

    @classmethod
    def named(cls, text: str, lexicon: Lexicon, on_map: Vocabulary | None = None) -> "Target":
        """`on_map` is the map's vocabulary, which may have more classes after the network's. Raises `UnknownWord`."""
        word, on_map = lexicon.word(text), on_map or lexicon.vocabulary
        is_a, near = (
            {lexicon.vocabulary.label(name): score for name, score in scores.items()}
            for scores in (word.is_a, word.near)
        )
        own = (n for n, name in enumerate(on_map.objects, FIRST_OBJECT) if lexicon.same(word, name))
        label = on_map.find(text) or next(own, None)
        return cls(on_map.classes[label] if label else word.name, is_a, near, label, word, lexicon)

    @property
    def is_class(self) -> bool:
        """Whether the network has a class for it."""
        return self.label is not None and self.label < len(self.lexicon.vocabulary)

    @property
    def pull(self) -> dict[int, float]:
        """The classes that global bias raises, strongest first. Their weights add up to 1, if there are any."""
        scores = {label: max(self.is_a.get(label, 0), self.near.get(label, 0)) ** 2 for label in self.is_a | self.near}
        return {label: scores[label] / sum(scores.values()) for label in sorted(scores, key=lambda n: -scores[n])}

    @property
    def leading(self) -> int:
        """The one label that best stands for it in a prediction. For a thing that may be anywhere, the floor's."""
        return next(iter(self.pull), FLOOR)

    @property
    def satisfied_by(self) -> list[int]:
        """The classes of which any object is this thing: chairs and couches, for somewhere to sit."""
        return [label for label, score in self.is_a.items() if score >= _SURELY]

    @property
    def area_m2(self) -> float:
        """Of a typical piece."""
        return Vocabulary.of(self.name).thing(FIRST_OBJECT).area_m2

    @property
    def notes(self) -> list[str]:
        """That a language model was asked, if one was."""
        return (
            [] if self.lexicon.find(self.word.name) else [f"The row for {self.word.name!r} is new. {self.word.source}"]
        )

    def is_called(self, name: str) -> bool:
        """Whether this is one of its names, as a scene's category or a list of things may spell it."""
        return self.lexicon.same(self.word, name)

    def doing(self, singular: str, plural: str) -> str:
        """The start of a sentence, as in "The keys are"."""
        return f"The {self.name} {plural if is_plural(self.name) else singular}"
