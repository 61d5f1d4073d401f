"""A pinhole camera: its lens, and how it is mounted."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dar_core.errors import InputError
from dar_core.homes.views import RANGE_M
from dar_core.maps.grid import Field

_FARTHEST_M = 20.0
Shape = tuple[int, ...]  # of an image: rows, then columns


@dataclass(frozen=True)
class Camera:
    """It is straight above the agent's pose, which gives the other three of its six degrees of freedom.

    The lens is in shares of the image, so it holds at any resolution. The defaults are the paper's camera.
    """

    height_m: float = 0.88
    field_of_view: float = math.radians(79)  # from the image's left edge to its right
    depth_range_m: tuple[float, float] = (0.5, RANGE_M)
    tilt: float = 0.0  # radians below the level
    roll: float = 0.0  # radians clockwise, seen from behind
    centre: tuple[float, float] = (0.5, 0.5)  # the principal point, as shares of the image's width and height
    aspect: float = 1.0  # fy / fx

    def __post_init__(self) -> None:
        if not 0 <= self.depth_range_m[0] < self.depth_range_m[1] <= _FARTHEST_M:
            raise InputError(f"A depth range runs from 0 to {_FARTHEST_M:g} m at most, not {self.depth_range_m}.")

    @classmethod
    def from_intrinsics(cls, matrix: ArrayLike, shape: Shape, **mounting: Any) -> "Camera":
        """From OpenCV's 3 × 3 matrix, for images of this shape."""
        (fx, _, cx), (_, fy, cy) = np.asarray(matrix, float)[:2, :3].tolist()
        rows, cols = shape[:2]
        if not (0.1 * cols < min(fx, fy) <= max(fx, fy) < 10 * cols):
            raise InputError(f"Focal lengths of {fx:g} and {fy:g} pixels do not fit an image {cols} pixels wide.")
        centre = (cx + 0.5) / cols, (cy + 0.5) / rows
        if not all(0.35 < share < 0.65 for share in centre):
            raise InputError(
                f"The intrinsics put the image's centre at ({cx:g}, {cy:g}), so they are not for {cols} × {rows} "
                "images. Scale them with the images."
            )
        return cls(field_of_view=2 * math.atan(cols / 2 / fx), centre=centre, aspect=fy / fx, **mounting)

    @property
    def axes(self) -> Field:
        """The image's right, its up and the line of sight, each as a row of (ahead, right, up) on the level."""
        cos, sin = math.cos(self.tilt), math.sin(self.tilt)
        right, up, sight = np.array([[0, 1, 0], [sin, 0, cos], [cos, 0, -sin]])
        cos, sin = math.cos(self.roll), math.sin(self.roll)
        return np.array([cos * right - sin * up, sin * right + cos * up, sight], np.float32)

    def slopes(self, shape: Shape) -> tuple[Field, Field]:
        """For each image row, the rise of its ray, and for each column, its swing to the right, per metre of depth."""
        rows, cols = (np.arange(side, dtype=np.float32) + 0.5 for side in shape[:2])
        (fx, fy), (cx, cy) = self._focal(shape), self.centre
        return (cy * shape[0] - rows) / np.float32(fy), (cols - cx * shape[1]) / np.float32(fx)

    def rays(self, shape: Shape, pick: slice = slice(None)) -> Field:
        """How far each picked pixel's ray goes ahead, right and up for a metre of depth: (3, rows, columns)."""
        rise, swing = (slopes[pick] for slopes in self.slopes(shape))
        right, up, sight = self.axes[..., None, None]
        return np.asarray(right * swing + (up * rise[:, None] + sight))

    def pixels(self, shape: Shape, offsets: Field) -> tuple[Field, Field, Field]:
        """The row, column and depth of points that lie (ahead, right, up) from the camera."""
        right, up, depth = np.moveaxis(offsets @ self.axes.T, -1, 0)
        (fx, fy), (cx, cy), away = self._focal(shape), self.centre, np.maximum(depth, 1e-6)
        return cy * shape[0] - fy * up / away, cx * shape[1] + fx * right / away, depth

    def _focal(self, shape: Shape) -> tuple[float, float]:
        fx = shape[1] / 2 / math.tan(self.field_of_view / 2)
        return fx, fx * self.aspect
