"""Fitting the frontier scorer to what was truly behind each frontier."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy import ndimage, optimize

from dar_core.errors import InputError
from dar_core.maps.grid import Cells, Field, Mask, grow
from dar_core.maps.semantic_map import SemanticMap
from dar_core.planning.free_space import OPEN
from dar_core.planning.marching import travel_times
from dar_core.reasoning.beyond import Beyond, is_on_canvas
from dar_core.reasoning.frontier_scores import considered
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.scorer import Scorer, features
from dar_core.reasoning.settings import Settings
from dar_core.reasoning.target_belief import TargetBelief
from dar_core.training.walks import search
from dar_core.worlds.goal_geometry import GoalGeometry
from dar_core.worlds.world import SUCCESS_M

_WALKS = 3  # in a home
_DETOUR_M = 1.0
_DECAY = 1e-3
_LEAST_CHOICES = 20


@dataclass(frozen=True, eq=False)
class Choice:
    """The frontiers of one map, for one hidden target."""

    amounts: Field  # (frontier, 4), as the scorer takes them
    lengths_m: Field
    onward_m: Field  # the true walk from each to the target
    leads: Mask  # whether each is truly a way to it


def choices_in(rng: Generator, home: SemanticMap, reasoner: Reasoner) -> Iterator[Choice]:
    """From a few walks. One glance at each map serves all the goal classes that are still hidden."""
    geometries = []
    for name in home.vocabulary.goals:
        with suppress(InputError):
            geometries.append(GoalGeometry(home, name))
    for field, options in (each for _ in range(_WALKS) for each in search(rng, home)):
        hidden = [each for each in geometries if each.target not in field.seen.objects]
        hidden = [each for each in hidden if 0 < each.remaining_m[field.start] < np.inf]
        if not hidden or len(options) < 2:
            continue
        belief = reasoner.believe(field.seen, hidden[0].target, field.start, Settings.glance())
        given, prediction = belief.given, belief.prediction
        if len(options := [each for each in considered(options) if is_on_canvas(given, each)]) < 2:
            continue
        beyond = Beyond(given, prediction, options, given.canvas.nearest(field.regions, beyond=OPEN), field.start)
        cells = np.array([each.cell for each in options])
        lengths_m, walks_m = np.transpose([(each.frontier.length_m, each.walk_m) for each in options])
        for geometry in hidden:
            amount = TargetBelief(replace(given, sought=reasoner.target(geometry.target)), prediction).amount
            onward_m = geometry.remaining_anywhere_m[tuple(cells.T)]
            leads = _through_the_unseen(geometry, field.seen, cells) - SUCCESS_M <= onward_m + _DETOUR_M
            leads[np.argmin(walks_m + onward_m)] = True
            if np.isfinite(onward_m[leads]).all():
                yield Choice(np.hstack([beyond.measures(amount), beyond.floor_m2]), lengths_m, onward_m, leads)


def _through_the_unseen(geometry: GoalGeometry, seen: SemanticMap, cells: Cells) -> Field:
    """The true way from each cell to the target that never turns back over seen floor."""
    passable = grow(~seen.known, 2) & (grow(geometry.fits) | (geometry.reach_m <= SUCCESS_M))
    target = geometry.reach_m <= 1.2 * seen.cell_m  # every other cell is enough, if a small target is not missed
    metres = travel_times(passable[::2, ::2], target[::2, ::2], 2 * seen.cell_m)
    return np.asarray(ndimage.minimum_filter(metres, 5)[tuple(cells.T // 2)])


def fit_scorer(choices: Sequence[Choice], source: str) -> Scorer:
    """The weights that give the most chance to the frontiers that lead to the target. None is negative, so
    that more belief never counts against a frontier.
    """
    if len(choices) < _LEAST_CHOICES:
        raise InputError(
            f"These homes gave {len(choices)} choices between frontiers, and a fit needs {_LEAST_CHOICES}."
        )
    loss, start = _Loss(choices), np.zeros(choices[0].amounts.shape[1])
    found = optimize.minimize(lambda weights: loss(weights) + _DECAY * weights @ weights, start, bounds=[(0, None)])
    per_metre = np.vstack([features(each.amounts) - np.log(each.lengths_m)[:, None] for each in choices])
    return Scorer(
        weights=tuple(found.x.round(3).tolist()),
        typical=tuple(float(f"{amount:.3g}") for amount in np.exp(per_metre.mean(axis=0))),
        onward_m=round(float(np.median(np.concatenate([each.onward_m[each.leads] for each in choices]))), 1) or 0.1,
        source=source,
    )


def log_loss(weights: Sequence[float], choices: Sequence[Choice]) -> float:
    """In nats, of the chance given to the frontiers that lead to the target."""
    return _Loss(choices)(np.array(weights))


class _Loss:
    def __init__(self, choices: Sequence[Choice]) -> None:
        self._features = np.vstack([features(each.amounts) for each in choices])
        self._leads = np.concatenate([each.leads for each in choices])
        self._firsts = np.cumsum([0, *(len(each.leads) for each in choices[:-1])])

    def __call__(self, weights: Field) -> float:
        logits = self._features @ weights
        every, leading = (
            np.logaddexp.reduceat(part, self._firsts) for part in (logits, np.where(self._leads, logits, -np.inf))
        )
        return float(np.mean(every - leading))
