"""Taking a flight of stairs, once the storey has nothing left. To the planner, stairs are an obstacle or a drop."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from dar_core.maps.grid import Cell, Field, Mask, cells_of, grow
from dar_core.maps.vocabulary import FLOOR
from dar_core.navigation.local_planner import LocalPlanner, Route, turn_toward
from dar_core.navigation.mapper import CELL_M, STOREY_M, MapSnapshot, cell_at
from dar_core.worlds.world import Action, Pose

_FIRST_M = (0.1, 0.32)  # the height of the first tread that is not taken for floor
_RISE_M, _GOING_M = (0.1, 0.23), (0.15, 0.45)  # from one tread to the next
_NARROWEST_M, _SHORTEST_WELL_M = 0.6, 1.2
_BEFORE_M, _LEAD_M, _ARRIVED_M = 0.6, 0.6, 0.15
_LEVEL_M, _LEVEL_STEPS = 0.03, 2  # a flight ends after this many steps without this much rise
_NO_STAIRS_M = 2.5  # this far on, and no higher or lower: it was something else
_MOST_BUMPS, _MOST_STEPS = 3, 120
_SAME_M = 1.0


@dataclass(frozen=True, eq=False)
class Flight:
    start: Field  # the middle of its first step
    along: Field  # a unit vector


class Stairs:
    def __init__(self, planner: LocalPlanner) -> None:
        self._planner = planner
        self._tried: list[tuple[float, Field]] = []  # the elevation and place of each end
        self._flight: Flight | None = None
        self._trail: list[Pose] = []  # on the flight
        self._steps = self._bumps = 0
        self._last: Action | None = None
        self.route: Route | None = None
        self.goal: Cell | None = None

    @property
    def is_climbing(self) -> bool:
        """Up or down. What the camera shows meanwhile belongs to no storey."""
        return bool(self._trail)

    def begin(self, snapshot: MapSnapshot, pose: Pose) -> bool:
        """Choose the nearest flight that has not been tried, if there is one."""
        for flight in sorted(find_flights(snapshot), key=lambda each: math.dist(each.start, pose.point)):
            level = (place for elevation, place in self._tried if abs(elevation - pose.elevation) < STOREY_M)
            if all(math.dist(place, flight.start) > _SAME_M for place in level):
                self._tried.append((pose.elevation, flight.start))
                self._flight, self._steps, self._bumps, self.route = flight, 0, 0, None
                self.goal = cell_at(flight.start - _BEFORE_M * flight.along)
                return True
        return False

    def act(self, snapshot: MapSnapshot, pose: Pose) -> Action | None:
        """None once the flight is done with, at either end."""
        if self._flight is None:
            return None
        self._steps += 1
        action = None if self.is_climbing else self._walk_there(snapshot, pose)
        if action is None and (self.is_climbing or math.dist(pose.point, self._flight.start) < 2 * _BEFORE_M):
            action = self._climb(self._flight, pose)
        if action is None or self._steps > _MOST_STEPS:
            self._tried.append((pose.elevation, pose.point))
            self._flight, self._trail, self.route, action = None, [], None, None
        self._last = action
        return action

    def _walk_there(self, snapshot: MapSnapshot, pose: Pose) -> Action | None:
        assert self.goal is not None
        if not (self.route and self._planner.is_open(self.route, snapshot, pose)):
            snapshot = snapshot.including(self.goal)
            speed = self._planner.speeds(snapshot, through_unknown=False)
            self.route = self._planner.route_near(snapshot, speed, snapshot.seen.to_local(self.goal))
        if self.route is None or self.route.time_at(cell_at(pose.point)) < _ARRIVED_M:
            return None
        return self._planner.steer(self.route, snapshot, pose)

    def _climb(self, flight: Flight, pose: Pose) -> Action | None:
        """Blind, along the flight's middle: a level camera sees none of the treads on the way down."""
        self.route = None
        if not self._trail or (self._last is Action.FORWARD and math.dist(pose.point, self._trail[-1].point) > CELL_M):
            self._trail.append(pose)
        elif self._last is Action.FORWARD:
            self._bumps += 1
        elevations, gone = [each.elevation for each in self._trail], float((pose.point - flight.start) @ flight.along)
        has_risen = abs(elevations[-1] - elevations[0]) > STOREY_M / 2
        is_level = np.ptp(elevations[-1 - _LEVEL_STEPS :]) < _LEVEL_M
        if self._bumps >= _MOST_BUMPS or (is_level if has_risen else gone > _NO_STAIRS_M):
            return None
        lead = _LEAD_M / (1 + self._bumps)  # after a bump, it makes for the middle more sharply
        return turn_toward(pose, flight.start + (gone + lead) * flight.along) or Action.FORWARD


