"""Which frontier to try first: the one that starts the search with the lowest expected walk."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from dar_core.maps.canvas import Canvas
from dar_core.maps.frontiers import Edge
from dar_core.maps.grid import Field, Labels
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, UNKNOWN
from dar_core.planning.marching import travel_times

_COARSE_M = 0.25
_WALL_PACE = 0.03  # walls are slow, not closed: a coarse cell of wall may hold a doorway too
_CONSIDERED = 16  # frontiers, the most promising by size and distance
_ORDERED = 6  # frontiers whose every order is tried
_WASTED = 1.0  # a fruitless visit costs this many times the depth of what lies behind the frontier
_BLIND_CHANCE = 0.002  # per metre of frontier, whatever the model believes
_BEYOND_CHANCE = 0.05  # per metre of a frontier that the canvas does not reach


@dataclass(frozen=True)
class Imagined:
    """What the early denoising steps expect, on the canvas."""

    canvas: Canvas
    seen: Labels
    target: Field  # expected number of targets in each cell
    floor: Field  # chance that each cell is floor


@dataclass(frozen=True)
class Choice:
    index: int
    share: float  # of the belief that lies behind this frontier


def choose_frontier(seen: SemanticMap, edges: Sequence[Edge], walks_m: Field, imagined: Imagined) -> Choice:
    """Give each imagined cell to the frontier that leads to it soonest, then find the best order of visits."""
    lengths = np.array([edge.length_m for edge in edges])
    considered = np.argsort(-lengths / (walks_m + 1), kind="stable")[:_CONSIDERED]
    canvas = imagined.canvas
    pool = max(round(_COARSE_M / (canvas.scale * seen.cell_m)), 1)
    while canvas.size % pool:
        pool -= 1
    side = canvas.size // pool

    def pooled(grid: Field) -> Field:
        return np.asarray(grid.reshape(side, pool, side, pool).mean(axis=(1, 3)))

    labels = imagined.seen
    unknown = labels == UNKNOWN
    pace = 1 / pooled(1 / np.where(unknown, imagined.floor, labels == FLOOR).clip(_WALL_PACE))
    expected = pooled(imagined.target * unknown) * pool**2
    positions = np.array([edges[index].position for index in considered])
    spots = np.floor(canvas.to_canvas(positions + 0.5) / pool).astype(int)
    inside = ((spots >= 0) & (spots < side)).all(axis=1)

    counts, depths = lengths[considered] * np.where(inside, _BLIND_CHANCE, _BEYOND_CHANCE), np.full(len(spots), 2.0)
    between = np.linalg.norm(positions[:, None] - positions, axis=2) * seen.cell_m * 1.3
    if inside.any():
        fields = []
        for index in considered[inside]:
            sources = np.zeros((side, side), bool)
            cells = np.floor(canvas.to_canvas(edges[index].cells + 0.5) / pool).astype(int).clip(0, side - 1)
            sources[tuple(cells.T)] = True
            fields.append(travel_times(pace, sources, pool * canvas.scale * seen.cell_m))
        times = np.array(fields)
        owner = times.argmin(axis=0).ravel()
        mass = np.bincount(owner, expected.ravel(), len(times))
        counts[inside] += mass
        depths[inside] = np.bincount(owner, (expected * times.min(axis=0)).ravel(), len(times)) / (mass + 1e-9)
        between[np.ix_(inside, inside)] = times[:, spots[inside, 0], spots[inside, 1]]
    walks = walks_m[considered]
    between = np.minimum(between, walks[:, None] + walks)
    first = best_first(1 - np.exp(-counts), walks, between, depths.clip(max=4.0))
    return Choice(int(considered[first]), float(counts[first] / counts.sum()))


def best_first(chances: Field, walks: Field, between: Field, depths: Field) -> int:
    """The place to try first, given each one's chance, its walk from here and from the others, and its depth."""
    shortlist = np.argsort(-chances / (walks + depths + 1), kind="stable")[:_ORDERED]
    orders = np.array(list(permutations(shortlist)))
    legs = np.column_stack([walks[orders[:, 0]], between[orders[:, :-1], orders[:, 1:]]])
    arrival = np.cumsum(legs + _WASTED * depths[orders], axis=1)
    missed = np.cumprod(1 - chances[orders], axis=1)
    found_here = chances[orders] * np.column_stack([np.ones(len(orders)), missed[:, :-1]])
    return int(orders[(found_here * arrival).sum(axis=1).argmin(), 0])
