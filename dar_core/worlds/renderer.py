"""First-person images of a home's solids.

Every part is an upright prism and the camera is level, so each image column is one ray across the plan. Where it
crosses a part's edge, the part's face and its top or underside each fill one span of the column.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from dar_core.maps.grid import Field, Labels
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, WALL
from dar_core.worlds.camera import Camera
from dar_core.worlds.interior import CEILING_COLOUR
from dar_core.worlds.parts import CEILING_M, TOP_LIGHT, UNDERSIDE_LIGHT, Part, daylight, edges_of, outward
from dar_core.worlds.solids import Solids
from dar_core.worlds.world import Pose

Indices = NDArray[np.intp]
_NEAR_M, _HORIZON_M = 0.01, 25.0
# A pixel is one integer: its nearness (1 / depth) above the number of its surface. So the greatest is what shows.
_SURFACE_BITS, _NEARNESS = 22, 2.0**32
_PRECEDENCE = 4 / _NEARNESS  # of two surfaces in one plane, the later part's shows
_FLOOR, _CEILING, _FAR, _FIRST_SURFACE = range(4)
_FINER = 2  # colour has this many pixels each way for one of depth
_LEVELS = 256  # heights at which a face's shade is tabled

_BUILT: WeakKeyDictionary[SemanticMap, tuple[int, "Renderer"]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Rendering:
    colour: NDArray[np.uint8] | None  # finer than the rest
    depth: Field
    labels: Labels
    ids: NDArray[np.int32]  # each solid's number, from 1; walls, floor and ceiling are 0


class Renderer:
    def __init__(self, solids: Solids, size: tuple[int, int] = (240, 320)) -> None:
        self._solids, self._size = solids, size
        owned = [
            (part, 0 if part.tucked else number) for number, each in enumerate(solids.objects, 1) for part in each.parts
        ]
        fixed = [(part, 0) for part in (solids.interior.walls, *solids.interior.lintels)]
        parts, owners = zip(*fixed, *owned)
        self._sensed = _Raster(parts, size, Camera.depth_range_m[1] + 0.01)
        self._ids = np.append([0] * _FIRST_SURFACE, np.take(owners, self._sensed.part_of_surface)).astype(np.int32)
        self._labels = np.array([WALL, *(each.label for each in solids.objects)], np.uint8)[self._ids]
        self._labels[_FLOOR] = FLOOR

    @classmethod
    def of(cls, home: SemanticMap) -> "Renderer":
        """Building takes as long as 100 frames, so a home's episodes share one for as long as the home lives."""
        mark = crc32(home.labels.data)
        if (built := _BUILT.get(home)) is None or built[0] != mark:
            built = _BUILT[home] = mark, cls(Solids.of(replace(home)))  # a copy, so that the home can be freed
        return built[1]

    def render(self, pose: Pose, shaded: bool) -> Rendering:
        depth, surfaces = self._sensed(pose)
        colour = self._painter(pose) if shaded else None
        return Rendering(colour, depth.T[::-1], self._labels.take(surfaces).T[::-1], self._ids.take(surfaces).T[::-1])

    @cached_property
    def _painter(self) -> "_Painter":
        return _Painter(self._solids, self._size)


