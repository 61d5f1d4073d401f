"""Furniture as an architect draws it.

A symbol fills a box that reaches `x` metres to each side of its centre, and `y` to its back (-y) and its front (+y).
It is a list of paths, each with a role from `colours.ROLES`.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

import numpy as np

from dar_core.drawing.paths import Path, box, joined, line, oval, polygon
from dar_core.maps.catalogue import CATALOGUE
from dar_core.maps.objects import FittedObject
from dar_core.maps.vocabulary import Vocabulary

Symbol = list[tuple[str, Path]]
_ROUND_BELOW = 0.86  # a table that fills less of its box is round


def symbol_of(thing: FittedObject, vocabulary: Vocabulary, cell_m: float) -> Symbol:
    """The object's symbol, on its map's cells."""
    name, x, y = symbol_name(vocabulary, thing.label), thing.width * cell_m / 2, thing.depth * cell_m / 2
    if thing.notch:
        side = thing.notch_side
        corner = _corner_couch(x, y, side * thing.notch[0] * cell_m, thing.notch[1] * cell_m)
        parts = [(role, path.moved(lambda points: points * (side, 1))) for role, path in corner]
    elif name == "dining-table" and thing.fill < _ROUND_BELOW:
        parts = _round(x, y)
    else:
        parts = symbol(name, x, y)
    return [(role, path.moved(lambda points: thing.to_map(points / cell_m))) for role, path in parts]


def symbol_name(vocabulary: Vocabulary, label: int) -> str:
    """The catalogue's name for a class, or "" if it has none."""
    thing = vocabulary.thing(label)
    return next((name for name, each in CATALOGUE.items() if each is thing), "")


@lru_cache(1024)
def symbol(name: str, x: float, y: float) -> Symbol:
    return SYMBOLS.get(name, _plain)(x, y)


def _block(x: float, y: float, radius: float = 0.03) -> tuple[str, Path]:
    return "body", box(-x, -y, x, y, min(radius, x / 2, y / 2))


def _inset(x: float, y: float, by: float, radius: float = 0.02) -> Path:
    by = min(by, 0.4 * x, 0.4 * y)
    return box(by - x, by - y, x - by, y - by, radius)


def _spans(low: float, high: float, length: float, most: int = 12) -> list[tuple[float, float]]:
    """A stretch, cut into equal parts of about this length."""
    cuts = np.linspace(low, high, min(max(round((high - low) / length), 1), most) + 1).tolist()
    return list(pairwise(cuts))


def _plain(x: float, y: float) -> Symbol:
    return [_block(x, y), ("line", _inset(x, y, 0.07))]


def _round(x: float, y: float) -> Symbol:
    by = min(0.07, 0.4 * x, 0.4 * y)
    return [("body", oval(0, 0, x, y)), ("line", oval(0, 0, x - by, y - by))]


def _bed(x: float, y: float) -> Symbol:
    gap, pillow = min(0.09, 0.15 * x, 0.15 * y), min(0.36, 0.38 * y)
    sheet = -y + 2.2 * gap + pillow
    pillows = (
        box(left + gap / 2, gap - y, right - gap / 2, gap - y + pillow, 0.09)
        for left, right in _spans(gap / 2 - x, x - gap / 2, 0.8)
    )
    fold = min(0.42, 0.7 * x, 0.4 * y)
    return [
        _block(x, y, 0.05),
        ("detail", joined([*pillows, box(-x, sheet, x, sheet + 0.45 * pillow)])),
        ("line", line((x - fold, y), (x - fold, y - fold), (x, y - fold), (x - fold, y))),
    ]


def _couch(x: float, y: float) -> Symbol:
    back, arm = min(0.22, 0.55 * y), min(0.18, 0.32 * x)
    seats = (box(left, back - y, right, y, 0.06) for left, right in _spans(arm - x, x - arm, 0.68))
    return [_block(x, y, 0.1), ("detail", joined(seats))]


def _corner_couch(x: float, y: float, inner_x: float, inner_y: float) -> Symbol:
    """Its long arm is on the -x side."""
    back, side, arm = min(0.22, 0.3 * (inner_y + y)), min(0.2, 0.3 * (inner_x + x)), min(0.18, 0.3 * (x - inner_x))
    across = [(side - x, inner_x), *_spans(inner_x, x - arm, 0.68)]
    seats = [box(left, back - y, right, inner_y, 0.06) for left, right in across]
    seats += [box(side - x, near, inner_x, far, 0.06) for near, far in _spans(inner_y, y, 0.8)]
    body = polygon([(-x, -y), (x, -y), (x, inner_y), (inner_x, inner_y), (inner_x, y), (-x, y)], 0.08)
    return [("body", body), ("detail", joined(seats))]


