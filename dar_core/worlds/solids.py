"""A whole map raised into three dimensions: each cell is a column of some height and colour."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dar_core.maps.catalogue import ORDINARY
from dar_core.maps.grid import Field, Labels
from dar_core.maps.palette import palette
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, WALL

CEILING_M = 2.5
LOW, CEILING = 253, 254  # kinds of column besides the labels: low furniture with no class, and what closes the view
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
        heights = np.full(256, ORDINARY.height_m, np.float32)
        heights[[FLOOR, WALL, CEILING]] = 0, CEILING_M, CEILING_M
        for label in range(FIRST_OBJECT, len(home.vocabulary)):
            heights[label] = home.vocabulary.thing(label).height_m
        colours = palette(home.vocabulary).copy()
        colours[list(_SURFACES)] = list(_SURFACES.values())
        return cls(kinds, heights, colours)
