"""A top-down grid of class labels."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import NDArray

from dar_core.errors import InputError
from dar_core.maps import files
from dar_core.maps.grid import Box, Cell, Labels, Mask
from dar_core.maps.vocabulary import GIBSON, OUTSIDE, UNKNOWN, WALL, Vocabulary

CELL_RANGE_M = (0.01, 1.0)


@dataclass(frozen=True, eq=False)
class SemanticMap:
    """Labels by (row, col), with 255 where nothing has been seen.

    `position` is the agent's cell. A whole home may also say which cells block a camera's view
    (`opaque`) and which kind of room each is in (`rooms`).
    """

    labels: Labels
    cell_m: float = 0.05
    position: Cell | None = None
    opaque: Mask | None = None
    rooms: Labels | None = None
    vocabulary: Vocabulary = GIBSON

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", _checked_labels(np.asarray(self.labels), self.vocabulary))
        low, high = CELL_RANGE_M
        if not low <= self.cell_m <= high:
            raise InputError(f"cell_m is {self.cell_m:g}, but cells must be {low:g} to {high:g} metres wide.")
        if self.position is not None:
            object.__setattr__(self, "position", self.checked_cell(self.position))
        for name, layer in (("opaque", self.opaque), ("rooms", self.rooms)):
            if layer is not None and layer.shape != self.shape:
                raise InputError(f"{name} has shape {layer.shape}, but labels has {self.shape}.")

    @classmethod
    def load(cls, path: str | Path) -> "SemanticMap":
        """Read an `.npz`, an `.npy` of labels, or a PNG that this package saved."""
        path = Path(path)
        try:
            return cls(**files.read(path))
        except InputError as error:
            raise InputError(f"Cannot load {path.name}: {error}") from error

    def save(self, path: str | Path) -> None:
        """Write an `.npz`, an indexed `.png`, or the bare labels as `.npy`."""
        files.write(Path(path), vars(self))

    @property
    def shape(self) -> tuple[int, int]:
        return self.labels.shape[0], self.labels.shape[1]

    @property
    def known(self) -> Mask:
        return np.not_equal(self.labels, UNKNOWN)

    @property
    def blocks_view(self) -> Mask:
        """`opaque` where the map has it, and otherwise walls and the outside."""
        if self.opaque is not None:
            return self.opaque
        return np.isin(self.labels, (OUTSIDE, WALL))

    def cells(self, metres: float) -> int:
        """A length as a whole number of cells, at least one."""
        return max(1, round(metres / self.cell_m))

    def area_m2(self, cells: SupportsFloat) -> float:
        return float(cells) * self.cell_m**2

    def checked_cell(self, cell: Any) -> Cell:
        """`cell` as a pair of ints, if it is on the map."""
        try:
            row, col = (math.floor(value) for value in cell)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"A position is two numbers, row and column, not {cell!r}.") from None
        if not (0 <= row < self.shape[0] and 0 <= col < self.shape[1]):
            raise InputError(
                f"Position ({row}, {col}) is off the map, which has {self.shape[0]} rows and {self.shape[1]} columns."
            )
        return row, col

    def masked(self, seen: Mask, position: Cell | None = None) -> "SemanticMap":
        """The partial map in which only the cells of `seen` are known."""
        labels = np.where(seen, self.labels, np.uint8(UNKNOWN))
        return SemanticMap(labels, self.cell_m, position, vocabulary=self.vocabulary)

    def reframed(self, box: Box, fill: int = UNKNOWN) -> "SemanticMap":
        """The cells of `box`, which may reach past the map's edges; new cells get the label `fill`."""
        position = self.position and (self.position[0] - box[0].start, self.position[1] - box[1].start)
        return replace(
            self,
            labels=reframe(self.labels, box, fill),
            position=position,
            opaque=None if self.opaque is None else reframe(self.opaque, box, True),
            rooms=None if self.rooms is None else reframe(self.rooms, box, 0),
        )


def reframe(grid: NDArray[Any], box: Box, fill: float) -> NDArray[Any]:
    """Cut `box` from a grid, with `fill` wherever it reaches past the edges."""
    inside = tuple(slice(max(span.start, 0), max(min(span.stop, size), 0)) for span, size in zip(box, grid.shape))
    part = grid[inside]
    top, left = (max(-span.start, 0) for span in box)
    framed = np.full([span.stop - span.start for span in box], fill, grid.dtype)
    framed[top : top + part.shape[0], left : left + part.shape[1]] = part
    return framed


def _checked_labels(labels: NDArray[Any], vocabulary: Vocabulary) -> Labels:
    if labels.ndim != 2 or not labels.size:
        raise InputError(f"labels must be a 2-D grid of class indices, but its shape is {labels.shape}.")
    if labels.dtype.kind not in "iuf":
        raise InputError(f"labels must hold class indices, but its type is {labels.dtype}.")
    valid = ((labels >= 0) & (labels < len(vocabulary))) | (labels == UNKNOWN)
    if labels.dtype.kind == "f":
        valid &= labels == np.rint(labels)
    if not valid.all():
        row, col = np.argwhere(~valid)[0]
        raise InputError(
            f"cell ({row}, {col}) holds {labels[row, col]}, but labels are whole numbers from 0 to "
            f"{len(vocabulary) - 1}, or {UNKNOWN} for unknown."
        )
    return np.ascontiguousarray(labels, np.uint8)
