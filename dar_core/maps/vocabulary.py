"""The classes that a map's labels stand for."""

import re
from dataclasses import dataclass

from dar_core.errors import InputError

OUTSIDE, FLOOR, WALL = 0, 1, 2
FIRST_OBJECT = 3
UNKNOWN = 255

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


@dataclass(frozen=True)
class Vocabulary:
    """Class names by label: outside, floor and wall, then the objects."""

    classes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def objects(self) -> tuple[str, ...]:
        return self.classes[FIRST_OBJECT:]

    def label(self, name: str) -> int:
        """The label of an object class, in any case or spacing, or by a common synonym."""
        labels = {spelling(known): label for label, known in enumerate(self.objects, FIRST_OBJECT)}
        typed = spelling(name)
        for candidate in (typed, _SYNONYMS.get(typed)):
            if candidate in labels:
                return labels[candidate]
        raise InputError(f"Unknown target {name!r}. Choose one of: {', '.join(self.objects)}.")


GIBSON = Vocabulary(
    (
        *("outside", "floor", "wall"),
        *("chair", "couch", "potted plant", "bed", "toilet", "tv", "dining-table", "oven", "sink"),
        *("refrigerator", "book", "clock", "vase", "cup", "bottle"),
    )
)
