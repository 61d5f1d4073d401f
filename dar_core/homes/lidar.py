"""Partial views as a low 2-D lidar maps them: rays, speckle, hollow furniture, and no classes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from dar_core.maps.grid import Cell, Mask, bounding_box
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, UNKNOWN, WALL

_ON_LEGS = {"chair": 0.9, "table": 0.9, "stool": 0.9, "bed": 0.25}  # the chance that the beam passes beneath
_BEAMS, _RANGE_M = (180, 1080), (3.5, 12.0)
_MOST_NOISE_M, _MOST_LOST, _MOST_STRAY = 0.025, 0.01, 0.004  # a lost beam goes on through a wall, as through glass


def lidar_views(rng: Generator, home: SemanticMap, positions: Sequence[Cell]) -> Iterator[SemanticMap]:
    """The map after a scan from each position in turn."""
    solid, labels = _at_beam_height(rng, home), np.full(home.shape, UNKNOWN, np.uint8)
    beams, along = rng.integers(*_BEAMS), np.arange(1, home.cells(rng.uniform(*_RANGE_M)) * 1.5) / 1.5
    noise, lost, stray = rng.random(3) * (1.5 * _MOST_NOISE_M / home.cell_m, _MOST_LOST, _MOST_STRAY)
    steps = np.arange(len(along))
    for position in positions:
        angles = (np.arange(beams) + rng.random()) * math.tau / beams
        points = np.stack([np.outer(np.cos(angles), along), np.outer(np.sin(angles), along)], axis=-1)
        rows, cols = np.moveaxis(home.clipped((points + position + 0.5).astype(np.intp)), -1, 0)
        blocked = solid[rows, cols]
        end = np.where(blocked.any(axis=1), blocked.argmax(axis=1) + rng.normal(0.5, noise, beams), len(along))
        end *= np.where(rng.random(beams) < stray, rng.random(beams), 1)
        end = np.where(rng.random(beams) < lost, end * rng.uniform(1, 2.5, beams), end).astype(np.intp)[:, None]
        free, hit = steps < end, steps == end
        labels[rows[free], cols[free]] = np.where(labels[rows[free], cols[free]] == WALL, WALL, FLOOR)
        labels[rows[hit], cols[hit]] = WALL
        yield replace(home, labels=labels.copy(), position=position, opaque=None, rooms=None, things=())


def _at_beam_height(rng: Generator, home: SemanticMap) -> Mask:
    """Of a piece that stands on legs, only the corners."""
    solid = home.labels != FLOOR
    for name, chance in _ON_LEGS.items():
        pieces, count = ndimage.label(home.labels == (home.vocabulary.find(name) or UNKNOWN))
        for number in np.flatnonzero(rng.random(count) < chance) + 1:
            rows, cols = bounding_box(piece := pieces == number)
            solid[piece] = False
            solid[np.ix_([rows.start, rows.stop - 1], [cols.start, cols.stop - 1])] = True
    return np.asarray(solid)
