"""The last leg: once the target is on the map, get within reach of it, face it, and stop."""

import numpy as np

from dar_core.maps.grid import Cell, Mask, bounding_box, cells_of, grow, nearest
from dar_core.navigation.mapper import CELL_M, Chart, cell_at
from dar_core.navigation.pilot import Pilot, Route, turn_toward
from dar_core.planning.marching import travel_times
from dar_core.worlds.world import SUCCESS_M, Action, Observation

_AIM_M = 0.1  # it aims this much nearer than it needs to be
_AT_MOST_M = SUCCESS_M - 0.02
_SURE_VOTES = 4  # more than one frame's worth
_REPLAN_STEPS = 6
_LOOKS = 3  # frames in which to find the target ahead before trying another spot


class Approach:
    def __init__(self, label: int, pilot: Pilot, stop_m: float) -> None:
        self._label, self._pilot, self._stop_m = label, pilot, stop_m
        self.route: Route | None = None
        self.goal: Cell | None = None
        self._age = self._looks = 0
        self._blind: list[Cell] = []  # spots within reach from which the target did not show
        self._dismissed: set[Cell] = set()  # target cells that proved out of reach

    def target_cells(self, chart: Chart) -> Mask:
        """Cells mapped as the target and not dismissed."""
        cells = chart.seen.labels == self._label
        if self._dismissed:
            local = (np.array(list(self._dismissed)) - chart.origin).clip(0, np.subtract(cells.shape, 1))
            cells[tuple(local.T)] = False
        return np.asarray(cells)

    def forgive(self) -> None:
        self._blind, self._dismissed = [], set()

    def act(self, chart: Chart, observation: Observation) -> Action | None:
        """None if there is no target to go to."""
        things, pose, here = self.target_cells(chart), observation.pose, chart.local(cell_at(observation.pose.point))
        if not things.any():
            self.route = self.goal = None
            return None
        box = bounding_box(things, round(SUCCESS_M / CELL_M) + 2)
        reach = np.full(things.shape, np.inf)
        # The unknown may hide a wall, so reach is measured over seen cells only.
        reach[box] = travel_times((chart.seen.known & ~chart.tall)[box], things[box], CELL_M, order=2)
        for spot in self._blind:
            row, col = chart.local(spot)
            reach[max(row - 4, 0) : row + 5, max(col - 4, 0) : col + 5] = np.inf
        closest = nearest(cells_of(things), here)

        if reach[here] <= self._stop_m:
            self.goal = chart.placed(closest)
            sure = chart.votes[_round_about(things, closest, 0.5)].max() >= _SURE_VOTES
            if sure and (observation.labels == self._label).any():
                return Action.STOP
            if turn := turn_toward(pose, (np.add(self.goal, 0.5)) * CELL_M):
                return turn
            self._looks += 1
            if self._looks < _LOOKS:
                return Action.LEFT
            self._looks, self.route = 0, None
            self._blind.append(chart.placed(here))
            return self.act(chart, observation)

        self._age += not self._pilot.is_committed
        action = None
        if self.route and self._age < _REPLAN_STEPS and self._pilot.is_open(self.route, chart, pose):
            action = self._pilot.steer(self.route, chart, pose)
        if action is None:
            self._age, self.route = 0, self._plan(chart, things, reach)
            action = self._pilot.steer(self.route, chart, pose) if self.route else None
        if action is None or self.route is None or self._pilot.is_dithering():
            if self._stop_m < _AT_MOST_M:  # it cannot get safely near, so barely near will have to do
                self._stop_m, self.route = _AT_MOST_M, None
                self._pilot.dare()
                return self.act(chart, observation)
            near = _round_about(things, closest, SUCCESS_M)
            self._dismissed |= {chart.placed((row, col)) for row, col in cells_of(near).tolist()}
            return self.act(chart, observation)
        self.goal = chart.placed(nearest(cells_of(things), self.route.path(chart.placed(here))[-1] - chart.origin))
        return action

    def _plan(self, chart: Chart, things: Mask, reach: np.ndarray) -> Route | None:
        """To a seen spot within reach or, failing that, to an unseen one beside the target."""
        pace = self._pilot.paces(chart, through_unknown=True)
        unseen_beside = grow(things, round(0.5 / CELL_M)) & ~chart.seen.known
        for goal in (reach <= self._stop_m - _AIM_M, reach <= self._stop_m, unseen_beside):
            if route := self._pilot.route(chart, pace, goal):
                return route
        return None


def _round_about(things: Mask, cell: Cell, metres: float) -> Mask:
    spot = np.zeros_like(things)
    spot[cell] = True
    return things & grow(spot, round(metres / CELL_M))
