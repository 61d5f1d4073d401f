"""Many maps on one sheet."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_GAP = 6


def sheet(pictures: Sequence[NDArray[np.uint8]], columns: int, zoom: int = 1) -> Image.Image:
    """RGB pictures in rows, all at one scale."""
    height, width = (max(grid.shape[axis] for grid in pictures) * zoom + _GAP for axis in (0, 1))
    page = Image.new("RGB", (columns * width, -(-len(pictures) // columns) * height), "white")
    for index, grid in enumerate(pictures):
        tile = Image.fromarray(grid.repeat(zoom, axis=0).repeat(zoom, axis=1))
        row, col = divmod(index, columns)
        page.paste(tile, (col * width + (width - tile.width) // 2, row * height + (height - tile.height) // 2))
    return page
