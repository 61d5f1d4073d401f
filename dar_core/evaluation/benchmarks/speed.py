"""Speed and memory, as ratios between things measured in the same run."""

import statistics
import time
import tracemalloc
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec

import numpy as np
from scipy import ndimage

from dar_core.evaluation.benchmarks import speed_baselines
from dar_core.evaluation.measures.tables import table
from dar_core.homes.examples import ExampleHome, example_names, load_example
from dar_core.maps.grid import as_cell, cells_of
from dar_core.maps.packing import Json
from dar_core.maps.semantic_map import SemanticMap
from dar_core.navigation.agent import Agent
from dar_core.navigation.episode import EpisodeStep, stream_episode
from dar_core.navigation.frontier_rules import Nearest
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.settings import Settings
from dar_core.worlds.goal_geometry import GoalGeometry
from dar_core.worlds.simulator import Simulator

_LARGER = 10  # times the cells
_STEPS, _EPISODES = 8, 4
_RECIPES = {
    "Settings.paper()": Settings.paper(),
    "Settings.paper_short()": Settings.paper_short(),
    "Settings()": Settings(),
    "Settings.navigation()": Settings.navigation(),
    "Settings.glance()": Settings.glance(),
}


@dataclass(frozen=True)
class Timing:
    what: str
    repeats: int


def parts(repeats: int) -> dict[str, Timing]:
    """Each part holds both sides of its ratios, so that a resumed run never compares across two."""
    return {what: Timing(what, repeats) for what in ("recipes", "step", "mapping", "size")}


def measure(reasoner: Reasoner, timing: Timing) -> Json:
    example = load_example(example_names()[0], reasoner.vocabulary)
    example = replace(example, seen=reasoner.padded(example.seen, Settings())[0])
    reasoner.reason(example.seen, example.target)
    part = {"recipes": _recipes, "step": _step, "mapping": _mapping, "size": _size}[timing.what]
    return part(reasoner, example, timing.repeats)


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _reasoning(reasoner: Reasoner, seen: SemanticMap, target: str, settings: Settings) -> Callable[[], object]:
    return lambda: reasoner.reason(seen, target, settings=settings)


def _recipes(reasoner: Reasoner, example: ExampleHome, repeats: int) -> Json:
    return {
        name: seconds(
            _reasoning(reasoner, example.seen, example.target, each), 1 if each == Settings.paper() else repeats
        )
        for name, each in _RECIPES.items()
    }


def _step(reasoner: Reasoner, example: ExampleHome, repeats: int) -> Json:
    """Ours is a whole `reason` call divided by its steps, so the framing and the goal count against it."""
    if find_spec("diffusers") is None:
        return {}
    row: Json = {"our_weights": speed_baselines.weights(reasoner.network), "seconds": {}}
    for samples in (1, Settings().samples):
        theirs, row["their_weights"] = speed_baselines.diffusers_repaint(reasoner.network, samples, _STEPS)
        theirs()
        ours = _reasoning(reasoner, example.seen, example.target, Settings(samples=samples, steps=_STEPS))
        row["seconds"][samples] = [seconds(work, repeats) / _STEPS for work in (ours, theirs)]
    return row


def _mapping(reasoner: Reasoner, example: ExampleHome, repeats: int) -> Json:
    """Both sides are fed the same recorded frames. Ours chooses its frontiers and its actions too."""
    geometries = [GoalGeometry(each.whole, each.target) for each in map(load_example, example_names()[:_EPISODES])]
    streams = (stream_episode(Simulator(geometry, shaded=False), Nearest()) for geometry in geometries)
    episodes = [[record for record in stream if isinstance(record, EpisodeStep)][:-1] for stream in streams]

    def ours() -> Iterator[object]:
        for geometry, moments in zip(geometries, episodes):
            agent = Agent(geometry.target, Nearest(), Simulator.margins, geometry.home.vocabulary)
            for step in moments:
                agent.perceive(step.observation, step.action)
                yield agent.decide()

    def theirs() -> Iterator[object]:
        for geometry, moments in zip(geometries, episodes):
            planner = speed_baselines.WholeMapPlanner(geometry.home, as_cell(cells_of(geometry.goal)[0]))
            yield from (planner.step(step.observation) for step in moments)

    steps = sum(map(len, episodes))
    return {"seconds": [seconds(lambda work=work: deque(work(), 0), repeats) / steps for work in (ours, theirs)]}  # type: ignore[misc]


def _size(reasoner: Reasoner, example: ExampleHome, repeats: int) -> Json:
    """Time, and the peak of NumPy's memory. The network's own does not depend on the map."""
    seen, zoom = example.seen, np.sqrt(_LARGER)
    assert seen.position is not None
    rows, cols = (slice(0, round(side * zoom)) for side in seen.shape)
    finer = ndimage.zoom(seen.labels, zoom, order=0, mode="nearest")
    maps = {
        "base": seen,
        "more empty canvas": seen.reframed((rows, cols)),
        "finer cells": replace(
            seen, labels=finer, cell_m=seen.cell_m / zoom, position=as_cell(np.multiply(seen.position, zoom))
        ),
    }
    row = {}
    for name, each in maps.items():
        work = _reasoning(reasoner, each, example.target, Settings())
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row[name] = [seconds(work, repeats), peak]
    return row


def report(rows: Json) -> str:
    """Markdown, from each part's row."""
    paper, step, sizes = rows["recipes"]["Settings.paper()"], rows["step"], dict(rows["size"])
    recipes = [
        (f"`{name}`", f"{taken:.3f}", _RECIPES[name].samples, f"{paper * _RECIPES[name].samples / taken:,.0f}×")
        for name, taken in rows["recipes"].items()
    ]
    pairs = {f"Sampling, a batch of {samples}": pair for samples, pair in step.get("seconds", {}).items()}
    pairs["Mapping and planning"] = rows["mapping"]["seconds"]
    steps = [(name, f"{1000 * a:.1f}", f"{1000 * b:.1f}", f"{b / a:.1f}×") for name, (a, b) in pairs.items()]
    base = sizes.pop("base")
    larger = [
        (name.capitalize(), *(f"{ratio:.1f}×" for ratio in np.divide(each, base))) for name, each in sizes.items()
    ]
    return "\n\n".join(
        [
            table(("Recipe", "Seconds a call", "Maps a call", "Speed a map, against the paper's"), recipes),
            table(("A step", "Ours, ms", "The usual way, ms", "Speed"), steps),
            f"Our network has {step['our_weights'] / 1e6:.1f} M weights, "
            f"and the `UNet2DModel` {step['their_weights'] / 1e6:.1f} M."
            if step
            else "Install diffusers to time its sampling step too.",
            table((f"{_LARGER} times the cells, as", "Time", "Peak memory"), larger),
        ]
    )
