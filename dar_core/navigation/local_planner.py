"""Getting to a goal: a Fast Marching field over where the body fits, followed with discrete steps and turns."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from dar_core.maps.grid import Cell, Field, Mask, as_cell, cells_of, grow
from dar_core.maps.semantic_map import SemanticMap, reframe
from dar_core.maps.vocabulary import FLOOR
from dar_core.navigation.mapper import CELL_M, MapSnapshot, cell_at
from dar_core.planning.marching import descend, travel_times
from dar_core.worlds.world import STEP_M, SWEEP, TURN, Action, Margins, Pose

_HEADINGS = round(math.tau / TURN)
_LOOK_AHEAD, _WRIGGLE = 2, 5  # steps searched: always, and when that finds no way on
_WINDOW = round(_WRIGGLE * STEP_M / CELL_M) + 8
_TURN_COST_M, _STEP_COST_M = 0.005, 0.1
_GAIN_M = 0.05  # the least progress that makes a step worth taking
_SUSPECTED = 3  # cells
_DITHER = 3  # returns to one cell
_WEDGED = 3  # failed steps from one spot
_BERTH_M, _TIGHT_SPEED, _UNKNOWN_SPEED, _ESCAPE_SPEED = 0.12, 0.65, 0.6, 0.1


@dataclass(frozen=True, eq=False)
class Route:
    grid: SemanticMap  # the map that `times` lies on
    times: Field

    def time_at(self, cells: NDArray[np.intp] | Cell) -> Field:
        local = self.grid.clipped(self.grid.to_local(np.asarray(cells)))
        return np.asarray(self.times[local[..., 0], local[..., 1]])

    def time_between(self, points: Field) -> Field:
        """At (n, 2) points in metres: interpolated, or else their own cell's where a neighbour is out of reach."""
        own, places = self.time_at(np.floor(points / CELL_M).astype(np.intp)), points / CELL_M - 0.5 - self.grid.origin
        smooth = ndimage.map_coordinates(self.times, places.T, order=1, mode="nearest")
        return np.where(np.isfinite(smooth) & (own > 0), smooth, own)

    def path(self, cell: Cell) -> NDArray[np.intp]:
        start = as_cell(self.grid.clipped(self.grid.to_local(np.array(cell))))
        return self.grid.to_global(np.array(descend(self.times, start)))


def turn_toward(pose: Pose, point: Field) -> Action | None:
    """The turn that brings a point nearer to the middle of the view, or None if it is as near as can be."""
    down, across = point - pose.point
    off = (math.atan2(across, down) - pose.heading + math.pi) % math.tau - math.pi
    return None if abs(off) <= TURN / 2 + 1e-3 else Action.LEFT if off > 0 else Action.RIGHT


def _strides(pose: Pose) -> Field:
    """One step in each direction that the agent can turn to, beginning straight ahead."""
    angles = pose.heading + TURN * np.arange(_HEADINGS)
    return STEP_M * np.column_stack([np.cos(angles), np.sin(angles)])


