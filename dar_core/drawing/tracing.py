"""The outline of a set of cells. Square corners stay square, and staircases become straight lines."""

from typing import cast

import numpy as np
import shapely
from contourpy import contour_generator
from numpy.typing import NDArray

from dar_core.drawing.paths import Path, joined
from dar_core.maps.grid import Cells, Field, Mask, bounding_box

# In cells, for a map of 5 cm or finer, on which an imagined cell is two or three wide. A coarser map has them smaller.
_STAIRS = np.array([3, 5, 36])  # the tallest step; the longest tread between two steps; and between three or more
_STRAY = 0.75  # how far a straightened line may lie from the steps that it replaces


def trace(mask: Mask, cell_m: float) -> Path:
    """Closed rings of (row, col), with holes running the other way. No piece and no hole is dropped."""
    if not mask.any():
        return joined([])
    box = bounding_box(mask)
    points, ring = _corners(mask[box])
    points, ring = _straightened(*_without_steps(points, ring, cell_m))
    letters = np.full(len(ring), b"L")
    letters[np.diff(ring, prepend=-1) != 0], letters[np.diff(ring, append=-1) != 0] = b"M", b"Z"
    return Path(letters.tobytes().decode(), np.add(points, (box[0].start, box[1].start)))


def trace_cells(cells: Cells, cell_m: float) -> Path:
    corner = cells.min(axis=0)
    mask = np.zeros(np.ptp(cells, axis=0) + 1, bool)
    mask[tuple((cells - corner).T)] = True
    return trace(mask, cell_m).moved(lambda points: points + corner)


def _neighbours(ring: Cells) -> tuple[Cells, Cells]:
    """The index before each point and the one after it, round its ring."""
    first, last = np.flatnonzero(np.diff(ring, prepend=-1)), np.flatnonzero(np.diff(ring, append=-1))
    before, after = np.arange(len(ring)) - 1, np.arange(len(ring)) + 1
    before[first], after[last] = last, first
    return before, after


def _corners(mask: Mask) -> tuple[Field, Cells]:
    """The corners of the cells' exact outline, and the ring that each is on. Cells that meet at a corner are joined."""
    contours = contour_generator(z=np.pad(mask, 1), line_type="ChunkCombinedOffset").lines(0.49)
    (crossings,), (offsets,) = cast(tuple[list[Field], list[NDArray[np.uint32]]], contours)
    middles = np.round(2 * crossings[:, ::-1] - 1) / 2  # of the cells' sides; a ring's first comes again as its last
    ring = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    whole = middles % 1 == 0
    turns = np.flatnonzero((whole[:-1, 0] != whole[1:, 0]) & (ring[:-1] == ring[1:]))
    return np.where(whole[turns], middles[turns], middles[turns + 1]), ring[turns]


def _without_steps(corners: Field, ring: Cells, cell_m: float) -> tuple[Field, Cells, Mask]:
    """Each step of a staircase gives way to its middle. Also returns which points are sharp corners."""
    before, after = _neighbours(ring)
    tallest, tread, longest_tread = np.maximum((_STAIRS * min(0.05 / cell_m, 1)).round(), 1)
    runs = corners[after] - corners
    length = np.abs(runs).sum(axis=1)
    jog = (runs[before] * runs[after]).sum(axis=1) > 0
    short = jog & (length <= tallest) & (length <= length[before]) & (length <= length[after])
    two_on, two_back = after[after], before[before]
    pair = short & short[two_on] & jog[after] & (length[after] <= longest_tread)  # this step, a tread and a step
    pair &= (length[after] <= tread) | pair[two_on] | pair[two_back]
    step = pair | pair[two_back] | (short & (np.maximum(length[before], length[after]) <= tallest))
    square = (length > 2 * tread) & ~pair[before]  # a long run that is no tread stays as it is
    step &= ~(square[before] & square[after])
    to_middle = step & ~square[before] & ~square[after]
    kept = square | square[before] | (step & ~square[after]) | ~(step | step[before])
    clear = (np.minimum(length, length[before]) > tallest) | ~(step[after] | step[two_back])
    sharp = square | square[before] | (~step & clear)
    return np.where(to_middle[:, None], corners + runs / 2, corners)[kept], ring[kept], sharp[kept]


def _straightened(points: Field, ring: Cells, sharp: Mask) -> tuple[Field, Cells]:
    """Douglas and Peucker's rule, from each sharp corner to the next. Each ring ends with its first point again."""
    before, after = _neighbours(ring)
    sharp = sharp | (before >= np.arange(len(ring))) | (np.bincount(ring)[ring] <= 8)
    chain = np.cumsum(sharp) - 1
    ends = np.flatnonzero(sharp[after])
    lines = shapely.linestrings(
        np.insert(points, ends + 1, points[after[ends]], axis=0), indices=np.insert(chain, ends + 1, chain[ends])
    )
    points, chain = shapely.get_coordinates(shapely.simplify(lines, _STRAY), return_index=True)
    ring = ring[sharp][chain]
    kept = (np.diff(chain, append=-1) == 0) | (np.diff(ring, append=-1) != 0)
    return points[kept], ring[kept]
