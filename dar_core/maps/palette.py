"""The colour of each label."""

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from dar_core.maps.vocabulary import GIBSON, UNKNOWN

COLOURS = {
    "outside": "#ffffff",
    "floor": "#f1e7d3",
    "wall": "#343a46",
    "chair": "#e69f00",
    "couch": "#0072b2",
    "potted plant": "#009e73",
    "bed": "#cc79a7",
    "toilet": "#56b4e9",
    "tv": "#d55e00",
    "dining-table": "#8c6239",
    "oven": "#991133",
    "sink": "#7fe0d4",
    "refrigerator": "#7766ee",
    "book": "#332288",
    "clock": "#f0e442",
    "vase": "#882288",
    "cup": "#ffaa99",
    "bottle": "#226622",
}
UNKNOWN_COLOUR = "#d5dae3"


def palette() -> NDArray[np.uint8]:
    """A (256, 3) table from label to RGB."""
    table = np.zeros((256, 3), np.uint8)
    table[: len(GIBSON)] = [ImageColor.getrgb(COLOURS[name]) for name in GIBSON.classes]
    table[UNKNOWN] = ImageColor.getrgb(UNKNOWN_COLOUR)
    return table
