"""One setting swept over many seeds."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from dar_core.errors import InputError
from dar_core.evaluation.measures.plausibility import SPECK_M2, plausibility
from dar_core.evaluation.measures.statistics import Estimate, estimate, proportion
from dar_core.knowledge.tables import as_text
from dar_core.maps.grid import cells_of
from dar_core.maps.semantic_map import SemanticMap
from dar_core.reasoning.contrasts import paper_short_like, single_run
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.result import Result
from dar_core.reasoning.settings import Settings


@dataclass(frozen=True)
class Sweep:
    title: str
    values: tuple[float, ...]
    recipe: Callable[[Settings], Settings] = single_run  # under which the setting acts


SWEEPS = {
    "global_bias": Sweep("Global bias", (0, 0.5, 1, 2, 3, 4)),
    "local_bias": Sweep("Local bias", (0, 0.5, 1, 2, 3, 4)),
    "steps": Sweep("Steps", (2, 4, 8, 16, 32, 64)),
    "epsilon": Sweep("ε (the paper's recipe, short)", (1.0, 1.2, 1.5, 2.0, 3.0), paper_short_like),
}
MEASURES = {
    "appears": "Target appears",
    "area_m2": "Target's area, m²",
    "error_m": "Distance from the true target, m",
    "plausibility": "Plausibility",
}
_SHARES = ("appears", "plausibility")
MOST_SEEDS = 200


@dataclass(frozen=True)
class Point:
    value: float
    seed: int
    measures: dict[str, float | None]


def sweep_settings(base: Settings, name: str, seeds: int) -> list[dict[float, Settings]]:
    """For each seed, counting up from `base`'s, the settings at each value."""
    if seeds not in range(1, MOST_SEEDS + 1):
        raise InputError(f"A sweep takes 1 to {MOST_SEEDS} seeds.")
    recipe = SWEEPS[name].recipe(base)
    return [
        {value: recipe.changed({"seed": seed, name: value}) for value in SWEEPS[name].values}
        for seed in range(base.seed, base.seed + seeds)
    ]


def sweep_rounds(
    reasoner: Reasoner, seen: SemanticMap, truth: SemanticMap | None, target: str, rounds: list[dict[float, Settings]]
) -> Iterator[list[tuple[Point, SemanticMap]]]:
    """A whole seed at a time, each point with its sample, so that a stopped sweep has the same seeds at every value.

    A word that is no class is measured by the class that it goes with most.
    """
    if not (sought := reasoner.target(target)).pull:
        raise InputError(f"{sought.doing('goes', 'go')} with no class, so a sweep has nothing to measure.")
    label = sought.leading
    real = cells_of((truth.labels == label) & ~seen.known) if truth else np.empty((0, 2), int)

    def run(value: float, settings: Settings) -> tuple[Point, SemanticMap]:
        padded, _ = reasoner.padded(seen, settings)
        result = reasoner.reason(padded, target, settings=settings)
        return Point(
            value, settings.seed, _measures(result, label, padded.to_local(seen.to_global(real)))
        ), result.sample()

    for one_seed in rounds:
        yield [run(value, reasoner.effective(settings)) for value, settings in one_seed.items()]


def _measures(result: Result, label: int, real: np.ndarray) -> dict[str, float | None]:
    seen, sample = result.seen, result.completed[0]
    imagined = cells_of((sample == label) & ~seen.known)
    area = seen.area_m2(len(imagined))
    error = float(KDTree(real).query(imagined)[0].mean() * seen.cell_m) if len(real) and len(imagined) else None
    return {
        "appears": float(area >= SPECK_M2),
        "area_m2": area,
        "error_m": error,
        "plausibility": plausibility(seen, sample).plausibility,
    }


def summary(points: Sequence[Point]) -> dict[str, dict[float, Estimate]]:
    """For each measure that could be taken, its estimate at each value."""
    curves: dict[str, dict[float, Estimate]] = {}
    for measure, value in product(MEASURES, sorted({point.value for point in points})):
        if taken := [x for point in points if point.value == value and (x := point.measures[measure]) is not None]:
            found = (proportion if measure == "appears" else estimate)(taken)
            high = min(found.high, 1) if measure in _SHARES else found.high
            curves.setdefault(MEASURES[measure], {})[value] = replace(found, low=max(found.low, 0), high=high)
    return curves


def save_points(path: Path, name: str, points: Sequence[Point], map_name: str, target: str) -> None:
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        rows = csv.writer(file)
        rows.writerow((name, "seed", *MEASURES, "map", "target"))
        rows.writerows(
            (p.value, p.seed, *map(p.measures.get, MEASURES), as_text(map_name), as_text(target)) for p in points
        )
