"""The goal, the path to it, and the reason for it (paper, III-E)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dar_core.maps.frontiers import Frontier
from dar_core.maps.grid import Cell, Labels, Mask
from dar_core.maps.vocabulary import FLOOR, UNKNOWN
from dar_core.planning.distance_field import DistanceField, Option
from dar_core.planning.free_space import OPEN, FreeSpace
from dar_core.planning.marching import path_length
from dar_core.reasoning.conditioning import Conditioning
from dar_core.reasoning.frontier_scores import score_frontiers, share_behind
from dar_core.reasoning.predictors import Prediction

_REACH_M = 0.75  # a target on a counter is this far from the floor at most
_IMAGINED_FLOOR_SPEED, _IMAGINED_OBSTACLE_SPEED = 0.9, 0.05


@dataclass(frozen=True)
class Goal:
    cell: Cell | None
    path: list[Cell]
    why: str


def choose_goal(
    given: Conditioning, prediction: Prediction, sample: Labels, field: DistanceField, frontiers: Sequence[Frontier]
) -> Goal:
    """The target if it has been seen, and otherwise what the settings' rule says. `sample` is on the map's grid."""
    seen, name = field.seen, given.target_name
    in_view = seen.labels == given.target
    if goal := _toward(field, in_view, f"The {name} has already been seen, {{}} away."):
        return goal
    if not field.space.floor.any():
        return _in_an_imagined_home(given, sample, field)
    if in_view.any() and field.reachable(frontiers):
        why = f"The {name} has been seen, about {{}} away by a route that is partly imagined."
        if goal := _toward(_through_the_unknown(field, sample), in_view, why):
            return goal
    if not (options := field.ways_in(frontiers, given.target)):
        cause = (
            f"no frontier leads a body of radius {field.space.radius_m:g} m into a space with room for the {name}"
            if frontiers
            else "nothing is left to explore"
        )
        return Goal(None, [], f"There is no goal: {cause}, and no {name} is within reach.")
    if given.settings.goal_rule == "imagined target":
        return nearest_imagined_target(given, sample, field, options)
    return most_promising_frontier(given, prediction, field, options)


def nearest_imagined_target(
    given: Conditioning, sample: Labels, field: DistanceField, options: Sequence[Option]
) -> Goal:
    """The paper's rule."""
    name, imagined = given.target_name, (sample == given.target) & np.isin(field.regions, [o.region for o in options])
    why = f"The goal is the nearest {name} in the first sample, {{}} away."
    return _toward(_through_the_unknown(field, sample), imagined, why) or _at(
        field,
        min(options, key=lambda option: option.walk_m).cell,
        f"No {name} was imagined within reach, so the goal is the nearest frontier, {{}} away.",
    )


def most_promising_frontier(
    given: Conditioning, prediction: Prediction, field: DistanceField, options: Sequence[Option]
) -> Goal:
    """Our rule."""
    name, regions = given.target_name, given.canvas.nearest(field.regions, beyond=OPEN)
    if len(options) == 1:
        return _at(field, options[0].cell, f"This frontier, {{}} away, is the only way on to the {name}.")
    amount = prediction.probs[..., given.target] * given.cell_m**2 / given.vocabulary.thing(given.target).area_m2
    scores = score_frontiers(given, prediction, options, regions, amount)
    best = options[int(np.argmax([each.score for each in scores]))]
    share = share_behind(given, prediction, options, regions, best, prediction.belief(given.target, given.unknown))
    why = f"Of {len(options)} frontiers, this one is the best bet for the {name}: it is {{}} away"
    return _at(field, best.cell, why + (f", with {share:.0%} of the belief behind it." if share >= 0.005 else "."))


def _in_an_imagined_home(given: Conditioning, sample: Labels, field: DistanceField) -> Goal:
    space, name = FreeSpace(replace(field.seen, labels=sample), field.space.radius_m), given.target_name
    why = f"The goal is the nearest {name} in the first sample, {{}} away."
    return _toward(DistanceField(space, space.start_near(field.start)), sample == given.target, why) or Goal(
        None, [], f"There is no goal: no floor has been seen, and the first sample has no {name} within reach."
    )


def _through_the_unknown(field: DistanceField, sample: Labels) -> DistanceField:
    """The unknown is open as far as the sample reaches, and quickest along its imagined floor."""
    speed = np.where(sample == FLOOR, _IMAGINED_FLOOR_SPEED, _IMAGINED_OBSTACLE_SPEED) * (sample != UNKNOWN)
    return DistanceField(field.space, field.start, speed)


def _toward(field: DistanceField, thing: Mask, why: str) -> Goal | None:
    found = field.approach(thing, _REACH_M) if thing.any() else None
    return found and _at(field, found[1], why, found[0])


def _at(field: DistanceField, stand: Cell, why: str, cell: Cell | None = None) -> Goal:
    path = field.path_to(stand)
    return Goal(cell or stand, path, why.replace("{}", f"{path_length(path, field.seen.cell_m):.1f} m"))
