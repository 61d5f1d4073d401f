"""Finding a place in a room for one piece of furniture, without blocking a door or cutting off floor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from dar_core.homes.furniture import EMPTY, Piece
from dar_core.homes.plan import cells
from dar_core.maps.grid import Field, Labels, Mask, cells_of, shrink, touching
from dar_core.maps.vocabulary import FLOOR

_PASSAGE = cells(0.2)  # half the width of the narrowest way that must stay open
_DOOR_CLEARANCE = cells(0.55)
_WIDEST_DOOR = cells(1.9)
_FACING = np.array([(1, 0), (0, -1), (-1, 0), (0, 1)])  # where a piece faces after each quarter turn

Cost = Callable[[Field, Field], Field]  # centres and facings of the possible places, both (n, 2), to a cost each


@dataclass(frozen=True)
class Spot:
    """Where a piece went."""

    centre: Field
    turn: int

    @property
    def facing(self) -> Field:
        return np.asarray(_FACING[self.turn], float)


class Site:
    """One room being furnished. `items` is a view of the home's grid, and is drawn on in place."""

    def __init__(self, rng: Generator, items: Labels, room: Mask, walls: Mask) -> None:
        self.rng, self.items, self.room, self.walls = rng, items, room, walls
        self.area_m2 = room.sum() / cells(1) ** 2
        self._reserved = np.zeros_like(room)
        ways_in, _ = ndimage.label(touching(room) & ~room & (items == FLOOR), np.ones((3, 3)))
        for way in ndimage.find_objects(ways_in):
            extent = [span.stop - span.start for span in way]
            if max(extent) <= _WIDEST_DOOR:
                reach = [_DOOR_CLEARANCE if side == min(extent) else 1 for side in extent]
                self._reserved[tuple(slice(max(s.start - r, 0), s.stop + r) for s, r in zip(way, reach))] = True
        self._regions = self._count_regions(items)

    def place(
        self,
        piece: Piece,
        front_m: float = 0.5,
        *,
        on_wall: bool = True,
        around_m: float = 0.0,
        corner: float = 0.0,
        cost: Cost | None = None,
        turns: Sequence[int] = range(4),
    ) -> Spot | None:
        """Put `piece` in the cheapest place that has `front_m` of floor before it and `around_m` on its other sides.

        `corner` is the cost saved by touching something at either end; a negative value keeps the ends free.
        """
        floor = self.room & (self.items == FLOOR)
        layers = np.stack([~floor | self._reserved, ~floor, self.walls])
        found = [self._places(layers, turn, piece.shape, cells(front_m), cells(around_m), on_wall) for turn in turns]
        places = np.concatenate(found)
        if not len(places):
            return None
        turn, corners, ends = places[:, 0], places[:, 1:3], places[:, 3]
        centres = corners + np.where(turn[:, None] % 2, piece.shape[::-1], piece.shape) / 2
        costs = 0.3 * self.rng.random(len(places)) - corner * ends
        if cost is not None:
            costs += cost(centres, _FACING[turn].astype(float))
        for _ in range(3):
            best = costs.argmin()
            if not np.isfinite(costs[best]):
                break
            if self._try(piece, int(turn[best]), corners[best], min(cells(front_m), cells(0.5))):
                return Spot(centres[best], int(turn[best]))
            costs[np.abs(centres - centres[best]).max(axis=1) < cells(0.4)] = np.inf
        return None

    def _places(
        self, layers: Mask, turn: int, shape: tuple[int, ...], front: int, around: int, on_wall: bool
    ) -> NDArray[np.intp]:
        """Rows of (turn, top, left, ends touching) for every place where the piece fits."""
        taken, blocked, walls = _turned(layers, turn)
        depth, width = shape
        edge = max(around, 1)
        rows, cols = taken.shape[0] - depth - front - edge, taken.shape[1] - width - 2 * edge
        if rows <= 0 or cols <= 0:
            return np.empty((0, 4), np.intp)

        def anywhere(mask: Mask, top: int, left: int, height: int, breadth: int) -> Mask:
            return _any_in_box(mask[edge + top :, edge + left :], height, breadth)[:rows, :cols]

        fits = ~anywhere(taken, 0, 0, depth, width)
        fits &= ~anywhere(blocked, -around, -around, depth + around + front, width + 2 * around)
        if on_wall:
            fits &= ~anywhere(~walls, -1, 0, 1, width)
        top, left = (index + edge for index in np.divmod(np.flatnonzero(fits), cols))
        ends = blocked[top + 1, left - 1].astype(np.intp) + blocked[top + 1, left + width]
        height, breadth = taken.shape
        for _ in range(turn):
            top, left, depth, width, height, breadth = left, height - top - depth, width, depth, breadth, height
        return np.stack([np.full_like(top, turn), top, left, ends], axis=1)

    def _try(self, piece: Piece, turn: int, corner: NDArray[np.intp], front: int) -> bool:
        turned = _turned(piece, -turn)
        box = tuple(slice(start, start + side) for start, side in zip(corner, turned.shape, strict=True))
        items = self.items.copy()
        np.copyto(items[box], turned, where=turned != EMPTY)
        regions = self._count_regions(items)
        if regions > self._regions:
            return False
        self.items[box], self._regions = items[box], regions
        before = tuple(
            slice(max(span.start + min(step, 0), 0), span.stop + max(step, 0))
            for span, step in zip(box, _FACING[turn] * front, strict=True)
        )
        self._reserved[before] = True
        return True

    @staticmethod
    def _count_regions(items: Labels) -> int:
        """How many separate parts of the floor an agent could stand in."""
        return int(ndimage.label(shrink(items == FLOOR, _PASSAGE))[1])


def near(spot: Spot | None, weight: float = 1.0) -> Cost | None:
    """A cost of `weight` for each metre from an earlier piece."""
    if spot is None:
        return None
    return lambda centres, _: weight * np.hypot(*(centres - spot.centre).T) / cells(1)


def central(site: Site, weight: float = 1.0) -> Cost | None:
    """A cost of `weight` for each metre from the middle of the room's free floor."""
    return near(Spot(cells_of(site.room & (site.items == FLOOR)).mean(axis=0), 0), weight)


def opposite(spot: Spot, nearest_m: float, farthest_m: float) -> Cost:
    """Only places straight across from an earlier piece, and facing it."""

    def cost(centres: Field, facings: Field) -> Field:
        offset = (centres - spot.centre) / cells(1)
        ahead, aside = offset @ spot.facing, np.abs(offset @ spot.facing[::-1])
        faces = (facings @ spot.facing < 0) & (ahead > nearest_m) & (ahead < farthest_m) & (aside < 0.8)
        return np.where(faces, 2 * aside - 0.2 * ahead, np.inf)

    return cost


def _turned(grid: NDArray, quarter_turns: int) -> NDArray:
    return np.ascontiguousarray(np.rot90(grid, quarter_turns, axes=(-2, -1)))


def _any_in_box(mask: Mask, height: int, width: int) -> Mask:
    """For each top-left corner, whether a box of this size holds a true cell."""
    for size in (height, width):
        covered = 1
        while covered < size:
            shift = min(covered, size - covered)
            mask = mask[:-shift] | mask[shift:]
            covered += shift
        mask = mask.T
    return mask
