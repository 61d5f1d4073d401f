"""What a picture is made of. The page's panes keep the same items (`ui/drawing/types.d.ts`), and send them to be saved.

Points are continuous (row, col) on the panel's sheet. Widths are in a screen's pixels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field as Limit
from pydantic import PlainValidator

from dar_core.drawing.colours import Table
from dar_core.drawing.paths import Path, joined
from dar_core.drawing.plan import Shape, is_drawable, plan_of
from dar_core.drawing.tracing import trace
from dar_core.maps.grid import Field, Labels
from dar_core.maps.packing import unpack
from dar_core.maps.semantic_map import CELL_RANGE_M, SemanticMap
from dar_core.maps.vocabulary import UNKNOWN, Vocabulary

MOST_PANELS, MOST_LETTERS = 64, 1000
_Number = Annotated[float, Limit(gt=-1e6, lt=1e6)]
_Words = Annotated[str, Limit(max_length=MOST_LETTERS)]
_Grid = Annotated[Labels, PlainValidator(unpack)]
_Point = tuple[_Number, _Number]
_Points = Annotated[Sequence[_Point], Limit(max_length=50_000)]
_Label = Annotated[int, Limit(ge=0, le=255)]
Colour = _Label | Annotated[str, Limit(pattern=r"^([a-z]{1,16}|#[0-9a-f]{6})$")]  # a class, one of LAYERS, or "time"
Affine = tuple[tuple[_Number, _Number, _Number], tuple[_Number, _Number, _Number]]  # from a grid to the sheet
Bounds = tuple[_Number, _Number, _Number, _Number]  # top, left, bottom, right


def placed(origin: tuple[float, float] = (0, 0), scale: float = 1) -> Affine:
    """For a grid that begins at its own cell `origin`, and whose cells are `scale` of the sheet's."""
    return (scale, 0, scale * origin[0]), (0, scale, scale * origin[1])


def through(affine: Affine | Field, points: ArrayLike) -> Field:
    matrix = np.asarray(affine)
    return np.asarray(np.asarray(points) @ matrix[:, :2].T + matrix[:, 2])


def back(affine: Affine | Field, points: ArrayLike) -> Field:
    """The inverse of `through`."""
    matrix = np.asarray(affine)
    return np.asarray((np.asarray(points) - matrix[:, 2]) @ np.linalg.pinv(matrix[:, :2]).T)


@dataclass(frozen=True, eq=False)
class Home:
    """A map. Wherever `seen`, a grid of the same shape, is known, it is shown as seen."""

    grid: _Grid
    table: Table
    to_sheet: Affine
    seen: _Grid | None = None
    kind: Literal["home"] = "home"

    def plan(self, vocabulary: Vocabulary, sheet_cell_m: float) -> tuple[list[Shape], Path] | None:
        """Its shapes, and the outline of what is seen. None for a map that is shown as cells even in a plan."""
        if self.table == "noisy" or not all(is_drawable(grid) for grid in (self.grid, self.seen) if grid is not None):
            return None
        cell_m = float(np.clip(sheet_cell_m * np.hypot(*self.to_sheet[0][:2]), *CELL_RANGE_M))
        seen = joined([]) if self.seen is None else trace(self.seen != UNKNOWN, cell_m)
        return plan_of(SemanticMap(self.grid, cell_m, vocabulary=vocabulary)), seen


@dataclass(frozen=True, eq=False)
class Heat:
    """Levels from 0 to 255, of which the last stands for `peak`. Noise has 0 at 128."""

    layer: Literal["belief", "disagreement", "noise"]
    grid: _Grid
    to_sheet: Affine
    peak: _Number | None = None
    kind: Literal["heat"] = "heat"


@dataclass(frozen=True)
class Line:
    """`layer` is its name in the legend, as it is for the items below."""

    layer: _Words
    points: _Points
    colour: Colour = "ink"
    width: Annotated[float, Limit(gt=0, le=20)] = 2
    closed: bool = False
    dashed: bool = False
    arrow: bool = False
    tag: _Words | None = None
    kind: Literal["line"] = "line"


@dataclass(frozen=True)
class Ring:
    layer: _Words
    bounds: Bounds
    colour: Colour = "belief"
    dashed: bool = False
    kind: Literal["ring"] = "ring"


@dataclass(frozen=True)
class Dots:
    layer: _Words
    points: _Points
    colour: Colour = "frontier"
    kind: Literal["dots"] = "dots"


@dataclass(frozen=True)
class Pin:
    layer: _Words
    at: _Point
    shape: Literal["agent", "start", "goal", "place"]
    text: _Words = ""
    kind: Literal["pin"] = "pin"


@dataclass(frozen=True)
class Tag:
    """Words above a point. A tag that would cover an earlier one is left out."""

    layer: _Words
    at: _Point
    text: _Words
    colour: Colour = "frontier"
    kind: Literal["tag"] = "tag"


Item = Annotated[Home | Heat | Line | Ring | Dots | Pin | Tag, Limit(discriminator="kind")]


@dataclass(frozen=True)
class Panel:
    """One map and its marks. Panels with no `bounds` of their own all show the same part of the sheet."""

    title: _Words
    cell_m: Annotated[float, Limit(ge=0.001, le=10)]
    items: Annotated[list[Item], Limit(max_length=2000)]
    bounds: Bounds | None = None
    apart: bool = False  # it shares the others' scale, but is centred on its own map
    cut_out: bool = False  # beyond its map's edges is blank paper, and not the unknown
