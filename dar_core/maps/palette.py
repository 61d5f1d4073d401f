"""The colour of each label.

Any two objects' colours differ by at least 11 in CIEDE2000, under normal vision and under simulated
protanopia, deuteranopia and tritanopia.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from dar_core.maps.vocabulary import GIBSON, UNKNOWN

COLOURS = {
    "outside": "#ffffff",
    "floor": "#f1e7d3",
    "wall": "#343a46",
    "chair": "#eb8f02",
    "couch": "#0062c1",
    "potted plant": "#0d9577",
    "bed": "#bc89ad",
    "toilet": "#66b1f9",
    "tv": "#cf4e00",
    "dining-table": "#9c634d",
    "oven": "#91002f",
    "sink": "#52ebff",
    "refrigerator": "#7e73ff",
    "book": "#30065b",
    "clock": "#c8ff15",
    "vase": "#6d4f7b",
    "cup": "#ecc58c",
    "bottle": "#003910",
}
UNKNOWN_COLOUR = "#d5dae3"


def palette() -> NDArray[np.uint8]:
    """A (256, 3) table from label to RGB."""
    table = np.zeros((256, 3), np.uint8)
    table[: len(GIBSON)] = [ImageColor.getrgb(COLOURS[name]) for name in GIBSON.classes]
    table[UNKNOWN] = ImageColor.getrgb(UNKNOWN_COLOUR)
    return table
