"""What lies beyond each frontier, by walks through the imagined rooms."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dar_core.maps.grid import Cell, Cells, Field, Mask, as_cell, grow
from dar_core.maps.vocabulary import FLOOR
from dar_core.planning.distance_field import Option
from dar_core.planning.marching import travel_times
from dar_core.reasoning.conditioning import Conditioning
from dar_core.reasoning.predictors import Prediction

MEASURES = "on the way", "behind"
_COARSE_M, _MOST_SIDE = 0.25, 96
_WALL_SPEED = 0.03  # walls are slow, not closed: a coarse cell of wall may hold a doorway too
_DETOUR_M, _FAR_M = 1.0, 6.0  # each of these lengths divides what lies at its end by e


class Beyond:
    """For frontiers that are on the canvas. Each gets credit only for the unseen space that it leads into.

    `regions` numbers those spaces, on the canvas, and `start` is the agent's cell of the map.
    """

    def __init__(
        self,
        given: Conditioning,
        prediction: Prediction,
        options: Sequence[Option],
        regions: NDArray[np.int32],
        start: Cell,
    ) -> None:
        size = given.canvas.size
        self._pool = max(round(_COARSE_M / given.cell_m), math.ceil(size / _MOST_SIDE))
        side, coarse_m = math.ceil(size / self._pool), self._pool * given.cell_m
        speed = self._pool**2 / self._summed(1 / _speed(given, prediction))
        spots = _on_canvas(given, np.array([start, *(each.cell for each in options)])).clip(0, size - 1) // self._pool
        sources: list[Cell | Mask] = [as_cell(spots[0]), *(_cells(given, [each], self._pool) for each in options)]
        walks = np.array([travel_times(speed, source, coarse_m).ravel() for source in sources])
        from_start, walks = walks[0], walks[1:]
        between = walks[:, spots[1:] @ [side, 1]]
        self.between_m: Field = np.minimum(between, between.T)

        own = np.array([each.region for each in options])
        self._spaces = [(own == region, given.unknown & (regions == region)) for region in np.unique(own)]
        detour = np.where(walks == 0, from_start, np.inf).min(axis=1, keepdims=True) + walks - from_start
        first = np.zeros(walks.shape, bool)
        for mine, _ in self._spaces:
            first[mine] = walks[mine] == walks[mine].min(axis=0)
        self._weights = (
            np.stack([np.exp(-detour.clip(0) / _DETOUR_M), first], axis=1) * np.exp(-walks / _FAR_M)[:, None]
        )
        self.floor_m2 = self.measures(prediction.probs[..., FLOOR] * given.cell_m**2)

    def measures(self, amount: Field) -> Field:
        """For each frontier, how much of something on the canvas is reached by way of it with little detour, and
        how much is nearer to it than to any other. What is far counts for less.
        """
        found = np.zeros(self._weights.shape[:2])
        for mine, space in self._spaces:
            found[mine] = self._weights[mine] @ self._summed(amount * space).ravel()
        return found

    def _summed(self, grid: Field) -> Field:
        firsts = np.arange(0, len(grid), self._pool)
        return np.add.reduceat(np.add.reduceat(grid, firsts, axis=0), firsts, axis=1)


def is_on_canvas(given: Conditioning, option: Option) -> bool:
    return all(0 <= at < given.canvas.size for at in _on_canvas(given, np.array(option.cell)))


def share_behind(
    given: Conditioning,
    prediction: Prediction,
    options: Sequence[Option],
    regions: NDArray[np.int32],
    chosen: Option,
    belief: Field,
) -> float:
    """The share of the belief that this frontier is the way to, through the unknown alone and through no seen wall."""
    there = given.unknown & (regions == chosen.region)
    speed, rivals = _speed(given, prediction) * there, [o for o in options if o.region == chosen.region and o != chosen]
    own, others = (
        travel_times(speed, grow(_cells(given, group)) & (there | (given.labels == FLOOR)), given.cell_m)
        for group in ([chosen], rivals)
    )
    return float(belief[np.isfinite(own) & (own <= others + _DETOUR_M)].sum() / max(belief.sum(), 1e-9))


def _speed(given: Conditioning, prediction: Prediction) -> Field:
    return np.where(given.unknown, prediction.probs[..., FLOOR], given.labels == FLOOR).clip(_WALL_SPEED)


def _on_canvas(given: Conditioning, cells: Cells) -> Cells:
    return np.floor(given.canvas.to_canvas(cells + 0.5)).astype(int)


def _cells(given: Conditioning, options: Sequence[Option], pool: int = 1) -> Mask:
    """The frontiers' cells, on the canvas or on a grid `pool` times as coarse."""
    mask = np.zeros((math.ceil(given.canvas.size / pool),) * 2, bool)
    for option in options:
        cells = _on_canvas(given, np.vstack([option.frontier.cells, option.cell])) // pool
        mask[tuple(cells[((cells >= 0) & (cells < len(mask))).all(axis=1)].T)] = True
    return mask
