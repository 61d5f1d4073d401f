"""Objects found in a map's cells: a class, a box and the way that it faces.

Points are continuous (row, col), in which cell (r, c) covers r to r + 1 and c to c + 1. Lengths are in cells.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from dar_core.maps.canvas import wall_angle
from dar_core.maps.grid import Cells, Field, cells_of
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, OUTSIDE, UNKNOWN, WALL

_TURNS = np.radians(np.arange(0, 90, 2.5))
_TURN_GAIN = 0.88  # a box leaves the walls' direction only to shrink to this share
_FRINGE = 0.3  # an outermost line of cells is left out of the box if it is this much of a usual line, or less
_NOTCH = 0.14  # the least share of its box that an L-shaped couch leaves empty
_SEATS = ("chair", "stool")  # they stand in rows and rings, so one piece may be several
_BACKING_M = 0.3
_BACKING = np.full(256, 0.5)  # how much each label is something to stand against
_BACKING[[OUTSIDE, FLOOR, WALL, UNKNOWN]] = 1, 0, 1, 0.7
# What each class turns toward: the other class, from how many metres, and how strongly.
_LOOKS_AT = {
    "chair": (("dining-table", 0.5, 3.0), ("tv", 0.9, 2.0), ("couch", 2.5, 0.2)),
    "stool": (("dining-table", 0.5, 3.0),),
    "couch": (("tv", 4.5, 0.8),),
    "tv": (("couch", 4.0, 0.6), ("chair", 1.0, 0.6), ("bed", 3.0, 0.3)),
}


@dataclass(frozen=True, eq=False)
class FittedObject:
    """A box round some `cells` of one class. `facing` is in radians, from the +row axis toward +col.

    In the object's own frame, x runs across its width and y from its back to its front, both from the centre. At a
    facing of 0, x is +col and y is +row. An L-shaped couch has a `notch`, the (x, y) of its inner corner: the box is
    empty in front of that point, on the side that `notch_side` gives as -1 or 1.
    """

    label: int
    cells: Cells
    centre: tuple[float, float]
    width: float
    depth: float
    facing: float
    notch: tuple[float, float] | None = None
    notch_side: int = 0

    def to_map(self, points: ArrayLike) -> Field:
        """Points (x, y) of the object's own frame, as (row, col)."""
        return np.asarray(np.asarray(points) @ _axes(self.facing) + self.centre)

    def to_own(self, points: ArrayLike) -> Field:
        """The inverse of `to_map`."""
        return np.asarray(np.subtract(points, self.centre) @ _axes(self.facing).T)

    def beyond(self, points: ArrayLike) -> Field:
        """How far each (row, col) lies outside the outline. Those inside it are negative."""
        own = self.to_own(points)
        past = (np.abs(own) - (self.width / 2, self.depth / 2)).max(axis=-1)
        if self.notch:
            past = np.maximum(past, ((own - self.notch) * (self.notch_side, 1)).min(axis=-1))
        return np.asarray(past)

    @property
    def outline(self) -> Field:
        """The box's four corners, or the six of an L, as (row, col)."""
        x, y = (self.notch_side or 1) * self.width / 2, self.depth / 2
        corner = [(x, self.notch[1]), self.notch, (self.notch[0], y)] if self.notch else [(x, y)]
        return self.to_map([(-x, -y), (x, -y), *corner, (-x, y)])

    @property
    def fill(self) -> float:
        """Its cells as a share of what the outline holds: 1 for a block, about 0.8 for a disc, and less if ragged."""
        area = self.width * self.depth
        if self.notch:
            area -= (self.width / 2 - self.notch_side * self.notch[0]) * (self.depth / 2 - self.notch[1])
        return len(self.cells) / area


def fit_objects(home: SemanticMap, angle: float | None = None) -> list[FittedObject]:
    """Every object of a map, by label. Each cell of an object class belongs to exactly one, however small.

    `angle` is the map's `wall_angle`, for a caller that has it already.
    """
    pieces = list(_pieces(home))
    if pieces and angle is None:
        angle = wall_angle(home)
    seats, couch = {home.vocabulary.find(name) for name in _SEATS}, home.vocabulary.find("couch")
    found = []
    for label, cells in pieces:
        whole = _boxed(label, cells, angle or 0.0)
        typical = home.vocabulary.thing(label).width_m / home.cell_m
        for part in _seats(whole, typical, angle or 0.0) if label in seats else [whole]:
            ways = [_turned(part, quarters) for quarters in range(4)]
            if label == couch:
                ways = [way for way in map(_notched, ways) if way.notch] or ways
            found.append(_best_facing(ways, home))
    return found


def _pieces(home: SemanticMap) -> Iterator[tuple[int, Cells]]:
    furnished = np.where(home.known & (home.labels >= FIRST_OBJECT), home.labels, 0)
    for label, box in enumerate(ndimage.find_objects(furnished), 1):
        if box is not None:
            numbered, _ = ndimage.label(furnished[box] == label, np.ones((3, 3)))
            for number, within in enumerate(ndimage.find_objects(numbered), 1):
                corner = [outer.start + inner.start for outer, inner in zip(box, within)]
                yield label, cells_of(numbered[within] == number) + corner


def _axes(facing: float) -> Field:
    """The directions of x and y, as rows of (row, col)."""
    cos, sin = math.cos(facing), math.sin(facing)
    return np.array([[-sin, cos], [cos, sin]])


