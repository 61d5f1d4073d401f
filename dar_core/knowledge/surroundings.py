"""How far a place is from the nearest seen object of each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from dar_core.maps.grid import Cell, Field, Mask, as_cell, bounding_box, cells_of
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, WALL
from dar_core.planning.marching import travel_times

Distance = Literal["straight", "sight", "walking"]
_WALL_M = 2.0  # under "sight", a wall in between adds this much


@dataclass(frozen=True)
class Neighbour:
    """The nearest seen cell of one class."""

    cell: Cell
    metres: float


Surroundings = dict[str, Neighbour]


def surroundings(seen: SemanticMap, places: Sequence[Cell], distance: Distance = "straight") -> list[Surroundings]:
    box = bounding_box(seen.known)
    labels, corner = seen.labels[box], np.array([box[0].start, box[1].start])
    points = np.reshape(places, (-1, 2)).astype(int) - corner
    furnished = seen.known[box] & (labels >= FIRST_OBJECT)
    things, classes = cells_of(furnished), labels[furnished]
    walking = distance == "walking" and furnished.any()
    walks = [_walks(labels == FLOOR, furnished, as_cell(point), seen.cell_m) for point in points if walking]
    found: list[Surroundings] = [{} for _ in points]
    for label in np.unique(classes):
        cells = things[classes == label]
        if walking:
            closest = [walk[classes == label].argmin() for walk in walks]
            gaps = [walk[classes == label].min() for walk in walks]
        else:
            gaps, closest = KDTree(cells).query(points)
            gaps *= seen.cell_m
        for neighbours, place, gap, index in zip(found, places, gaps, closest, strict=True):
            cell = as_cell(cells[index] + corner)
            hidden = distance == "sight" and _is_walled_off(seen, place, cell)
            neighbours[seen.vocabulary.classes[label]] = Neighbour(cell, float(gap) + _WALL_M * hidden)
    return found


def _is_walled_off(seen: SemanticMap, place: Cell, cell: Cell) -> bool:
    steps = 2 * max(abs(place[0] - cell[0]), abs(place[1] - cell[1])) + 1
    return bool((seen.labels[tuple(np.linspace(place, cell, steps).round().astype(int).T)] == WALL).any())


def _walks(floor: Mask, furnished: Mask, start: Cell, cell_m: float) -> Field:
    """Metres to each furnished cell. One that stands on a counter is reached in a straight line at the end."""
    times = travel_times(floor | furnished, start, cell_m)
    gap, closest = ndimage.distance_transform_edt(np.isinf(times), cell_m, return_indices=True)
    return np.asarray((times[tuple(closest)] + gap)[furnished])
