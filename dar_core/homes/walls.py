"""Turning arranged rooms into a plan: walls, doorways and open sides."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from dar_core.homes.layout import DOOR_SPAN, Rects, Space, shared_wall, sides
from dar_core.homes.plan import Plan, Room, cells
from dar_core.maps.grid import Box, grow, shrink
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, OUTSIDE, WALL

_MARGIN = cells(0.6)
_SHARED = {Room.LIVING, Room.DINING, Room.KITCHEN, Room.CORRIDOR}


def build(rng: Generator, spaces: list[Space]) -> Plan:
    rects = np.array([space.rect for space in spaces])
    rects += _MARGIN - rects[:, 0].min(axis=0)
    rooms = np.zeros(rects[:, 1].max(axis=0) + _MARGIN, np.uint8)
    inside = np.zeros(rooms.shape, bool)
    half_walls = np.array([[rng.integers(1, 3)], [-1]])  # inner walls are 10 or 15 cm thick
    for space, rect in zip(spaces, rects, strict=True):
        inside[_box(rect)] = True
        rooms[_box(rect + half_walls)] = space.kind

    open_plan = rng.random()
    for index, space in enumerate(spaces):
        walls = shared_wall(rects[index], rects[:index])
        for other in np.flatnonzero((sides(walls).min(axis=1) == 0) & (sides(walls).max(axis=1) >= DOOR_SPAN)):
            kinds = {space.kind, spaces[other].kind}
            if kinds == {Room.CORRIDOR}:
                rooms[_opening(rng, walls[other], half_walls, np.inf)] = Room.CORRIDOR
            elif other == space.host or (kinds <= _SHARED and rng.random() < 0.4):
                width_m = rng.uniform(0.75, 0.92)
                beside_corridor = Room.CORRIDOR in kinds and sides(walls[other]).max() > cells(2.0)
                if kinds <= _SHARED and rng.random() < (open_plan * 0.4 if beside_corridor else open_plan + 0.1):
                    width_m = np.inf if rng.random() < 0.65 else rng.uniform(1.1, 1.8)
                rooms[_opening(rng, walls[other], half_walls, width_m)] = (
                    Room.CORRIDOR if len(kinds) == 1 else max(kinds)
                )

    slit = cells(0.4)  # gaps between rooms up to twice this are built in
    solid = shrink(grow(inside, slit), slit)
    pockets, _ = ndimage.label(~solid)
    solid |= (np.bincount(pockets.ravel()) < cells(1.7) ** 2)[pockets]
    labels = np.where(grow(solid), WALL, OUTSIDE).astype(np.uint8)
    labels[rooms > 0] = FLOOR
    return Plan(SemanticMap(labels, opaque=labels != FLOOR, rooms=rooms), np.zeros_like(labels))


def _box(rect: Rects) -> Box:
    return slice(*rect[:, 0]), slice(*rect[:, 1])


def _opening(rng: Generator, wall: Rects, half_walls: Rects, width_m: float) -> Box:
    """A gap through a shared wall. Doors are mostly near a corner, which leaves the wall for furniture."""
    along = sides(wall).argmax()
    gap = wall + half_walls[::-1]
    start, stop = (wall + half_walls)[:, along]
    if np.isfinite(width_m) and (slack := stop - start - cells(width_m)) > 0:
        jamb = min(rng.integers(1, 5), slack // 2)
        start += (jamb, slack - jamb, rng.integers(slack + 1))[rng.choice(3, p=[0.4, 0.4, 0.2])]
        stop = start + cells(width_m)
    gap[:, along] = start, stop
    return _box(gap)
