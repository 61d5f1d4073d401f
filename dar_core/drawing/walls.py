"""Walls told from furniture that has no class. A map gives both one label, and a plan draws them in two tones."""

import math

import numpy as np

from dar_core.maps.canvas import Canvas
from dar_core.maps.grid import Mask, bounding_box, grow, shrink, touching

_HALF_BLOCK_M = 0.15  # whatever is over twice this thick both ways is a block
_OUTER_M = 0.1  # of a block, this much is wall where it meets the outside
_STUB_M = 0.2  # a wall that sticks out of a block by this much runs on through it


def thin_walls(solid: Mask, outside: Mask, cell_m: float, angle: float) -> Mask:
    """The cells of `solid` that are not in a block, and the walls that blocks stand against."""
    half, outer, stub = (max(round(metres / cell_m), 1) for metres in (_HALF_BLOCK_M, _OUTER_M, _STUB_M))
    shell = solid & grow(outside, outer)
    if angle:
        rows, cols = bounding_box(solid)
        side = max(rows.stop - rows.start, cols.stop - cols.start) * (abs(math.cos(angle)) + abs(math.sin(angle)))
        canvas = Canvas(int(side) + 2, 1, ((rows.start + rows.stop) / 2, (cols.start + cols.stop) / 2), angle)
        turned = _blocks(canvas.nearest(solid, False), canvas.nearest(shell, False), half, stub)
        blocks = canvas.restore(turned, solid.shape, False)
        blocks |= grow(blocks) & grow(~solid)  # the rim that turning there and back has shaved off
    else:
        blocks = _blocks(solid, shell, half, stub)
    return solid & ~blocks | shell


def _blocks(solid: Mask, shell: Mask, half: int, stub: int) -> Mask:
    """Of a map whose walls lie along its axes."""
    thick = grow(shrink(solid, half), half) | _holds_diamond(solid, half + 1)
    if not thick.any():
        return thick
    thin = solid & ~grow(thick, 1)
    sure, least = thin | shell, 5 * stub
    along, down = (
        _runs_holding(each, free, stub) | _runs_holding(each, outer, 4 * stub)
        for each, free, outer in ((solid, thin, shell), (solid.T, thin.T, shell.T))
    )
    through = _not_overshooting(along, down.T, sure, least) | _not_overshooting(down, along.T, sure.T, least).T
    return solid & grow(thick, half) & ~through


def _not_overshooting(walls: Mask, crossing: Mask, sure: Mask, least: int) -> Mask:
    """Walls along the rows. A stretch with no `sure` cell is kept only if it is long and joins two crossing walls."""
    junctions, stretches = walls & crossing, walls & ~crossing
    ends = stretches & (np.roll(junctions, 1, axis=1) | np.roll(junctions, -1, axis=1))
    joining = _runs_holding(stretches, ends, 2) & _runs_holding(stretches, stretches, least)
    return junctions | joining | _runs_holding(stretches, stretches & sure, 1)


def _holds_diamond(solid: Mask, radius: int) -> Mask:
    """The same opening for a block that stands at a slant."""
    core = solid.copy()
    for _ in range(radius):
        core &= ~touching(~core)
    for _ in range(radius):
        core |= touching(core)
    return core


def _runs_holding(solid: Mask, marked: Mask, least: int) -> Mask:
    """Each unbroken run of `solid` along a row that holds at least this many marked cells."""
    run = np.cumsum(np.diff(solid, axis=1, prepend=False) & solid, dtype=np.int32).reshape(solid.shape)
    return solid & (np.bincount(run[marked], minlength=int(run[-1, -1]) + 1) >= least)[run]
