"""The key to whatever some panels show."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dar_core.drawing import paths
from dar_core.drawing.colours import LAYERS, SCALES, Table, inks
from dar_core.drawing.items import Dots, Heat, Home, Item, Line, Panel, Pin, Ring, placed
from dar_core.drawing.painter import Painter, text_width
from dar_core.drawing.plan import Shape
from dar_core.drawing.symbols import symbol, symbol_name
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, UNKNOWN, WALL, Vocabulary

SIZE, ROW = 6.5, 15  # points
_ICON, _SCALE, _GAP = 16, 40, 11
_TABLES: dict[Table, Table] = {"seen": "seen", "imagined": "imagined", "imaginedHome": "imagined", "truth": "truth"}


class Key(NamedTuple):
    """`draw` takes a painter whose (0, 0) is the middle of the icon's left side. Words may stand on both sides."""

    before: str
    icon_width: float
    draw: Callable[[Painter], object]
    after: str

    @property
    def indent(self) -> float:
        return text_width(self.before, SIZE) + 3 if self.before else 0

    @property
    def width(self) -> float:
        return self.indent + self.icon_width + 3.5 + text_width(self.after, SIZE)


def keys_of(panels: Sequence[Panel], vocabulary: Vocabulary, unknown: bool, blocks: bool) -> list[Key]:
    """The ground, the classes that are there, and then the layers. `unknown` and `blocks` say whether any show."""
    items = [item for panel in panels for item in panel.items]
    homes = [item for item in items if isinstance(item, Home)]
    tables = {_TABLES[home.table] for home in homes if home.table in _TABLES}
    tables |= {"seen" for home in homes if home.seen is not None and (home.seen != UNKNOWN).any()}
    titles = {"seen": "seen" if len(tables) > 1 or unknown else "floor and wall", "imagined": "imagined"}
    keys = [
        Key("", _ICON, partial(_ground, table), titles.get(table, "true home")) for table in _TABLES if table in tables
    ]
    if unknown:
        keys.append(Key("", _ICON, partial(_swatch, LAYERS["unknown"]), "unknown"))
    if blocks:
        keys.append(Key("", _ICON, partial(_block, "seen" if "seen" in tables else min(tables)), "other furniture"))
    counts = sum(np.bincount(home.grid.ravel(), minlength=256) for home in homes if home.table != "noisy" or not tables)
    labels = [label for label in np.flatnonzero(counts).tolist() if FIRST_OBJECT <= label < len(vocabulary)]
    keys += [Key("", _ICON, partial(_object, label), vocabulary.classes[label]) for label in labels]
    layers = {(item.layer, item.kind): item for item in items if not isinstance(item, Home) and item.layer}
    marks = [key for item in layers.values() if (key := _mark(item, peaks_of(panels)))]
    return keys + sorted(marks, key=lambda key: bool(key.before))


def peaks_of(panels: Sequence[Panel]) -> set[str]:
    """The beliefs' peaks, in words. If there are several, each panel gives its own."""
    peaks = (item.peak for panel in panels for item in panel.items if isinstance(item, Heat))
    return {f"{float(f'{100 * peak:.2g}'):g}%" for peak in peaks if peak}


def in_rows(keys: Sequence[Key], width: float) -> list[list[Key]]:
    rows: list[list[Key]] = []
    for key in keys:
        if not rows or sum(each.width + _GAP for each in rows[-1]) + key.width > width:
            rows.append([])
        rows[-1].append(key)
    return rows


def draw_row(page: Painter, row: Sequence[Key], down: float, across: float) -> None:
    for key in row:
        if key.before:
            page.text(key.before, down, across, SIZE)
        key.draw(replace(page, corner=(down, across + key.indent)))
        page.text(key.after, down, across + key.indent + key.icon_width + 3.5, SIZE)
        across += key.width + _GAP


def _tile(icon: Painter) -> paths.Path:
    return paths.box(-4.5, 1, 4.5, _ICON - 1).moved(icon.on_page)


def _swatch(colour: object, icon: Painter) -> None:
    icon.path(_tile(icon), colour)


def _ground(table: Table, icon: Painter) -> None:
    colours = inks(icon.vocabulary, table)["fill" if icon.look == "plan" else "cell"] / 255
    icon.path(_tile(icon), colours[FLOOR], colours[WALL], 1.4, joinstyle="miter")


def _block(table: Table, icon: Painter) -> None:
    icon.shapes([Shape("block", WALL, _tile(icon))], table, np.eye(2, 3), 0.55)


def _object(label: int, icon: Painter) -> None:
    if icon.look == "cells":
        return _swatch(icon.colour(label), icon)
    thing = icon.vocabulary.thing(label)
    zoom = min(_ICON / thing.width_m, 11 / thing.depth_m, 40)
    parts = symbol(symbol_name(icon.vocabulary, label), thing.width_m / 2, thing.depth_m / 2)
    to_page = np.array([(0, zoom, icon.corner[0]), (zoom, 0, icon.corner[1] + _ICON / 2)])
    icon.shapes([Shape(role, label, path) for role, path in parts], "seen", to_page, 0.4)


def _mark(item: Item, peaks: set[str]) -> Key | None:
    def key(shown: Item, after: str, before: str = "") -> Key:
        return Key(before, _SCALE if before else _ICON, lambda icon: icon.draw(shown), after)

    match item:
        case Heat():
            ramp = np.linspace(0, 255, _SCALE).astype(np.uint8)[None].repeat(8, axis=0)
            shown = replace(item, grid=ramp, to_sheet=placed((-4, 0)))
            before, after = SCALES[item.layer]
            return key(shown, min(peaks) if item.peak and len(peaks) == 1 else after, before)
        case Line(colour="time"):
            points = [(0.0, float(across)) for across in range(1, _SCALE)]
            return key(replace(item, points=points), *SCALES["time"][::-1])
        case Line():
            points = [(-4, 3), (-4, 13), (4, 13), (4, 3)] if item.closed else [(0, 1), (0, _ICON - 1)]
            return key(replace(item, points=points, tag=None), item.layer)
        case Ring():
            return key(replace(item, bounds=(-2, 4, 2, 12)), item.layer)
        case Dots():
            return key(replace(item, points=[(np.sin(at / 2.5), at) for at in range(1, _ICON)]), item.layer)
        case Pin():
            at = (4.5, 5) if item.shape == "goal" else (0, _ICON / 2)
            return key(replace(item, at=at, text=item.text and "1"), "start" if item.shape == "start" else item.layer)
    return None
