"""The simplest robot that could use a goal policy: it asks afresh once a metre, and remembers nothing but its map."""

import numpy as np

from dar_core.homes.views import Eye
from dar_core.maps.grid import Cell, nearest
from dar_core.navigation.episode import Outcome, spl
from dar_core.navigation.situation import GoalPolicy, Situation, ask
from dar_core.navigation.waste import EXPLORING
from dar_core.planning.distance_field import DistanceField
from dar_core.planning.free_space import FreeSpace
from dar_core.planning.marching import path_length
from dar_core.worlds.goal_geometry import GoalGeometry

RULE = "once its all-round eye has seen the target, with the shortest way there added to its walk"
_LEG_M, _MOST_LEGS = 1.0, 125


def walk_episode(geometry: GoalGeometry, start: Cell, policy: GoalPolicy) -> Outcome:
    """The robot is a point, so give it a geometry with no clearance to speak of."""
    home, eye, here = geometry.home, Eye(geometry.home), start
    trail, walked_m, cause = [start], 0.0, "ran out of steps"
    eye.look(here)
    for legs in range(_MOST_LEGS):
        if (home.labels[eye.seen] == geometry.label).any():
            cause = ""
            break
        situation = Situation(home.masked(eye.seen, here), here, geometry.target, legs, radius_m=0)
        goal = ask(policy, situation).goal
        if goal is None or not situation.options:
            cause = "nothing left to explore"
            break
        frontier = nearest(np.array([each.cell for each in situation.options]), goal)
        path = DistanceField(FreeSpace(situation.seen, 0), here).path_to(frontier)
        along = np.cumsum(np.hypot(*np.diff(path, axis=0, prepend=[here]).T)) * home.cell_m
        path = path[: np.searchsorted(along, _LEG_M) + 1]
        for cell in (path[len(path) // 2], here := path[-1]):
            eye.look(cell)
        walked_m += path_length(path, home.cell_m)
        trail.append(here)
    shortest_m, left_m = float(geometry.remaining_m[start]), float(geometry.remaining_anywhere_m[here])
    walked_m += 0 if cause else left_m
    return Outcome(
        success=not cause,
        spl=spl(not cause, shortest_m, walked_m),
        dts=left_m if cause else 0.0,
        steps=legs,
        cause=cause or None,
        rule=RULE,
        walked_m=walked_m,
        shortest_m=shortest_m,
        collisions=0,
        decisions=legs,
        seen_from_start=not legs and not cause,
        simulator_spl=None,
        trail=trail,
        waste_m={EXPLORING: walked_m - shortest_m + (left_m if cause else 0)},
        drawn_on=home,
    )
