"""Paths of straight lines and quadratic curves, which a browser and Matplotlib both draw."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dar_core.maps.grid import Field


class Path(NamedTuple):
    """A letter for each point, as in SVG: M moves, L draws a line, two Qs are a curve, and Z closes."""

    commands: str
    points: Field  # (n, 2); the point of a Z is not used

    def moved(self, move: Callable[[Field], Field]) -> "Path":
        return Path(self.commands, move(self.points))

    def svg(self) -> str:
        """Of points that are (row, col)."""
        letters = self.commands.replace("QQ", "Q ")
        points = self.points.round(2).tolist()
        return "".join("Z" if letter == "Z" else f"{letter}{x:g} {y:g}" for letter, (y, x) in zip(letters, points))


def joined(paths: Iterable[Path]) -> Path:
    paths = list(paths)
    points = np.concatenate([np.empty((0, 2)), *(path.points for path in paths)])
    return Path("".join(path.commands for path in paths), points)


def line(*points: ArrayLike) -> Path:
    return Path("M" + "L" * (len(points) - 1), np.array(points, float))


def polygon(corners: ArrayLike, radius: float = 0.0) -> Path:
    """Each corner is rounded for `radius` along its sides, or for half a side if that is less."""
    at = np.asarray(corners, float)
    around = np.concatenate([at[-1:], at, at[:1]])
    if not radius:
        return Path("M" + "L" * (len(at) - 1) + "Z", around[1:])
    sides = np.stack([around[:-2], at, around[2:]], axis=1) - at[:, None]
    shares = np.minimum(radius / np.maximum(np.hypot(sides[..., :1], sides[..., 1:]), 1e-9), 0.5)
    points = (at[:, None] + sides * shares).reshape(-1, 2)
    return Path("MQQ" + "LQQ" * (len(at) - 1) + "Z", np.concatenate([points, points[:1]]))


def box(left: float, back: float, right: float, front: float, radius: float = 0.0) -> Path:
    return polygon([(left, back), (right, back), (right, front), (left, front)], radius)


_TURNS = (np.arange(8) + 0.5) * np.pi / 4
_CIRCLE = polygon(np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=1) / np.cos(np.pi / 8), 1)


def oval(x: float, y: float, across: float, along: float | None = None) -> Path:
    """From its centre and its two radii."""
    return Path(_CIRCLE.commands, _CIRCLE.points * (across, along or across) + (x, y))
