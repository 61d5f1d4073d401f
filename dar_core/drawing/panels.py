"""Panels for a figure: of a map, a result, and the steps and stages of a run.

`ui/shared/layers.js` puts the same items on the page's panes.
"""

from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from dar_core.drawing.items import Affine, Bounds, Colour, Dots, Heat, Home, Item, Line, Panel, Pin, Ring, Tag, placed
from dar_core.errors import InputError
from dar_core.maps.canvas import Canvas
from dar_core.maps.grid import Box, Cell, Labels, bounding_box
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import UNKNOWN
from dar_core.reasoning.changes import Changes
from dar_core.reasoning.disagreement import disagreement

if TYPE_CHECKING:
    from dar_core.reasoning.reasoner import Reasoner
    from dar_core.reasoning.result import Denoising, Result
    from dar_core.reasoning.settings import Settings

LAYERS = (
    "belief",
    "disagreement",
    "target",
    "changes",
    "frontiers",
    "path",
    "agent",
    "goal",
    "trail",
    "shortest",
    "truth",
)
DEFAULT_LAYERS = tuple(name for name in LAYERS if name not in ("disagreement", "changes", "frontiers"))
_LEAST_RINGED_M2 = 0.02
_STRONGEST = 45  # the level, from 128, at which the largest shift of the noise is drawn
_CROP = "#2563eb"


def checked_layers(layers: Collection[str] | None) -> Collection[str]:
    """From names, or from one text with commas between. "none" is no layers."""
    if isinstance(layers, str):
        layers = [name for part in layers.split(",") if (name := part.strip().lower()) not in ("", "none")]
    if strangers := set(layers or ()) - set(LAYERS):
        raise InputError(f"There is no layer called {min(strangers)!r}. Choose from: {', '.join(LAYERS)}.")
    return DEFAULT_LAYERS if layers is None else layers


def middles(cells: ArrayLike, origin: Cell = (0, 0), scale: float = 1) -> list[tuple[float, float]]:
    return [(row, col) for row, col in ((np.reshape(cells, (-1, 2)) + origin + 0.5) * scale).tolist()]


def path_line(layer: str, cells: ArrayLike, origin: Cell = (0, 0), dashed: bool = False) -> list[Item]:
    """Through every third cell, which smooths it."""
    points = middles(cells, origin)
    return [Line(layer, points[:-1:3] + points[-1:], "path", 1.5 if dashed else 3, dashed=dashed)] if points[1:] else []


def rings(home: SemanticMap, name: str, scale: float = 1, is_truth: bool = False) -> list[Item]:
    """Round each piece of a class."""
    numbered, _ = ndimage.label(home.labels == home.vocabulary.find(name))
    layer, colour = ("true target", "path") if is_truth else ("target", "belief")
    return [
        Ring(layer, _bounds(box, home.origin, scale), colour, is_truth)
        for number, box in enumerate(ndimage.find_objects(numbered), 1)
        if home.area_m2((numbered[box] == number).sum()) > _LEAST_RINGED_M2
    ]


def map_panel(home: SemanticMap, title: str = "", layers: Collection[str] = DEFAULT_LAYERS) -> Panel:
    items: list[Item] = [Home(home.labels, "seen", placed(home.origin))]
    if home.position and "agent" in layers:
        items.append(Pin("agent", middles(home.position, home.origin)[0], "agent"))
    return Panel(title, home.cell_m, items)


