"""Partial views as the agent's own mapper makes them, with its shadows, gaps and hollow furniture."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from dar_core.maps.grid import as_cell
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR
from dar_core.navigation.mapper import CELL_M, Mapper
from dar_core.worlds.renderer import Renderer
from dar_core.worlds.solids import Solids
from dar_core.worlds.world import Observation, Pose

_IMAGE = (120, 160)  # all that the mapper reads of a larger image
_FIRST_LOOKS = 6


def as_mapped(
    rng: Generator, home: SemanticMap, walk: Sequence[SemanticMap], stops: Sequence[int]
) -> Iterator[SemanticMap]:
    """The map, on the home's grid, at each of the `stops` (in rising order) along a walk. Cells must be 5 cm."""
    renderer, mapper = Renderer(Solids.of(home), _IMAGE), Mapper(home.vocabulary)
    places = np.array([view.position for view in walk]) + 0.5

    def look(place: np.ndarray, heading: float) -> None:
        if home.labels[as_cell(place)] == FLOOR:
            down, across = place * home.cell_m
            view = renderer.render(pose := Pose(down, across, heading), shaded=False)
            mapper.update(Observation(None, view.depth, view.labels, pose))

    for heading in rng.uniform(0, math.tau) + np.arange(_FIRST_LOOKS) * math.tau / _FIRST_LOOKS:
        look(places[0], heading)
    for index in range(stops[-1] + 1):
        if index:
            down, across = stride = places[index] - places[index - 1]
            for share in (0.5, 1.0):
                look(places[index - 1] + share * stride, math.atan2(across, down) + rng.normal(0, 0.6 * share))
        for _ in range(stops.count(index)):
            labels = mapper.snapshot().seen.aligned_with(replace(home, origin=(0, 0))).labels
            yield SemanticMap(labels, CELL_M, walk[index].position, vocabulary=home.vocabulary)
