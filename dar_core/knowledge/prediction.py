"""What the matrix expects beyond each frontier: the class with the highest M·f_s."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.maps.frontiers import Edge
from dar_core.maps.grid import Cell, Cells, bounding_box, cells_of
from dar_core.maps.semantic_map import SemanticMap

FALL_OFF_M = 2.0  # f_s is exp(-distance / FALL_OFF_M)


@dataclass(frozen=True, eq=False)
class Frontier:
    position: Cell
    cells: Cells
    proximity: dict[str, float]  # f_s: 1 for an object at the frontier, 0 for a class not seen
    scores: dict[str, float]  # M·f_s
    predicted: str | None  # None with no object seen, or on a tie


def predict(seen: SemanticMap, edges: Sequence[Edge], matrix: KnowledgeMatrix) -> list[Frontier]:
    box = bounding_box(seen.known)
    points = np.reshape([edge.position for edge in edges], (-1, 2)) - (box[0].start, box[1].start)
    proximity = np.zeros((len(edges), len(matrix.classes)))
    for column, name in enumerate(matrix.classes):
        if len(cells := cells_of(seen.labels[box] == seen.vocabulary.label(name))):
            proximity[:, column] = np.exp(-KDTree(cells).query(points)[0] * seen.cell_m / FALL_OFF_M)
    frontiers = []
    for edge, near, scores in zip(edges, proximity, proximity @ matrix.fused().T, strict=True):
        clear_winner = scores.max() > 0 and np.isclose(scores, scores.max(), rtol=1e-9, atol=0).sum() == 1
        by_name = (dict(zip(matrix.classes, values.tolist(), strict=True)) for values in (near, scores))
        predicted = matrix.classes[scores.argmax()] if clear_winner else None
        frontiers.append(Frontier(edge.position, edge.cells, next(by_name), next(by_name), predicted))
    return frontiers
