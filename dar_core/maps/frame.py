"""Where a map's grid lies in the world that it was made in."""

import math
from dataclasses import dataclass, replace

from dar_core.errors import InputError

Point = tuple[float, float]


@dataclass(frozen=True)
class Frame:
    """The grid's first corner is at (x, y) metres, and its columns advance along the direction `yaw`.

    The rows advance along -y (`row_sign` -1), as a picture's do under ROS, or along +y (`row_sign` 1).
    """

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    row_sign: float = -1.0

    def __post_init__(self) -> None:
        if abs(self.row_sign) != 1 or not all(abs(value) < 1e9 for value in (self.x, self.y, self.yaw)):
            raise InputError("its origin must be finite, and its rows must run along +y or -y.")

    def metres(self, row: float, col: float, cell_m: float) -> Point:
        """A continuous point of the grid, in which cell (r, c) covers r to r + 1 and c to c + 1."""
        along, across = col * cell_m, self.row_sign * row * cell_m
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return self.x + cos * along - sin * across, self.y + sin * along + cos * across

    def point(self, x: float, y: float, cell_m: float) -> Point:
        """The inverse of `metres`."""
        cos, sin, x, y = math.cos(self.yaw), math.sin(self.yaw), x - self.x, y - self.y
        return self.row_sign * (cos * y - sin * x) / cell_m, (cos * x + sin * y) / cell_m

    def from_cell(self, row: int, col: int, cell_m: float) -> "Frame":
        """The frame of a grid that begins at this cell."""
        x, y = self.metres(row, col, cell_m)
        return replace(self, x=x, y=y)
