"""Array types and small operations on grids of cells."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Field = NDArray[np.floating]
Cells = NDArray[np.intp]
Cell = tuple[int, int]
Box = tuple[slice, slice]
Where = TypeVar("Where", Cell, Cells)
NEIGHBOURHOOD: Cells = np.argwhere(np.ones((3, 3), bool)) - 1  # the offsets of a cell and the eight round it


def bounding_box(mask: Mask, margin: int = 0) -> Box:
    """The smallest box round the true cells, widened by `margin`. An empty mask gives the whole grid."""
    rows, cols = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    height, width = mask.shape
    if not rows.size:
        return slice(0, height), slice(0, width)
    return (
        slice(max(int(rows[0]) - margin, 0), min(int(rows[-1]) + 1 + margin, height)),
        slice(max(int(cols[0]) - margin, 0), min(int(cols[-1]) + 1 + margin, width)),
    )


def grow(mask: Mask, cells: int = 1) -> Mask:
    """Dilate by a square. Shifted ORs, doubling in reach, beat a general filter many times over."""
    grown = mask.copy()
    for view in (grown, grown.T):
        reach = 0
        while reach < cells:
            shift = min(reach + 1, cells - reach)
            view[shift:] |= view[:-shift]
            view[:-shift] |= view[shift:]
            reach += shift
    return grown


def shrink(mask: Mask, cells: int = 1) -> Mask:
    """Erode by a square. The grid's edge does not erode."""
    return ~grow(~mask, cells)


def touching(mask: Mask) -> Mask:
    """Cells that share a side with a true cell."""
    beside = np.zeros_like(mask)
    beside[1:] |= mask[:-1]
    beside[:-1] |= mask[1:]
    beside[:, 1:] |= mask[:, :-1]
    beside[:, :-1] |= mask[:, 1:]
    return beside


def touching_or_at_edge(mask: Mask) -> Mask:
    """As `touching`, with everything past the grid's edge true."""
    return touching(np.pad(mask, 1, constant_values=True))[1:-1, 1:-1]


def cells_of(mask: Mask) -> Cells:
    """The (n, 2) rows and columns of the true cells."""
    return np.stack(np.divmod(np.flatnonzero(mask), mask.shape[1]), axis=1)


def as_cell(pair: NDArray[np.number]) -> Cell:
    return int(pair[0]), int(pair[1])


def shifted(cells: Where, by: Cell) -> Where:
    if isinstance(cells, np.ndarray):
        return np.add(cells, by)
    return cells[0] + by[0], cells[1] + by[1]


def local_box(box: Box, origin: Cell) -> Box:
    """A global box, on a grid whose first cell is `origin`."""
    rows, cols = (slice(span.start - at, span.stop - at) for span, at in zip(box, origin))
    return rows, cols


def nearest(cells: Cells, point: tuple[float, float] | Field) -> Cell:
    """The one of `cells` that lies closest to `point`."""
    return as_cell(cells[np.argmin(((cells - np.asarray(point)) ** 2).sum(axis=1))])
