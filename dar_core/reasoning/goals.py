"""The goal, the path to it, and the reason for it (paper, III-E)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dar_core.maps.frontiers import Edge
from dar_core.maps.grid import Cell, Labels, Mask
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, UNKNOWN
from dar_core.planning.marching import path_length
from dar_core.reasoning.ground import Ground
from dar_core.reasoning.search import Imagined, choose_frontier

_REACH_M = 0.75  # a target on a counter is this far from the floor at most
_IMAGINED_FLOOR_PACE, _IMAGINED_OBSTACLE_PACE = 0.9, 0.05


@dataclass(frozen=True)
class Goal:
    cell: Cell | None
    path: list[Cell]
    why: str


def choose_goal(ground: Ground, target: int, edges: Sequence[Edge], sample: Labels, imagined: Imagined | None) -> Goal:
    """The target if it has been seen; else a frontier by expected cost or, with no `imagined`, the paper's rule."""
    seen = ground.seen
    name = seen.vocabulary.classes[target]
    in_view = seen.labels == target
    if goal := _toward(ground, in_view, f"The {name} has already been seen, {{}} away."):
        return goal
    reachable = [(edge, cell) for edge in edges if (cell := ground.entry(edge))]
    has_floor = seen.labels[ground.start] == FLOOR
    if not has_floor or (reachable and (in_view.any() or imagined is None)):
        hopeful = _through_the_unknown(seen, ground.start, sample)
        goal = _toward(
            hopeful, in_view, f"The {name} has been seen, about {{}} away by a route that is partly imagined."
        )
        if not goal and (imagined is None or not has_floor):
            goal = _toward(hopeful, sample == target, f"The goal is the nearest {name} in the first sample, {{}} away.")
        if goal:
            return goal
    if not reachable:
        if not has_floor:
            return Goal(None, [], f"There is no goal: no floor has been seen, and the first sample has no {name}.")
        cause = "no frontier can be reached from here" if edges else "nothing is left to explore"
        return Goal(None, [], f"There is no goal: {cause}, and no {name} is within reach.")
    walks = np.array([ground.times[cell] for _, cell in reachable])
    if imagined is None:
        why = f"No {name} was imagined, so the goal is the nearest frontier, {{}} away."
        return _at(ground, reachable[walks.argmin()][1], why)
    choice = choose_frontier(seen, [edge for edge, _ in reachable], walks, imagined)
    why = (
        f"Of {len(reachable)} frontiers, this one is the best bet for the {name}: it is {{}} away"
        + (f", and on the way to {choice.share:.0%} of the belief." if choice.share >= 0.005 else ".")
        if len(reachable) > 1
        else f"This frontier, {{}} away, is the only way on to the {name}."
    )
    return _at(ground, reachable[choice.index][1], why)


def _through_the_unknown(seen: SemanticMap, start: Cell, sample: Labels) -> Ground:
    """The unknown is open as far as the sample reaches, and quickest along its imagined floor."""
    pace = np.where(sample == FLOOR, _IMAGINED_FLOOR_PACE, _IMAGINED_OBSTACLE_PACE) * (sample != UNKNOWN)
    if not (seen.labels == FLOOR).any():
        return Ground(SemanticMap(sample, seen.cell_m, vocabulary=seen.vocabulary), start)
    return Ground(seen, start, pace)


def _toward(ground: Ground, thing: Mask, why: str) -> Goal | None:
    found = ground.approach(thing, _REACH_M)
    return found and _at(ground, found[1], why, found[0])


def _at(ground: Ground, stand: Cell, why: str, cell: Cell | None = None) -> Goal:
    path = ground.path_to(stand)
    return Goal(cell or stand, path, why.replace("{}", f"{path_length(path, ground.seen.cell_m):.1f} m"))
