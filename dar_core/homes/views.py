"""Partial views of a whole home: what a walk shows, or random patches."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dar_core.errors import InputError
from dar_core.maps.grid import Cell, Mask, as_cell, bounding_box, cells_of, grow, shrink, touching
from dar_core.maps.semantic_map import SemanticMap, reframe
from dar_core.maps.vocabulary import FLOOR, OUTSIDE

RANGE_M = 5.0
PATCHES = 16  # along the longer side


class Eye:
    """Looks all round in a whole home, and remembers in `seen` every cell that it has had in view."""

    def __init__(self, home: SemanticMap, range_m: float = RANGE_M) -> None:
        self.seen = np.zeros(home.shape, bool)
        self._opaque = home.blocks_view
        self._reach = home.cells(range_m)

    def look(self, cell: Cell) -> None:
        reach = self._reach
        rays, ray_of_cell, distance = _polar_tables(reach)
        top, left = cell[0] - reach, cell[1] - reach
        opaque = reframe(self._opaque, (slice(top, cell[0] + reach + 1), slice(left, cell[1] + reach + 1)), True)
        hits = opaque.ravel().take(rays)
        hits[:, -1] = True
        clear = (distance <= hits.argmax(axis=1).astype(np.int16).take(ray_of_cell)) & ~opaque
        visible = clear | (grow(clear) & opaque)
        height, width = self.seen.shape
        self.seen |= reframe(visible, (slice(-top, height - top), slice(-left, width - left)), False)


@cache
def _polar_tables(reach: int) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.int16]]:
    """In a square round the eye: the cells along each ray, and each cell's ray and distance."""
    count = 6 * reach
    angles, steps = np.arange(count) * math.tau / count, np.arange(reach + 1)
    rows, cols = (np.rint(np.outer(wave(angles), steps)).astype(np.intp) + reach for wave in (np.cos, np.sin))
    down, right = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    ray_of_cell = np.rint(np.arctan2(right, down) / math.tau * count).astype(np.intp) % count
    return rows * (2 * reach + 1) + cols, ray_of_cell, np.rint(np.hypot(down, right)).astype(np.int16)


def explore(rng: Generator, home: SemanticMap, range_m: float = RANGE_M) -> Iterator[SemanticMap]:
    """The growing map of an agent that starts anywhere and keeps moving to a nearby edge of what it has seen."""
    standing = shrink(home.labels == FLOOR, home.cells(0.15))
    starts = cells_of(standing)
    if not len(starts):
        raise InputError("This home has no floor to stand on.")
    eye = Eye(home, range_m)
    here = starts[rng.integers(len(starts))]
    eye.look(as_cell(here))
    while True:
        yield home.masked(eye.seen, as_cell(here))
        edges = cells_of(standing & eye.seen & touching(~eye.seen))
        if not len(edges):
            return
        options = edges[rng.integers(len(edges), size=6)]
        stride = options[np.abs(np.hypot(*(options - here).T) - home.cells(1.5)).argmin()] - here
        for share in (0.35, 0.7, 1.0):
            cell = as_cell(here + np.rint(share * stride))
            if standing[cell] and eye.seen[cell]:
                eye.look(cell)
        here = here + stride


def walked_view(rng: Generator, home: SemanticMap, share: float) -> SemanticMap:
    """The map once a walk has shown `share` of the floor."""
    enough = share * np.count_nonzero(home.labels == FLOOR)
    for view in explore(rng, home):
        if np.count_nonzero(view.labels == FLOOR) >= enough:
            break
    return view


def squared(home: SemanticMap) -> SemanticMap:
    """The home in the middle of the smallest square that holds it, as the patch protocol frames it."""
    box = bounding_box(home.labels != OUTSIDE)
    side = max(span.stop - span.start for span in box)
    top, left = ((span.start + span.stop - side) // 2 for span in box)
    return replace(home, position=None).reframed((slice(top, top + side), slice(left, left + side)), OUTSIDE)


def patch_side(home: SemanticMap) -> int:
    return math.ceil(max(home.shape) / PATCHES)


def patch_view(rng: Generator, home: SemanticMap, share: float) -> SemanticMap:
    """The home cut into 16 × 16 square patches, of which `share` are shown."""
    side = patch_side(home)
    shown = (rng.permutation(PATCHES**2) < share * PATCHES**2).reshape(PATCHES, PATCHES)
    return home.masked(shown.repeat(side, axis=0).repeat(side, axis=1)[: home.shape[0], : home.shape[1]])


def drawn_view(rng: Generator, home: SemanticMap) -> SemanticMap:
    """A part such as a person would paint or erase: whole rooms with their walls, or a rectangle."""
    shown: Mask = np.zeros(home.shape, bool)
    if home.rooms is not None and rng.random() < 0.6:
        kinds = np.flatnonzero(np.bincount(home.rooms.ravel())[1:]) + 1
        shown = grow(np.isin(home.rooms, rng.choice(kinds, rng.integers(1, 3))), home.cells(0.1))
    else:
        floor = cells_of(home.labels == FLOOR)
        shown[as_cell(floor[rng.integers(len(floor))])] = True
        shown[bounding_box(shown, home.cells(rng.uniform(1.5, 4.5)))] = True
        shown ^= rng.random() < 0.3
    return home.masked(shown)
