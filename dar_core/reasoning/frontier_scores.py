"""What lies behind each frontier, by a prediction, and whether it is worth the walk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dar_core.maps.grid import Cell, Cells, Field, Mask, grow
from dar_core.maps.vocabulary import FLOOR
from dar_core.planning.distance_field import Option
from dar_core.planning.marching import travel_times
from dar_core.reasoning.conditioning import Conditioning
from dar_core.reasoning.predictors import Prediction

_COARSE_M = 0.25
_WALL_SPEED = 0.03  # walls are slow, not closed: a coarse cell of wall may hold a doorway too
_CONSIDERED = 16  # frontiers, the most promising by size and distance
_WALK_M, _TARGET_M, _FLOOR_M = 3.0, 2.0, 4.0  # each of these lengths divides what lies at its end by e
FLOOR_PER_TARGET_M2 = 30.0
_WEIGHTS = np.array([0.45, 0.4, 0.15])  # of the targets near a frontier, the floor near it, and the targets behind it
_LEAST = np.array([1e-3, 1e-3, 3e-3])  # of each, whatever the model believes
_DETOUR_M = 1.0  # a place is behind a frontier unless another is nearer to it by more than this
_BEYOND = 0.03  # targets for each metre of a frontier that the canvas does not reach


@dataclass(frozen=True)
class FrontierScore:
    position: Cell  # the frontier's
    score: float  # higher is better, and all the frontiers' sum to 1
    parts: dict[str, float]  # by title, for showing


def score_frontiers(
    given: Conditioning, prediction: Prediction, options: Sequence[Option], regions: NDArray[np.int32], amount: Field
) -> list[FrontierScore]:
    """On the canvas, `regions` numbers the unseen spaces, and `amount` is the expected number of targets in each cell.

    A frontier gets credit only for the space that it leads into, at distances walked through the imagined rooms.
    Imagined floor counts beside the belief, because the model is surer of where rooms are than of what they hold.
    """
    lengths, walks = np.transpose([(each.frontier.length_m, each.walk_m) for each in options])
    considered = np.argsort(-lengths / (walks + 1), kind="stable")[:_CONSIDERED]
    pool = max(round(_COARSE_M / given.cell_m), 1)
    while given.canvas.size % pool:
        pool -= 1
    side, coarse_m = given.canvas.size // pool, pool * given.cell_m

    def pooled(grid: Field) -> Field:
        return np.asarray(grid.reshape(side, pool, side, pool).mean(axis=(1, 3)))

    spots = _on_canvas(given, np.array([options[index].cell for index in considered])) // pool
    inside = considered[((spots >= 0) & (spots < side)).all(axis=1)]
    promise = np.zeros(len(options))
    promise[considered] = _BEYOND * lengths[considered]
    if len(inside):
        speed = 1 / pooled(1 / _speed(given, prediction))
        times = np.array([travel_times(speed, _cells(given, [options[n]], pool), coarse_m).ravel() for n in inside])
        own = np.array([options[n].region for n in inside])
        amounts = np.zeros((len(inside), 3))
        for region in np.unique(own):
            there, mine = given.unknown & (regions == region), times[own == region]
            targets = pooled(amount * there).ravel() * pool**2
            floor = pooled(prediction.probs[..., FLOOR] * there).ravel() * coarse_m**2 / FLOOR_PER_TARGET_M2
            behind = np.bincount(mine.argmin(axis=0), targets, len(mine))
            near = [np.exp(-mine / _TARGET_M) @ targets, np.exp(-mine / _FLOOR_M) @ floor]
            amounts[own == region] = np.transpose([*near, behind])
        promise[inside] = np.exp(np.log(amounts + _LEAST) @ _WEIGHTS)
    worth = promise * np.exp((walks.min() - walks) / _WALK_M)
    return [
        FrontierScore(each.frontier.position, float(score), {"Walk, m": round(each.walk_m, 1)})
        for each, score in zip(options, worth / worth.sum())
    ]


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
    mask = np.zeros((given.canvas.size // pool,) * 2, bool)
    for option in options:
        cells = _on_canvas(given, np.vstack([option.frontier.cells, option.cell])) // pool
        mask[tuple(cells[((cells >= 0) & (cells < len(mask))).all(axis=1)].T)] = True
    return mask
