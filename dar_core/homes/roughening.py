"""Making a clean home look as if a robot had scanned it."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from dar_core.maps.grid import Mask, grow, shrink
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, OUTSIDE, WALL

_NOTICED = {"tv": 0.4, "clock": 0.6, "cup": 0.5}  # chance that a scan labels one, where it is well below 1


def roughen(rng: Generator, home: SemanticMap) -> SemanticMap:
    """Keep only the floor that a robot could reach and a loose box round each object; walls are where those end."""
    labels, vocabulary = home.labels, home.vocabulary
    objects = np.zeros_like(labels)
    for name in home.objects:
        label = vocabulary.label(name)
        noticed = _NOTICED.get(name, 0.9) if name != "dining-table" else rng.random() < 0.25
        for box in ndimage.find_objects(ndimage.label(labels[::2, ::2] == label)[0]):
            if rng.random() < noticed:
                looseness = rng.exponential(1.0 if vocabulary.thing(label).is_small else 3.2)
                slack = np.rint(looseness * rng.uniform(0.2, 1.8, (2, 2))).clip(max=14).astype(int) - 1
                objects[tuple(slice(max(2 * s.start - a, 0), 2 * s.stop + b) for s, (a, b) in zip(box, slack))] = label

    reached = shrink(labels == FLOOR, int(rng.integers(1, 3)))
    smooth = ndimage.gaussian_filter(reached.astype(np.float32), rng.uniform(1.5, 2.8), truncate=2.5)
    floor = _largest((labels == FLOOR) & (smooth > 0.55 + rng.uniform(0.1, 0.4) * _ripples(rng, home.shape)))
    objects[shrink(floor, 2) | ~grow(floor, home.cells(rng.uniform(1.0, 2.0)))] = 0
    inside = floor | (objects > 0)
    rough = np.where(grow(inside, 2), WALL, OUTSIDE).astype(np.uint8)
    rough[floor] = FLOOR
    np.copyto(rough, objects, where=objects > 0)
    opaque = ~inside | (rough == vocabulary.find("refrigerator"))
    return replace(home, labels=rough, opaque=opaque, rooms=None, things=())


def _ripples(rng: Generator, shape: tuple[int, int], period: int = 8) -> np.ndarray:
    """Smooth noise between -1 and 1."""
    coarse = rng.uniform(-1, 1, (shape[0] // period + 1, shape[1] // period + 1)).astype(np.float32)
    blocks = coarse.repeat(period, axis=0).repeat(period, axis=1)[: shape[0], : shape[1]]
    return np.asarray(ndimage.uniform_filter(blocks, period))


def _largest(mask: Mask) -> Mask:
    regions, _ = ndimage.label(mask)
    return np.asarray(regions == np.bincount(regions.ravel(), minlength=2)[1:].argmax() + 1)
