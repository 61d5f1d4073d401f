"""What a home is made of in three dimensions: upright prisms. Points are (down, across) in metres, as a pose's are."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Geometry

from dar_core.maps.grid import Cells, Field, Mask

CEILING_M = 2.5
TOP_LIGHT, UNDERSIDE_LIGHT = 1.06, 0.72
TRIM_M = 0.002  # how far each layer of trim stands out

Colour = tuple[int, int, int]


@dataclass(frozen=True, eq=False)
class Part:
    """A polygon, raised from `low_m` to `high_m`.

    Trim, such as a door's seam or a skirting board, is paint on other parts. So depth and labels can leave it out.
    """

    outline: Geometry
    low_m: float
    high_m: float
    colour: Colour
    trim: bool = False
    glows: bool = False  # no light or shadow falls on it
    tucked: bool = False  # it lies under other furniture, on that one's cells, and so has no label


def rgb(colour: str) -> Colour:
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue


def outline_of(mask: Mask, cell_m: float) -> Geometry:
    """Exactly the true cells."""
    boxes = np.reshape(list(_rectangles(mask)), (-1, 4)).T
    return shapely.transform(shapely.simplify(shapely.union_all(shapely.box(*boxes)), 0), lambda at: at * cell_m)


def footprint_of(cells: Cells, cell_m: float) -> Geometry:
    """The cells' outline without its stairs. It strays from them by less than a cell."""
    corner, beyond = cells.min(axis=0), cells.max(axis=0) + 1
    if len(cells) == np.prod(beyond - corner):
        return shapely.box(*corner * cell_m, *beyond * cell_m)
    mask = np.zeros(beyond - corner, bool)
    mask[tuple((cells - corner).T)] = True
    exact = outline_of(mask, 1.0)
    hull = shapely.convex_hull(shapely.linestrings(cells - corner + 0.5)).buffer(0.5, cap_style=3, join_style=2)
    smooth = hull if exact.buffer(0.95).covers(hull) else exact.simplify(0.72).buffer(0)
    return shapely.transform(smooth, lambda at: (at + corner) * cell_m)


def edges_of(outlines: Sequence[Geometry]) -> tuple[Field, Field, NDArray[np.intp]]:
    """Each edge's start and end, with the inside on its left, and which outline it belongs to."""
    polygons, owners = polygons_of(outlines)
    rings, polygon = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    joined = np.flatnonzero(ring[1:] == ring[:-1])
    return points[joined], points[joined + 1], owners[polygon[ring[joined]]]


def polygons_of(outlines: Sequence[Geometry]) -> tuple[NDArray, NDArray[np.intp]]:
    """Their separate polygons, without the lines and points that clipping leaves, and which outline each is from."""
    pieces, owners = shapely.get_parts(np.array(outlines, object), return_index=True)
    kept = shapely.area(pieces) > 1e-8
    return pieces[kept], owners[kept]


def outward(starts: Field, ends: Field) -> Field:
    """The unit normal of each edge."""
    along = ends - starts
    return np.asarray(along[:, ::-1] * [1, -1] / np.hypot(*along.T)[:, None].clip(1e-9))


def daylight(normals: Field) -> Field:
    """How bright an upright face is. Light comes from everywhere, and a little more from one side."""
    return np.asarray(0.89 + 0.09 * (normals @ [math.cos(1.1), math.sin(1.1)]) + 0.05 * normals[..., 1] ** 2)


def _rectangles(mask: Mask) -> Iterator[tuple[int, int, int, int]]:
    """Cover a mask with (top, left, bottom, right): each run in a row, carried down for as long as it repeats."""
    began: dict[tuple[int, int], int] = {}
    padded = np.pad(mask, 1)
    for row in np.flatnonzero((padded[1:] != padded[:-1]).any(axis=1)).tolist():
        runs = {(left, right) for left, right in np.flatnonzero(np.diff(padded[row + 1])).reshape(-1, 2).tolist()}
        for left, right in sorted(began.keys() - runs):
            yield began.pop((left, right)), left, row, right
        began |= dict.fromkeys(runs - began.keys(), row)