def find_flights(snapshot: MapSnapshot) -> list[Flight]:
    floor = snapshot.seen.labels == FLOOR
    found = [*_rising(snapshot), *_falling(snapshot)]
    before = (snapshot.seen.to_local(np.array(cell_at(each.start - _BEFORE_M * each.along))) for each in found)
    return [each for each, cell in zip(found, before) if floor[tuple(snapshot.seen.clipped(cell))]]


def _rising(snapshot: MapSnapshot) -> Iterator[Flight]:
    """Three wide treads, each just behind and above the last."""
    top = snapshot.top
    for piece in _pieces((top > _FIRST_M[0]) & (top < _FIRST_M[1])):
        treads = [piece & (top < np.percentile(top[piece], 25) + _RISE_M[0] / 2)]
        while len(treads) < 3 and treads[-1].any():
            rise = top - np.median(top[treads[-1]])
            treads.append((rise > _RISE_M[0]) & (rise < _RISE_M[1]) & grow(treads[-1], round(_GOING_M[1] / CELL_M)))
        if not treads[-1].any():
            continue
        points = [_points(snapshot, each) for each in treads]
        across = _long_axis(points[0])
        along = np.array([-across[1], across[0]])
        goings = np.diff([np.median(each @ along) for each in points])
        wide = all(np.ptp(each @ across) > _NARROWEST_M for each in points)
        if wide and all(_GOING_M[0] < going < _GOING_M[1] for going in goings * np.sign(goings[0])):
            yield Flight(points[0].mean(axis=0), along * np.sign(goings[0]))


def _falling(snapshot: MapSnapshot) -> Iterator[Flight]:
    """Either end of a long drop. At the wrong one, the floor simply stops."""
    for well in _pieces(snapshot.top < 0):
        points = _points(snapshot, well)
        along = _long_axis(points)
        across = np.array([-along[1], along[0]])
        ends, sides = (np.percentile(points @ axis, [1, 99]) for axis in (along, across))
        if np.ptp(ends) > _SHORTEST_WELL_M and np.ptp(sides) > _NARROWEST_M:
            yield from (Flight(sides.mean() * across + end * along, sign * along) for end, sign in zip(ends, (1, -1)))


def _pieces(mask: Mask) -> Iterator[Mask]:
    pieces, _ = ndimage.label(grow(mask))
    sizes = np.bincount(pieces[mask], minlength=1)
    return (mask & (pieces == piece) for piece in np.flatnonzero(sizes >= _NARROWEST_M / CELL_M))


def _points(snapshot: MapSnapshot, mask: Mask) -> Field:
    return (snapshot.seen.to_global(cells_of(mask)) + 0.5) * CELL_M


def _long_axis(points: Field) -> Field:
    """Of the smallest rectangle round them."""
    corners = np.array(shapely.MultiPoint(points).buffer(CELL_M, 1).oriented_envelope.exterior.coords)
    side = max(np.diff(corners[:3], axis=0), key=np.linalg.norm)
    return np.asarray(side / np.linalg.norm(side))