def _boxed(label: int, cells: Cells, angle: float) -> FittedObject:
    """The smallest box, but for a ragged fringe, and along the walls unless another turn is clearly better."""
    points, turns = cells + 0.5, angle + _TURNS
    cos, sin = np.cos(turns), np.sin(turns)
    new_row = np.diff(cells[:, 0], prepend=-1, append=-1) != 0  # cells come row by row, and only a row's ends matter
    spans = np.ptp(points[new_row[:-1] | new_row[1:]] @ np.block([[-sin, cos], [cos, sin]]), axis=0) + 1
    areas = spans[: len(turns)] * spans[len(turns) :]
    facing = float(turns[areas.argmin()] if areas.min() < _TURN_GAIN * areas[0] else angle)
    # Along the grid, the outermost middles lie half a cell inside the edge. At a slant, some come much closer to it.
    margin = 0.5 if abs(math.sin(2 * facing)) < 0.02 else 0.2
    low, high = np.transpose([_extent(along) for along in _axes(facing) @ points.T])
    row, col = (low + high) / 2 @ _axes(facing)
    width, depth = np.maximum(high - low + 2 * margin, 1)
    return FittedObject(label, cells, (float(row), float(col)), float(width), float(depth), facing)


def _extent(along: Field) -> tuple[float, float]:
    lines = (along - along.min() + 1e-6).astype(np.intp)
    counts = np.bincount(lines)
    solid = np.flatnonzero(counts > _FRINGE * len(along) / len(counts))
    kept = along[(lines >= solid[0]) & (lines <= solid[-1])]
    return kept.min(), kept.max()


def _turned(box: FittedObject, quarters: int) -> FittedObject:
    width, depth = (box.depth, box.width) if quarters % 2 else (box.width, box.depth)
    return replace(box, width=width, depth=depth, facing=(box.facing + quarters * math.pi / 2) % math.tau)


def _seats(piece: FittedObject, typical: float, angle: float) -> list[FittedObject]:
    """Cut a row into equal seats. Cut any other cluster where it is thinnest, and look at each side again."""
    length, breadth = max(piece.width, piece.depth), min(piece.width, piece.depth)
    if length < 1.55 * typical or (piece.fill > 0.7 and length < 1.6 * breadth):
        return [piece]
    along = piece.to_own(piece.cells + 0.5)[:, int(piece.depth > piece.width)] / length + 0.5
    if piece.fill > 0.8:
        count = max(round(length / max(breadth, 0.9 * typical)), 2)
        seat = (along * count).astype(np.intp).clip(0, count - 1)
        return [_boxed(piece.label, piece.cells[seat == number], piece.facing) for number in np.unique(seat)]
    lines = ((along - along.min()) * length).astype(np.intp)
    counts, least = np.bincount(lines), max(round(0.5 * typical), 1)
    if len(counts) <= 2 * least:
        return [piece]
    before = lines < least + counts[least:-least].argmin()
    sides = (_boxed(piece.label, piece.cells[side], angle) for side in (before, ~before))
    return [seat for side in sides for seat in _seats(side, typical, angle)]


def _notched(box: FittedObject) -> FittedObject:
    """With the emptier of its two front corners cut out, if that leaves an L."""
    size = np.array([box.width, box.depth])
    bins = np.maximum(size.round(), 1).astype(np.intp)
    at = ((box.to_own(box.cells + 0.5) / size + 0.5) * bins).astype(np.intp).clip(0, bins - 1)
    empty = 1 - 2 * np.bincount(at[:, 0] * bins[1] + at[:, 1], minlength=bins.prod()).reshape(bins)
    gains = np.stack([empty[::-side, ::-1].cumsum(axis=0).cumsum(axis=1) for side in (-1, 1)])
    which, *last = np.unravel_index(gains.argmax(), gains.shape)
    side, cut = 2 * int(which) - 1, np.add(last, 1) / bins
    if gains.max() < _NOTCH * bins.prod() or cut.max() > 0.8:
        return box
    x, y = size * (0.5 - cut)
    return replace(box, notch=(side * float(x), float(y)), notch_side=side)


def _best_facing(ways: list[FittedObject], home: SemanticMap) -> FittedObject:
    """Its back is to a wall and its front is free, it has its class's proportions, and it looks at what it is for."""
    vocabulary, label = home.vocabulary, ways[0].label
    sights = next((sights for name, sights in _LOOKS_AT.items() if vocabulary.find(name) == label), ())
    near, thing = home.cells(_BACKING_M), vocabulary.thing(label)
    steps = np.arange(home.cells(max([1.0, *(reach_m for _, reach_m, _ in sights)]))) + 0.7
    wide = min(max(3 * math.log(thing.width_m / thing.depth_m), -1), 1)

    def score(way: FittedObject) -> float:
        rays = np.empty((2, 5, len(steps), 2))
        rays[..., 0] = way.width * np.array([-0.4, -0.2, 0, 0.2, 0.4])[:, None]
        rays[..., 1] = np.multiply.outer([-1, 1], way.depth / 2 + steps)[:, None]
        met = home.labels[tuple(np.moveaxis(home.clipped(way.to_map(rays).astype(np.intp)), -1, 0))]
        backing = _BACKING[met]
        shut = np.maximum.accumulate(backing, axis=-1)
        behind, before = (0.6 * shut[..., :near] + 0.4 * backing[..., :near]).mean(axis=(1, 2))
        total = behind - 0.8 * before - 0.1 * shut[1].mean() + 2 * wide * math.log(way.width / way.depth)
        for name, reach_m, weight in sights:
            if other := vocabulary.find(name):
                total += weight * math.sqrt((met[1, :, : home.cells(reach_m)] == other).any(axis=1).mean())
        return float(total)

    return max(ways, key=score)
