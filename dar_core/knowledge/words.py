"""A word's row of the matrix: which classes the thing is or stands near, and how near."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dar_core.errors import InputError
from dar_core.maps.vocabulary import Vocabulary, spelling

WITHIN_M = (0.2, 5.0)
LONGEST_WORD, MOST_NAMES = 100, 3000
_LEAD_IN = re.compile(r"^((find|fetch|where is|where are|where's) )?((my|our|your|his|her|their|the|an?|some|any) )?")


@dataclass(frozen=True)
class Word:
    """Scores run from 0 to 1, by class. A thing with none may be anywhere."""

    name: str
    is_a: Mapping[str, float] = field(default_factory=dict)  # how well an object of the class will do for it
    near: Mapping[str, float] = field(default_factory=dict)  # how usual it is for the thing to be by one
    within_m: float = 1.0  # how far from it
    also: tuple[str, ...] = ()  # its other names
    source: str = ""  # who or what made the scores

    def __post_init__(self) -> None:
        for name in (self.name, *self.also):
            checked_word(name)
        for name, score in (*self.is_a.items(), *self.near.items()):
            if not 0 <= score <= 1:
                raise InputError(f"the score of {self.name}, by {name}, is {score:g}, but scores lie between 0 and 1.")
        if not WITHIN_M[0] <= self.within_m <= WITHIN_M[1]:
            raise InputError(
                f"{self.name} has within_m {self.within_m:g}, but that runs from {WITHIN_M[0]:g} to {WITHIN_M[1]:g}."
            )

    def __str__(self) -> str:
        is_a, near = (", ".join(f"{name} {score:g}" for name, score in each.items()) for each in (self.is_a, self.near))
        parts = [f"is {is_a}"] * bool(is_a) + [f"within {self.within_m:g} m of {near}"] * bool(near)
        return f"{self.name}: {'; '.join(parts) or 'may be anywhere'}. {self.source}".strip()

    @classmethod
    def from_fields(cls, name: str, fields: Mapping[str, Any], source: str = "") -> "Word":
        if strangers := fields.keys() - {"is", "near", "within_m", "also", "source"}:
            raise InputError(f"the word {name} has {min(strangers)!r}, which is no field of a word.")
        is_a, near = (
            {str(each): float(score) for each, score in fields.get(key, {}).items()} for key in ("is", "near")
        )
        also = fields.get("also", ())
        also = (also,) if isinstance(also, str) else tuple(map(str, also))
        return cls(name, is_a, near, float(fields.get("within_m", 1)), also, str(fields.get("source", source)))

    @property
    def fields(self) -> dict[str, Any]:
        scores = {"is": dict(self.is_a), "near": dict(self.near)}
        return {**scores, "within_m": self.within_m, "also": list(self.also), "source": self.source}

    def in_terms_of(self, vocabulary: Vocabulary) -> "Word":
        """Under the vocabulary's spellings, without zeros or the classes that it lacks."""
        is_a, near = (
            {vocabulary.classes[n]: score for name, score in scores.items() if score and (n := vocabulary.find(name))}
            for scores in (self.is_a, self.near)
        )
        return replace(self, is_a=is_a, near=near)


def checked_word(text: str) -> str:
    if not spelling(text) or len(text) > LONGEST_WORD or not text.isprintable():
        raise InputError(f"A target is 1 to {LONGEST_WORD} printable characters, not {text[:LONGEST_WORD]!r}.")
    return text


def bare(text: str) -> str:
    """What was typed, without the words round the thing's name: "Where are my keys?" gives "keys"."""
    plain = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").replace("_", " ").lower().split())
    return _LEAD_IN.sub("", plain.strip(" .?!\"'“”"))


def inflections(name: str) -> list[str]:
    """The name's plurals or, if it may be one, its singulars. Some are no words, and do no harm."""
    head, of, rest = name.partition(" of ")
    endings = [("$", "s"), ("(?<=[sxoh])$", "es"), ("y$", "ies"), ("fe?$", "ves")]
    endings += [("(?<!s)s$", ""), ("(?<=[sxoh])es$", ""), ("ies$", "y")]
    return [re.sub(old, new, head) + of + rest for old, new in endings if re.search(old, head)]


def is_plural(name: str) -> bool:
    return bool(re.search(r"[^su]s$", name.replace("_", " ").partition(" of ")[0]))
