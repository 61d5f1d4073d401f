"""Whether imagined furniture has the size and the number of the real furniture in the same unseen cells."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from dar_core.evaluation.measures.plausibility import SPECK_M2
from dar_core.evaluation.measures.tables import table
from dar_core.maps.grid import Field, Labels
from dar_core.maps.packing import Json
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, UNKNOWN

RIGHT_SIZE = 0.4, 2.5  # times a typical piece's area


def unseen_pieces(seen: SemanticMap, whole: Labels, label: int) -> tuple[NDArray[np.int32], Field]:
    """The pieces of one class, numbered, and the area of each by its number: 0 if any of it has been seen."""
    numbers, _ = ndimage.label(whole == label)
    areas = np.bincount(numbers.ravel()) * seen.cell_m**2
    areas[[0, *np.unique(numbers[seen.known])]] = 0
    return numbers, areas


def inventory(seen: SemanticMap, whole: Labels) -> Json:
    """The area of each wholly unseen piece that is no speck, by class, and the unseen area that they stand in."""
    pieces = {}
    for label, name in enumerate(seen.vocabulary.objects, FIRST_OBJECT):
        _, areas = unseen_pieces(seen, whole, label)
        pieces[name] = areas[areas >= SPECK_M2 - 1e-9].round(3).tolist()
    indoors = ~seen.known & ((whole == FLOOR) | (whole >= FIRST_OBJECT)) & (whole != UNKNOWN)
    return {"pieces": pieces, "area_m2": seen.area_m2(np.count_nonzero(indoors))}


def report(imagined: Sequence[Json], real: Sequence[Json]) -> str:
    def pooled(rows: Sequence[Json], name: str) -> tuple[float, float]:
        areas = [area for row in rows for area in row["pieces"][name]]
        return sum(areas) / max(len(areas), 1), 100 * len(areas) / max(sum(row["area_m2"] for row in rows), 1e-9)

    lines = [
        (name, *(f"{ours:.2f} / {true:.2f} ({ours / true:.2f}×)" for ours, true in zip(pooled(imagined, name), truth)))
        for name in real[0]["pieces"]
        if (truth := pooled(real, name))[1]
    ]
    return table(("Imagined / real", "Mean size, m²", "Pieces in 100 m²"), lines)