class LocalPlanner:
    def __init__(self, margins: Margins) -> None:
        self._clearance_m, self._bump_cost_m = margins.clearance_m, margins.bump_cost_m
        self._tightest_m, self._wary = margins.tightest_m, round(margins.wary_m / CELL_M)
        self._bumps: list[Cell] = []  # cells that a failed step could not reach
        self._blocked = False  # whether the last forward step failed
        self._failed: list[Pose] = []  # where each failed step began
        self._waypoints: list[Field] = []
        self._recent: deque[Cell] = deque(maxlen=16)  # where the last steps ended

    def bumped(self, pose: Pose) -> None:
        """Remember a forward step that did not move. More failures in one place mean a nearer obstacle."""
        end = pose.point + STEP_M * pose.ahead
        nearby = sum(np.linalg.norm(end - other.point - STEP_M * other.ahead) < STEP_M for other in self._failed)
        self._failed.append(pose)
        self._waypoints = []
        self._blocked = True
        breadth = min(int(nearby), 3)
        for back, aside in product(range(breadth + 1), range(-breadth, breadth + 1)):
            self._bumps.append(cell_at(end + CELL_M * (aside * pose.right - back * pose.ahead)))

    def moved(self, pose: Pose) -> None:
        self._blocked = False
        self._recent.append(cell_at(pose.point))

    def forget_steps(self) -> None:
        self._recent.clear()

    @property
    def is_dithering(self) -> bool:
        """Whether the last few steps keep coming back to one cell."""
        return bool(self._recent) and self._recent.count(self._recent[-1]) >= _DITHER

    @property
    def is_committed(self) -> bool:
        return bool(self._waypoints)

    def back_out(self, snapshot: MapSnapshot, pose: Pose) -> Action | None:
        """After several failed steps from this very spot, try the roomiest direction that has not failed yet."""
        tried = [each.ahead for each in self._failed if np.linalg.norm(each.point - pose.point) < CELL_M / 2]
        if not self._blocked or len(tried) < _WEDGED:
            return None
        ends = [pose.point + stride for stride in _strides(pose) if (np.array(tried) @ stride).max() < 0.95 * STEP_M]
        clearance, corner = self._clearance_round(snapshot.obstacles, snapshot, pose)
        end = max(ends, key=lambda point: (clearance[tuple(cell_at(point) - corner)], *point.round(3)), default=None)
        return None if end is None else turn_toward(pose, end) or Action.FORWARD

    def relax_clearance(self) -> None:
        """From now on, take gaps that leave no margin."""
        self._clearance_m = self._tightest_m

    def forget_bumps(self) -> None:
        self._bumps, self._failed = [], []

    def speeds(self, snapshot: MapSnapshot, through_unknown: bool) -> Field:
        """How fast each cell can be crossed: 0 where the body does not fit, or cannot get to from here."""
        assert snapshot.seen.position is not None
        clearance = self._clearance(snapshot.obstacles, snapshot.seen.origin)
        tight = max(1 - self._bump_cost_m, _TIGHT_SPEED)  # where a bump costs little, corners are cut
        speed = np.interp(clearance, [self._clearance_m, self._clearance_m + _BERTH_M], [tight, 1], left=0)
        walkable = snapshot.seen.labels == FLOOR
        speed *= np.where(walkable, 1, _UNKNOWN_SPEED * through_unknown)
        row, col = snapshot.seen.position
        around = slice(max(row - 5, 0), row + 6), slice(max(col - 5, 0), col + 6)
        escape = clearance[around] >= min(clearance[row, col], self._clearance_m)  # noise can put the agent in a wall
        speed[around] = np.maximum(speed[around], _ESCAPE_SPEED * escape)
        regions, _ = ndimage.label(speed > 0)
        return np.asarray(speed * (regions == regions[row, col]))

    def route(self, snapshot: MapSnapshot, speed: Field, goal: Mask) -> Route | None:
        """The way to the nearest of the `goal` cells that can be stood on."""
        goal = goal & (speed > 0)
        self._waypoints = []
        return Route(snapshot.seen, travel_times(speed, goal, CELL_M)) if goal.any() else None

    def route_near(self, snapshot: MapSnapshot, speed: Field, goal: Cell) -> Route | None:
        """The way to a cell or, if the body cannot get there, to the place from which it is least far."""
        spot = np.zeros(speed.shape, bool)
        spot[goal] = True
        if not speed[goal]:
            gaps = np.where(speed > 0, travel_times(~snapshot.tall, grow(spot) & ~snapshot.tall | spot, CELL_M), np.inf)
            spot = gaps <= gaps.min() + CELL_M if np.isfinite(gaps.min()) else np.zeros_like(spot)
        return self.route(snapshot, speed, spot)

    def is_open(self, route: Route, snapshot: MapSnapshot, pose: Pose) -> bool:
        """Whether the body still fits along the whole route."""
        cells = snapshot.seen.clipped(snapshot.seen.to_local(route.path(cell_at(pose.point))[5:]))
        reach = math.ceil(self._clearance_m / CELL_M)
        disc = cells_of(np.ones((2 * reach + 1,) * 2, bool)) - reach
        disc = disc[np.hypot(*disc.T) * CELL_M < self._clearance_m]
        swept = snapshot.seen.clipped(cells[:, None] + disc)
        return not snapshot.obstacles[swept[..., 0], swept[..., 1]].any()

    def steer(self, route: Route, snapshot: MapSnapshot, pose: Pose) -> Action | None:
        """The next action along the route, or None if no short run of steps gets any nearer."""
        if self._waypoints and np.linalg.norm(self._waypoints[0] - pose.point) < STEP_M / 2:
            del self._waypoints[0]
        if self._waypoints and np.linalg.norm(self._waypoints[0] - pose.point) > STEP_M * 1.2:
            self._waypoints = []  # someone else has been driving
        plan = self._waypoints or self._search(route, snapshot, pose)
        if not plan:
            return None
        # A plan that must first step away is kept to, or the next search would step straight back.
        gains = route.time_at(cell_at(plan[0])) < route.time_at(cell_at(pose.point)) - _GAIN_M
        self._waypoints = plan if self._waypoints or not gains else []
        return turn_toward(pose, plan[0]) or Action.FORWARD

    def _search(self, route: Route, snapshot: MapSnapshot, pose: Pose) -> list[Field]:
        """Breadth-first over sequences of steps. Returns where each step of the best sequence ends."""
        clearance, corner = self._clearance_round(snapshot.obstacles, snapshot, pose)
        # An obstacle may go on a little way into the unknown, as the unseen side of a door frame does.
        doubtful = grow(snapshot.obstacles, _SUSPECTED)
        rows, cols = (
            slice(max(at - self._wary, 0), at + self._wary) for at in snapshot.seen.to_local(cell_at(pose.point))
        )
        doubtful[rows, cols] = True
        suspected = snapshot.obstacles | (doubtful & ~snapshot.seen.known)
        berth = (self._clearance_round(suspected, snapshot, pose)[0] - self._clearance_m) / _BERTH_M
        risk = self._bump_cost_m * (1 - berth).clip(0) ** 2
        fits, strides = clearance >= min(self._clearance_m, clearance[_WINDOW, _WINDOW]), _strides(pose)
        turns = np.minimum(np.arange(_HEADINGS), _HEADINGS - np.arange(_HEADINGS))

        trails, headings, costs = pose.point[None, None], np.zeros(1, int), np.zeros(1)
        best, least, now = [], np.inf, float(route.time_at(cell_at(pose.point)))
        for depth in range(1, _WRIGGLE + 1):
            swept = trails[:, -1, None, None] + strides[:, None] * SWEEP
            rows, cols = np.moveaxis(np.floor(swept / CELL_M).astype(np.intp) - corner, -1, 0)
            parent, heading = np.nonzero(fits[rows, cols].all(axis=2))
            ends = swept[parent, heading, -1]
            costs = costs[parent] + _STEP_COST_M + _TURN_COST_M * turns[heading - headings[parent]]
            costs += risk[rows[parent, heading], cols[parent, heading]].max(axis=1)
            order = np.argsort(costs, kind="stable")
            places = np.rint((ends[order] - pose.point) / (CELL_M / 3)).astype(np.intp) @ [1000, 1]
            kept = order[np.unique(places, return_index=True)[1]]
            if not len(kept):
                break
            trails = np.concatenate([trails[parent[kept]], ends[kept, None]], axis=1)
            headings, costs = heading[kept], costs[kept]
            left = route.time_between(trails[:, -1])
            gains = (left < now - _GAIN_M * depth) | ((left == 0) & (now > 0))
            totals = np.where(gains, costs + left, np.inf)
            if totals.min() < least:
                best, least = list(trails[totals.argmin(), 1:]), totals.min()
            if best and depth >= _LOOK_AHEAD:
                break
        return best

    def _clearance_round(self, obstacles: Mask, snapshot: MapSnapshot, pose: Pose) -> tuple[Field, NDArray[np.intp]]:
        """The clearance in a window centred on the agent, and the window's first cell."""
        corner = np.subtract(cell_at(pose.point), _WINDOW)
        rows, cols = (slice(at, at + 2 * _WINDOW + 1) for at in snapshot.seen.to_local(corner))
        return self._clearance(reframe(obstacles, (rows, cols), False), (corner[0], corner[1])), corner

    def _clearance(self, obstacles: Mask, origin: Cell) -> Field:
        clearance = ndimage.distance_transform_edt(~obstacles, CELL_M) if obstacles.any() else np.ones(obstacles.shape)
        for row, col in np.reshape(self._bumps, (-1, 2)).astype(int) - origin:
            if 0 <= row < obstacles.shape[0] and 0 <= col < obstacles.shape[1]:
                clearance[row, col] = 0
        return np.asarray(clearance)
