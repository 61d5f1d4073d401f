"""Plans for the panes, and figures from what the panes show. Every tab uses them, and they have no tab of their own."""

import math
from typing import Annotated, Any, Literal, get_args

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from dar_core.drawing import colours
from dar_core.drawing.colours import Look, Table, Theme
from dar_core.drawing.items import MOST_LETTERS, Home, Panel
from dar_core.drawing.panels import stage_panels
from dar_core.drawing.paths import Path
from dar_core.drawing.plan import Shape
from dar_core.drawing.saving import check_figure, save_panels
from dar_core.errors import InputError
from dar_core.maps.canvas import Canvas
from dar_core.maps.packing import Json
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import Vocabulary
from dar_core.ui.jobs import Job
from dar_core.ui.messages import file_message, message, unpack_sheet
from dar_core.ui.tabs import Tab, call

_CAMEL = ConfigDict(alias_generator=to_camel)
_HOMES, _PANELS = TypeAdapter(list[Home], config=_CAMEL), TypeAdapter(list[Panel], config=_CAMEL)
_PAGE_MB = 60  # the pixels of a figure's PNG
_KEPT_CELL_BYTES = 8  # of each grid, for as long as its figure is being made
_LARGEST_CANVAS = 1024
_CALL_CELLS = 200_000  # drawing this many takes about as long as a network call; no grid counts as fewer
_CALL_ITEMS = 10  # and so do this many marks
_THING = "the thing sought"


class DrawingCalls(Tab):
    name = "drawing"

    def constants(self) -> Json:
        vocabulary = self._with_thing(None)

        def by_label(table: Table, theme: Theme) -> Json:
            inks = colours.inks(vocabulary, table, theme).items()
            return {ink: [f"#{rgba.tobytes().hex()}" for rgba in each[: len(vocabulary)]] for ink, each in inks}

        return {
            "colours": colours.LAYERS,
            "darkColours": colours.DARK_LAYERS,
            "inks": {theme: {table: by_label(table, theme) for table in get_args(Table)} for theme in get_args(Theme)},
            "roles": colours.ROLES,
            "screens": {name: screen._asdict() for name, screen in colours.SCREENS.items()},
            "pins": colours.PINS,
            "scales": colours.SCALES,
            "noise": colours.NOISE,
            "penM": colours.PEN_M,
            "mostLetters": MOST_LETTERS,
        }

    @call
    def plans(self, job: Job, homes: Annotated[list[Json], Field(max_length=8)], cell_m: float) -> Json:
        _pay(job, homes)
        plans = []
        for home in _HOMES.validate_python(homes):
            job.check()
            plan = home.plan(self._with_thing(None), cell_m)
            plans.append(plan and _pack_plan(*plan))
        return message("plans", plans=plans)

    @call
    def figure(
        self,
        job: Job,
        panels: list[Json],
        format: Literal["svg", "pdf", "png"],
        look: Look,
        legend: bool,
        caption: str,
        columns: Annotated[int, Field(ge=1)] | None,
        sheet: Json | None,
        canvas: list[Any] | None,
        thing: str | None,
    ) -> Json:
        """A PNG carries `sheet`. With `canvas`, the panels of its crop, rescaling and padding come first."""
        check_figure(len(panels), caption)
        job.hold(_PAGE_MB)
        _pay(job, [item for panel in panels for item in panel["items"]] + ([sheet] if sheet else []))
        try:
            shown = _PANELS.validate_python(panels)
        except ValidationError as error:
            raise InputError(f"This picture cannot be drawn: {error.errors()[0]['msg']}.") from None
        seen = unpack_sheet({**sheet, "truth": None}, self.vocabulary)[0] if sheet else None
        if seen and canvas:
            shown = [*stage_panels(seen, _checked_canvas(job, Canvas(*canvas), seen)), *shown]
        style = self._with_thing(thing), look, legend, caption, columns
        return file_message(job, f"figure.{format}", lambda path: save_panels(shown, path, *style, job.check, seen))

    def _with_thing(self, name: str | None) -> Vocabulary:
        """An episode that seeks a thing with no class gives it the label after the last."""
        try:
            return Vocabulary((*self.vocabulary.classes, name or _THING))
        except InputError:  # it is a class already, or there is no room for another
            return self._with_thing(None) if name else self.vocabulary


def _pack_plan(shapes: list[Shape], seen: Path) -> Json:
    return {"shapes": [(role, label, path.svg()) for role, label, path in shapes], "seen": seen.svg()}


def _pay(job: Job, items: list[Json]) -> None:
    """For their grids, before any is unpacked."""
    sizes = [abs(item[key]["height"] * item[key]["width"]) for item in items for key in ("grid", "seen") if key in item]
    cells = sum(max(size, _CALL_CELLS) for size in sizes)
    job.hold(cells * _KEPT_CELL_BYTES / 2**20)
    job.work_on(max(sizes, default=0))
    job.budget.spend(cells // _CALL_CELLS + len(items) // _CALL_ITEMS)


def _checked_canvas(job: Job, canvas: Canvas, seen: SemanticMap) -> Canvas:
    if not 0 < canvas.size <= _LARGEST_CANVAS or not 0 < canvas.scale * canvas.size <= 2 * max(seen.shape):
        raise InputError("This run's canvas does not fit its map. Press Imagine to make it again.")
    job.work_on((math.ceil(canvas.scale) * canvas.size) ** 2)
    return canvas
