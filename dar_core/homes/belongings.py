"""Giving a furnished home its things with no class. Its labels stay as they are.

Each piece of plain furniture is named by its room, its size and what it touches. Small things are then stood on those
pieces, and hung on bare walls.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np
from scipy import ndimage

from dar_core.homes.plan import Room
from dar_core.maps.grid import Box, Mask, cells_of, grow
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.things import PlacedThing
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, WALL

COUNTER_M = 0.76  # the height of low furniture that has no name
_HEIGHTS_M = {
    **{"bathtub": 0.56, "shower": 2.0, "washing machine": 0.84, "dishwasher": COUNTER_M, "desk": 0.74},
    **{"nightstand": 0.52, "dresser": 0.78, "tv stand": 0.48, "coffee table": 0.42, "sideboard": 0.74},
    **{"shoe cabinet": 0.74, "wardrobe": 2.05, "bookcase": 1.9, "shelves": 1.9},
}
_SMALL = {  # width, depth and height in metres, and the chance that each such surface has one
    "microwave": (0.45, 0.35, 0.28, {"counter": 0.5}),
    "kettle": (0.2, 0.2, 0.24, {"counter": 0.5}),
    "toaster": (0.3, 0.2, 0.19, {"counter": 0.35}),
    "laptop": (0.35, 0.25, 0.23, {"desk": 0.7, "coffee table": 0.15}),
    "lamp": (0.25, 0.25, 0.45, {"nightstand": 0.6, "sideboard": 0.3, "desk": 0.3}),
    "keys": (0.15, 0.15, 0.06, {"shoe cabinet": 0.8, "sideboard": 0.3, "counter": 0.1, "desk": 0.1, "nightstand": 0.1}),
    "remote control": (0.2, 0.1, 0.04, {"coffee table": 0.7, "tv stand": 0.25}),
}
_SEVERAL = ("lamp",)  # a home has at most one of any other small thing
_HUNG = {  # width, lowest and highest point in metres, and the chance that each such room has one
    "towel": (0.45, 0.7, 1.35, {Room.BATHROOM: 0.9, Room.KITCHEN: 0.1}),
    "mirror": (0.55, 0.6, 1.85, {Room.CORRIDOR: 0.4, Room.BEDROOM: 0.25}),
    "picture": (0.8, 1.15, 1.75, {Room.LIVING: 0.9, Room.DINING: 0.7, Room.BEDROOM: 0.6, Room.CORRIDOR: 0.5}),
}
_OVER_BASIN_M = (1.05, 1.8)
_UNIT_M = 0.6  # the width of an appliance
_NARROWEST_M = 0.3
_APART_M = 0.25  # between small things, so that one does not hide another


def with_things(home: SemanticMap) -> SemanticMap:
    """The same home always gets the same things. It must have `rooms`, and gets nothing that it has a class for."""
    placer = _Placer(home)
    pieces = list(placer.pieces())
    placer.add_appliances(pieces)
    for piece in pieces:
        if piece.name in _HEIGHTS_M:
            placer.add(piece.name, piece.box, 0, _HEIGHTS_M[piece.name])
    placer.add_small_things(pieces)
    placer.add_hung_things()
    return replace(home, things=tuple(placer.things))


@dataclass(frozen=True)
class _Piece:
    name: str | None
    box: Box
    room: int


class _Placer:
    def __init__(self, home: SemanticMap) -> None:
        assert home.rooms is not None
        self.things: list[PlacedThing] = []
        self._home, self._rooms, self._rng = home, home.rooms, np.random.default_rng(crc32(home.labels.tobytes()))
        self._walls = home.blocks_view & (home.rooms == 0)
        self._plain = (home.labels == WALL) & (home.rooms > 0)
        self._taken = np.zeros(home.shape, bool)  # by what stands on something or hangs

    def add(self, name: str, box: Box, low_m: float, high_m: float) -> None:
        if self._home.vocabulary.find(name) is None:
            edges = int(box[0].start), int(box[1].start), int(box[0].stop), int(box[1].stop)
            self.things.append(PlacedThing(name, edges, (low_m, round(high_m, 2))))
            self._taken[box] |= low_m > 0

    def pieces(self) -> Iterator[_Piece]:
        """Plain furniture, with the cells of whatever stands on it, cut into rectangles."""
        home = self._home
        resting = np.isin(home.labels, [label for label in range(len(home.vocabulary)) if rests_on_top(home, label)])
        for tall in (True, False):
            own = self._plain & (home.blocks_view == tall)
            groups, _ = ndimage.label(own | resting)
            for number, around in enumerate(ndimage.find_objects(groups), 1):
                left = groups[around] == number
                while (left & own[around]).any():
                    within = _thickest_rectangle(left)
                    left[within], box = False, _inside(around, within)
                    short_m, long_m = sorted(side * home.cell_m for side in own[box].shape)
                    if short_m < _NARROWEST_M:
                        break
                    room = int(np.bincount(self._rooms[box].ravel()).argmax())
                    name = self._tall_name(box, room, long_m) if tall else self._low_name(box, room, short_m, long_m)
                    yield _Piece(name, box, room)

    def add_appliances(self, pieces: list[_Piece]) -> None:
        """Each takes the end of a run of units: in a utility room or a bathroom, or else in the kitchen."""
        unit = self._home.cells(_UNIT_M)
        for name, chance, hosts in (("washing machine", 0.9, ("store", "counter")), ("dishwasher", 0.5, ("counter",))):
            places = [
                (hosts.index(piece.name), self._rng.random(), end)
                for piece in pieces
                if piece.name in hosts
                for end in _ends(piece.box, unit)
                if self._plain[end].all() and not self._taken[end].any() and self._beside(end, FLOOR) >= unit
            ]
            if places and self._rng.random() < chance:
                self.add(name, end := min(places, key=lambda place: place[:2])[2], 0, _HEIGHTS_M[name])
                self._taken[end] = True

    def add_small_things(self, pieces: list[_Piece]) -> None:
        for name, (width_m, depth_m, height_m, chances) in _SMALL.items():
            for piece in (pieces[index] for index in self._rng.permutation(len(pieces))):
                if self._rng.random() >= chances.get(piece.name or "", 0):
                    continue
                free = self._plain[piece.box] & ~grow(self._taken[piece.box], self._home.cells(_APART_M))
                size = [self._home.cells(depth_m), self._home.cells(width_m)][:: 1 if len(free) < len(free.T) else -1]
                if within := self._somewhere(free, *size):
                    top_m = _HEIGHTS_M.get(piece.name or "", COUNTER_M)
                    self.add(name, _inside(piece.box, within), top_m, top_m + height_m)
                    if name not in _SEVERAL:
                        break

    def add_hung_things(self) -> None:
        home = self._home
        clear = ~grow(self._taken | self._is("tv") | (home.blocks_view & ~self._walls), home.cells(0.2))
        floor = home.labels == FLOOR
        for kind in np.unique(self._rooms[self._rooms > 0]):
            rooms, _ = ndimage.label(self._rooms == kind)
            for number, tight in enumerate(ndimage.find_objects(rooms), 1):
                around = _widened(tight)
                room = rooms[around] == number
                if kind == Room.BATHROOM:
                    self._hang("mirror", around, room & self._is("sink")[around], 0.45, *_OVER_BASIN_M, margin_m=0)
                for name, (width_m, low_m, high_m, chances) in _HUNG.items():
                    if self._rng.random() < chances.get(Room(kind), 0):
                        free = room & clear[around] & (floor[around] | (low_m > 1)) & ~self._taken[around]
                        self._hang(name, around, free, width_m, low_m, high_m, margin_m=0.15)

    def _hang(
        self, name: str, around: Box, free: Mask, width_m: float, low_m: float, high_m: float, margin_m: float
    ) -> None:
        """On any stretch of wall with `free` cells along it."""
        width, margin = self._home.cells(width_m), round(margin_m / self._home.cell_m)
        for side in self._rng.permutation(4):
            axis, backed = side % 2, free & np.roll(self._walls[around], 1 if side < 2 else -1, side % 2)
            if within := self._somewhere(backed, *[1, width + 2 * margin][:: -1 if axis else 1]):
                spans = list(within)
                spans[1 - axis] = slice(within[1 - axis].start + margin, within[1 - axis].stop - margin)
                self.add(name, _inside(around, (spans[0], spans[1])), low_m, high_m)
                return

    def _tall_name(self, box: Box, room: int, long_m: float) -> str | None:
        if long_m < 0.65:
            return None
        if self._is("book")[box].any():
            return "bookcase"
        return {Room.BEDROOM: "wardrobe", Room.CORRIDOR: "wardrobe", Room.OTHER: "shelves"}.get(Room(room))

    def _low_name(self, box: Box, room: int, short_m: float, long_m: float) -> str | None:
        """A "counter" or a "store" is no thing, but things go in or on it."""
        if room == Room.BATHROOM and short_m >= 0.65:
            return "bathtub" if long_m >= 1.25 else "shower"
        if room in (Room.BATHROOM, Room.OTHER, Room.KITCHEN):
            return None if short_m < 0.5 else "counter" if room == Room.KITCHEN else "store"
        if short_m > 0.52 and long_m > 0.9 and self._beside(box, self._home.vocabulary.find("chair")):
            return "desk"
        if self._is("tv")[box].any():
            return "tv stand"
        if long_m < 0.6:
            return "nightstand" if self._beside(box, self._home.vocabulary.find("bed")) else None
        if not self._walls[_widened(box)].any():
            return "coffee table"
        return {Room.BEDROOM: "dresser", Room.CORRIDOR: "shoe cabinet"}.get(Room(room), "sideboard")

    def _is(self, name: str) -> Mask:
        return np.isin(self._home.labels, [label] if (label := self._home.vocabulary.find(name)) else [])

    def _beside(self, box: Box, label: int | None) -> int:
        return int((self._home.labels[_widened(box)] == label).sum()) if label else 0

    def _somewhere(self, free: Mask, height: int, width: int) -> Box | None:
        """A box of this size on free cells, at random."""
        fitting = ndimage.minimum_filter(free, (height, width), mode="constant")
        if not len(spots := cells_of(fitting)):
            return None
        top, left = spots[self._rng.integers(len(spots))] - (height // 2, width // 2)
        return slice(top, top + height), slice(left, left + width)


def rests_on_top(home: SemanticMap, label: int) -> bool:
    """Whether objects of a class stand on other furniture, where there is some."""
    vocabulary = home.vocabulary
    named = label in (vocabulary.find("tv"), vocabulary.find("cushion"))
    return label >= FIRST_OBJECT and (named or vocabulary.thing(label).is_small)


def _inside(outer: Box, inner: Box) -> Box:
    rows, cols = (slice(a.start + b.start, a.start + b.stop) for a, b in zip(outer, inner))
    return rows, cols


def _widened(box: Box) -> Box:
    rows, cols = (slice(max(span.start - 1, 0), span.stop + 1) for span in box)
    return rows, cols


def _ends(box: Box, length: int) -> list[Box]:
    """The first and the last `length` cells of a box's longer side."""
    rows, cols = box
    along = max(box, key=lambda span: span.stop - span.start)
    if along.stop - along.start < length:
        return []
    ends = slice(along.start, along.start + length), slice(along.stop - length, along.stop)
    return [(end, cols) if along is rows else (rows, end) for end in ends]


def _thickest_rectangle(mask: Mask) -> Box:
    best, found = [0, 0], (slice(0, 0), slice(0, 0))
    changes = [0, *np.flatnonzero((mask[1:] != mask[:-1]).any(axis=1)) + 1, len(mask)]
    for number, top in enumerate(changes):
        for bottom in changes[number + 1 :]:
            runs = np.flatnonzero(np.diff(mask[top:bottom].all(axis=0), prepend=False, append=False)).reshape(-1, 2)
            for left, right in runs:
                if (sides := sorted((bottom - top, right - left))) > best:
                    best, found = sides, (slice(top, bottom), slice(left, right))
    return found
