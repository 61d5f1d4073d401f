"""What a run takes for granted besides the seen map: where the home must end, and which obstacles may be furniture."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from dar_core.maps.grid import Box, Labels, Mask, grow, shrink
from dar_core.maps.vocabulary import FLOOR, OUTSIDE, UNKNOWN, WALL

_RIM_M, _CLEAR_M = 0.25, 1.0
_NOTCH_M, _WALL_M = 1.25, 0.25  # half the widest furniture that may stand against a wall; and a wall's thickness
_LONGEST_M, _BETWEEN_LEGS_M = 2.75, 0.375
_LARGEST_M2 = 8.0


def rim(labels: Labels, windows: Sequence[Box], cell_m: float) -> Mask:
    """The unknown at the windows' edge and past it. Called outside, it makes the network close the home in time."""
    covered = np.zeros(np.add(labels.shape, 2), bool)
    for window in windows:
        covered[1:-1, 1:-1][window] = True
    edge = grow(~covered, max(round(_RIM_M / cell_m), 1))[1:-1, 1:-1]
    return np.asarray(edge & (labels == UNKNOWN) & ~grow(labels == FLOOR, round(_CLEAR_M / cell_m)))


def round_about(labels: Labels, cell_m: float) -> Mask:
    """The unknown round a finished map, but for the notches in its outline."""
    notch = round(_NOTCH_M / cell_m)
    inside = np.pad((labels != UNKNOWN) & (labels != OUTSIDE), notch + 1)
    inside = ndimage.binary_fill_holes(shrink(grow(inside, notch), notch))[(slice(notch + 1, -notch - 1),) * 2]
    return np.asarray((labels == UNKNOWN) & ~grow(inside, round(_WALL_M / cell_m)))


def furniture(labels: Labels, cell_m: float) -> Mask:
    """On a map with no labels, the obstacles that are no long straight wall, and the floor between legs."""
    obstacles, length = labels == WALL, max(round(_LONGEST_M / cell_m), 1)
    walls = np.zeros_like(obstacles)
    for line in (np.ones((length, 1)), np.ones((1, length))):
        walls |= ndimage.binary_opening(grow(obstacles), line)
    rest, gap = obstacles & ~walls, round(_BETWEEN_LEGS_M / cell_m)
    return np.asarray(rest | (shrink(grow(rest, gap), gap) & (labels == FLOOR)))


def solid(labels: Labels, assumed: Labels, cell_m: float) -> Mask:
    """Of the cells left to imagine on a finished map: obstacles, and pockets of unknown as small as furniture."""
    pockets, _ = ndimage.label((assumed == UNKNOWN) & (labels == UNKNOWN) & ~grow(assumed == OUTSIDE, 2))
    small = (np.bincount(pockets.ravel()) * cell_m**2 <= _LARGEST_M2)[pockets] & (pockets > 0)
    return np.asarray(small | ((assumed == UNKNOWN) & (labels == WALL)))
