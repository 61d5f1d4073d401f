"""Panels laid out on a page, with their titles, scale bars, legend and caption."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from dar_core.drawing import legend, paths
from dar_core.drawing.colours import LAYERS, Look
from dar_core.drawing.items import Home, Line, Panel, Pin, back, through
from dar_core.drawing.painter import Painter, text_width
from dar_core.maps.grid import Field, Mask, cells_of, touching_or_at_edge
from dar_core.maps.vocabulary import OUTSIDE, UNKNOWN, WALL, Vocabulary

_WIDTH = 7 * 72  # points: the two columns of a journal's page
_NARROWEST, _TALLEST = 4 * 72, 5 * 72  # a page, and a panel
_MARGIN, _GAP, _LEADING = 8, 6, 1.35
_TITLE, _CAPTION, _SMALL = 7.5, 7.5, 5.5  # font sizes
_MARGIN_M = 0.6
_BLANK = np.array([(0, 0), (100, 100)])  # the view, when there is nothing to show
_BAR_METRES = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def lay_out(
    panels: Sequence[Panel],
    vocabulary: Vocabulary,
    look: Look,
    with_legend: bool,
    caption: str,
    columns: int | None,
    each_panel: Callable[[], object],
) -> Figure:
    views, peaks = _views(panels), legend.peaks_of(panels)
    aspects = [float(np.divide(*np.ptp(view, axis=0))) for view in views]
    aspect = float(np.median(aspects))
    columns = min(columns or _columns(len(panels), aspect), len(panels))
    across = min((_WIDTH - 2 * _MARGIN + _GAP) / columns - _GAP, max(_TALLEST / aspect, 72))
    used = columns * (across + _GAP) - _GAP
    inner = max(used, _NARROWEST - 2 * _MARGIN)

    figure = Figure(facecolor=LAYERS["paper"])
    page = Painter(figure.add_axes((0, 0, 1, 1)), vocabulary, look)
    top, last_scale = float(_MARGIN), 0.0
    for first in range(0, len(panels), columns):
        down = min(max(across * max(aspects[first : first + columns]), 40), _TALLEST)
        titles = [_wrapped(panel.title, across, _TITLE) for panel in panels[first : first + columns]]
        top += max(map(len, titles)) * _TITLE * _LEADING + 2 * any(titles)
        for at, title in enumerate(titles, first):
            left = _MARGIN + (inner - used) / 2 + (at - first) * (across + _GAP)
            for above, line in enumerate(reversed(title)):
                page.text(line, top - 2 - (above + 0.5) * _TITLE * _LEADING, left + across / 2, _TITLE, ha="center")
            each_panel()
            frame = Bbox.from_bounds(left, top, across, down)
            scale = _draw_panel(page, panels[at], views[at], frame, len(panels) > 1)
            for peak in legend.peaks_of([panels[at]]) if len(peaks) > 1 else ():
                _on_paper(page, f"peak {peak}", frame.y1 - 4, frame.x1 - 4 - text_width(f"peak {peak}", _SMALL))
            if not math.isclose(scale, last_scale, rel_tol=0.01):
                _scale_bar(page, frame, last_scale := scale)
        top += down + _GAP
    unknown = any(map(_shows_unknown, panels, views))
    for row in (
        legend.in_rows(legend.keys_of(panels, vocabulary, unknown, "block" in page.roles), inner) if with_legend else ()
    ):
        legend.draw_row(page, row, top + legend.ROW / 2, _MARGIN)
        top += legend.ROW
    for line in _wrapped(caption, inner, _CAPTION):
        top += _CAPTION * _LEADING
        page.text(line, top, _MARGIN, _CAPTION)
    width, height = inner + 2 * _MARGIN, top + (_MARGIN + 4 if caption else _MARGIN - 4)
    figure.set_size_inches(width / 72, height / 72)
    page.axes.set(xlim=(0, width), ylim=(height, 0))
    page.axes.set_axis_off()
    return figure


def _columns(count: int, aspect: float) -> int:
    """Full rows if that can be, on a page that is about half as tall as it is wide."""

    def cost(columns: int) -> float:
        rows = math.ceil(count / columns)
        return abs(math.log(rows * aspect / columns / 0.45)) + 0.7 * (rows * columns - count)

    return min(range(1, min(count, 8) + 1), key=cost)


def _homes(panel: Panel) -> list[Home]:
    return [item for item in panel.items if isinstance(item, Home)]


def _edge_points(home: Home, shown: Mask) -> Field:
    at = cells_of(shown & touching_or_at_edge(~shown)) + 0.5
    return through(home.to_sheet, at)


def _contents(panel: Panel) -> Field:
    """The first and last corner of the box round what a panel shows, with a margin."""
    points: list[Field] = [np.empty((0, 2))]
    for item in panel.items:
        if isinstance(item, Home):
            points.append(_edge_points(item, (item.grid != OUTSIDE) & (item.grid != UNKNOWN)))
        elif isinstance(item, Pin):
            points.append(np.array([item.at]))
        elif isinstance(item, Line) and not item.closed:
            points.append(np.reshape(item.points, (-1, 2)))
    if not len(at := np.concatenate(points)):
        return at
    margin = _MARGIN_M / panel.cell_m * all(home.table != "noisy" for home in _homes(panel))
    return np.array([at.min(axis=0) - margin, at.max(axis=0) + margin])


def _views(panels: Sequence[Panel]) -> list[Field]:
    """The first and last corner of what each panel shows."""
    own = [np.reshape(panel.bounds, (2, 2)) if panel.bounds else _contents(panel) for panel in panels]
    sharing = [view for view, panel in zip(own, panels) if len(view) and not panel.bounds and not panel.apart]
    shared = np.array([np.min(sharing, axis=(0, 1)), np.max(sharing, axis=(0, 1))]) if sharing else _BLANK
    sizes_m = [np.ptp(view, axis=0) * panel.cell_m for view, panel in zip(own, panels) if len(view) and panel.apart]
    views = []
    for view, panel in zip(own, panels):
        if panel.apart and len(view):
            view = view.mean(axis=0) + np.outer([-0.5, 0.5], np.max(sizes_m, axis=0) / panel.cell_m)
        elif not panel.bounds:
            view = shared
        views.append(np.array([view[0], np.maximum(view[1], view[0] + 1)], float))
    return views


def _ground(panel: Panel) -> str:
    """Beyond a home that is closed, and has the outside round it, all is outside."""
    for home in _homes(panel):
        unknown = home.grid == UNKNOWN
        rim = home.grid[touching_or_at_edge(unknown) & ~unknown]
        if (OUTSIDE in rim or UNKNOWN not in home.grid) and np.isin(rim, (OUTSIDE, WALL)).all():
            return "paper"
    return "unknown"


def _shows_unknown(panel: Panel, view: Field) -> bool:
    """Whether any probe of the view meets no map that knows the place."""
    probes = np.stack(np.meshgrid(*np.linspace(view[0], view[1], 32)[1:-1].T), axis=-1).reshape(-1, 2)
    for home in (home for home in _homes(panel) if home.table != "imaginedHome"):
        at = np.floor(back(home.to_sheet, probes)).clip(-1, home.grid.shape).astype(int)
        probes = probes[np.pad(home.grid == UNKNOWN, 1, constant_values=True)[tuple(at.T + 1)]]
    return len(probes) > 0 and _ground(panel) == "unknown"


def _draw_panel(page: Painter, panel: Panel, view: Field, frame: Bbox, framed: bool) -> float:
    """Returns its scale, in points a metre."""
    zoom = float((frame.size[::-1] / np.ptp(view, axis=0)).min())
    down, across = frame.get_points().mean(axis=0)[::-1] - zoom * view.mean(axis=0)
    painter = Painter(page.axes, page.vocabulary, page.look, (down, across), zoom, panel.cell_m, frame, page.roles)
    edge, ground = paths.box(frame.y0, frame.x0, frame.y1, frame.x1), _ground(panel)
    page.path(edge, LAYERS["paper" if panel.cut_out else ground])
    for home in _homes(panel) if panel.cut_out else ():
        sheet = paths.box(0, 0, *home.grid.shape).moved(partial(through, home.to_sheet))
        painter.path(sheet.moved(painter.on_page), LAYERS[ground])
    for item in panel.items:
        painter.draw(item)
    if framed:
        page.path(edge, None, LAYERS["frame"], 0.4, joinstyle="miter")
    return zoom / panel.cell_m


def _scale_bar(page: Painter, frame: Bbox, per_metre: float) -> None:
    metres = next((length for length in _BAR_METRES if length * per_metre > 12), _BAR_METRES[-1])
    down, left, right = frame.y1 - 4, frame.x0 + 4, frame.x0 + 4 + min(metres * per_metre, frame.width - 8)
    _on_paper(page, f"{(right - left) / per_metre:.3g} m", down, right + 3, right + 3 - left)
    bar = paths.line((down - 2.2, left), (down, left), (down, right), (down - 2.2, right))
    page.path(bar, None, LAYERS["ink"], 0.6)


def _on_paper(page: Painter, words: str, down: float, left: float, before: float = 0) -> None:
    """Small words on a patch of paper, which has room `before` them."""
    patch = paths.box(down - 5, left - before - 2, down + 2.2, left + text_width(words, _SMALL) + 2, 2)
    page.path(patch, (1, 1, 1, 0.75))
    page.text(words, down - 1.5, left, _SMALL)


def _broken(word: str, width: float, size: float) -> list[str]:
    """In equal parts, if it is too long for a line."""
    letters = max(int(len(word) * min(0.95 * width / max(text_width(word, size), 1), 1)), 1)
    return [word[at : at + letters] for at in range(0, len(word), letters)]


def _wrapped(text: str, width: float, size: float) -> list[str]:
    lines: list[str] = []
    for paragraph in filter(None, text.splitlines()):
        lines.append("")
        room = width
        for word in (part for whole in paragraph.split() for part in _broken(whole, width, size)):
            length = text_width(word, size)
            if lines[-1] and length > room:
                lines.append("")
                room = width
            lines[-1] = f"{lines[-1]} {word}".lstrip()
            room -= length + 0.4 * size
    return lines