def result_panel(
    result: "Result",
    title: str = "",
    layers: Collection[str] = DEFAULT_LAYERS,
    sample: int = 0,
    against: "Result | None" = None,
) -> Panel:
    """The layer of changes marks how it differs from the same sample of `against`."""
    if not 0 <= sample < len(result.completed):
        raise InputError(f"This result has samples 0 to {len(result.completed) - 1}, and no sample {sample}.")
    seen, origin, to_sheet = result.seen, result.seen.origin, placed(result.seen.origin)
    home = replace(seen, labels=result.imagined[sample])  # a seen obstacle may have an imagined class
    items: list[Item] = [Home(home.labels, "imagined", to_sheet, seen.masked(home.labels == seen.labels).labels)]
    if "disagreement" in layers and len(result.completed) > 1:
        items.append(Heat("disagreement", disagreement(result.imagined), to_sheet))
    if "belief" in layers:
        items.append(Heat("belief", result.relative_belief, to_sheet, result.peak_belief))
    if "target" in layers:
        items += rings(home, result.target)
    if "changes" in layers and against and against is not result:
        items += _changes(Changes.between(against.sample(sample), result.sample(sample), seen))
    if "frontiers" in layers:
        items += frontier_items(result)
    if "path" in layers:
        items += path_line("route", result.route, origin, dashed=True) + path_line("path", result.path, origin)
    if "agent" in layers:
        items.append(Pin("agent", middles(result.position, origin)[0], "agent"))
    if "goal" in layers:
        items += [Pin("goal", at, "goal") for at in middles(result.goal or [], origin)]
        items += [Pin("places to look", middles(at.cell, origin)[0], "place", str(at.stop)) for at in result.places]
    return Panel(title, seen.cell_m, items)


def _changes(changes: Changes) -> list[Item]:
    """What was is dashed, and what is, solid."""
    return [
        Line(each.kind, middles(thing.outline - 0.5, changes.seen.origin), colour, 1.5, True, thing is each.before)
        for each in changes.objects
        for colour in [each.kind if each.kind in ("appeared", "vanished") else "moved"]
        for thing in (each.before, each.after)
        if thing
    ]


def frontier_items(result: "Result", only: str | None = None) -> list[Item]:
    """The frontiers, with the class that is predicted at each and its zone; or those that predict `only` one class."""
    seen, half = result.seen, result.zone_m / result.seen.cell_m / 2
    lines, tags = list[Item](), list[Item]()
    for frontier in result.frontiers:
        lines.append(Dots("frontiers", middles(frontier.cells, seen.origin)))
        if frontier.predicted and only in (None, frontier.predicted):
            ((row, col),) = middles(frontier.position, seen.origin)
            lines.append(_outline("zones", (row - half, col - half, row + half, col + half), "frontier", 1))
            tags.append(Tag("frontiers", (row, col), frontier.predicted, seen.vocabulary.label(frontier.predicted)))
    return lines + tags


def bias_panel(reasoner: "Reasoner", result: "Result", label: int, title: str = "") -> Panel:
    """Where a run's biases raised or lowered one class's initial noise. It takes two network calls for each sample."""

    def first(settings: "Settings") -> "Denoising":
        with closing(reasoner.stream(result.seen, result.target, settings=reasoner.effective(settings))) as records:
            return _kept([next(records), result], lambda step: True)[0][0]

    seen, biased = result.seen, first(result.settings)
    shift = biased.channel(label) - first(replace(result.settings, global_bias=0, local_bias=0)).channel(label)
    levels = 128 + _STRONGEST * shift / max(np.abs(shift).max(), 1e-6)
    noise = Heat("noise", levels.astype(np.uint8), _to_sheet(biased.canvas, seen))
    zones = frontier_items(result, seen.vocabulary.classes[label]) if result.settings.local_bias else []
    return Panel(title, seen.cell_m, [noise, Home(seen.labels, "seen", placed(seen.origin)), *zones])


def _kept(
    records: Iterable["Denoising | Result"], wanted: Callable[["Denoising"], bool]
) -> tuple[list["Denoising"], "Result"]:
    from dar_core.reasoning.result import Denoising

    *steps, result = (record for record in records if not isinstance(record, Denoising) or wanted(record))
    if not steps:
        raise InputError("There are no steps to show: nothing was denoised, for want of unknown cells or of a sampler.")
    return cast("list[Denoising]", steps), cast("Result", result)


