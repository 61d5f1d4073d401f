"""An unfurnished floor plan, generated or real."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np

from dar_core.errors import InputError
from dar_core.maps.grid import Labels
from dar_core.maps.semantic_map import SemanticMap

CELL_M = 0.05


def cells(metres: float) -> int:
    return round(metres / CELL_M)


class Room(IntEnum):
    """The values of a map's `rooms`."""

    NONE = 0
    LIVING = 1
    KITCHEN = 2
    BEDROOM = 3
    BATHROOM = 4
    CORRIDOR = 5
    DINING = 6
    OTHER = 7
    STUDY = 8


class Fixture(IntEnum):
    """The values of a plan's `fixtures` that furnishing acts on."""

    COUNTER = 4
    APPLIANCE = 5


@dataclass(frozen=True)
class Plan:
    """Walls and rooms in `shell`, and whatever is built in."""

    shell: SemanticMap
    fixtures: Labels

    @classmethod
    def load(cls, path: Path) -> "Plan":
        """Read a map that also has the arrays `rooms` and `fixtures`."""
        shell = SemanticMap.load(path)
        if shell.rooms is None or shell.cell_m != CELL_M:
            raise InputError(f"Cannot furnish {path.name}: a plan needs a 'rooms' array and cells of 5 cm.")
        with np.load(path) as arrays:
            return cls(shell, arrays.get("fixtures", np.zeros_like(shell.labels)))
