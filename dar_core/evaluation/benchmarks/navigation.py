"""The navigation benchmark: policies on the same episodes, with paired intervals."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from dar_core.documents import read_document
from dar_core.errors import InputError
from dar_core.evaluation.benchmarks.distortions import DISTORTIONS, carried
from dar_core.evaluation.benchmarks.model import Model
from dar_core.evaluation.benchmarks.suites import Task
from dar_core.evaluation.benchmarks.walker import walk_episode
from dar_core.evaluation.measures.statistics import estimate, proportion, ratio
from dar_core.evaluation.measures.tables import table
from dar_core.knowledge.lexicon import UnknownWord
from dar_core.maps.packing import Json, pack_home, unpack_home
from dar_core.maps.semantic_map import SemanticMap
from dar_core.methods import Methods
from dar_core.navigation.episode import run_episode
from dar_core.navigation.policies import CONTROLS, make_policy
from dar_core.navigation.waste import PARTS
from dar_core.worlds.faults import Faults
from dar_core.worlds.findable import findable
from dar_core.worlds.goal_geometry import GoalGeometry
from dar_core.worlds.habitat.episodes import HabitatEpisode
from dar_core.worlds.habitat.process import HabitatError, HabitatSetup
from dar_core.worlds.habitat.world import CLEARANCE_M, HabitatWorld
from dar_core.worlds.simulator import Simulator
from dar_core.worlds.world import RADIUS_M, BadEpisode, World

VERSION = 1
_BAD_SHOWN = 5
_ROW_KEYS = {"home", "number", "target", "policy", "start", "heading_deg", "seed", "success", "spl", "steps"}


@dataclass(frozen=True)
class Trial:
    """One policy on one episode."""

    task: Task
    policy: str
    seed: int
    faults: Faults
    habitat: HabitatSetup | None
    model: Model
    walker: bool = False
    distortion: str | None = None
    methods: Methods | None = None


def measure(trial: Trial) -> Json:
    """An episode that cannot be run is a row too, with its cause under `bad`."""
    task = trial.task
    row = {"home": task.name, "scene": task.scene, "number": task.number, "target": task.target, "policy": trial.policy}
    row |= {"start": task.start, "heading_deg": task.heading_deg, "seed": trial.seed}
    try:
        try:
            return row | _run(trial)
        except HabitatError:  # Habitat crashes now and then, and not twice on one episode unless something is wrong
            return row | _run(trial)
    except (BadEpisode, HabitatError, UnknownWord) as error:
        return row | {"bad": str(error), "cause": "bad episode", "success": False, "spl": 0.0, "steps": 0}


def _run(trial: Trial) -> Json:
    task = trial.task
    if isinstance(task.source, HabitatEpisode):
        world: World = HabitatWorld(task.source, trial.habitat or HabitatSetup(), trial.model.reasoner().vocabulary)
    else:
        assert task.start is not None
        home = trial.model.home(task.source)
        start, heading_deg = carried(trial.distortion, home, task.start, task.heading_deg)
        clearance_m = home.cell_m if trial.walker else CLEARANCE_M if trial.habitat else RADIUS_M
        try:
            geometry = _geometry(trial.model, home, task.target, trial.distortion, clearance_m)
            fitting = geometry.start_near(start)
        except InputError as error:
            raise BadEpisode(str(error)) from None
        if trial.habitat:
            world = HabitatWorld.of_home(geometry, start, heading_deg, trial.habitat)
        else:
            world = Simulator(geometry, None, start, heading_deg, trial.faults, trial.seed, shaded=False)
    policy = make_policy(trial.policy, world, trial.model.reasoner, trial.seed, methods=trial.methods)
    outcome = asdict(walk_episode(geometry, fitting, policy) if trial.walker else run_episode(world, policy))
    del outcome["trail"], outcome["shortest_way"]
    return {"target": world.target, **outcome}


@lru_cache(maxsize=8)
def _geometry(model: Model, home: SemanticMap, word: str, distortion: str | None, clearance_m: float) -> GoalGeometry:
    home, target = findable(home, word, model.reasoner().lexicon)
    if distortion:
        clean = GoalGeometry(home, target, home.cell_m)  # a thing is distorted as the cells that it is labelled in
        home = DISTORTIONS[distortion](np.random.default_rng(0), clean.home, clean.label)
    return GoalGeometry(home, target, clearance_m)


def packed_homes(tasks: Sequence[Task], model: Model) -> Json:
    """They go into the results, so that each row can be opened in the Navigate tab on any machine."""
    files = {task.name: task.source for task in tasks if isinstance(task.source, Path)}
    return {name: pack_home(model.home(file)) for name, file in files.items()}


def load_results(path: Path) -> Json:
    results = read_document(path, "navigation results", VERSION, 128)
    try:
        Faults(**results["conditions"]["faults"])
        for home in results["homes"].values():
            unpack_home(home)
        if "simulator" not in results["conditions"] or any(_ROW_KEYS - row.keys() for row in results["rows"]):
            raise KeyError
    except (KeyError, TypeError, ValueError, AttributeError, zlib.error):
        raise InputError(f"Cannot load {path.name}: it is not a results.json from `dar bench navigation`.") from None
    return results


def report(rows: Sequence[Json], policies: Sequence[str]) -> str:
    """Markdown. The last column pairs each policy's hidden-target episodes with the first policy's."""
    bad = {(row["home"], row["number"]): row["bad"] for row in rows if "bad" in row}
    good = [row for row in rows if (row["home"], row["number"]) not in bad]
    left_out = [f"- {home}, episode {number}: {cause}" for (home, number), cause in list(bad.items())[:_BAD_SHOWN]]
    if not good:
        raise InputError("None of the episodes can be run.\n" + "\n".join(left_out))
    by_policy = {name: [row for row in good if row["policy"] == name] for name in policies}
    first = by_policy[policies[0]]
    hidden = np.flatnonzero([not row["seen_from_start"] for row in first])
    homes = [row["scene"] for row in first]
    hidden_homes = [homes[index] for index in hidden]
    spl = {name: np.array([row["spl"] for row in own])[hidden] for name, own in by_policy.items()}
    lines, failures = [], []
    for name, own in by_policy.items():
        success = proportion([row["success"] for row in own], homes)
        lines.append(
            (
                name,
                f"{100 * success.mean:.1f} ({100 * success.low:.1f} to {100 * success.high:.1f})",
                estimate([row["spl"] for row in own], homes).text(),
                f"{estimate([row['dts'] for row in own]).mean:.2f}",
                estimate(spl[name], hidden_homes).text(),
                "" if own is first else estimate(spl[name] - spl[policies[0]], hidden_homes).text(),
            )
        )
        causes = Counter(row["cause"] for row in own if row["cause"])
        failures.append(f"- {name}: " + (", ".join(f"{n} {cause}" for cause, n in causes.most_common()) or "none"))
        if helped := sum(bool(row["fallbacks"]) for row in own):
            failures[-1] += f". A frontier rule chose some of its goals in {helped} of the episodes"
    header = ("Policy", "Success, %", "SPL", "DTS, m", "SPL, target hidden", f"Hidden, less {policies[0]}")
    count = f"{len(first)} episodes in {len(set(homes))} homes; in {len(hidden)} the target is hidden from the start."
    parts = [
        f"{count} Success is stopping {first[0]['rule']}.",
        table(header, lines),
        "Metres wasted in an episode, and its steps:",
        _waste_table(by_policy),
        "Failures:\n" + "\n".join(failures),
    ]
    if bad:
        parts.append(f"{len(bad)} more could not be run, and count for no policy:\n" + "\n".join(left_out))
    if noted := [row["notes"] for row in first if row["notes"]]:
        parts.append(f"{len(noted)} of the rows of {policies[0]} have notes, such as: {' '.join(noted[0])}")
    rivals = [name for name in policies[1:] if name not in ("oracle", *CONTROLS)]
    if rivals and "oracle" in policies[1:] and len(hidden) > 1:
        best = max(rivals, key=lambda name: spl[name].mean())
        share = ratio(spl["oracle"] - spl[policies[0]], spl["oracle"] - spl[best], hidden_homes)
        parts.append(
            f"With the target hidden, {policies[0]} falls short of the oracle by {share.mean:.2f} "
            f"({share.low:.2f} to {share.high:.2f}) of what {best}, the best of the rest, does."
        )
    if gaps := [abs(row["spl"] - row["simulator_spl"]) for row in good if row["simulator_spl"] is not None]:
        parts.append(f"Our SPL and Habitat's differ by at most {max(gaps):.1e} in any episode.")
    return "\n\n".join(parts)


def _waste_table(by_policy: dict[str, list[Json]]) -> str:
    def line(name: str, rows: list[Json]) -> tuple[str, ...]:
        wasted = [np.mean([row["waste_m"].get(part, 0.0) for row in rows]) for part in PARTS]
        shortest_m, steps = (np.mean([row[key] for row in rows]) for key in ("shortest_m", "steps"))
        return name, f"{shortest_m:.2f}", *(f"{metres:.2f}" for metres in wasted), f"{steps:.0f}"

    header = "Policy", "Shortest way", *(part.capitalize() for part in PARTS), "Steps"
    return table(header, [line(name, rows) for name, rows in by_policy.items()])