def _chair(x: float, y: float) -> Symbol:
    if min(x, y) > 0.3:
        return _couch(x, y)
    back = min(0.1, 0.7 * y)
    return [("detail", box(-0.92 * x, -y, 0.92 * x, y, 0.08)), ("body", box(-x, -y, x, back - y, 0.05))]


def _plant(x: float, y: float) -> Symbol:
    leaves = []
    for turn in np.arange(7) * math.tau / 7:
        axes = np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]]) * (x, y)
        leaves.append(Path("MQQQQZ", np.array([(0, 0), (0.6, 0.42), (1, 0), (0.6, -0.42), (0, 0), (0, 0)]) @ axes))
    return [("detail", oval(0, 0, 0.72 * x, 0.72 * y)), ("body", joined(leaves))]


def _toilet(x: float, y: float) -> Symbol:
    tank = min(0.2, 0.6 * y)
    middle, reach = 0.35 * tank, y - 0.35 * tank
    return [
        ("body", oval(0, middle, 0.9 * x, reach)),
        ("detail", oval(0, middle + 0.1 * reach, 0.55 * x, 0.62 * reach)),
        ("body", box(-x, -y, x, tank - y, 0.04)),
    ]


def _tv(x: float, y: float) -> Symbol:
    casing = polygon([(-0.55 * x, -y), (0.55 * x, -y), (0.8 * x, 0.2 * y), (-0.8 * x, 0.2 * y)])
    return [("body", casing), ("solid", box(-x, 0.2 * y, x, y, 0.015))]


def _hob(x: float, y: float) -> Symbol:
    columns = _spans(-0.9 * x, 0.9 * x, 0.3, 4) if x > 0.3 else [(-0.9 * x, 0), (0, 0.9 * x)]
    radius = min(0.38 * (columns[0][1] - columns[0][0]), 0.34 * y)
    burners = [((left + right) / 2, row * y) for left, right in columns for row in (-0.45, 0.45)]
    return [
        _block(x, y),
        ("detail", joined(oval(*at, radius) for at in burners)),
        ("solid", joined(oval(*at, 0.3 * radius) for at in burners)),
    ]


def _sink(x: float, y: float) -> Symbol:
    rim, ledge = min(0.055, 0.25 * x, 0.25 * y), min(0.11, 0.5 * y)
    bowls = _spans(rim / 2 - x, x - rim / 2, 0.65, 3)
    middles = [(left + right) / 2 for left, right in bowls]
    return [
        _block(x, y),
        ("detail", joined(box(left + rim / 2, ledge - y, right - rim / 2, y - rim, 0.11) for left, right in bowls)),
        ("solid", joined(oval(at, 0.25 * y, 0.35 * rim) for at in middles)),
        ("solid", joined(box(at - rim / 4, rim - y, at + rim / 4, 1.6 * ledge - y) for at in middles)),
    ]


def _fridge(x: float, y: float) -> Symbol:
    door = min(0.1, 0.35 * y)
    spokes = min(0.55 * x, 0.5 * y) * np.array([(0, 1), (0.866, 0.5), (0.866, -0.5)])
    flake = joined(line(*np.add([-spoke, spoke], (0, -door / 2))) for spoke in spokes)
    return [_block(x, y), ("detail", box(-x, y - door, x, y, 0.02)), ("line", flake)]


def _books(x: float, y: float) -> Symbol:
    return [_block(x, y, 0.01), ("line", joined(line((at, -y), (at, y)) for at, _ in _spans(-x, x, 0.1, 24)[1:]))]


def _clock(x: float, y: float) -> Symbol:
    radius = min(x, y)
    hands = line((0, -0.7 * radius), (0, 0), (0.55 * radius, 0))
    return [_block(x, y, radius), ("detail", oval(0, 0, radius)), ("line", hands)]


def _vase(x: float, y: float) -> Symbol:
    return [("body", oval(0, 0, x, y)), ("detail", oval(0, 0, 0.5 * x, 0.5 * y))]


