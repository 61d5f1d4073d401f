"""The true geometry of a search: where the agent fits, where it would succeed, and how far that is."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import cycle, islice

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from dar_core.errors import InputError
from dar_core.homes.things import with_class
from dar_core.maps.grid import Cell, Field, Mask, as_cell, cells_of, nearest
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR
from dar_core.planning.marching import travel_times
from dar_core.worlds.world import RADIUS_M, SUCCESS_M

_SHORTEST_START_M = 1.5


class GoalGeometry:
    """One home and one target. It can serve any number of episodes.

    The target may be one of the home's `things`. Then `home` is the home with that one more class.
    """

    def __init__(self, home: SemanticMap, target: str, clearance_m: float = RADIUS_M) -> None:
        if home.vocabulary.find(target) not in map(home.vocabulary.find, home.objects):
            home = with_class(home, target)
        self.home, self.label = home, home.vocabulary.label(target)
        self.target = home.vocabulary.classes[self.label]
        things = home.labels == self.label
        floor = np.pad(home.labels == FLOOR, 1)
        self.fits: Mask = ndimage.distance_transform_edt(floor, home.cell_m)[1:-1, 1:-1] >= clearance_m
        # Distance to the target is measured over low furniture, but never through a wall.
        self.reach_m = travel_times(~home.blocks_view & home.known, things, home.cell_m, order=2)
        self.goal = self.fits & (self.reach_m <= SUCCESS_M)
        if not self.goal.any():
            raise InputError(f"The robot does not fit anywhere within {SUCCESS_M:g} m of the {self.target}.")
        self.remaining_m = travel_times(self.fits, self.goal, home.cell_m, order=2)

    @cached_property
    def largest_region(self) -> Mask:
        regions, _ = ndimage.label(self.fits)
        return np.asarray(regions == np.bincount(regions.ravel())[1:].argmax() + 1)

    def start_near(self, cell: Cell) -> Cell:
        """The nearest cell in which the agent fits and from which the target can be reached."""
        cell = self.home.checked_cell(cell)
        start = nearest(cells_of(np.isfinite(self.remaining_m)), cell)
        if np.hypot(*np.subtract(start, cell)) * self.home.cell_m > 2.0:
            raise InputError(f"No {self.target} can be reached from row {cell[0]}, column {cell[1]}, or from near it.")
        return start

    def random_start(self, rng: Generator) -> Cell:
        """A cell of the main floor some way from the target or, in a small home, as far as can be."""
        walks = np.where(np.isfinite(self.remaining_m) & self.largest_region, self.remaining_m, -1)
        if walks.max() < 0:
            raise InputError(f"The {self.target} is cut off from the home's main floor.")
        starts = cells_of(walks >= min(_SHORTEST_START_M, walks.max()))
        return as_cell(starts[rng.integers(len(starts))])

    def cell(self, point: Field) -> Cell:
        return as_cell((point / self.home.cell_m).clip(0, np.subtract(self.home.shape, 1)))

    @cached_property
    def remaining_anywhere_m(self) -> Field:
        """`remaining_m`, carried on over the floor that is too tight to stand on."""
        gap, closest = ndimage.distance_transform_edt(~self.fits, self.home.cell_m, return_indices=True)
        return np.asarray(self.remaining_m[tuple(closest)] + gap)


Start = tuple[GoalGeometry, Cell, float]  # with the heading in degrees


def random_starts(
    rng: Generator, home: SemanticMap, count: int, clearance_m: float = RADIUS_M, targets: Sequence[str] | None = None
) -> list[Start]:
    """Episodes that take in turn those of the `targets` that are within reach: by default, of the goal classes."""
    geometries, targets = [], home.vocabulary.goals if targets is None else targets
    for target in targets:
        with suppress(InputError):
            geometry = GoalGeometry(home, target, clearance_m)
            if (geometry.goal & geometry.largest_region).any():
                geometries.append(geometry)
    if not geometries:
        raise InputError(f"This home has none of the goals within reach ({', '.join(targets) or 'it has none'}).")
    return [
        (geometry, geometry.random_start(rng), round(rng.uniform(0, 360), 1))
        for geometry in islice(cycle(geometries), count)
    ]
