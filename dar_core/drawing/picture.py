"""A result as one picture, with its legend."""

import textwrap
from collections.abc import Collection
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from dar_core.drawing.colours import IMAGINED, LAYERS, coloured, with_belief
from dar_core.maps.formats.native import png_note
from dar_core.maps.grid import Box, bounding_box
from dar_core.maps.palette import palette
from dar_core.maps.vocabulary import FLOOR, OUTSIDE, UNKNOWN, WALL
from dar_core.reasoning.result import Result

DEFAULT_LAYERS = ("belief", "goal", "path")
_SIDE, _MARGIN, _LEGEND, _LINE = 1400, 40, 380, 44  # pixels
_FONT = ImageFont.load_default(28)


def save_picture(result: Result, path: Path, sample: int = 0, layers: Collection[str] = DEFAULT_LAYERS) -> None:
    """Write a PNG. It carries the seen map, so it can be loaded as one."""
    picture(result, sample, layers).save(path, pnginfo=png_note(vars(result.seen)))


def picture(result: Result, sample: int = 0, layers: Collection[str] = DEFAULT_LAYERS) -> Image.Image:
    seen, labels = result.seen, result.completed[sample]
    box = bounding_box((labels != OUTSIDE) & (labels != UNKNOWN), seen.cells(0.75))
    rgb = coloured(labels[box], seen.vocabulary, seen.known[box])
    if "belief" in layers:
        rgb = with_belief(rgb, result.relative_belief[box])
    zoom = _SIDE / max(rgb.shape[:2])
    size = max(round(rgb.shape[1] * zoom), 1), max(round(rgb.shape[0] * zoom), 1)
    plan = Image.fromarray(rgb).resize(size, Image.Resampling.NEAREST)
    _mark(ImageDraw.Draw(plan), result, box, zoom, layers)

    colours = palette(seen.vocabulary)
    present = [int(label) for label in np.unique(labels) if label not in (OUTSIDE, FLOOR, WALL, UNKNOWN)]
    keys = [("seen floor", tuple(colours[FLOOR])), ("seen wall", tuple(colours[WALL]))]
    keys += [
        ("imagined floor", ImageColor.getrgb(IMAGINED[FLOOR])),
        ("imagined wall", ImageColor.getrgb(IMAGINED[WALL])),
    ]
    keys += [(seen.vocabulary.classes[label], tuple(colours[label])) for label in present]
    keys += [(name, ImageColor.getrgb(LAYERS[name])) for name in ("belief", "path") if name in layers]
    width = max(plan.width, 700) + 2 * _MARGIN + _LEGEND
    caption = textwrap.wrap(result.explanation, width // 16)
    top = _MARGIN + len(caption) * _LINE + _MARGIN // 2
    page = Image.new("RGB", (width, top + max(plan.height, (len(keys) + 2) * _LINE) + _MARGIN), LAYERS["paper"])
    page.paste(plan, (_MARGIN, top))
    pen = ImageDraw.Draw(page)
    pen.multiline_text((_MARGIN, _MARGIN), "\n".join(caption), LAYERS["ink"], _FONT, spacing=12)
    left = width - _LEGEND
    for row, (name, colour) in enumerate(keys):
        y = top + row * _LINE
        pen.rounded_rectangle((left, y, left + 30, y + 30), 6, colour, "#c4c9d4")
        pen.text((left + 46, y + 15), name, LAYERS["ink"], _FONT, "lm")
    y, bar = top + (len(keys) + 1) * _LINE, min(zoom / seen.cell_m, _LEGEND - 140)
    pen.line((left, y, left + bar, y), LAYERS["ink"], 6)
    pen.text((left + bar + 14, y), f"{bar / zoom * seen.cell_m:.2g} m", LAYERS["ink"], _FONT, "lm")
    return page


def _mark(pen: ImageDraw.ImageDraw, result: Result, box: Box, zoom: float, layers: Collection[str]) -> None:
    def at(cell: Collection[int]) -> tuple[float, float]:
        row, col = cell
        return (col + 0.5 - box[1].start) * zoom, (row + 0.5 - box[0].start) * zoom

    if "frontiers" in layers:
        half = result.zone_m / result.seen.cell_m * zoom / 2
        for frontier in result.frontiers:
            for cell in frontier.cells:
                pen.circle(at(cell), max(zoom * 0.7, 2), LAYERS["frontier"])
            if frontier.predicted:
                x, y = at(frontier.position)
                pen.rectangle((x - half, y - half, x + half, y + half), outline=LAYERS["frontier"], width=2)
                pen.text((x, y), frontier.predicted, LAYERS["ink"], _FONT, "mm", stroke_width=5, stroke_fill="white")
    if "path" in layers and len(result.path) > 1:
        points = [at(cell) for cell in result.path[:-1:3] + result.path[-1:]]
        for colour, width in ((LAYERS["paper"], 14), (LAYERS["path"], 8)):
            pen.line(points, colour, width, "curve")
    pen.circle(at(result.position), 17, LAYERS["path"], LAYERS["paper"], 5)
    if "goal" in layers and result.goal is not None:
        for radius, colour in ((24, "paper"), (20, "ink"), (14, "paper"), (8, "ink")):
            pen.circle(at(result.goal), radius, LAYERS[colour])
