"""Homes to fit the frontier scorer on, and the maps that an agent has of them each time it must choose a goal."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from dar_core.homes.furnishing import furnish
from dar_core.homes.generator import as_ground_floor, generate_plan
from dar_core.homes.roughening import roughen
from dar_core.homes.views import Eye
from dar_core.maps.frontiers import find_frontiers
from dar_core.maps.grid import Cell, as_cell, cells_of
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, Vocabulary
from dar_core.navigation.mapper import CELL_M, Mapper
from dar_core.planning.distance_field import DistanceField, Option
from dar_core.planning.free_space import FreeSpace
from dar_core.worlds.renderer import Renderer
from dar_core.worlds.solids import Solids
from dar_core.worlds.world import RADIUS_M, Observation, Pose

_ROUGH_SHARE, _GROUND_FLOOR_SHARE, _GIVEN_SHARE = 0.5, 0.6, 0.15
_AREA_M2 = 45, 200
_CAMERA_SHARE = 0.8  # of walks; the rest see as the Imagine tab's walker does
_IMAGE, _LOOKS = (120, 160), 5
_LEGS, _LEG_M = 6, 1.6
_WHIM = 0.3  # the spread of the noise on a frontier's log score


def draw_home(rng: Generator, vocabulary: Vocabulary, given: Sequence[SemanticMap]) -> SemanticMap:
    """One of those given or, far more often, a generated one. Half of those look scanned."""
    if given and rng.random() < _GIVEN_SHARE:
        return given[int(rng.integers(len(given)))]
    rough, plan = rng.random() < _ROUGH_SHARE, generate_plan(rng, math.exp(rng.uniform(*np.log(_AREA_M2))))
    home = furnish(
        rng, as_ground_floor(rng, plan) if rough and rng.random() < _GROUND_FLOOR_SHARE else plan, vocabulary
    )
    return roughen(rng, home) if rough else home


def search(rng: Generator, home: SemanticMap) -> Iterator[tuple[DistanceField, list[Option]]]:
    """The map, on the home's grid, after each leg of a walk that favours large, near frontiers; and its frontiers."""
    starts = cells_of(FreeSpace(home, RADIUS_M).fits & (home.labels == FLOOR))
    smallest = min(map(home.vocabulary.label, home.vocabulary.goals), key=lambda n: home.vocabulary.thing(n).area_m2)
    eye = _Camera(home) if rng.random() < _CAMERA_SHARE and home.cell_m == CELL_M else Eye(home)
    leg = [as_cell(starts[rng.integers(len(starts))])] if len(starts) else []
    for _ in range(_LEGS * bool(leg)):
        eye.look(here := leg[-1])
        seen = eye.map(here) if isinstance(eye, _Camera) else home.masked(eye.seen, here)
        space = FreeSpace(seen, RADIUS_M)
        field = DistanceField(space, space.start_near(here))
        if not (options := field.ways_in(find_frontiers(seen), smallest)):
            return
        yield field, options
        scores = np.log([each.frontier.unsplit_m**0.5 / (each.walk_m + 3) for each in options])
        chosen = options[int(np.argmax(scores + rng.gumbel(0, _WHIM, len(options))))]
        if not (leg := [cell for cell in field.path_to(chosen.cell) if home.labels[cell] == FLOOR]):
            return
        leg = leg[: home.cells(_LEG_M)]


class _Camera:
    """Looks all round through the agent's own camera and mapper."""

    def __init__(self, home: SemanticMap) -> None:
        self._home, self._mapper = replace(home, origin=(0, 0)), Mapper(home.vocabulary)
        self._renderer = Renderer(Solids.of(home), _IMAGE)

    def look(self, cell: Cell) -> None:
        down, across = np.add(cell, 0.5) * CELL_M
        for heading in down + np.arange(_LOOKS) * math.tau / _LOOKS:
            view = self._renderer.render(pose := Pose(down, across, heading), shaded=False)
            self._mapper.update(Observation(None, view.depth, view.labels, pose))

    def map(self, position: Cell) -> SemanticMap:
        labels = self._mapper.snapshot().seen.aligned_with(self._home).labels
        return SemanticMap(labels, CELL_M, position, vocabulary=self._home.vocabulary)