def step_panels(
    records: Iterable["Denoising | Result"], count: int = 6, sample: int = 0
) -> tuple[list[Panel], list[Panel], "Result"]:
    """From `Reasoner.stream`: x_t and the predicted x_0 at `count` steps; and the result."""
    steps, result = _kept(records, lambda step: step.index in _spread(step.calls, count))
    seen, noisy, guesses = result.seen, [], []
    for step in steps:
        to_sheet, given = _to_sheet(step.canvas, seen), step.canvas.project(seen.labels)
        noisy.append(Panel(f"xₜ, t = {step.step.t + 1}", seen.cell_m, [Home(step.noisy(sample), "noisy", to_sheet)]))
        guesses.append(Panel("Predicted x₀", seen.cell_m, [Home(step.x0(sample), "imagined", to_sheet, given)]))
    return noisy, guesses, result


@lru_cache(1)
def _spread(calls: tuple[int, ...], count: int) -> list[int]:
    """The first call, and then calls from halfway down the schedule to its end: above that, x_t looks like noise."""
    last = {t: index for index, t in enumerate(calls)}
    chosen = [0, len(calls) - 1][2 - min(count, 2) :]
    for wanted in np.linspace(calls[0] / 2, calls[-1], count - 1)[:-1]:
        free = [t for t, index in last.items() if index not in chosen and t != calls[0]]
        chosen += [last[min(free, key=lambda t: abs(t - wanted))]] if free else []
    return chosen


def stage_panels(seen: SemanticMap, canvas: Canvas) -> list[Panel]:
    """How a map is put on the network's canvas: it is cropped to what is known, rescaled, and padded."""
    given, cell_m, side = canvas.project(seen.labels), canvas.scale * seen.cell_m, canvas.size
    square = side * np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
    corners = middles(canvas.to_map(square) - 0.5, seen.origin)
    reach = (slice(max(span.start, 0), max(span.stop, 0)) for span in canvas.box)
    inside = np.zeros(seen.shape, bool)
    inside[tuple(reach)] = True
    crop, scaled = bounding_box(seen.known & inside), bounding_box(given != UNKNOWN)
    whole = map_panel(seen, "Seen")
    marks = [_outline("crop", _bounds(crop, seen.origin), _CROP, 1.5), Line("canvas", corners, "ink", 1, closed=True)]
    known = _bounds(bounding_box(seen.known), seen.origin)
    around = _around([*corners, known[:2], known[2:]], 0.03)

    def cut(grid: Labels, box: Box, origin: Cell = (0, 0)) -> list[Item]:
        corner = _bounds(box, origin)
        return [Home(grid[box], "seen", placed(corner[:2])), _outline("crop", corner, _CROP, 1.5)]

    def size(box: Box) -> str:
        return " × ".join(str(span.stop - span.start) for span in box)

    on_canvas = (0, 0, side, side)
    padded: list[Item] = [Home(given, "seen", placed()), _outline("crop", _bounds(scaled), _CROP, 1.5)]
    return [
        replace(whole, items=[*whole.items, *marks], bounds=around),
        Panel(f"Cropped to {size(crop)}", seen.cell_m, cut(seen.labels, crop, seen.origin), around, cut_out=True),
        Panel(f"Rescaled to {size(scaled)}", cell_m, cut(given, scaled), on_canvas, cut_out=True),
        Panel(f"Padded to {side} × {side}", cell_m, padded, on_canvas),
    ]


def _to_sheet(canvas: Canvas, seen: SemanticMap) -> Affine:
    (a, b, top), (c, d, left) = canvas.matrix.tolist()
    return (a, b, top + seen.origin[0]), (c, d, left + seen.origin[1])


def _bounds(box: Box, origin: Cell = (0, 0), scale: float = 1) -> Bounds:
    top, left, bottom, right = (
        scale * (np.array([[span.start for span in box], [span.stop for span in box]]) + origin).ravel()
    )
    return top, left, bottom, right


def _around(points: ArrayLike, margin: float) -> Bounds:
    spare = margin * np.ptp(points, axis=0).max()
    (top, left), (bottom, right) = np.min(points, axis=0) - spare, np.max(points, axis=0) + spare
    return top, left, bottom, right


def _outline(layer: str, bounds: Bounds, colour: Colour, width: float) -> Line:
    top, left, bottom, right = bounds
    return Line(layer, [(top, left), (top, right), (bottom, right), (bottom, left)], colour, width, True, True)
