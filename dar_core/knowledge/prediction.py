"""What the matrix expects beyond each frontier: the class with the highest M·f_s."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.maps.frontiers import Frontier
from dar_core.maps.grid import Cell, Cells, Field, as_cell, bounding_box, cells_of
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR
from dar_core.planning.marching import travel_times

FALL_OFF_M = 2.0  # f_s is exp(-distance / FALL_OFF_M)


@dataclass(frozen=True)
class Neighbour:
    """The nearest seen cell of one class."""

    cell: Cell
    metres: float


Surroundings = dict[str, Neighbour]


@dataclass(frozen=True, eq=False)
class FrontierPrediction:
    position: Cell
    cells: Cells
    neighbours: Surroundings
    proximity: dict[str, float]  # f_s: 1 for an object at the frontier, 0 for a class not seen
    scores: dict[str, float]  # M·f_s
    predicted: str | None  # None with no object seen, or on a tie
    confidence: float = 1.0  # from 0 to 1; it scales the local bias


def predict(
    seen: SemanticMap,
    frontiers: Sequence[Frontier],
    matrix: KnowledgeMatrix,
    walking: bool = False,
    zero_diagonal: bool = True,
) -> list[FrontierPrediction]:
    around = surroundings(seen, [frontier.position for frontier in frontiers], walking)
    fused = matrix.fused(zero_diagonal)
    predictions = []
    for frontier, neighbours in zip(frontiers, around, strict=True):
        near = proximity(neighbours, matrix.classes)
        scores = fused @ near
        by_name = [dict(zip(matrix.classes, values.tolist(), strict=True)) for values in (near, scores)]
        predictions.append(
            FrontierPrediction(
                frontier.position, frontier.cells, neighbours, by_name[0], by_name[1], winner(scores, matrix.classes)
            )
        )
    return predictions


def proximity(neighbours: Surroundings, classes: Sequence[str]) -> Field:
    """f_s."""
    return np.exp([-neighbours[name].metres / FALL_OFF_M if name in neighbours else -np.inf for name in classes])


def winner(scores: Field, classes: Sequence[str]) -> str | None:
    alone = scores.max() > 0 and np.isclose(scores, scores.max(), rtol=1e-9, atol=0).sum() == 1
    return classes[int(scores.argmax())] if alone else None


def surroundings(seen: SemanticMap, places: Sequence[Cell], walking: bool = False) -> list[Surroundings]:
    """For each place, the nearest seen object of each class: in a straight line, or walking round walls."""
    box = bounding_box(seen.known)
    labels, corner = seen.labels[box], np.array([box[0].start, box[1].start])
    points = np.reshape(places, (-1, 2)).astype(int) - corner
    furnished = seen.known[box] & (labels >= FIRST_OBJECT)
    things, classes = cells_of(furnished), labels[furnished]
    walks = [_walks(labels == FLOOR, furnished, as_cell(point), seen.cell_m) for point in points] if walking else None
    found: list[Surroundings] = [{} for _ in points]
    for label in np.unique(classes):
        cells = things[classes == label]
        if walks is None:
            gaps, closest = KDTree(cells).query(points)
            gaps *= seen.cell_m
        else:
            closest = [walk[classes == label].argmin() for walk in walks]
            gaps = [walk[classes == label].min() for walk in walks]
        for neighbours, gap, index in zip(found, gaps, closest, strict=True):
            neighbours[seen.vocabulary.classes[label]] = Neighbour(as_cell(cells[index] + corner), float(gap))
    return found


def _walks(floor: np.ndarray, furnished: np.ndarray, start: Cell, cell_m: float) -> Field:
    """Metres to each furnished cell. One that stands on a counter is reached in a straight line at the end."""
    times = travel_times(floor | furnished, start, cell_m)
    gap, closest = ndimage.distance_transform_edt(np.isinf(times), cell_m, return_indices=True)
    return np.asarray((times[tuple(closest)] + gap)[furnished])
