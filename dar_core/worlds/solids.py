"""A whole map raised into three dimensions: each cell is a column of some height and colour."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dar_core.maps.grid import Field, Labels
from dar_core.maps.palette import palette
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, WALL

CEILING_M = 2.5
LOW, CEILING = 253, 254  # kinds of column besides the labels: low furniture with no class, and what closes the view
_HEIGHTS_M = {
    "chair": 0.82,
    "couch": 0.8,
    "potted plant": 1.0,
    "bed": 0.55,
    "toilet": 0.7,
    "tv": 1.15,
    "dining-table": 0.75,
    "oven": 0.85,
    "sink": 0.82,
    "refrigerator": 1.8,
    "book": 1.0,
    "clock": 1.05,
    "vase": 1.0,
    "cup": 0.85,
    "bottle": 1.0,
}
_OTHER_HEIGHT_M = 0.72
_SURFACES = {FLOOR: (196, 164, 124), WALL: (242, 234, 219), LOW: (150, 140, 132), CEILING: (246, 245, 242)}


@dataclass(frozen=True, eq=False)
class Solids:
    kinds: Labels  # by cell
    heights: Field  # by kind
    colours: NDArray[np.uint8]  # by kind

    @classmethod
    def of(cls, home: SemanticMap) -> "Solids":
        """The outside and the unknown become wall."""
        furnished = home.known & (home.labels >= FIRST_OBJECT)
        kinds = np.where(furnished | (home.labels == FLOOR), home.labels, np.uint8(WALL))
        kinds[(home.labels == WALL) & ~home.blocks_view] = LOW
        heights = np.full(256, _OTHER_HEIGHT_M, np.float32)
        heights[[FLOOR, WALL, CEILING]] = 0, CEILING_M, CEILING_M
        for label, name in enumerate(home.vocabulary.objects, FIRST_OBJECT):
            heights[label] = _HEIGHTS_M.get(name, _OTHER_HEIGHT_M)
        colours = palette()
        colours[list(_SURFACES)] = list(_SURFACES.values())
        return cls(kinds, heights, colours)
