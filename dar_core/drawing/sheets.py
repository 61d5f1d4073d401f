"""Many maps on one sheet."""

from collections.abc import Sequence

from PIL import Image

from dar_core.maps.grid import Labels
from dar_core.maps.palette import palette

_GAP = 6


def sheet(grids: Sequence[Labels], columns: int, zoom: int = 1) -> Image.Image:
    """The maps in rows, all at one scale."""
    height, width = (max(grid.shape[axis] for grid in grids) * zoom + _GAP for axis in (0, 1))
    page = Image.new("RGB", (columns * width, -(-len(grids) // columns) * height), "white")
    for index, grid in enumerate(grids):
        tile = Image.fromarray(palette()[grid.repeat(zoom, axis=0).repeat(zoom, axis=1)])
        row, col = divmod(index, columns)
        page.paste(tile, (col * width + (width - tile.width) // 2, row * height + (height - tile.height) // 2))
    return page
