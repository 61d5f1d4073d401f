"""Speed, as ratios between things timed in the same run."""

import statistics
import time
from collections.abc import Callable

import numpy as np

from dar_core.evaluation.harness import table
from dar_core.homes.examples import example_names, load_example
from dar_core.maps.semantic_map import SemanticMap
from dar_core.navigation.episode import run_episode
from dar_core.navigation.policies import nearest_frontier
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.settings import Settings
from dar_core.worlds.simulator import Simulator

_LARGER = 10  # times the cells


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(reasoner: Reasoner, repeats: int) -> str:
    """Markdown. The paper's full recipe is timed once, and everything else `repeats` times."""
    example = load_example(example_names()[0])
    seen, _ = reasoner.padded(example.seen, Settings())
    rows, cols = (slice(0, round(side * np.sqrt(_LARGER))) for side in seen.shape)

    def reasoning(settings: Settings, times: int = repeats, on: SemanticMap = seen) -> float:
        return seconds(lambda: reasoner.reason(on, example.target, settings=settings), times)

    reasoning(Settings(), 1)
    paper, default = reasoning(Settings.paper(), 1), reasoning(Settings())
    timed = {
        "`Settings.paper()`": (paper, 1),
        "`Settings.paper_short()`": (reasoning(Settings.paper_short()), 1),
        "`Settings()`": (default, Settings().samples),
        "`Settings.navigation()`": (reasoning(Settings.navigation()), Settings.navigation().samples),
    }
    lines = [(name, f"{taken:.3f}", maps, f"{paper * maps / taken:.0f}×") for name, (taken, maps) in timed.items()]
    larger = reasoning(Settings(), on=seen.reframed((rows, cols))) / default

    def episode() -> int:
        return run_episode(Simulator(example.whole, example.target, shaded=False), nearest_frontier()).steps

    step_ms = 1000 * seconds(episode, repeats) / episode()
    return (
        table(("Recipe", "Seconds a call", "Maps a call", "Speed a map, against the paper's"), lines)
        + f"\n\nOn {reasoner.device.type}. A grid with {_LARGER} times the cells takes {larger:.1f} times as long. "
        f"A simulator step with mapping and planning takes {step_ms:.1f} ms."
    )
