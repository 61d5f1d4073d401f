"""The rooms themselves: walls, doorways, windows, skirting, paint and floors."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from shapely import Geometry

from dar_core.homes.plan import Room
from dar_core.maps.grid import Field, Mask, grow
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, OUTSIDE
from dar_core.worlds.parts import CEILING_M, TRIM_M, Part, daylight, edges_of, outline_of, outward, rgb

CEILING_COLOUR, WALL_COLOUR = rgb("#f4f2ed"), rgb("#f3ecdf")
_WOODWORK = "#fffefa"
_PAINT = {  # colour, and how high it goes
    Room.BEDROOM: ("#dde4e0", CEILING_M),
    Room.STUDY: ("#dfe2ea", CEILING_M),
    Room.BATHROOM: ("#b7d3d6", 1.3),
}
# A floor's colour, and the length and breadth of its boards or tiles in metres.
_BOARDS = ("#c9a273", 1.4, 0.16)
_FLOORS = {
    Room.BEDROOM: ("#b48c68", 1.4, 0.16),
    Room.KITCHEN: ("#d6cfc2", 0.45, 0.45),
    Room.BATHROOM: ("#9fb0b6", 0.3, 0.3),
    Room.OTHER: ("#bdb9b0", 0.45, 0.45),
}
_DOOR_M, _FRAME_M = 2.05, 0.07
_DOORWAY_M, _THICKEST_M = (0.55, 1.7), 0.4
_WINDOW_M, _SILL_M = 1.3, 1.0
_STEP_M = 0.32
_SHADOW_ZOOM = 3


class Interior:
    def __init__(self, home: SemanticMap, walls: Mask, furniture: Sequence[Part]) -> None:
        self._home, self._walls, self._furniture = home, walls, furniture
        self.extent_m = np.multiply(home.shape, home.cell_m)
        outline = shapely.box(-_THICKEST_M, -_THICKEST_M, *self.extent_m + _THICKEST_M).difference(
            outline_of(~walls, home.cell_m)
        )
        self.walls = Part(outline, 0, CEILING_M, WALL_COLOUR)

    @cached_property
    def lintels(self) -> list[Part]:
        return [Part(doorway, _DOOR_M, CEILING_M, WALL_COLOUR) for doorway, _ in self._doorways]

    @cached_property
    def trim(self) -> list[Part]:
        def coat(outline: Geometry, layer: int) -> Geometry:
            return outline.buffer(layer * TRIM_M, join_style=2)

        walls, home, white = self.walls.outline, self._home, rgb(_WOODWORK)
        parts = [Part(coat(walls, 2), 0, 0.09, white, trim=True)]
        for kind, (colour, high_m) in _PAINT.items():
            if home.rooms is not None and (room := (home.rooms == kind) & ~self._walls).any():
                inside = outline_of(room, home.cell_m).buffer(-TRIM_M / 4, join_style=2)
                parts.append(Part(coat(walls, 1) & inside, 0, high_m, rgb(colour), trim=True))
                for lintel in self.lintels if high_m > _DOOR_M else ():
                    face = coat(lintel.outline, 1).difference(lintel.outline) & inside
                    parts.append(Part(face, _DOOR_M, high_m, rgb(colour), trim=True))
        for doorway, widened in self._doorways:
            parts.append(Part(coat(widened & walls, 3), 0, _DOOR_M, white, trim=True))
            parts.append(Part(coat(widened & (walls | doorway), 3), _DOOR_M - TRIM_M, _DOOR_M + _FRAME_M, white, True))
        return parts + list(self._windows())

    def wall_light(self, starts: Field, ends: Field) -> Field:
        """How bright each face of the walls is. The steps of a slanting wall are lit as the whole wall is."""
        cell_m, own = self._home.cell_m, outward(starts, ends)
        slopes = np.gradient(ndimage.gaussian_filter(np.pad(self._walls, 2, "edge").astype(np.float32), 2.0))
        middles = (starts + ends).T / (2 * cell_m) + 1.5
        smooth = 0.01 * own - np.stack([ndimage.map_coordinates(slope, middles, order=1) for slope in slopes], axis=1)
        is_step = np.hypot(*(ends - starts).T)[:, None] < _STEP_M
        return 0.24 + 0.77 * daylight(np.where(is_step, smooth / np.hypot(*smooth.T)[:, None].clip(1e-9), own))

    def floor_colours(self, down: Field, across: Field) -> NDArray[np.uint8]:
        """RGB and a spare byte, at any points: boards or tiles by room, darker under furniture and along walls."""
        kinds, shadow = self._floor_grids
        rows, cols = (
            (metres * np.float32(_SHADOW_ZOOM / self._home.cell_m)).astype(np.int32).clip(0, side - 1)
            for metres, side in zip((down, across), shadow.shape)
        )
        kind = kinds.take(rows // _SHADOW_ZOOM * kinds.shape[1] + cols // _SHADOW_ZOOM)
        colours, lengths, breadths = _FLOOR_TABLES
        strip, aside = _cut(across / breadths.take(kind))
        piece, along = _cut(down / lengths.take(kind) + (lengths != breadths).take(kind) * strip * np.float32(0.37))
        light = _TONES.take((strip * 7 + piece * 3).astype(np.int32) & 15) * shadow.take(rows * shadow.shape[1] + cols)
        light[(aside * breadths.take(kind) < 0.007) | (along * lengths.take(kind) < 0.007)] *= np.float32(0.86)
        return np.asarray(colours.take(kind, axis=0) * light[..., None], np.uint8)

    @cached_property
    def _floor_grids(self) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """Each cell's room, and on a finer grid, the light that reaches the floor, out of 255."""
        home = self._home
        rooms = np.zeros(home.shape, np.uint8) if home.rooms is None else home.rooms
        covered = (home.labels != FLOOR).astype(np.float32)
        near, wide = (ndimage.gaussian_filter(covered, metres / home.cell_m) for metres in (0.05, 0.22))
        shadow = Image.fromarray((255 * (1 - 0.2 * near - 0.22 * wide)).astype(np.uint8))
        finer = _SHADOW_ZOOM * shadow.width, _SHADOW_ZOOM * shadow.height
        return rooms, np.asarray(shadow.resize(finer, Image.Resampling.BILINEAR))

    @cached_property
    def _doorways(self) -> list[tuple[Geometry, Geometry]]:
        """Each door-wide gap in a thin wall that runs along the grid, and the same with its frame."""
        home, found = self._home, []
        narrowest, widest = map(home.cells, _DOORWAY_M)
        for axis in (0, 1):
            size = (widest | 1, 1)[:: 1 - 2 * axis]
            gaps = ndimage.minimum_filter(ndimage.maximum_filter(self._walls, size), size) & ~self._walls
            gaps &= ~ndimage.binary_opening(gaps, np.ones((1, home.cells(_THICKEST_M))[:: 1 - 2 * axis]))
            numbered, _ = ndimage.label(gaps)
            for number, box in enumerate(ndimage.find_objects(numbered), 1):
                low, high = (np.array([getattr(span, end) for span in box]) for end in ("start", "stop"))
                through = 3 * np.eye(2, dtype=int)[1 - axis]
                way = home.labels[tuple(map(slice, (low - through).clip(0), high + through))]
                is_square = high[axis] - low[axis] >= narrowest and (numbered[box] == number).mean() > 0.9
                if is_square and (way == FLOOR).mean() > 0.9:
                    low, high, frame = low * home.cell_m, high * home.cell_m, _FRAME_M * np.eye(2)[axis]
                    found.append((shapely.box(*low, *high), shapely.box(*low - frame, *high + frame)))
        return found

    def _windows(self) -> Iterator[Part]:
        """One in the middle of each long outer wall, or to one side if something is in the way."""
        home = self._home
        outdoors = grow(np.pad(home.labels == OUTSIDE, 1, constant_values=True), home.cells(0.3))[1:-1, 1:-1]
        high = shapely.STRtree([part.outline for part in self._furniture if part.high_m > _SILL_M and not part.trim])
        starts, ends, _ = edges_of([self.walls.outline])
        for start, end, normal in zip(starts, ends, outward(starts, ends)):
            if (length := float(np.hypot(*(end - start)))) < _WINDOW_M + 0.8:
                continue
            for share in (0.5, 0.28, 0.72):
                middle = start + share * (end - start)
                axes = np.array([(end - start) / length, normal])

                def pane(half: float, out: float, middle: Field = middle, axes: Field = axes) -> Geometry:
                    return shapely.polygons(
                        middle + np.array([(-half, 0), (half, 0), (half, out), (-half, out)]) @ axes
                    )

                cell = ((middle + 0.01 * normal) / home.cell_m).astype(int)
                fits = min(share, 1 - share) * length > _WINDOW_M / 2 + 0.2 and (home.clipped(cell) == cell).all()
                if fits and outdoors[tuple(cell)] and not len(high.query(pane(_WINDOW_M / 2 + 0.1, 0.5), "intersects")):
                    half, top = _WINDOW_M / 2, _DOOR_M + _FRAME_M
                    yield Part(pane(half, 3 * TRIM_M), _SILL_M, top, rgb(_WOODWORK), trim=True)
                    for low, up, colour in ((0.06, 0.3, "#c5dfc0"), (0.3, 0.65, "#e4f2fb"), (0.65, 1.06, "#cfe7fa")):
                        yield Part(pane(half - 0.06, 4 * TRIM_M), _SILL_M + low, _SILL_M + up, rgb(colour), True, True)
                    yield Part(pane(0.025, 5 * TRIM_M), _SILL_M, top, rgb(_WOODWORK), trim=True)
                    yield Part(pane(half, 5 * TRIM_M), top - 0.38, top - 0.35, rgb(_WOODWORK), trim=True)
                    break


def _cut(values: Field) -> tuple[Field, Field]:
    whole = np.floor(values)
    return whole, values - whole


_TONES = np.random.default_rng(0).uniform(0.93, 1.0, 16).astype(np.float32) / 255
_FLOOR_TABLES = [
    np.array([(*rgb(each), 255) if isinstance(each, str) else each for each in column], np.float32)
    for column in zip(*(_FLOORS.get(kind, _BOARDS) for kind in range(256)))  # type: ignore[call-overload]
]
