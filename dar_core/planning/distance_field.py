"""How the agent can get about on the map that it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from dar_core.maps.frontiers import Frontier
from dar_core.maps.grid import NEIGHBOURHOOD, Cell, Cells, Field, Mask, as_cell, bounding_box, grow, nearest
from dar_core.maps.vocabulary import WALL
from dar_core.planning.free_space import OPEN, FreeSpace
from dar_core.planning.marching import clearance_speed, descend, travel_times

_SMALLEST_SHARE = 0.6  # of a typical piece's area: no real one is smaller


@dataclass(frozen=True, eq=False)
class Option:
    """A frontier that can be reached."""

    frontier: Frontier
    cell: Cell  # where to stand
    walk_m: float  # slow going near obstacles counts for more
    region: int = OPEN  # the unseen space that it leads into


class DistanceField:
    """Travel times from `start`, for a body that keeps to seen floor. `unknown_speed` opens the unknown too."""

    def __init__(self, space: FreeSpace, start: Cell, unknown_speed: Field | None = None) -> None:
        self.space, self.seen, self.start = space, space.seen, start
        speed = space.floor if unknown_speed is None else np.where(self.seen.known, space.floor, unknown_speed)
        passable = (space.fits | space.way_out(start)) & (speed > 0)
        self._speed = np.zeros(self.seen.shape)
        self._speed[passable] = speed[passable] * clearance_speed(space.clearance_m[passable])

    @cached_property
    def times(self) -> Field:
        return travel_times(self._speed, self.start, self.seen.cell_m)

    @property
    def regions(self) -> NDArray[np.int32]:
        """For each unknown cell, the number of the unseen space that it is in, or 0 in a crack."""
        return self._regions[1]

    @cached_property
    def _regions(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        return self.space.regions(np.isfinite(self.times))

    def path_to(self, cell: Cell) -> list[Cell]:
        return descend(self.times, cell)[::-1]

    def reachable(self, frontiers: Sequence[Frontier]) -> list[Option]:
        """The frontiers that can be stood on, each at its cell that is nearest to its middle."""
        options = []
        for frontier, cells in self._reached(frontiers):
            cell = nearest(cells, frontier.position)
            options.append(Option(frontier, cell, float(self.times[cell])))
        return options

    def ways_in(self, frontiers: Sequence[Frontier], target: int) -> list[Option]:
        """Those through which the body can enter an unseen space with room for the target."""
        if not (reached := self._reached(frontiers)):
            return []
        fitting, swept = self._regions
        room_m2 = np.bincount(swept.ravel(), minlength=fitting.max() + OPEN + 1) * self.seen.cell_m**2
        room_m2[0], room_m2[OPEN] = 0, np.inf
        ways = []
        for frontier, cells in reached:
            around = self.seen.clipped(cells[:, None] + NEIGHBOURHOOD)
            beside = fitting[around[..., 0], around[..., 1]]
            region = int(beside.flat[room_m2[beside].argmax()])
            if room_m2[region] >= _SMALLEST_SHARE * self.seen.vocabulary.thing(target).area_m2:
                cell = nearest(cells[(beside == region).any(axis=1)], frontier.position)
                ways.append(Option(frontier, cell, float(self.times[cell]), region))
        return ways

    def _reached(self, frontiers: Sequence[Frontier]) -> list[tuple[Frontier, Cells]]:
        """Each frontier that has cells which can be stood on, and those cells."""
        pairs = ((each, each.cells[np.isfinite(self.times[tuple(each.cells.T)])]) for each in frontiers)
        return [(frontier, cells) for frontier, cells in pairs if len(cells)]

    def approach(self, thing: Mask, within_m: float) -> tuple[Cell, Cell] | None:
        """The cell of `thing` that is quickest to get beside, and the cell from which it is reached.

        The body's edge must come within `within_m`, and on the thing's own side of any wall.
        """
        within_m += self.space.radius_m
        box, cell_m = bounding_box(thing, self.seen.cells(within_m)), self.seen.cell_m
        if not thing.any() or not (reached := np.isfinite(self.times[box])).any():
            return None
        gap, closest = ndimage.distance_transform_edt(~thing[box], cell_m, return_indices=True)
        if (grow(thing[box]) & self.space.floor[box]).any():  # or else it stands on a counter, which has a wall's label
            gap = travel_times(self.seen.labels[box] != WALL, thing[box], cell_m)
        if (least := gap[reached].min()) > within_m:
            return None
        beside = gap <= least + cell_m / 2  # any more would let in floor behind a thin wall
        stand = np.unravel_index(np.where(beside, self.times[box], np.inf).argmin(), gap.shape)
        corner = np.array([box[0].start, box[1].start])
        return as_cell(closest[:, stand[0], stand[1]] + corner), as_cell(stand + corner)
