"""The model's square canvas, and where it lies on a map."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dar_core.maps.grid import Box, Cell, Field, Labels, bounding_box, cells_of, touching
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, UNKNOWN, WALL

# When several map cells fall in one canvas cell they vote. A wall wins with a third of the cells,
# so that thin walls stay closed; unknown loses a tie.
_VOTES = np.ones(256, np.float32)
_VOTES[WALL], _VOTES[FIRST_OBJECT:], _VOTES[UNKNOWN] = 2.1, 1.5, 0.9
_AGENT_MARGIN = 0.25  # share of the window kept between the agent and its edge
_TURN_GAIN = 1.15  # how much better walls must line up before a map is turned


@dataclass(frozen=True)
class Canvas:
    """`size` × `size` cells, each `scale` map cells wide, turned by `angle` about the map point `centre`.

    Points are continuous (row, col): cell (r, c) covers r to r + 1 and c to c + 1.
    """

    size: int
    scale: float
    centre: tuple[float, float]
    angle: float = 0.0

    @classmethod
    def window(
        cls, seen: SemanticMap, size: int, cell_m: float, position: Cell | None = None, angle: float = 0.0
    ) -> "Canvas":
        """A window of fixed metric scale, centred on what is known but never far from the agent."""
        scale = cell_m / seen.cell_m
        centre = np.array([(span.start + span.stop) / 2 for span in bounding_box(seen.known)])
        if position is not None:
            reach = size * scale * (0.5 - _AGENT_MARGIN) * seen.known.any()
            centre = np.clip(centre, np.subtract(position, reach), np.add(position, reach))
        return cls(size, scale, (math.floor(centre[0]), math.floor(centre[1])), angle)

    @classmethod
    def fitted(cls, seen: SemanticMap, size: int, epsilon: float) -> "Canvas":
        """The paper's framing: the box round what is known, rescaled to `size / epsilon` and padded."""
        rows, cols = bounding_box(seen.known)
        side = max(rows.stop - rows.start, cols.stop - cols.start)
        return cls(size, side * epsilon / size, ((rows.start + rows.stop) / 2, (cols.start + cols.stop) / 2))

    @property
    def matrix(self) -> Field:
        """The (2, 3) affine map from canvas points to map points."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        linear = self.scale * np.array([[cos, -sin], [sin, cos]])
        return np.column_stack([linear, self.centre - linear.sum(axis=1) * self.size / 2])

    def to_map(self, points: ArrayLike) -> Field:
        matrix = self.matrix
        return np.asarray(np.asarray(points) @ matrix[:, :2].T + matrix[:, 2])

    def to_canvas(self, points: ArrayLike) -> Field:
        matrix = self.matrix
        return np.asarray((np.asarray(points) - matrix[:, 2]) @ matrix[:, :2] / self.scale**2)

    @property
    def box(self) -> Box:
        """The map cells that the canvas covers. It may reach past the map's edges."""
        corners = self.to_map(self.size * np.array([[0, 0], [0, 1], [1, 0], [1, 1]])).round(6)
        low, high = np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0))
        return slice(int(low[0]), int(high[0])), slice(int(low[1]), int(high[1]))

    def square(self, cell: ArrayLike, side: float) -> Box:
        """The canvas's cells within a square of `side` of them, round a cell of the map."""
        centre = self.to_canvas(np.add(cell, 0.5))
        rows, cols = (slice(max(round(at - side / 2), 0), max(round(at + side / 2), 0)) for at in centre)
        return rows, cols

    def project(self, labels: Labels, beyond: int = UNKNOWN) -> Labels:
        """A map's labels on the canvas, with `beyond` past the map's edges."""
        probes = math.ceil(self.scale - 1e-9)
        steps = (np.arange(self.size * probes) + 0.5) / probes
        ballots = _sample(labels, self.matrix, steps, steps, beyond)
        ballots = ballots.reshape(self.size, probes, self.size, probes).transpose(1, 3, 0, 2).reshape(probes**2, -1)
        winners = ballots[0].copy()
        split = np.flatnonzero((ballots != winners).any(axis=0))
        if split.size:
            contested = ballots[:, split]
            present = np.flatnonzero(np.bincount(contested.ravel())).astype(np.uint8)
            votes = [(contested == label).sum(axis=0, dtype=np.int32) * _VOTES[label] for label in present]
            winners[split] = present[np.argmax(votes, axis=0)]
        return winners.reshape(self.size, self.size)

    def nearest(self, grid: NDArray[Any], beyond: float) -> NDArray[Any]:
        """Any grid of the map on the canvas, by the value under each cell's middle."""
        middles = np.arange(self.size) + 0.5
        return _sample(grid, self.matrix, middles, middles, beyond)

    def restore(self, grid: NDArray[Any], shape: tuple[int, int], beyond: float) -> NDArray[Any]:
        """Canvas values (..., size, size) on a map of `shape`, with `beyond` where the canvas does not reach."""
        rows, cols = (
            np.arange(max(span.start, 0), min(span.stop, side)) for span, side in zip(self.box, shape, strict=True)
        )
        restored = np.full((*grid.shape[:-2], *shape), beyond, grid.dtype)
        if rows.size and cols.size:
            inverse = np.linalg.inv(np.vstack([self.matrix, [0, 0, 1]]))[:2]
            covered = _sample(grid, inverse, rows + 0.5, cols + 0.5, beyond)
            restored[..., rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1] = covered
        return restored


