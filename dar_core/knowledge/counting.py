"""A matrix counted from homes, to set beside a language model's."""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.maps.grid import Mask, cells_of, grow
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT

_NEAR_M = 1.5
_ROOM_M = 3.0  # stands for a room, on a map that marks none


def count_matrix(homes: Iterable[SemanticMap], source: str) -> KnowledgeMatrix:
    """[i, j] is the share of class j that has class i in its room (semantic), or within 1.5 m (spatial)."""
    rows: dict[int, list[np.ndarray]] = {}
    for home in homes:
        classes = home.vocabulary.objects
        masks = [home.labels == label for label in range(FIRST_OBJECT, len(home.vocabulary))]
        near = np.stack([grow(mask, home.cells(_NEAR_M)) for mask in masks], axis=-1)
        same_room = np.stack(_rooms_of(home, masks), axis=-1)
        for column, mask in enumerate(masks):
            if mask.any():
                cells = tuple(cells_of(mask).T)
                rows.setdefault(column, []).append(np.stack([same_room[cells].mean(axis=0), near[cells].mean(axis=0)]))
    scores = np.zeros((2, len(classes), len(classes)))
    for column, shares in rows.items():
        scores[:, :, column] = np.mean(shares, axis=0).round(3)
    return KnowledgeMatrix(classes, scores[0], scores[1], source)


def _rooms_of(home: SemanticMap, masks: list[Mask]) -> list[Mask]:
    """For each mask, the rooms that it has cells in."""
    if home.rooms is None:
        return [grow(mask, home.cells(_ROOM_M)) for mask in masks]
    kinds = ((home.rooms == kind, int(kind)) for kind in np.unique(home.rooms))
    rooms = np.sum([ndimage.label(cells)[0] * 256 + cells * kind for cells, kind in kinds], axis=0)
    return [np.isin(rooms, rooms[mask]) for mask in masks]
