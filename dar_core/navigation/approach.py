"""The last leg: once the target is on the map, get within reach of it, face it, and stop."""

import numpy as np

from dar_core.maps.grid import Cell, Mask, as_cell, bounding_box, cells_of, grow, nearest
from dar_core.navigation.local_planner import LocalPlanner, Route, turn_toward
from dar_core.navigation.mapper import CELL_M, MapSnapshot, cell_at
from dar_core.navigation.second_look import SecondLook
from dar_core.planning.marching import travel_times
from dar_core.worlds.world import SUCCESS_M, Action, Observation

_AT_MOST_M = SUCCESS_M - 0.02
_SPILL_M = 0.2  # a detector's label may spread this far beyond its object
_SUPPORT_M = 0.35  # a top is seen edge on, so from afar a thing on it is ringed by this much unknown
_REPLAN_STEPS = 6
_LOOKS = 3  # frames in which to find the target ahead before trying another spot


class Approach:
    def __init__(self, label: int, planner: LocalPlanner, stop_m: float) -> None:
        self._label, self._planner, self._stop_m = label, planner, stop_m
        self.route: Route | None = None
        self.goal: Cell | None = None
        self._age = self._looks = 0
        self._blind: list[Cell] = []  # spots within reach from which the target did not show
        self._dismissed: set[Cell] = set()  # target cells that proved out of reach
        self._second_look: SecondLook | None = None  # for labels that may be wrong
        self._spill_m = 0.0

    def perceive(self, snapshot: MapSnapshot, observation: Observation) -> None:
        if observation.scores is not None:
            if self._second_look is None:
                self._second_look, self._spill_m = SecondLook(self._label, self._planner), _SPILL_M
            self._second_look.perceive(snapshot, observation)

    def target_cells(self, snapshot: MapSnapshot) -> Mask:
        """Cells that are believed to be the target, and not dismissed."""
        cells = self._second_look.believed(snapshot) if self._second_look else snapshot.seen.labels == self._label
        if self._dismissed:
            local = snapshot.seen.clipped(snapshot.seen.to_local(np.array(list(self._dismissed))))
            cells[tuple(local.T)] = False
        return np.asarray(cells)

    def forget_places(self) -> None:
        self._blind, self._dismissed = [], set()

    def clear_blacklist(self) -> None:
        self.forget_places()
        if self._second_look:
            self._second_look.at_dead_end()

    def act(self, snapshot: MapSnapshot, observation: Observation) -> Action | None:
        """None if there is no target to go to."""
        seen, things, pose = snapshot.seen, self.target_cells(snapshot), observation.pose
        here = seen.to_local(cell_at(pose.point))
        if not things.any():
            self.route = self.goal = None
            return None
        if (second := self._second_look) and (doubted := second.doubted(pose)):
            action = second.act(doubted, snapshot, pose)
            self.route, self.goal, self._age = second.route, seen.to_global(nearest(doubted.cells, here)), _REPLAN_STEPS
            return action or self.act(snapshot, observation)
        box = bounding_box(things, round(SUCCESS_M / CELL_M) + 2)
        reach = np.full(things.shape, np.inf)
        # The unknown may hide a wall, so reach is measured over seen cells, and over what the target stands on.
        crossed = (seen.known | grow(things, round(_SUPPORT_M / CELL_M))) & ~snapshot.tall
        reach[box] = travel_times(crossed[box], things[box], CELL_M, order=2) + self._spill_m
        for spot in self._blind:
            row, col = seen.to_local(spot)
            reach[max(row - 4, 0) : row + 5, max(col - 4, 0) : col + 5] = np.inf
        closest = nearest(cells_of(things), here)

        if reach[here] <= self._stop_m:
            self.goal = seen.to_global(closest)
            if second.is_in_view() if second else (observation.labels == self._label).any():
                return Action.STOP
            if turn := turn_toward(pose, (np.add(self.goal, 0.5)) * CELL_M):
                return turn
            self._looks += 1
            if self._looks < _LOOKS:
                return Action.LEFT
            self._looks, self.route = 0, None
            self._blind.append(seen.to_global(here))
            return self.act(snapshot, observation)

        self._age += not self._planner.is_committed
        action = None
        if self.route and self._age < _REPLAN_STEPS and self._planner.is_open(self.route, snapshot, pose):
            action = self._planner.steer(self.route, snapshot, pose)
        if action is None:
            self._age, self.route = 0, self._plan(snapshot, things, reach)
            action = self._planner.steer(self.route, snapshot, pose) if self.route else None
        if action and self._planner.is_dithering:
            self._planner.forget_steps()
            action = None
        if action is None or self.route is None:
            if self._spill_m:
                self._spill_m, self.route = 0.0, None
                return self.act(snapshot, observation)
            if self._stop_m < _AT_MOST_M:  # it cannot get safely near, so barely near will have to do
                self._stop_m, self.route = _AT_MOST_M, None
                self._planner.relax_clearance()
                return self.act(snapshot, observation)
            near = _round_about(things, closest, SUCCESS_M)
            self._dismissed |= {seen.to_global((row, col)) for row, col in cells_of(near).tolist()}
            return self.act(snapshot, observation)
        self.goal = nearest(seen.to_global(cells_of(things)), as_cell(self.route.path(cell_at(pose.point))[-1]))
        return action

    def _plan(self, snapshot: MapSnapshot, things: Mask, reach: np.ndarray) -> Route | None:
        """To a seen spot within reach or, failing that, to an unseen one beside the target."""
        speed = self._planner.speeds(snapshot, through_unknown=True)
        unseen_beside = grow(things, round(0.5 / CELL_M)) & ~snapshot.seen.known
        for goal in (reach <= self._stop_m, unseen_beside):
            if route := self._planner.route(snapshot, speed, goal):
                return route
        return None


def _round_about(things: Mask, cell: Cell, metres: float) -> Mask:
    spot = np.zeros_like(things)
    spot[cell] = True
    return things & grow(spot, round(metres / CELL_M))
