"""Colours for what is imagined and for the layers drawn over a map. The page takes them from here too."""

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from dar_core.maps.grid import Labels, Mask
from dar_core.maps.palette import palette
from dar_core.maps.vocabulary import FLOOR, OUTSIDE, UNKNOWN, WALL, Vocabulary

LAYERS = {"belief": "#f0148c", "path": "#0b8f6a", "frontier": "#00a6c8", "ink": "#1c2230", "paper": "#ffffff"}
IMAGINED = {OUTSIDE: "#ffffff", FLOOR: "#e3e1fb", WALL: "#7f7bbf"}
IMAGINED_FADE = 0.22  # imagined objects take this much of the imagined floor's colour
BELIEF_OPACITY = 0.5 * np.linspace(0, 1, 256) ** 1.3  # by a result's relative belief


def with_belief(rgb: NDArray[np.uint8], belief: Labels) -> NDArray[np.uint8]:
    tint = np.array(ImageColor.getrgb(LAYERS["belief"]), float)
    return np.asarray(rgb + BELIEF_OPACITY[belief][..., None] * (tint - rgb), np.uint8)


def coloured(labels: Labels, vocabulary: Vocabulary, seen: Mask | None = None) -> NDArray[np.uint8]:
    """RGB for each cell. Cells outside `seen` are drawn as imagined: lighter, and violet instead of warm."""
    table = palette(vocabulary)
    if seen is None:
        return table[labels]
    faded = table + IMAGINED_FADE * (np.array(ImageColor.getrgb(IMAGINED[FLOOR]), float) - table)
    faded[UNKNOWN] = table[UNKNOWN]
    for label, colour in IMAGINED.items():
        faded[label] = ImageColor.getrgb(colour)
    return np.where(seen[..., None], table[labels], faded.astype(np.uint8)[labels])
