"""Where the canvas lies on a map, and the windows in which the network sees it."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from dar_core.maps.canvas import Canvas, wall_angle
from dar_core.maps.grid import Box, Cell, Field, cells_of, touching_or_at_edge
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR
from dar_core.reasoning.settings import Settings

# As shares of a window's side, which is 16 m for the shipped network.
_TOO_NEAR, _ROOM = 3 / 32, 6 / 32  # a frontier this near the edge moves the canvas, to leave this much beyond it
_STRIDE = 3 / 4
_GRAIN = 16  # cells, of which the canvas's side is a multiple


def frame(
    seen: SemanticMap, position: Cell | None, size: int, cell_m: float, settings: Settings
) -> tuple[Canvas, tuple[Box, ...]]:
    """The paper's crop, rescale and pad; or windows of fixed scale, turned to lie along the walls.

    One window serves unless a frontier lies at its edge or beyond. Then as many as are needed cover them all.
    """
    whole = ((slice(0, size), slice(0, size)),)
    if settings.framing == "fit" and seen.known.any():
        return Canvas.fitted(seen, size, settings.epsilon), whole
    first = Canvas.window(seen, size, cell_m, position, wall_angle(seen))
    if settings.windows == 1:
        return first, whole
    points = first.to_canvas(np.vstack([_to_cover(seen), np.reshape(position or (), (-1, 2))]))
    if (np.abs(points - size / 2) <= size * (0.5 - _TOO_NEAR)).all():
        return first, whole

    most = size * (1 + (settings.windows - 1) * _STRIDE)
    low, high = points.min(axis=0) - size * _ROOM, points.max(axis=0) + size * _ROOM
    sides = np.clip(np.ceil((high - low) / _GRAIN) * _GRAIN, size, most // _GRAIN * _GRAIN).astype(int)
    sides[np.ptp(points, axis=0) <= size * (1 - 2 * _TOO_NEAR)] = size
    middle = (low + high) / 2
    if position is not None:  # a building that is too large is imagined round the agent
        agent, reach = first.to_canvas(position), sides / 2 - size * _ROOM
        middle = np.where(high - low > np.maximum(sides, most), np.clip(middle, agent - reach, agent + reach), middle)
    row, col = np.floor(first.to_map(middle))
    canvas = replace(first, size=int(sides.max()), centre=(row, col))
    return canvas, _covering(canvas.to_canvas(first.to_map(points)), sides, size) or whole


def _to_cover(seen: SemanticMap) -> Field:
    """The floor that meets the unknown or, on a map with no labels, all of it."""
    floor = seen.labels == FLOOR
    if seen.objects:
        floor &= touching_or_at_edge(~seen.known)
    return np.asarray(cells_of(floor) + 0.5)


def _covering(points: Field, sides: np.ndarray, size: int) -> tuple[Box, ...]:
    """Of a lattice of windows over the middle `sides` of a square canvas, those that are the nearest to some point."""
    tops, lefts = (
        np.linspace(0, side - size, math.ceil((side - size) / (size * _STRIDE)) + 1).round().astype(int)
        + (sides.max() - side) // 2
        for side in sides
    )
    points = points[(np.abs(points - sides.max() / 2) < sides / 2).all(axis=1)]
    nearest = [
        np.abs(along[:, None] - starts - size / 2).argmin(axis=1) for along, starts in zip(points.T, (tops, lefts))
    ]
    needed = np.bincount(nearest[0] * len(lefts) + nearest[1], minlength=len(tops) * len(lefts))
    return tuple(
        (slice(int(top), int(top) + size), slice(int(left), int(left) + size))
        for (top, left), count in zip(product(tops, lefts), needed)
        if count
    )