def _sample(grid: NDArray[Any], matrix: Field, rows: Field, cols: Field, beyond: float) -> NDArray[Any]:
    """The grid's cells under the points `rows` × `cols`, after the affine map `matrix`."""
    bordered = np.pad(grid, [(0, 0)] * (grid.ndim - 2) + [(1, 1), (1, 1)], constant_values=beyond)
    height, width = bordered.shape[-2:]

    def index(points: Field, side: int) -> NDArray[np.int32]:
        return np.clip(points + 1, 0, side - 1).astype(np.int32)

    (a, b, top), (c, d, left) = matrix
    if b == 0 and c == 0:
        return bordered.take(index(a * rows + top, height), axis=-2).take(index(d * cols + left, width), axis=-1)
    row = index(np.add.outer(a * rows + top, b * cols, dtype=np.float32), height)
    col = index(np.add.outer(c * rows + left, d * cols, dtype=np.float32), width)
    return bordered.reshape(*grid.shape[:-2], -1).take(row * width + col, axis=-1)


def wall_angle(seen: SemanticMap) -> float:
    """The turn, within ±45° and in radians, that lays the walls along the canvas's axes."""
    faces = cells_of((seen.labels == WALL) & touching(seen.labels == FLOOR))
    if len(faces) < seen.cells(2.0):
        return 0.0
    gain = max(_TURN_GAIN, 1 + seen.cells(2.0) / len(faces))  # a few metres of wall can line up by chance
    return _sharpest_angle((faces - faces[0])[:: len(faces) // 1500 + 1].tobytes(), seen.cells(0.1), gain)


@lru_cache(maxsize=4)  # a map is asked again once it has been padded
def _sharpest_angle(cells: bytes, bin_width: int, gain: float) -> float:
    faces = np.frombuffer(cells, np.intp).reshape(-1, 2)
    # Cells are dithered, or the grid itself would favour 0° and 45°.
    points = faces - faces.mean(axis=0) + np.random.default_rng(0).random(faces.shape)

    def sharpness(degrees: float) -> float:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        along = (points @ np.array([[cos, -sin], [sin, cos]])).T / bin_width
        counts = [np.bincount((2 * (axis - axis.min())).astype(np.intp)) for axis in along]
        return float(sum((np.convolve(count, [1, 1]) ** 2).sum() for count in counts))

    coarse = max(np.arange(-45.0, 45.0, 1.5), key=sharpness)
    best = max(coarse + np.arange(-1.0, 1.1, 0.25), key=sharpness)
    return math.radians(best) if sharpness(best) > gain * sharpness(0.0) else 0.0
