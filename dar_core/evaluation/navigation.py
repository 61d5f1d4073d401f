"""The navigation benchmark: policies on the same episodes, with paired intervals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

from dar_core.documents import read_document, write_document
from dar_core.errors import InputError
from dar_core.evaluation.harness import table
from dar_core.evaluation.model import Model
from dar_core.evaluation.statistics import estimate, proportion
from dar_core.evaluation.suites import Task
from dar_core.maps.packing import Json, pack_home
from dar_core.maps.semantic_map import SemanticMap
from dar_core.navigation.episode import run_episode
from dar_core.navigation.policies import make_policy
from dar_core.worlds.course import Course
from dar_core.worlds.faults import Faults
from dar_core.worlds.habitat.episodes import HabitatEpisode
from dar_core.worlds.habitat.process import HabitatError, HabitatSetup
from dar_core.worlds.habitat.world import HabitatWorld
from dar_core.worlds.simulator import Simulator
from dar_core.worlds.trip import Trip
from dar_core.worlds.world import World

VERSION = 1


@dataclass(frozen=True)
class Trial:
    """One policy on one episode."""

    task: Task
    policy: str
    seed: int
    faults: Faults
    habitat: HabitatSetup | None
    model: Model


def measure(trial: Trial) -> Json:
    try:
        return _measure(trial)
    except HabitatError:  # Habitat crashes now and then, and not twice on one episode unless something is wrong
        return _measure(trial)


def _measure(trial: Trial) -> Json:
    task, world = trial.task, _open(trial)
    outcome = asdict(run_episode(world, make_policy(trial.policy, world, trial.model.reasoner, trial.seed)))
    del outcome["trail"]
    episode = {"home": task.name, "number": task.number, "target": world.target, "policy": trial.policy}
    return {**episode, "start": task.start, "heading_deg": task.heading_deg, "seed": trial.seed, **outcome}


def _open(trial: Trial) -> World:
    task = trial.task
    if isinstance(task.source, HabitatEpisode):
        return HabitatWorld(task.source, trial.habitat or HabitatSetup())
    course = _course(task.source, task.target)
    if trial.habitat:
        return Trip(course.home, task.target, task.start, task.heading_deg, trial.seed, trial.faults).open(
            trial.habitat
        )
    return Simulator(course, None, task.start, task.heading_deg, trial.faults, trial.seed, shaded=False)


@lru_cache(maxsize=8)
def _course(home: Path, target: str) -> Course:
    return Course(SemanticMap.load(home), target)


def save_results(path: Path, rows: Sequence[Json], tasks: Sequence[Task], conditions: Json) -> None:
    """The homes go in too, so that each row can be opened in the Navigate tab on any machine."""
    files = {task.name: task.source for task in tasks if isinstance(task.source, Path)}
    homes = {name: pack_home(SemanticMap.load(file)) for name, file in files.items()}
    write_document(path, "navigation results", VERSION, {"conditions": conditions, "rows": rows, "homes": homes})


def load_results(path: Path) -> Json:
    results = read_document(path, "navigation results", VERSION, 128)
    if not {"conditions", "rows", "homes"} <= results.keys():
        raise InputError(f"Cannot load {path.name}: it is not a results.json from `dar bench navigation`.")
    return results


def _success(rows: Sequence[Json]) -> str:
    rate = proportion([row["success"] for row in rows])
    return f"{100 * rate.mean:.1f} ({100 * rate.low:.1f} to {100 * rate.high:.1f})"


def report(rows: Sequence[Json], policies: Sequence[str]) -> str:
    """Markdown. The last column pairs each policy's hidden-target episodes with the first policy's."""
    by_policy = {name: [row for row in rows if row["policy"] == name] for name in policies}
    first = by_policy[policies[0]]
    lines, failures = [], []
    for name, own in by_policy.items():
        hidden = [(row["spl"], other["spl"]) for row, other in zip(own, first) if not other["seen_from_start"]]
        lines.append(
            (
                name,
                _success(own),
                estimate([row["spl"] for row in own]).text(),
                f"{estimate([row['dts'] for row in own]).mean:.2f}",
                estimate([spl for spl, _ in hidden]).text(),
                "" if own is first else estimate([spl - other for spl, other in hidden]).text(),
            )
        )
        causes = Counter(row["cause"] for row in own if row["cause"])
        failures.append(f"- {name}: " + (", ".join(f"{n} {cause}" for cause, n in causes.most_common()) or "none"))
    header = ("Policy", "Success, %", "SPL", "DTS, m", "SPL, target hidden", f"Hidden, less {policies[0]}")
    count = f"{len(first)} episodes; in {len(hidden)} the target is hidden from the start."
    parts = [
        f"{count} Success is stopping {first[0]['rule']}.",
        table(header, lines),
        "Failures:\n" + "\n".join(failures),
    ]
    if gaps := [abs(row["spl"] - row["simulator_spl"]) for row in rows if row["simulator_spl"] is not None]:
        parts.append(f"Our SPL and Habitat's differ by at most {max(gaps):.1e} in any episode.")
    return "\n\n".join(parts)
