"""Training examples: a whole home on the canvas, and the part of it that the network is shown."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from torch.utils.data import Dataset

from dar_core.diffusion.network import NetworkConfig
from dar_core.fingerprint import digest
from dar_core.homes import views
from dar_core.homes.furnishing import furnish
from dar_core.homes.furniture import furnishable
from dar_core.homes.generator import as_ground_floor, generate_plan
from dar_core.homes.lidar import lidar_views
from dar_core.homes.plan import Plan
from dar_core.homes.roughening import roughen
from dar_core.maps.canvas import Canvas, wall_angle
from dar_core.maps.grid import Labels
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, OUTSIDE, UNKNOWN, WALL
from dar_core.navigation.mapper import CELL_M
from dar_core.training.mapped import as_mapped

EXAMPLES_PER_HOME = 8
_PLAN_SHARE, _GIVEN_SHARE = 0.15, 0.03
_ROUGH_SHARE = 0.4  # of homes, made to look scanned
_GROUND_FLOOR_SHARE = 0.6  # of those
_TURNED_SHARE = 0.06  # of examples, at any angle; the rest lie along the axes, as the default turns its input to
_OBJECTLESS_SHARE = 0.1  # of views, with their objects shown as plain obstacles
_ROBOT_SHARE = 0.55  # of homes, also seen through the agent's own camera and mapper
_LOOKS = 12  # moves in a walk


@dataclass(frozen=True)
class Sources:
    """What a run learns from, besides generated homes."""

    plans: Sequence[Plan] = field(default=(), repr=False)
    homes: Sequence[SemanticMap] = field(default=(), repr=False)  # mixed in among the generated ones
    maps: Sequence[SemanticMap] = field(default=(), repr=False)  # the user's own, taken as they are
    generated_share: float = 0.0  # of homes, when there are `maps`

    def summary(self) -> dict[str, float]:
        counts = {"plans": len(self.plans), "homes": len(self.homes)}
        return counts | ({"maps": len(self.maps), "generated": self.generated_share} if self.maps else {})

    def digests(self) -> dict[str, str]:
        """Of each kind's contents."""
        return {"--plans": _digest(self.plans), "--home": _digest(self.homes), "--maps": _digest(self.maps)}


def _digest(value: object) -> str:
    if isinstance(value, np.ndarray):
        return digest(str(value.shape).encode(), value.tobytes())
    if isinstance(value, Plan | SemanticMap):
        return _digest(list(vars(value).values()))
    return digest(*(_digest(each).encode() for each in value)) if isinstance(value, list | tuple) else repr(value)


class Example(NamedTuple):
    whole: Labels
    seen: Labels  # all unknown where the input is blanked
    cell_m: float


