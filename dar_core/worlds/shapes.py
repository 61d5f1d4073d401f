"""A simple shape for each kind of object."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from dar_core.maps.vocabulary import Vocabulary
from dar_core.worlds.parts import Part
from dar_core.worlds.shaping import Shape3D, Span, about

OAK, WALNUT, BIRCH, WHITE, CHINA = "#c1935f", "#7d5337", "#dcc39b", "#efece5", "#fafbfb"
STEEL, CHROME, BLACK, SEAM, WATER = "#c4c9cd", "#9aa3aa", "#1f2226", "#5a524b", "#b9dbe6"
UNITS, WORKTOP = "#8fa59b", "#e3dccd"
_FABRICS = (("#5d7d96", "#6e8fa8"), ("#7f8b73", "#929e85"), ("#a8674d", "#b97a5f"), ("#777b85", "#8b8f99"))
_ACCENTS = ("#e0b04f", "#e9e1d1", "#c8705a", "#40616f", "#8aa17c")
_SPINES = ("#a8473c", "#35566f", "#e2c378", "#4f7a5b", "#ece5d5", "#7b4f72", "#d08443")


def _shares(start: float, stop: float, every: float, gap: float = 0.0) -> list[Span]:
    """A length cut into equal spans of about `every`."""
    cuts = np.linspace(start, stop, max(round((stop - start) / every), 1) + 1).tolist()
    return [(low + gap / 2, high - gap / 2) for low, high in pairwise(cuts)]


def _chair(s: Shape3D) -> None:
    if min(s.w, s.d) > 0.62:
        return _couch(s)
    s.legs(0.41, WALNUT, 0.04, 0.01)
    s.slab((0.41, 0.45), WALNUT)
    s.slab((0.45, 0.48), "#d9cdb6", 0.025)
    back = (0.03, 0.07) if s.box.fill > 0.92 else (0.08, 0.12)
    for x in (0.2, 0.5, 0.8):
        s.block(about(x * s.w, 0.04), back, (0.45, 0.72), WALNUT)
    s.block((0, s.w), back, (0.7, 0.86), WALNUT)


def _couch(s: Shape3D) -> None:
    frame, cushion = s.pick(*_FABRICS)
    arm, back = min(0.18, s.w / 6), min(0.2, s.d / 4)
    s.legs(0.07, WALNUT)
    s.slab((0.07, 0.3), frame)
    s.block((0, s.w), (0, back), (0.3, 0.76), frame, 0.04)
    for x in ((0, arm), (s.w - arm, s.w)):
        s.block(x, (0.02, min(s.d, 1.0)), (0.3, 0.6), frame, 0.05)
    cuts = [arm, *([s.w / 2 + s.box.notch[0] * s.cell_m] if s.box.notch else []), s.w - arm]
    s.slab((0.3, 0.44), cushion, 0.015)
    for x in (x for span in pairwise(cuts) for x in _shares(*span, 0.75, 0.014)):
        s.block(x, (back, s.d), (0.3, 0.46), cushion, 0.05)
        s.block(x, (back - 0.03, back + 0.14), (0.45, 0.84), cushion, 0.06)
    if s.w > 1.3:
        for salt, middle in enumerate((arm + 0.24, s.w - arm - 0.24)):
            s.block(about(middle, 0.36), (back + 0.13, back + 0.26), (0.45, 0.73), s.pick(*_ACCENTS, salt=salt), 0.06)


def _bed(s: Shape3D) -> None:
    cover, throw = s.pick(*_FABRICS)[1], s.pick(*_ACCENTS)
    s.legs(0.12, WALNUT, 0.07, 0.02)
    s.slab((0.12, 0.3), OAK)
    s.block((0, s.w), (0, 0.07), (0.3, 0.98), OAK)
    s.block((0.04, s.w - 0.04), (0, 0.6 * s.d), (0.3, 0.5), WHITE)
    s.block((0.01, s.w - 0.01), (0.32 * s.d, s.d - 0.01), (0.3, 0.54), cover, 0.07)
    s.block((0, s.w), (0.28 * s.d, 0.38 * s.d), (0.32, 0.555), CHINA, 0.02)
    s.block((0, s.w), (0.72 * s.d, 0.92 * s.d), (0.31, 0.555), throw, 0.02)
    for x in _shares(0.08, s.w - 0.08, 0.75, 0.08):
        s.block(x, (0.08, 0.24), (0.5, 0.8), CHINA, 0.07)
        s.block((x[0] + 0.03, x[1] - 0.03), (0.22, 0.48), (0.5, 0.65), CHINA, 0.1)


def _table(s: Shape3D) -> None:
    s.legs(s.h - 0.04, OAK, 0.06, 0.03)
    s.slab((s.h - 0.11, s.h - 0.04), "#a97c4c", 0.04)
    s.slab((s.h - 0.04, s.h), OAK)


def _stool(s: Shape3D) -> None:
    s.legs(s.h - 0.06, BLACK, 0.03, 0.02)
    s.slab((s.h - 0.06, s.h), OAK)


def _toilet(s: Shape3D) -> None:
    x, tank = s.w / 2, min(0.2, s.d / 3)
    bowl, radii = (tank + s.d) / 2, (s.w / 2, (s.d - tank) / 2 + 0.03)
    s.block(about(x, 0.6 * s.w), (0, s.d - 0.14), (0, 0.24), "#e9ecec", 0.1)
    s.disc(x, bowl - 0.04, (0.85 * radii[0], 0.85 * radii[1]), (0.2, 0.31), "#f1f3f3")
    s.slab((0.31, 0.39), CHINA)
    s.disc(x, bowl - 0.03, (0.94 * radii[0], 0.94 * radii[1]), (0.39, 0.43), "#e4e8ea")
    s.block((0.02, s.w - 0.02), (0, tank), (0.39, 0.76), CHINA, 0.04)
    s.block((0, s.w), (0, tank + 0.015), (0.76, 0.79), "#e4e8ea", 0.04)
    s.disc(x, tank / 2, 0.03, (0.79, 0.8), CHROME)


def _tv(s: Shape3D) -> None:
    top, face = 0.08 + min(0.56 * s.w, 0.75), s.d - min(0.04, s.d / 4)
    s.block(about(s.w / 2, 0.4 * s.w), (0, s.d), (0, 0.02), BLACK, 0.03)
    s.block(about(s.w / 2, 0.08), (face - 0.07, face - 0.02), (0, top - 0.1), BLACK)
    if s.d > 0.27:
        s.block((0, s.w), (0, face - 0.04), (0.1, top - 0.05), BLACK)
    s.block((0, s.w), (face - 0.04, face), (0.08, top), BLACK)
    s.front((0.02, s.w - 0.02), (0.1, top - 0.02), "#34455a", y=face)


def _tap(s: Shape3D, x: float, top: float) -> None:
    s.disc(x, 0.06, 0.018, (top, top + 0.2), CHROME)
    s.block(about(x, 0.03), (0.045, 0.22), (top + 0.18, top + 0.21), CHROME)


def _sink(s: Shape3D) -> None:
    _doors(s, WHITE, 0.72, 0.32)
    s.slab((0.72, 0.78), "#cfd6d9")
    s.rim((0.72, 0.83), CHINA, 0.04)
    _tap(s, s.w / 2, 0.78)


def _oven(s: Shape3D) -> None:
    s.slab((0, 0.79), STEEL)
    s.slab((0.79, 0.81), BLACK)
    s.band((0, 0.08), SEAM)
    s.front((0.04, s.w - 0.04), (0.16, 0.64), BLACK)
    s.front((0.12, s.w - 0.12), (0.24, 0.52), "#4a4640", 2)
    s.front((0.08, s.w - 0.08), (0.58, 0.605), STEEL, 2)
    for x in (0.2, 0.4, 0.6, 0.8):
        s.front(about(x * s.w, 0.035), (0.7, 0.735), BLACK)
    s.disc(0.3 * s.w, 0.6 * s.d, 0.1, (0.81, 0.86), "#b4533f")


def _refrigerator(s: Shape3D) -> None:
    s.slab((0, s.h), "#d5dadd")
    s.band((0, 0.06), SEAM)
    s.front((0, s.w), (0.66, 0.675), SEAM)
    for z in ((0.34, 0.6), (0.75, 1.25)):
        s.front((0.06, 0.085), z, "#6f777d")


def _washer(s: Shape3D) -> None:
    s.slab((0, s.h), CHINA)
    s.band((0, 0.05), CHROME)
    s.front((0, s.w), (s.h - 0.14, s.h - 0.13), CHROME)
    s.front((0.6 * s.w, 0.9 * s.w), (s.h - 0.095, s.h - 0.045), BLACK)
    s.dial(s.w / 2, 0.46 * s.h, 0.34 * s.w, CHROME)
    s.dial(s.w / 2, 0.46 * s.h, 0.27 * s.w, "#2f3f4d", 2)


def _dishwasher(s: Shape3D) -> None:
    _counter(s)
    s.front((0.01, s.w - 0.01), (0.1, s.h - 0.05), STEEL, 2)
    s.front((0.08, s.w - 0.08), (s.h - 0.16, s.h - 0.135), BLACK, 3)


def _counter(s: Shape3D) -> None:
    s.slab((0, s.h - 0.04), UNITS)
    s.slab((s.h - 0.04, s.h), WORKTOP)
    s.band((0, 0.09), SEAM)
    s.band((s.h - 0.19, s.h - 0.18), "#66786f")
    s.seams((0.09, s.h - 0.04), "#66786f", 0.55)


def _wall_units(s: Shape3D) -> None:
    s.slab((0.02, s.h), WHITE)
    s.slab((0, 0.02), OAK)
    s.seams((0.021, s.h - 0.002), "#b5aea2", 0.55)


def _doors(s: Shape3D, colour: str, top: float, every: float) -> None:
    s.slab((0, top), colour)
    s.band((0, 0.07), SEAM)
    grip = min(top - 0.15, 1.05)
    for number, (left, right) in enumerate(_shares(0, s.w, every)):
        if number:
            s.front(about(left, 0.008), (0.07, top - 0.002), "#8c8378")
        s.front(about(left + 0.05 if number % 2 else right - 0.05, 0.014), about(grip, 0.1 * top + 0.03), SEAM)


def _drawers(s: Shape3D, colour: str, top: float) -> None:
    s.slab((0, 0.07), SEAM, 0.02)
    s.slab((0.07, top - 0.025), colour)
    s.slab((top - 0.025, top), OAK)
    for z in _shares(0.07, top - 0.025, 0.22):
        s.front((0, s.w), (z[1] - 0.01, z[1] - 0.002), "#8c8378")
        for x in _shares(0, s.w, 0.6):
            s.front(about(sum(x) / 2, 0.1), about(sum(z) / 2, 0.016), SEAM)


def _cabinet(s: Shape3D) -> None:
    if s.h > 1.1:
        _doors(s, s.pick(BIRCH, WHITE, OAK), s.h, 0.5)
    elif max(s.w, s.d) < 0.33:
        s.slab((0, s.h - 0.03), BIRCH)
        s.slab((s.h - 0.03, s.h), OAK)
    else:
        _drawers(s, s.pick(WHITE, BIRCH, "#9fb0b5"), s.h)


def _row_of_books(s: Shape3D, x: Span, y: Span, low: float, salt: int = 0) -> None:
    for number, spine in enumerate(_shares(*x, 0.06), salt):
        s.block(spine, y, (low, low + 0.19 + 0.015 * (number * 7 % 5)), _SPINES[number * 3 % len(_SPINES)])


def _books(s: Shape3D) -> None:
    _row_of_books(s, (0, s.w), (0, s.d), 0)


def _shelved_books(s: Shape3D) -> None:
    for number, (low, _) in enumerate(_shares(0.14, s.h, 0.38)):
        _row_of_books(s, (0, s.w), (0, s.d - 0.01), low, number)


def _shelves(s: Shape3D) -> None:
    s.slab((0, 0.14), OAK)
    s.block((0, s.w), (0, 0.03), (0, s.h), "#a97c4c")
    for x in ((0, 0.025), (s.w - 0.025, s.w)):
        s.block(x, (0, s.d), (0, s.h), OAK)
    for number, (low, high) in enumerate(_shares(0.14, s.h, 0.38)):
        s.slab((high - 0.025, high), OAK)
        box = about(0.14 if number % 2 else s.w - 0.14, 0.18)
        s.block(box, (0.03, s.d / 2), (low, low + 0.2), s.pick(*_ACCENTS, salt=number))


def _plant(s: Shape3D) -> None:
    """Its crown is widest just under the camera, where it shows over any furniture round it."""
    radius, pot, greens = min(s.w, s.d) / 2, 0.32, ("#4c8a4f", "#63a05b", "#3f7443")
    s.slab((0, pot - 0.05), "#b96f4b", 0.3 * radius)
    s.slab((pot - 0.05, pot), "#c67f59", 0.2 * radius)
    s.disc(s.w / 2, s.d / 2, 0.02, (pot, 0.8), "#5d4a32")
    s.slab((0.77, 0.86) if s.w * s.d > 0.09 else (0.55, 1.05), greens[2])
    for leaf, z in enumerate(np.linspace(0.46, 1.1, 18)):
        spread = np.sin(0.4 + 2.5 * leaf / 17)
        at = 0.5 + 0.3 * spread * np.cos([2.4 * leaf, 2.4 * leaf - np.pi / 2])
        size = 0.1 + 0.14 * spread
        s.disc(at[0] * s.w, at[1] * s.d, (size * s.w, size * s.d), (z, z + 0.09), greens[leaf % 3])


def _bathtub(s: Shape3D) -> None:
    top = min(s.h, 0.58)
    s.slab((0, top - 0.14), WATER, 0.02)
    s.rim((0, top), CHINA, 0.08)
    s.band((top - 0.06, top - 0.05), "#ccd3d6")
    _tap(s, s.w / 2, top)


def _shower(s: Shape3D) -> None:
    s.slab((0, 0.16), CHINA)
    s.legs(s.h, CHROME, 0.03, 0)
    s.rim((s.h - 0.03, s.h), CHROME, 0.03)
    s.block((0, s.w), (0, 0.03), (0.16, s.h - 0.03), "#8fb9c4")
    s.disc(s.w / 2, 0.05, 0.015, (0.95, s.h - 0.08), STEEL)
    s.block(about(s.w / 2, 0.2), (0.03, 0.32), (s.h - 0.1, s.h - 0.08), STEEL, 0.08)
    for number, fold in enumerate(_shares(0.03, 0.35 * s.w, 0.05)):
        s.block(fold, about(s.d - 0.04 - 0.02 * (number % 2), 0.03), (0.22, s.h - 0.03), "#e3eef0")


def _pouf(s: Shape3D) -> None:
    s.slab((0, s.h), s.pick(*_FABRICS)[1])


def _vase(s: Shape3D) -> None:
    s.turned(s.pick("#3f6f8f", "#c8705a"), (0.6, 0.1), (0.85, 0.25), (1, 0.55), (0.8, 0.7), (0.45, 0.92), (0.6, 1))


def _cup(s: Shape3D) -> None:
    s.turned("#d9584a", (0.8, 0.15), (1, 1), radius=0.05)
    s.block(about(s.w / 2 + 0.06, 0.03), about(s.d / 2, 0.015), (0.03, 0.09), "#d9584a")


def _bottle(s: Shape3D) -> None:
    s.turned("#2f6b48", (1, 0.6), (0.7, 0.68), (0.35, 1), radius=0.045)


def _clock(s: Shape3D) -> None:
    s.slab((0, s.h), WALNUT)
    s.dial(s.w / 2, s.h / 2, 0.44 * min(s.w, s.h), CHINA)
    s.front(about(s.w / 2, 0.008), (s.h / 2, 0.82 * s.h), BLACK, 2)
    s.front((s.w / 2, s.w / 2 + 0.22 * s.h), about(s.h / 2, 0.008), BLACK, 2)


def _lamp(s: Shape3D) -> None:
    s.turned("#b08d57", (0.55, 0.06), (0.15, 0.55))
    for step in range(3):
        low = (0.55 + 0.15 * step) * s.h
        s.disc(s.w / 2, s.d / 2, min(s.w, s.d) * (0.5 - 0.04 * step), (low, low + 0.15 * s.h), "#fbe9bf", glows=True)


def _kettle(s: Shape3D) -> None:
    s.turned(STEEL, (0.9, 0.5), (0.8, 0.85), (0.2, 1))
    s.block((0, 0.03), about(s.d / 2, 0.03), (0.04, 0.8 * s.h), BLACK)


def _microwave(s: Shape3D) -> None:
    s.slab((0, s.h), STEEL)
    s.front((0.025, 0.72 * s.w), (0.035, s.h - 0.035), BLACK)


def _toaster(s: Shape3D) -> None:
    s.block((0, s.w), (0, s.d), (0, s.h - 0.01), "#b4533f", 0.05)
    s.slab((s.h - 0.01, s.h), BLACK, 0.04)


def _laptop(s: Shape3D) -> None:
    s.slab((0, 0.02), STEEL)
    s.block((0, s.w), (0, 0.02), (0, s.h), STEEL)
    s.front((0.015, s.w - 0.015), (0.03, s.h - 0.015), "#34455a", y=0.02)


def _keys(s: Shape3D) -> None:
    s.turned("#40616f", (0.7, 0.3), (1, 0.7))
    s.block(about(s.w / 2, 0.09), about(s.d / 2, 0.03), (0.7 * s.h, s.h), "#d9b54a")


def _towel(s: Shape3D) -> None:
    s.block((0, s.w), (0, 0.04), (s.h - 0.04, s.h - 0.02), CHROME)
    s.block((0.02, s.w - 0.02), (0.005, 0.045), (0, s.h), "#5f9ea8")
    s.front((0.02, s.w - 0.02), (0.07, 0.11), CHINA, y=0.045)


def _mirror(s: Shape3D) -> None:
    s.block((0, s.w), (0, 0.025), (0, s.h), BLACK)
    s.front((0.015, s.w - 0.015), (0.015, s.h - 0.015), "#cfe2e8", y=0.025)
    s.front((0.2 * s.w, 0.32 * s.w), (0.015, s.h - 0.015), "#e6f1f4", 2, y=0.025)


def _picture(s: Shape3D) -> None:
    if not s.base_m:  # it has cells of its own, so it stands on the floor
        return _cabinet(s)
    s.block((0, s.w), (0, 0.025), (0, s.h), WALNUT)
    s.front((0.02, s.w - 0.02), (0.02, s.h - 0.02), "#f6f1e6", y=0.025)
    for number, x in enumerate(_shares(0.08, s.w - 0.08, 0.2, 0.02)):
        salt = number + int(sum(s.box.centre))
        s.front(x, (0.08, s.h * (0.45 + 0.13 * (salt * 3 % 4))), s.pick(*_SPINES[:4], salt=salt), 2, y=0.025)


def _plain(s: Shape3D) -> None:
    s.slab((0, s.h), s.pick(*_ACCENTS) if s.base_m else BIRCH)


_SHAPES: dict[str, Callable[[Shape3D], None]] = {
    **{"chair": _chair, "couch": _couch, "bed": _bed, "toilet": _toilet, "tv": _tv, "sink": _sink, "oven": _oven},
    **{"refrigerator": _refrigerator, "potted plant": _plant, "book": _books, "clock": _clock, "vase": _vase},
    **{"cup": _cup, "bottle": _bottle, "bathtub": _bathtub, "shower": _shower, "counter": _counter, "stool": _stool},
    **{"washing machine": _washer, "dishwasher": _dishwasher, "lamp": _lamp, "kettle": _kettle, "keys": _keys},
    **{"microwave": _microwave, "toaster": _toaster, "laptop": _laptop, "towel": _towel, "mirror": _mirror},
    **{"picture": _picture, "shelved books": _shelved_books, "post": lambda s: s.slab((0, s.h), WHITE)},
    **{"wall units": _wall_units, "remote control": lambda s: s.slab((0, s.h), BLACK)},
    **dict.fromkeys(("dining-table", "desk", "coffee table"), _table),
    **dict.fromkeys(("bookcase", "shelves"), _shelves),
    **dict.fromkeys(("pouf", "seating"), _pouf),
    **dict.fromkeys(("cabinet", "wardrobe", "dresser", "chest_of_drawers", "nightstand", "sideboard"), _cabinet),
    **dict.fromkeys(("tv stand", "shoe cabinet"), _cabinet),
}
_NAMES = Vocabulary.of(*_SHAPES)


def build(name: str, shape: Shape3D) -> list[Part]:
    """The parts of an object of this name, or of a synonym. Any other is a plain block."""
    label = _NAMES.find(name)
    (_SHAPES[_NAMES.classes[label]] if label else _plain)(shape)
    return shape.parts
