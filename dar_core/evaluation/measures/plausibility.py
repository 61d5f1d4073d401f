"""Whether the imagined part of a map looks like a home."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from dar_core.maps.grid import Labels, Mask, grow, touching
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, OUTSIDE, UNKNOWN

SPECK_M2 = 0.04
_EDGE_M, _OPENING_M = 0.5, 0.25
_OVERSIZED = 4  # times a typical piece's area


@dataclass(frozen=True)
class Plausibility:
    """Counts of imagined cells, as (faulty, all), so that they can be pooled over maps."""

    specks: tuple[int, int]  # furniture in pieces under SPECK_M2, things that are small anyway aside
    oversized: tuple[int, int]  # furniture in pieces far larger than their kind
    cut_off: tuple[int, int]  # floor that cannot be reached from the seen floor
    open_edge: tuple[int, int]  # the floor's edge that meets the outside with no wall

    @property
    def plausibility(self) -> float:
        """From 0 to 1: the product of the sound shares."""
        return math.prod(1 - faulty / max(total, 1) for faulty, total in vars(self).values())


def is_cut_off(seen: SemanticMap, completed: Labels) -> bool:
    """Whether an imagined room runs into the edge of what was imagined, with no wall."""
    beyond = np.pad(completed == UNKNOWN, 1, constant_values=True)
    at_edge = beyond | (grow(beyond, seen.cells(_EDGE_M)) & np.pad(completed == OUTSIDE, 1))
    open_side = touching(at_edge)[1:-1, 1:-1] & (completed == FLOOR) & ~seen.known
    return bool(np.count_nonzero(open_side) >= seen.cells(_OPENING_M))


def plausibility(seen: SemanticMap, completed: Labels) -> Plausibility:
    imagined, floor = ~seen.known, completed == FLOOR
    specks, oversized, furniture, sizeable = np.zeros((4, *seen.shape), bool)
    for label in np.unique(completed[(completed >= FIRST_OBJECT) & (completed != UNKNOWN)]).tolist():
        pieces, _ = ndimage.label(completed == label)
        areas = (np.bincount(pieces.ravel()) * seen.cell_m**2)[pieces] * (pieces > 0)
        thing = seen.vocabulary.thing(label)
        oversized |= areas > _OVERSIZED * max(thing.area_m2, 0.25)
        furniture |= pieces > 0
        if not thing.is_small:
            sizeable |= pieces > 0
            specks |= (pieces > 0) & (areas < SPECK_M2 - 1e-9)
    regions, _ = ndimage.label(floor)
    anchors = regions[seen.labels == FLOOR]
    reached = np.isin(regions, anchors if anchors.size else np.bincount(regions[floor], minlength=1).argmax())
    edge = floor & touching(~floor & (completed != UNKNOWN))

    def counts(faulty: Mask, among: Mask) -> tuple[int, int]:
        return int(np.count_nonzero(faulty & among & imagined)), int(np.count_nonzero(among & imagined))

    return Plausibility(
        specks=counts(specks, sizeable),
        oversized=counts(oversized, furniture),
        cut_off=counts(~reached, floor),
        open_edge=counts(touching(completed == OUTSIDE), edge),
    )
