"""A map in three dimensions: its walls, and each object and piece of furniture as a simple shape."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from scipy import ndimage
from shapely import Geometry

from dar_core.errors import InputError
from dar_core.homes.belongings import COUNTER_M, rests_on_top
from dar_core.homes.plan import Room
from dar_core.homes.things import thing_cells
from dar_core.maps.canvas import wall_angle
from dar_core.maps.grid import Cells, Mask, cells_of, grow, shrink
from dar_core.maps.objects import FittedObject, fit_objects
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.things import PlacedThing
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, WALL
from dar_core.worlds import shapes
from dar_core.worlds.interior import Interior
from dar_core.worlds.parts import CEILING_M, Part, footprint_of
from dar_core.worlds.shaping import Shape3D

_TALL_M, _LOWEST_M = 2.0, 0.25  # of furniture that blocks the view; of any that stands on the floor
_SMALL_M = {"cup": 0.11, "bottle": 0.3, "vase": 0.3, "clock": 0.24, "cushion": 0.28}  # how tall each is by itself
_HIGHEST_SURFACE_M = 0.87
_SUPPORTED = 0.2  # an object stands on furniture that makes up this share of the cells round it
_SURROUNDED = 0.7
_MOST_PIECES, _MOST_CORNERS = 1500, 60_000
_UNITS_M, _UNITS_DEPTH_M = (1.45, 0.7), 0.3  # wall units' base and height
_SEAT_M, _STAND_M = 0.45, 0.48
_CRUMB_M, _PLINTH_M = 0.12, 0.3  # plain furniture that is thinner than the first is only a low plinth


@dataclass(frozen=True, eq=False)
class Solid:
    """One object, thing or piece of plain furniture. Its label is WALL unless the map has a class for it."""

    name: str
    shape: Shape3D  # still without parts

    @property
    def box(self) -> FittedObject:
        return self.shape.box

    @property
    def label(self) -> int:
        return self.box.label

    @property
    def height_m(self) -> float:
        return max((part.high_m for part in self.parts), default=0) - self.shape.base_m

    @cached_property
    def parts(self) -> list[Part]:
        """All that depth and labels show."""
        return shapes.build(self.name, replace(self.shape))

    @cached_property
    def dressed(self) -> list[Part]:
        """The same, with their trim."""
        return shapes.build(self.name, replace(self.shape, trimmed=True))


@dataclass(frozen=True, eq=False)
class Solids:
    home: SemanticMap
    walls: Mask  # the outside and the unknown included
    objects: list[Solid]

    @classmethod
    def of(cls, home: SemanticMap) -> "Solids":
        building_s(home)
        builder = _Builder(home)
        return cls(home, builder.walls, builder.build())

    @cached_property
    def interior(self) -> Interior:
        return Interior(self.home, self.walls, [part for each in self.objects for part in each.parts])


def building_s(home: SemanticMap) -> float:
    """About how long one core takes to build and paint a map. Noise would take minutes, and is refused."""
    labels = np.where(_walls(home), 0, home.labels)
    corners = np.count_nonzero(np.diff(np.diff(labels.astype(np.int16), axis=0), axis=1))
    pieces = sum(ndimage.label(labels == each)[1] for each in np.unique(labels[labels >= WALL]))
    if corners > _MOST_CORNERS or pieces > _MOST_PIECES:
        raise InputError(
            f"This map is too ragged to build in 3-D. The limit is {_MOST_PIECES:,} pieces of furniture "
            f"and {_MOST_CORNERS:,} corners."
        )
    return float(corners / 5000 + (pieces + len(home.things)) / 300 + labels.size / 2e6)


def _walls(home: SemanticMap) -> Mask:
    indoors = ~home.blocks_view if home.rooms is None else ~home.blocks_view | (home.rooms > 0)
    furnished = home.known & (home.labels >= FIRST_OBJECT)
    return np.asarray(~(furnished | (home.labels == FLOOR) | ((home.labels == WALL) & indoors)))


class _Builder:
    """Builds from the floor up: what stands on it, then what rests on that, and what hangs."""

    def __init__(self, home: SemanticMap) -> None:
        self._home, self._angle, vocabulary = home, wall_angle(home), home.vocabulary
        self.walls = _walls(home)
        # The map without what rests or hangs: those cells are given to whatever is under them.
        self._ground = replace(home, labels=home.labels.copy(), opaque=home.blocks_view.copy())
        self._resting = [label for label in range(len(vocabulary)) if rests_on_top(home, label)]
        self._given = {vocabulary.find(thing.name) for thing in home.things} & {*map(vocabulary.find, home.objects)}
        self._fittings = [label for name in ("oven", "sink") if (label := vocabulary.find(name))]
        self._renamed: dict[int, int] = {}  # classes whose objects go under another label
        self._solids: list[Solid] = []

    def build(self) -> list[Solid]:
        ground = self._ground
        things = [(thing, cells) for thing in self._restore_objects() if len(cells := self._lift_thing(thing))]
        resting = [(box, self._lift_object(box)) for box in self._fitted(resting=True)]
        plain, hung = (ground.labels == WALL) & ~self.walls, []
        for thing, cells in things:
            if thing.is_raised or not plain[tuple(cells.T)].any():
                hung.append((thing, cells))
            elif (own := thing_cells(ground, thing) & plain).any():
                plain &= ~own
                self._add_thing(thing, cells_of(own))
        self._add_plain(plain)
        self._add_wall_units()
        for box in self._fitted(resting=False):
            self._add_object(box)
        for box, supported in resting:
            self._add_resting(box, supported)
        for thing, cells in hung:
            self._add_thing(thing, cells)
        return self._solids

    def _label(self, thing: PlacedThing) -> int:
        label = self._home.vocabulary.find(thing.name)
        return label if label and label in self._given else WALL

    def _restore_objects(self) -> list[PlacedThing]:
        """Give back their classes to the objects that go under another name. Returns the things that remain."""
        things = []
        for thing in self._home.things:
            if thing.kind and (own := self._home.vocabulary.find(thing.kind)) and self._label(thing) != WALL:
                within = self._ground.labels[thing.slices]
                within[within == self._label(thing)], self._renamed[own] = own, self._label(thing)
            else:
                things.append(thing)
        return things

    def _lift_thing(self, thing: PlacedThing) -> Cells:
        """Its cells. One that has been given a class is still built as a thing, on what was there before."""
        home, label = self._home, self._label(thing)
        if label == WALL:
            return cells_of(thing_cells(home, thing))
        own = thing_cells(replace(home, labels=np.where(home.labels == label, WALL, home.labels)), thing)
        if len(cells := cells_of(own & (home.labels == label))):
            self._ground.labels[tuple(cells.T)] = self._support(cells, 0.5) or FLOOR if thing.is_raised else WALL
        return cells

    def _lift_object(self, box: FittedObject) -> bool:
        """Whether it rests on something. Books in a bookcase do."""
        cells, cases = tuple(box.cells.T), (thing.box for thing in self._home.things if thing.name == "bookcase")
        if any(top < box.centre[0] < bottom and left < box.centre[1] < right for top, left, bottom, right in cases):
            self._ground.labels[cells], self._ground.blocks_view[cells] = WALL, True
            return True
        if support := self._support(box.cells, _SUPPORTED):
            self._ground.labels[cells] = support
        return bool(support)

    def _fitted(self, resting: bool) -> list[FittedObject]:
        """The objects that rest on others, or the rest. Meanwhile the other kind is plain furniture."""
        labels = self._ground.labels
        other = (np.isin(labels, self._resting) != resting) & (labels >= FIRST_OBJECT) & self._ground.known
        return fit_objects(replace(self._ground, labels=np.where(other, np.uint8(WALL), labels)), self._angle)

    def _support(self, cells: Cells, share: float) -> int | None:
        """The label of the low furniture that some cells lie on, if it is over this share of what is round them."""
        corner = (cells.min(axis=0) - 1).clip(0)
        near = tuple(map(slice, corner, cells.max(axis=0) + 2))
        own = np.zeros_like(self.walls[near])
        own[tuple((cells - corner).T)] = True
        ring = grow(own) & ~own & ~self.walls[near]
        counts = np.bincount(self._ground.labels[near][ring & ~self._ground.blocks_view[near]], minlength=256)
        counts[[FLOOR, *self._resting]] = 0
        if counts.sum() <= share * ring.sum():
            return None
        # An object must surround them, or it would be seen to reach past its own cells.
        return int(counts.argmax()) if counts.max() > _SURROUNDED * ring.sum() else WALL

    def _add_thing(self, thing: PlacedThing, cells: Cells) -> None:
        low_m, high_m = thing.height_m[0] * thing.is_raised, min(thing.height_m[1], CEILING_M)
        height_m = high_m - low_m if low_m else max(high_m, _LOWEST_M)
        self._add(thing.kind or thing.name, self._fit(cells, self._label(thing)), low_m, height_m)

    def _add_plain(self, plain: Mask) -> None:
        home = self._ground
        fittings = grow(np.isin(home.labels, self._fittings))
        for tall in (True, False):
            for cells in _pieces(plain & (home.blocks_view == tall)):
                box, room = self._fit(cells, WALL), home.rooms is not None and home.rooms[tuple(cells[0])]
                is_crumb = len(cells) / max(box.width, box.depth) * home.cell_m < _CRUMB_M
                if tall:
                    self._add("post" if is_crumb else "cabinet", box, 0, _TALL_M)
                elif room == Room.KITCHEN or (not is_crumb and fittings[tuple(cells.T)].any()):
                    self._add("counter", box, 0, COUNTER_M)
                elif is_crumb:
                    self._add("post", box, 0, _PLINTH_M)
                elif room == Room.LIVING and all(self._share(self._floor, box, side) > 0.5 for side in (-1, 1)):
                    self._add("coffee table", box, 0, _STAND_M)
                else:
                    self._add("cabinet", box, 0, COUNTER_M)

    def _add_wall_units(self) -> None:
        """Over a kitchen's counters. They hang above all that a robot could meet."""
        home, depth = self._ground, self._home.cells(_UNITS_DEPTH_M)
        if home.rooms is not None:
            under = (home.rooms == Room.KITCHEN) & ~home.blocks_view & np.isin(home.labels, (WALL, *self._fittings))
            for cells in _pieces(grow(shrink(under & grow(self.walls, depth), 2), 2) & under):
                self._add("wall units", self._fit(cells, WALL), *_UNITS_M)

    def _add_object(self, box: FittedObject) -> None:
        vocabulary, tucked = self._home.vocabulary, None
        if box.label == vocabulary.find("chair"):
            box, tucked = self._seated(box)
        self._add(vocabulary.classes[box.label], box, 0, vocabulary.thing(box.label).height_m, tucked)

    def _add_resting(self, box: FittedObject, supported: bool) -> None:
        vocabulary = self._home.vocabulary
        name, top_m = vocabulary.classes[box.label], vocabulary.thing(box.label).height_m
        if box.label == vocabulary.find("book") and (shelves := self._bookcase_at(box)):
            return self._add("shelved books", box, 0, shelves.height_m)
        if not supported:
            self._add("cabinet", box, 0, _STAND_M if box.label == vocabulary.find("tv") else COUNTER_M)
        base_m = self._surface_m(box)
        self._add(name, box, base_m, _SMALL_M.get(name, max(top_m - base_m, 0.1)))

    def _bookcase_at(self, box: FittedObject) -> Solid | None:
        spot = np.multiply(box.centre, self._home.cell_m)
        cases = (each for each in self._solids if each.name == "bookcase")
        return next((each for each in cases if shapely.intersects_xy(each.shape.footprint, *spot)), None)

    def _surface_m(self, box: FittedObject) -> float:
        """The top of what has been built under the middle of a box."""
        spot = np.multiply(box.centre, self._home.cell_m)
        near = (
            each for each in self._solids if math.dist(each.box.centre, box.centre) < each.box.width + each.box.depth
        )
        parts = [part for each in near for part in each.parts if part.high_m < _HIGHEST_SURFACE_M]
        under = shapely.intersects_xy([part.outline for part in parts], *spot) if parts else []
        return max((part.high_m for part, is_under in zip(parts, under) if is_under), default=COUNTER_M)

    def _seated(self, chair: FittedObject) -> tuple[FittedObject, Geometry | None]:
        """A chair at a table or a desk faces it, and its seat goes on under it, where the map does not show it."""
        home = self._ground
        tables = np.equal(home.labels, home.vocabulary.find("table") or -1)
        for desk in (each for each in self._solids if each.name == "desk"):
            tables[tuple(desk.box.cells.T)] = True
        ways = [_turned(chair, quarters) for quarters in range(4)]
        way = max(ways, key=lambda way: way.width * self._share(tables, way, 1))
        missing = _SEAT_M / home.cell_m - way.depth
        if self._share(tables, way, 1) < 0.5:
            return chair, None
        if missing < 1 or self._share(tables, way, 1, missing) < 1:
            return way, None
        row, col = way.to_map((0, missing / 2))
        way = replace(way, centre=(row, col), depth=way.depth + missing)
        return way, shapely.polygons(way.outline * home.cell_m) - footprint_of(way.cells, home.cell_m)

    def _fit(self, cells: Cells, label: int) -> FittedObject:
        """A box along the walls, with a long side against one, and floor before it."""
        along = FittedObject(label, cells, (0, 0), 1, 1, self._angle)
        own = along.to_own(cells + 0.5)
        (row, col), (width, depth) = along.to_map((own.min(axis=0) + own.max(axis=0)) / 2), np.ptp(own, axis=0) + 1
        ways = [_turned(replace(along, centre=(row, col), width=width, depth=depth), quarters) for quarters in range(4)]

        def score(way: FittedObject) -> float:
            before = self._share(self._floor, way, 1, 4) - self._share(self.walls, way, 1)
            return way.width * (0.2 + before + 0.8 * self._share(self.walls, way, -1, 2))

        return max(ways, key=score)

    @cached_property
    def _floor(self) -> Mask:
        return np.asarray(self._ground.labels == FLOOR)

    def _share(self, mask: Mask, box: FittedObject, side: int, cells: float = 1.0) -> float:
        """How much of a line, so many cells before (1) or behind (-1) a box, is on a mask."""
        line = [(x * box.width, side * (box.depth / 2 + cells - 0.3)) for x in (-0.4, -0.2, 0, 0.2, 0.4)]
        return float(mask[tuple(self._home.clipped(box.to_map(line).astype(np.intp)).T)].mean())

    def _add(
        self, name: str, box: FittedObject, base_m: float, height_m: float, tucked: Geometry | None = None
    ) -> None:
        box, cell_m = replace(box, label=self._renamed.get(box.label, box.label)), self._home.cell_m
        footprint = footprint_of(box.cells, cell_m)
        shape = Shape3D(box, cell_m, footprint | tucked if tucked else footprint, base_m, height_m, tucked)
        self._solids.append(Solid(name, shape))


def _turned(box: FittedObject, quarters: int) -> FittedObject:
    width, depth = (box.depth, box.width) if quarters % 2 else (box.width, box.depth)
    return replace(box, width=width, depth=depth, facing=box.facing + quarters * math.pi / 2)


def _pieces(mask: Mask) -> Iterator[Cells]:
    numbered, _ = ndimage.label(mask)
    for number, box in enumerate(ndimage.find_objects(numbered), 1):
        yield cells_of(numbered[box] == number) + [span.start for span in box]