class _Raster:
    """The depth and the surface at each pixel, by column and from the bottom up. The first part is the walls."""

    def __init__(self, parts: Sequence[Part], size: tuple[int, int], far_m: float) -> None:
        self.starts, self.ends, self._part = edges_of([part.outline for part in parts])
        self._walls = int(np.count_nonzero(self._part == 0))
        self.low, self.high = np.array([(part.low_m, part.high_m) for part in parts]).T - Camera.height_m
        # A surface is the face over an edge or, after all of those, a part's top or underside.
        self.part_of_surface = np.append(self._part, np.arange(len(parts)))
        self._lid = np.where(self.high < 0, self.high, self.low.clip(0))  # the height of whichever shows, or 0
        rise, swing = Camera().slopes(size)
        self.rise, self.swing, self._far_m = rise[::-1].astype(float), swing.astype(float), far_m
        level = np.where(self.rise < 0, -Camera.height_m, CEILING_M - Camera.height_m)
        self._level = _pixel(self.rise / level, np.where(self.rise < 0, _FLOOR, _CEILING))

    def __call__(self, pose: Pose) -> tuple[Field, Indices]:
        height = len(self.rise)
        edge, column, depth, _ = self._crossings(pose, slice(0, self._walls), np.full(len(self.swing), self._far_m))
        walls = np.full(len(self.swing), _pixel(np.array(1 / self._far_m), _FAR))
        np.maximum.at(walls, column, _pixel(1 / depth, edge + _FIRST_SURFACE))
        image = np.maximum(walls[:, None], self._level)
        reach = _depth(walls, float) + 0.001

        edge, column, depth, entering = self._crossings(pose, slice(self._walls, None), reach)
        part, shown = self._part[edge], np.flatnonzero(depth < reach[column])
        shown = shown[np.argsort((part[shown] * len(walls) + column[shown]) * (self._far_m + 1) + depth[shown])]
        edge, column, depth, entering, part = edge[shown], column[shown], depth[shown], entering[shown], part[shown]
        # A lid runs from each entry to the next crossing. An exit with no entry is of a part that is over the camera.
        same = np.append((part[1:] == part[:-1]) & (column[1:] == column[:-1]), False)[: len(part)]
        lid = np.flatnonzero((entering | ~np.roll(same, 1)) & (self._lid[part] != 0))
        near = np.where(entering, depth, _NEAR_M)[lid]
        far = np.where(entering, np.where(same, np.roll(depth, -1), reach[column]), depth)[lid]
        face, level = np.flatnonzero(entering), self._lid[part[lid]]
        bottoms = np.append(self.low[part[face]] / depth[face], np.minimum(level / near, level / far))
        tops = np.append(self.high[part[face]] / depth[face], np.maximum(level / near, level / far))
        first, stop = _before(bottoms, self.rise), _before(tops, self.rise)

        filled = np.flatnonzero(stop > first)
        if filled.size:
            nearness = np.append(1 / depth[face], self.rise.take(first[len(face) :], mode="clip") / level)
            nearness += _PRECEDENCE * np.append(part[face], part[lid])
            gain = np.append(np.zeros(len(face)), (self.rise[1] - self.rise[0]) / level)
            surface = np.append(edge[face], len(self._part) + part[lid]) + _FIRST_SURFACE
            start = np.append(column[face], column[lid]) * height + first
            counts = (stop - first)[filled]
            values = _ramps(_pixel(nearness[filled], surface[filled]), _pixel(gain[filled], 0), counts)
            np.maximum.at(image.ravel(), _ranges(start[filled], counts), values)
        return _depth(image, np.float32), image & (1 << _SURFACE_BITS) - 1

    def _crossings(self, pose: Pose, edges: slice, reach: Field) -> tuple[Indices, Indices, Field, NDArray[np.bool_]]:
        """Each of the edges that each column's ray may cross within its reach, at what depth, and whether inward."""
        axes = np.array([pose.ahead, pose.right])
        (z0, x0), (z1, x1) = (axes @ (points[edges] - pose.point).T for points in (self.starts, self.ends))
        edge = np.flatnonzero((np.maximum(z0, z1) > _NEAR_M) & (np.minimum(z0, z1) < reach.max()))
        z0, x0, z1, x1, edge = z0[edge], x0[edge], z1[edge], x1[edge], edge + edges.start
        dz, dx = z1 - z0, x1 - x0
        cross = z0 * dx - x0 * dz
        at_near = x0 + dx * (_NEAR_M - z0) / np.where(dz == 0, 1, dz)
        one, other = (
            _before(np.where(z < _NEAR_M, at_near, x) / z.clip(_NEAR_M), self.swing) for z, x in ((z0, x0), (z1, x1))
        )
        entering = cross > 0
        first, stop = np.minimum(one, other), np.maximum(one, other)
        up_to, on_from = np.maximum.accumulate(reach), np.maximum.accumulate(reach[::-1])[::-1]
        in_reach = np.minimum(z0, z1) < np.minimum(up_to[stop - 1], on_from.take(first, mode="clip"))
        counts = (stop - first) * (in_reach & (entering | (self._lid[self._part[edge]] != 0)))
        which, column = np.arange(len(edge)).repeat(counts), _ranges(first, counts)
        depth = cross[which] / (dx[which] - self.swing[column] * dz[which])
        return edge[which], column, depth.clip(_NEAR_M), entering[which]


