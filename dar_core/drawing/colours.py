"""The colours and line weights of every drawing. The page takes them from here too."""

from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import ImageColor

from dar_core.maps.grid import Field, Labels, Mask
from dar_core.maps.palette import palette
from dar_core.maps.vocabulary import FIRST_OBJECT, OUTSIDE, UNKNOWN, Vocabulary

Look = Literal["plan", "cells"]
Theme = Literal["light", "dark"]
# How a map is shown. "imaginedHome" leaves out the outside, "truth" is faint, and "noisy" is always drawn as cells.
Table = Literal["seen", "imagined", "imaginedHome", "truth", "noisy"]

LAYERS = {
    **{"belief": "#f0148c", "disagreement": "#b7791f", "path": "#0b8f6a", "frontier": "#00a6c8"},
    **{"appeared": "#0a9b3e", "vanished": "#e02d1b", "moved": "#e08a00"},
    **{"ink": "#1c2230", "paper": "#ffffff", "frame": "#c4c9d4", "unknown": "#e6e9f0"},
}
DARK_LAYERS = {
    **{"belief": "#ff5cb0", "disagreement": "#e2b04e", "path": "#2fcf9c", "frontier": "#35c8e6"},
    **{"appeared": "#45d97a", "vanished": "#ff7666", "moved": "#ffb63d"},
}
TIME = ("#3b4fd8", "#9a3fc4", "#e0457b", "#f59412")  # a trail, from its start to its end
NOISE = ("#0072b2", "#d55e00")  # below 0, and above it
BELIEF_OPACITY = 0.5 * np.linspace(0, 1, 256) ** 1.3  # by a result's relative belief


class Role(NamedTuple):
    """Which of a label's inks fill a shape and outline it, and the outline's width in pen widths."""

    fill: str | None
    stroke: str | None
    width: float


ROLES = {
    "area": Role("fill", None, 0),
    "block": Role("light", "line", 0.8),
    "wall": Role("fill", "line", 0.5),
    "body": Role("fill", "line", 1),
    "piece": Role("fill", "line", 0.45),
    "detail": Role("light", "line", 0.7),
    "line": Role(None, "line", 0.7),
    "solid": Role("line", None, 0),
}
PEN_M = 0.024  # a pen's width on the ground, within limits that suit a screen or a page


class Screen(NamedTuple):
    """A quantity drawn as marks on a lattice over a faint wash, so that it is never taken for a class."""

    pitch: float  # pixels between marks
    size: float  # at the peak, as a share of the pitch: a dot's radius, or a stroke's width
    least: float  # no mark is drawn below this share of the peak
    wash: float  # opacity at the peak


SCREENS = {"belief": Screen(6, 0.25, 0.1, 0.2), "disagreement": Screen(8, 0.17, 0.1, 0.16)}  # dots, and hatching
SCALES = {  # the words at each end
    "belief": ("belief: 0", "its peak"),
    "disagreement": ("samples: agree", "all differ"),
    "noise": ("initial noise: lowered", "raised"),
    "time": ("trail: start", "end"),
}
PINS = {  # each is discs, by radius in pixels; the goal also has a flag
    "agent": ((8, "paper"), (6, "path")),
    "start": ((6, "ink"), (3.8, "paper")),
    "goal": ((3.5, "ink"),),
    "place": ((9.5, "paper"), (8, "ink")),
}

# The outside, the floor, walls, and furniture with no class.
_GROUND = {
    "light": {
        "seen": ("#ffffff", "#f8f1e3", "#343a46", "#d3d1cd"),
        "imagined": ("#ffffff", "#e9e4fe", "#7f7bbf", "#d0caf3"),
    },
    "dark": {
        "seen": ("#11151f", "#3e3b37", "#e9e4d8", "#67655f"),
        "imagined": ("#11151f", "#29294f", "#908bdb", "#42417a"),
    },
}
_IMAGINED_FADE = 0.22  # imagined objects take this much of the imagined floor's colour


def _rgb(colour: str) -> Field:
    return np.array(ImageColor.getrgb(colour), float)


def _mixed(colours: Field, other: ArrayLike, share: ArrayLike) -> Field:
    return np.asarray(colours + np.asarray(share) * np.subtract(other, colours))


@lru_cache(64)
def inks(vocabulary: Vocabulary, table: Table, theme: Theme = "light") -> dict[str, NDArray[np.uint8]]:
    """RGBA by label, (256, 4): for a "cell", and for a plan's "fill", its "light" details and its "line"."""
    imagined = table in ("imagined", "imaginedHome")
    outside, floor, wall, block = map(_rgb, _GROUND[theme]["imagined" if imagined else "seen"])
    own = palette(vocabulary).astype(float)
    bright = (own @ [0.3, 0.6, 0.1] / 255)[:, None]
    if theme == "light":
        fill, light = _mixed(own, 255, 0.72 - 0.4 * bright), _mixed(own, 255, 0.95 - 0.15 * bright)
        line = _mixed(own, _rgb(LAYERS["ink"]), 0.15 + 0.55 * bright)
    else:
        fill, light = _mixed(own, floor, 0.3 + 0.45 * bright), _mixed(own, floor, 0.05 + 0.55 * bright)
        line = _mixed(own, 255, 0.75 - 0.5 * bright)
    drawn = {"cell": own, "fill": fill, "light": light, "line": line}
    alpha = np.zeros((256, 1))
    alpha[: len(vocabulary)] = 110 if table == "truth" else 255
    alpha[OUTSIDE] *= table not in ("truth", "imaginedHome")
    for name, rgb in drawn.items():
        if imagined:
            rgb = _mixed(rgb, wall if name == "line" else floor, _IMAGINED_FADE * (1 + (name == "line")))
        if imagined or theme == "dark" or name != "cell":
            rgb[:FIRST_OBJECT] = outside, floor, block if name == "light" else wall
        drawn[name] = np.hstack([rgb, alpha])
    drawn["fill"][UNKNOWN] = *_rgb(LAYERS["unknown"]), 255  # for a hole in a symbol
    return {name: rgba.round().astype(np.uint8) for name, rgba in drawn.items()}


def with_belief(rgb: NDArray[np.uint8], belief: Labels) -> NDArray[np.uint8]:
    return np.asarray(_mixed(rgb.astype(float), _rgb(LAYERS["belief"]), BELIEF_OPACITY[belief][..., None]), np.uint8)


def coloured(labels: Labels, vocabulary: Vocabulary, seen: Mask | None = None) -> NDArray[np.uint8]:
    """RGB for each cell. Cells outside `seen` are drawn as imagined: lighter, and violet instead of warm."""
    own = palette(vocabulary)[labels]
    if seen is None:
        return own
    return np.where((seen | (labels == UNKNOWN))[..., None], own, inks(vocabulary, "imagined")["cell"][labels, :3])