@dataclass(frozen=True)
class Examples(Dataset[list[Example]]):
    """An endless sequence. Item i holds the examples cut from home i, and depends only on i and the seed."""

    network: NetworkConfig
    seed: int
    sources: Sources = field(default_factory=Sources)
    lidar_share: float = 0.0

    def absent_classes(self) -> list[str]:
        """The object classes of which no example would hold a cell."""
        sources, vocabulary = self.sources, self.network.vocabulary
        present = {name for home in sources.maps for name in home.objects}
        if not sources.maps or sources.generated_share:
            present |= {name for home in sources.homes for name in home.objects} | furnishable(vocabulary)
        return [name for name in vocabulary.objects if name not in present]

    def __getitem__(self, index: int) -> list[Example]:
        rng = np.random.default_rng([self.seed, index])
        if (maps := self.sources.maps) and rng.random() >= self.sources.generated_share:
            home, rough = maps[int(rng.integers(len(maps)))], False
            aligned = wall_angle(home)
        else:
            rough, aligned = rng.random() < _ROUGH_SHARE, 0.0
            home = self._home(rng, ground_floor=rough and rng.random() < _GROUND_FLOOR_SHARE)
        if rough and (scan := roughen(rng, home)).area_m2(np.count_nonzero(~scan.blocks_view)) > 12:
            home = scan
        if self.network.architecture == "guided":
            return [self._cropped(rng, home, rng.uniform(0, math.tau)) for _ in range(EXAMPLES_PER_HOME)]
        return list(self._cut(rng, home, rough, aligned))

    def _home(self, rng: Generator, ground_floor: bool) -> SemanticMap:
        draw, plans, homes, vocabulary = rng.random(), self.sources.plans, self.sources.homes, self.network.vocabulary
        if plans and draw < _PLAN_SHARE:
            return furnish(rng, plans[int(rng.integers(len(plans)))], vocabulary)
        if homes and draw > 1 - _GIVEN_SHARE:
            return homes[int(rng.integers(len(homes)))]
        plan = generate_plan(rng)
        return furnish(rng, as_ground_floor(rng, plan) if ground_floor else plan, vocabulary)

    def _cut(self, rng: Generator, home: SemanticMap, rough: bool, aligned: float) -> Iterator[Example]:
        """Five views of two walks, one of patches or a painting, and two with the input blanked or in patches."""
        for count, by_robot in ((2, False), (3, rng.random() < _ROBOT_SHARE and home.cell_m == CELL_M)):
            walk = list(islice(views.explore(rng, home, rng.uniform(3.5, 5.5)), _LOOKS))
            chosen = sorted((rng.random(count) ** 1.7 * len(walk)).astype(int))
            if self.lidar_share and not rough and rng.random() < self.lidar_share:  # a lidar brings its own roughness
                scans = list(
                    lidar_views(rng, home, [view.position for view in walk[: chosen[-1] + 1] if view.position])
                )
                maps: Iterable[SemanticMap] = (scans[index] for index in chosen)
            else:
                maps = as_mapped(rng, home, walk, chosen) if by_robot else (walk[index] for index in chosen)
            for view in maps:
                yield self._windowed(rng, home, view, aligned)
        patches = rng.random() < 0.5
        view = views.patch_view(rng, home, rng.uniform(0.1, 0.8)) if patches else views.drawn_view(rng, home)
        yield self._windowed(rng, home, view, aligned)
        if rough:  # homes imagined from nothing should be clean ones
            square = views.squared(home)
            for share in rng.uniform(0.15, 0.45, 2):
                yield self._windowed(rng, square, views.patch_view(rng, square, share), aligned)
            return
        canvas = Canvas.fitted(walk[rng.integers(len(walk))], self.network.size, rng.uniform(1.1, 2.0))
        yield self._blanked(home, replace(canvas, angle=self._angle(rng), scale=max(canvas.scale, 0.5)))
        yield self._blanked(home, self._window(rng, home, home, aligned))

    def _angle(self, rng: Generator) -> float:
        return rng.uniform(0, math.tau) if rng.random() < _TURNED_SHARE else 0.0

    def _window(self, rng: Generator, home: SemanticMap, view: SemanticMap, angle: float) -> Canvas:
        cell_m = self.network.cell_m * rng.uniform(0.93, 1.07)
        canvas = Canvas.window(view, self.network.size, cell_m, view.position, angle)
        row, col = canvas.centre + rng.normal(0, home.cells(0.5), 2)
        return replace(canvas, centre=(row, col))

    def _windowed(self, rng: Generator, home: SemanticMap, view: SemanticMap, aligned: float) -> Example:
        canvas = self._window(rng, home, view, aligned + self._angle(rng))
        seen = canvas.project(view.labels)
        if rng.random() < _OBJECTLESS_SHARE:
            seen[(seen >= FIRST_OBJECT) & (seen != UNKNOWN)] = WALL
        whole = np.where(seen == UNKNOWN, canvas.project(home.labels, OUTSIDE), seen)
        return Example(whole, seen, self.network.cell_m)

    def _cropped(self, rng: Generator, home: SemanticMap, angle: float) -> Example:
        """The paper's augmentation: rotate, scale and crop at random."""
        canvas = Canvas.fitted(home, self.network.size, rng.uniform(0.5, 1.3))
        row, col = rng.uniform(0.3, 0.7, 2) * home.shape
        return self._blanked(home, replace(canvas, centre=(row, col), angle=angle))

    def _blanked(self, home: SemanticMap, canvas: Canvas) -> Example:
        whole = canvas.project(home.labels, OUTSIDE)
        return Example(whole, np.full_like(whole, UNKNOWN), canvas.scale * home.cell_m)