class _Painter:
    def __init__(self, solids: Solids, size: tuple[int, int]) -> None:
        self._interior = interior = solids.interior
        rooms = [interior.walls, *interior.lintels, *interior.trim]
        parts = rooms + [part for each in solids.objects for part in each.dressed]
        self._raster = raster = _Raster(parts, (_FINER * size[0], _FINER * size[1]), _HORIZON_M)
        part, edges = raster.part_of_surface, len(raster.starts)
        light, of_rooms = daylight(outward(raster.starts, raster.ends)), part[:edges] < len(rooms)
        light[of_rooms] = interior.wall_light(raster.starts[of_rooms], raster.ends[of_rooms])
        light = np.append(light, np.where(raster.high < 0, TOP_LIGHT, UNDERSIDE_LIGHT))
        glows = np.array([each.glows for each in parts])[part]
        colours = np.array([each.colour for each in parts])[part] * np.where(glows, 1, light)[:, None]
        table = np.vstack([[CEILING_COLOUR] * _FIRST_SURFACE, colours.clip(max=255)]).astype(np.uint8)
        self._colours = np.pad(table, ((0, 0), (0, 1))).view(np.uint32).ravel()

        # A face darkens toward its foot, and a wall toward the ceiling too. The last row is for what is evenly lit.
        heights = np.arange(_LEVELS) * CEILING_M / (_LEVELS - 1) - Camera.height_m
        above, below = (heights - raster.low[:, None]).clip(0), (raster.high[:, None] - heights).clip(0)
        shades = 0.96 - 0.16 * np.exp(-above / 0.1) + 0.04 * np.exp(-below / 0.03)
        on_walls = 1 - 0.1 * np.exp(-(heights - heights[0]) / 0.5) - 0.13 * np.exp((heights - heights[-1]) / 0.3)
        shades[[each.trim for each in parts]] = 0.96
        shades[: len(rooms)] = on_walls
        self._shades = (255 * np.vstack([shades, np.ones(_LEVELS)])).astype(np.uint8).ravel()
        rows = np.where(glows | (np.arange(len(part)) >= edges), len(parts), part)
        self._shade_rows = np.append([len(parts)] * _FIRST_SURFACE, rows).astype(np.int32) * _LEVELS

    def __call__(self, pose: Pose) -> NDArray[np.uint8]:
        raster = self._raster
        depth, surfaces = raster(pose)
        pixels, scale = self._colours.take(surfaces), (_LEVELS - 1) / CEILING_M
        floor = np.flatnonzero(surfaces == _FLOOR)
        rays = (pose.ahead + raster.swing[:, None] * pose.right).astype(np.float32).T
        column, far = floor // depth.shape[1], depth.take(floor)
        down, across = (np.float32(at) + far * ray.take(column) for at, ray in zip(pose.point, rays))
        pixels.ravel()[floor] = self._interior.floor_colours(down, across).view(np.uint32).ravel()
        levels = (depth * (scale * raster.rise).astype(np.float32) + np.float32(scale * Camera.height_m)).astype(
            np.int32
        )
        shades = self._shades.take(self._shade_rows.take(surfaces) + levels, mode="clip")
        image = Image.frombytes("RGB", depth.shape[::-1], pixels, "raw", "RGBX")
        shaded = ImageChops.multiply(image, Image.fromarray(shades).convert("RGB"))
        return np.asarray(shaded.transpose(Image.Transpose.ROTATE_90))


def _pixel(nearness: Field, surface: Indices | int) -> NDArray[np.int64]:
    return np.asarray(((nearness * _NEARNESS).astype(np.int64) << _SURFACE_BITS) + surface)


def _depth(pixels: NDArray[np.int64], kind: type) -> Field:
    return np.asarray(kind(_NEARNESS * 2**_SURFACE_BITS) / pixels.astype(kind))


def _before(values: Field, even: Field) -> Indices:
    """How many of some evenly spaced numbers are below each value."""
    return np.asarray(
        np.ceil((values - even[0]) * ((len(even) - 1) / (even[-1] - even[0]))).clip(0, len(even)), np.intp
    )


def _ranges(starts: Indices, counts: Indices) -> Indices:
    """`count` numbers up from each start, joined."""
    return np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)


def _ramps(starts: Indices, steps: Indices, counts: Indices) -> Indices:
    """`count` numbers from each start, a step apart, joined. No count is 0."""
    rises = steps.repeat(counts)
    rises[counts.cumsum() - counts] = starts - np.append(0, (starts + steps * (counts - 1))[:-1])
    return rises.cumsum(out=rises)