def _cup(x: float, y: float) -> Symbol:
    return [("solid", box(0, -0.18 * y, x, 0.18 * y)), ("body", oval(-0.2 * x, 0, 0.8 * x, 0.85 * y))]


def _bottle(x: float, y: float) -> Symbol:
    return [("body", oval(0, 0, x, y)), ("solid", oval(0, 0, 0.3 * x, 0.3 * y))]


def _picture(x: float, y: float) -> Symbol:
    return [_block(x, y, 0), ("detail", _inset(x, y, 0.04, 0))]


def _cabinet(x: float, y: float) -> Symbol:
    return [_block(x, y, 0), ("line", joined([line((-x, -y), (x, y)), line((-x, y), (x, -y))]))]


def _cushion(x: float, y: float) -> Symbol:
    pinched = [(-1, -1), (0, -0.7), (1, -1), (0.7, 0), (1, 1), (0, 0.7), (-1, 1), (-0.7, 0), (-1, -1), (-1, -1)]
    return [("body", Path("M" + "QQ" * 4 + "Z", np.multiply(pinched, (x, y))))]


def _drawers(x: float, y: float) -> Symbol:
    fronts = _spans(-x, x, 0.5)
    return [
        _block(x, y, 0.01),
        ("detail", joined(box(left, 0.4 * y, right, y) for left, right in fronts)),
        ("solid", joined(oval((left + right) / 2, 0.7 * y, 0.1 * min(x, y)) for left, right in fronts)),
    ]


def _towel(x: float, y: float) -> Symbol:
    return [_block(x, y), ("detail", joined(box(side * 0.55 * x, -y, side * 0.75 * x, y) for side in (-1, 1)))]


def _shower(x: float, y: float) -> Symbol:
    return [*_cabinet(x, y), ("detail", oval(0, 0, 0.2 * min(x, y)))]


def _bathtub(x: float, y: float) -> Symbol:
    return [_block(x, y), ("detail", _inset(x, y, 0.07, 0.3)), ("solid", oval(-0.65 * x, 0, 0.08 * min(x, y)))]


def _counter(x: float, y: float) -> Symbol:
    return [_block(x, y, 0), ("line", line((-x, 0.7 * y), (x, 0.7 * y)))]


def _fireplace(x: float, y: float) -> Symbol:
    hearth = polygon([(-0.4 * x, -0.5 * y), (0.4 * x, -0.5 * y), (0.65 * x, y), (-0.65 * x, y)])
    return [_block(x, y, 0), ("detail", hearth)]


def _treadmill(x: float, y: float) -> Symbol:
    belt, console = box(-0.65 * x, -0.6 * y, 0.65 * x, 0.9 * y, 0.03), box(-0.8 * x, -0.9 * y, 0.8 * x, -0.75 * y)
    return [_block(x, y, 0.08), ("detail", belt), ("solid", console)]


def _bench(x: float, y: float) -> Symbol:
    return [_block(x, y), ("line", joined(line((-x, at * y), (x, at * y)) for at in (-1 / 3, 1 / 3)))]


def _clothes(x: float, y: float) -> Symbol:
    hangers = (line((left, -0.75 * y), (right, 0.75 * y)) for left, right in _spans(-0.85 * x, 0.85 * x, 0.14, 24))
    return [_block(x, y, 0), ("line", joined([line((-x, 0), (x, 0)), *hangers]))]


SYMBOLS: dict[str, Callable[[float, float], Symbol]] = {
    "chair": _chair,
    "couch": _couch,
    "potted plant": _plant,
    "bed": _bed,
    "toilet": _toilet,
    "tv": _tv,
    "dining-table": lambda x, y: [_block(x, y, 0.06)],
    "oven": _hob,
    "sink": _sink,
    "refrigerator": _fridge,
    "book": _books,
    "clock": _clock,
    "vase": _vase,
    "cup": _cup,
    "bottle": _bottle,
    "picture": _picture,
    "cabinet": _cabinet,
    "cushion": _cushion,
    "chest_of_drawers": _drawers,
    "stool": _round,
    "towel": _towel,
    "shower": _shower,
    "bathtub": _bathtub,
    "counter": _counter,
    "fireplace": _fireplace,
    "gym_equipment": _treadmill,
    "seating": _bench,
    "clothes": _clothes,
}
