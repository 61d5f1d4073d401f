"""Our goal rule: a frontier's score is the SPL to expect of a search that begins there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from dar_core.maps.grid import Cell, Field
from dar_core.planning.distance_field import Option
from dar_core.reasoning.beyond import MEASURES, Beyond, is_on_canvas
from dar_core.reasoning.conditioning import Conditioning
from dar_core.reasoning.predictors import Prediction

_CONSIDERED = 16
_FLOOR_BEHIND = len(MEASURES) + MEASURES.index("behind")
_SEARCHED, _LEAST_SEARCH_M = 0.75, 0.5  # a search walks this share of the width of the floor behind a frontier


@dataclass(frozen=True)
class FrontierScore:
    position: Cell  # the frontier's
    score: float  # the expected SPL from here on, if it is tried first; 0 if it was not considered
    parts: dict[str, float]  # by title, for showing
    chance: float = 0.0


def score_frontiers(
    given: Conditioning,
    prediction: Prediction,
    options: Sequence[Option],
    regions: NDArray[np.int32],
    amount: Field,
    start: Cell,
) -> list[FrontierScore]:
    """On the canvas, `regions` numbers the unseen spaces, and `amount` is the expected number of targets in a cell."""
    chosen, scorer = considered(options), given.scorer
    lengths_m, walks_m = np.transpose([(each.frontier.length_m, each.walk_m) for each in chosen])
    places_m = np.array([each.cell for each in chosen]) * given.seen.cell_m
    amounts = np.outer(lengths_m, scorer.typical)
    between_m = cdist(places_m, places_m)
    if (inside := np.flatnonzero([is_on_canvas(given, each) for each in chosen])).size:
        beyond = Beyond(given, prediction, [chosen[index] for index in inside], regions, start)
        amounts[inside] = np.hstack([beyond.measures(amount), beyond.floor_m2])
        between_m[np.ix_(inside, inside)] = beyond.between_m
    chances = scorer.chances(amounts)
    searches_m = np.maximum(_SEARCHED * np.sqrt(amounts[:, _FLOOR_BEHIND]), _LEAST_SEARCH_M)
    spl = expected_spl(chances, walks_m, searches_m, between_m, scorer.onward_m)
    scores = {
        each: (float(score), float(chance), {"Chance, %": round(100 * chance), "Search, m": round(float(search_m), 1)})
        for each, score, chance, search_m in zip(chosen, spl, chances, searches_m)
    }
    return [
        FrontierScore(each.frontier.position, score, {**parts, "Walk, m": round(each.walk_m, 1)}, chance)
        for each in options
        for score, chance, parts in [scores.get(each, (0.0, 0.0, {}))]
    ]


def considered(options: Sequence[Option]) -> list[Option]:
    """Those that are longest for their walk."""
    return sorted(options, key=lambda each: -each.frontier.length_m / (each.walk_m + 1))[:_CONSIDERED]


def expected_spl(chances: Field, walks_m: Field, searches_m: Field, between_m: Field, onward_m: float) -> Field:
    """For each first frontier. The target lies `onward_m` past one of them, and each other costs its search.

    After the first, the search always goes on to the frontier with the most chance for its cost.
    """
    between_m = np.maximum(between_m, np.abs(walks_m[:, None] - walks_m))  # or any frontier could pass for a short cut
    count = len(chances)
    at = tours = np.arange(count)
    left, walked_m, spl = np.ones((count, count), bool), walks_m.copy(), np.zeros(count)
    for _ in range(count):
        spl += chances[at] * np.minimum((walks_m[at] + onward_m) / (walked_m + onward_m), 1)
        left[tours, at] = False
        then = np.where(left, chances / (between_m[at] + searches_m), -1).argmax(axis=1)
        walked_m += searches_m[at] + between_m[at, then]
        at = then
    return spl
