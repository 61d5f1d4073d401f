"""Building one object's parts in its own frame."""

import math
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely import Geometry

from dar_core.maps.objects import FittedObject
from dar_core.worlds.parts import TRIM_M, Part, rgb

Option = TypeVar("Option")
Span = tuple[float, float]
_CIRCLE = np.exp(1j * np.linspace(0, math.tau, 16, endpoint=False))
_QUARTERS = np.exp(1j * math.pi / 2 * (np.arange(4)[:, None] + np.linspace(0, 1, 4)))
_CORNERS = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])[:, None]
_FACE_M = 0.07  # trim on a front follows the footprint this far back


@dataclass
class Shape3D:
    """In metres, x runs from 0 to `w` across the object, y from 0 at its back to `d`, and z up from its base.

    Whatever is added is cut to the `footprint`, so a shape never stands on cells that the map calls floor. One that
    stands on the floor must also add a `slab`, which covers all of it, so that the body meets nothing unseen.
    """

    box: FittedObject
    cell_m: float
    footprint: Geometry
    base_m: float
    h: float  # the height of its top
    tucked: Geometry | None = None  # the part of the footprint that is under other furniture
    trimmed: bool = False  # whether trim is added too
    parts: list[Part] = field(default_factory=list, init=False)

    @property
    def w(self) -> float:
        return self.box.width * self.cell_m

    @property
    def d(self) -> float:
        return self.box.depth * self.cell_m

    def pick(self, *options: Option, salt: int = 0) -> Option:
        """One of the options, always the same for an object of this size."""
        return options[(round(self.box.width) * 7 + round(self.box.depth) * 3 + salt) % len(options)]

    def slab(self, z: Span, colour: str, inset: float = 0.0) -> None:
        """The whole footprint, or all but `inset` of it."""
        self._add(self._inset(inset), z, colour)

    def rim(self, z: Span, colour: str, thickness: float) -> None:
        self._add(self.footprint.difference(self._inset(thickness)), z, colour)

    def block(self, x: Span, y: Span, z: Span, colour: str, rounded: float = 0.0, glows: bool = False) -> None:
        self._add(self._cut(self._rectangle(x, y, rounded)), z, colour, glows=glows)

    def disc(self, x: float, y: float, radii: float | Span, z: Span, colour: str, glows: bool = False) -> None:
        across, along = radii if isinstance(radii, tuple) else (radii, radii)
        self._add(self._cut(x + 1j * y + across * _CIRCLE.real + 1j * along * _CIRCLE.imag), z, colour, glows=glows)

    def turned(self, colour: str, *profile: Span, radius: float | None = None) -> None:
        """As on a lathe, round the middle: each (radius, top) is a share of the full radius and height."""
        radius, low = radius or min(self.w, self.d) / 2, 0.0
        for share, top in profile:
            self.disc(self.w / 2, self.d / 2, share * radius, (low, low := top * self.h), colour)

    def legs(self, top: float, colour: str, side: float = 0.05, inset: float = 0.04) -> None:
        """One under each corner, drawn in as far as a round or L-shaped footprint needs."""
        if (within := self._inset(inset + side / 2)).is_empty:
            return self.slab((0, top), colour)
        spots = shapely.get_coordinates(shapely.shortest_line(within, shapely.points(self.box.outline * self.cell_m)))
        for x, y in self.box.to_own(spots[::2] / self.cell_m) * self.cell_m + (self.w / 2, self.d / 2):
            self._add(self._placed(self._rectangle(about(x, side), about(y, side))), (0, top), colour)

    def band(self, z: Span, colour: str) -> None:
        """Trim all the way round."""
        if self.trimmed:
            self._add(self._inset(-TRIM_M), z, colour, trim=True)

    def front(self, x: Span, z: Span, colour: str, layer: int = 1, y: float | None = None) -> None:
        """Trim on the footprint's front or, given `y`, on a face that lies there. A higher layer covers a lower."""
        if not self.trimmed:
            return None
        if y is not None:
            return self._add(self._cut(self._rectangle(x, (y - 0.005, y + layer * TRIM_M))), z, colour, trim=True)
        face = self._cut(self._rectangle(x, (self.d - _FACE_M, self.d + 1)))
        self._add(face.buffer(layer * TRIM_M, join_style=2), z, colour, trim=True)

    def dial(self, x: float, z: float, radius: float, colour: str, layer: int = 1) -> None:
        """A round piece of trim on the front."""
        for angle in np.linspace(0.12, math.pi / 2 - 0.12, 14):
            wide, high = 2 * radius * math.cos(angle), 2 * radius * math.sin(angle)
            self.front(about(x, wide), about(z, high), colour, layer)

    def seams(self, z: Span, colour: str, every: float) -> None:
        """Upright lines of trim all the way round, as between a run of doors."""
        across, along = (np.linspace(0, side, max(round(side / every), 1) + 1)[1:-1] for side in (self.w, self.d))
        lines = [self._rectangle(about(x, 0.012), (-1, self.d + 1)) for x in across]
        lines += [self._rectangle((-1, self.w + 1), about(y, 0.012)) for y in along]
        for line in lines if self.trimmed else ():
            self._add(self._placed(line).intersection(self._inset(-TRIM_M)), z, colour, trim=True)

    def _add(self, outline: Geometry, z: Span, colour: str, trim: bool = False, glows: bool = False) -> None:
        pieces = [outline] if self.tucked is None else [outline - self.tucked, outline & self.tucked]
        for tucked, piece in zip((False, True), pieces):
            if z[1] > z[0] and piece.area:
                self.parts.append(Part(piece, self.base_m + z[0], self.base_m + z[1], rgb(colour), trim, glows, tucked))

    def _inset(self, metres: float) -> Geometry:
        return self.footprint.buffer(-metres, join_style=2) if metres else self.footprint

    def _cut(self, points: ArrayLike) -> Geometry:
        return self._placed(points).intersection(self.footprint)

    def _placed(self, points: ArrayLike) -> Geometry:
        """From x + iy."""
        own = (np.asarray(points, complex) - complex(self.w, self.d) / 2).view(float).reshape(-1, 2)
        return shapely.polygons(self.box.to_map(own / self.cell_m) * self.cell_m)

    @staticmethod
    def _rectangle(x: Span, y: Span, rounded: float = 0.0) -> ArrayLike:
        half_x, half_y = abs(x[1] - x[0]) / 2, abs(y[1] - y[0]) / 2
        rounded = min(rounded, 0.98 * half_x, 0.98 * half_y)
        corners = (half_x - rounded) * _CORNERS.real + 1j * (half_y - rounded) * _CORNERS.imag
        return (complex(sum(x), sum(y)) / 2 + (corners + rounded * _QUARTERS if rounded else corners)).ravel()


def about(middle: float, length: float) -> Span:
    return middle - length / 2, middle + length / 2
