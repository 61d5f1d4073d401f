"""The classes that a map's labels stand for."""

import re
from dataclasses import dataclass
from functools import cached_property

from dar_core.errors import InputError
from dar_core.maps.catalogue import CATALOGUE, ORDINARY, Thing

OUTSIDE, FLOOR, WALL = 0, 1, 2
FIRST_OBJECT = 3
UNKNOWN = 255
_MOST_CLASSES, _LONGEST_NAME = 250, 100

_SYNONYMS = {
    "sofa": "couch",
    "plant": "pottedplant",
    "tvmonitor": "tv",
    "television": "tv",
    "table": "diningtable",
    "fridge": "refrigerator",
    "basin": "sink",
}


def spelling(name: str) -> str:
    """A name without its case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", "", name.casefold())


def _meaning(name: str) -> str:
    return _SYNONYMS.get(spelling(name), spelling(name))


_THINGS = {_meaning(name): thing for name, thing in CATALOGUE.items()}


@dataclass(frozen=True)
class Vocabulary:
    """Class names by label: outside, floor and wall, then the objects."""

    classes: tuple[str, ...]

    def __post_init__(self) -> None:
        if not FIRST_OBJECT <= len(self) <= _MOST_CLASSES:
            raise InputError(f"There must be {FIRST_OBJECT} to {_MOST_CLASSES} classes, not {len(self)}.")
        spelt = [spelling(name) for name in self.classes]
        for name, short in zip(self.classes, spelt):
            if not short or len(name) > _LONGEST_NAME or not name.isprintable():
                raise InputError(f"A class name is 1 to {_LONGEST_NAME} printable characters, not {name[:80]!r}.")
            if spelt.count(short) > 1:
                raise InputError(f"The class {name!r} is named twice.")

    @classmethod
    def of(cls, *objects: str) -> "Vocabulary":
        return cls(("outside", "floor", "wall", *objects))

    @classmethod
    def parse(cls, text: str) -> "Vocabulary":
        """From "gibson", "hm3d" or "mp3d", or from object classes with commas between."""
        if spelling(text) in NAMED:
            return NAMED[spelling(text)]
        if len(objects := [name.strip() for name in text.split(",") if name.strip()]) < 2:
            raise InputError(f"Classes are {', '.join(NAMED)}, or two or more names with commas between; not {text!r}.")
        return cls.of(*objects)

    def __len__(self) -> int:
        return len(self.classes)

    def __str__(self) -> str:
        return next((f"the {name} classes" for name, each in NAMED.items() if each == self), ", ".join(self.objects))

    @property
    def objects(self) -> tuple[str, ...]:
        return self.classes[FIRST_OBJECT:]

    @property
    def goals(self) -> tuple[str, ...]:
        """The classes that a benchmark searches for."""
        return self.objects[:6] if self == GIBSON else self.objects

    def find(self, name: str) -> int | None:
        """The label of an object class, in any case or spacing, or by a common synonym."""
        spelt, meant = self._labels
        return spelt.get(spelling(name)) or meant.get(_meaning(name))

    def label(self, name: str) -> int:
        if (label := self.find(name)) is None:
            raise InputError(f"Unknown target {name!r}. Choose one of: {', '.join(self.objects)}.")
        return label

    def thing(self, label: int) -> Thing:
        """What is known of an object class."""
        return _THINGS.get(_meaning(self.classes[label]), ORDINARY)

    @cached_property
    def _labels(self) -> list[dict[str, int]]:
        numbered = list(enumerate(self.objects, FIRST_OBJECT))
        return [{key(name): label for label, name in numbered} for key in (spelling, _meaning)]


GIBSON = Vocabulary.of(
    *("chair", "couch", "potted plant", "bed", "toilet", "tv", "dining-table", "oven", "sink"),
    *("refrigerator", "book", "clock", "vase", "cup", "bottle"),
)
HM3D = Vocabulary.of("chair", "bed", "plant", "toilet", "tv_monitor", "sofa")
MP3D = Vocabulary.of(
    *("chair", "table", "picture", "cabinet", "cushion", "sofa", "bed", "chest_of_drawers", "plant", "sink", "toilet"),
    *("stool", "towel", "tv_monitor", "shower", "bathtub", "counter", "fireplace", "gym_equipment", "seating"),
    "clothes",
)
NAMED = {"gibson": GIBSON, "hm3d": HM3D, "mp3d": MP3D}
