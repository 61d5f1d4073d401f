"""`dar bench navigation`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dar_core.commands import options
from dar_core.commands.bench.running import CORES, Out, Seed, Workers, measured, publish


def navigation(
    homes: Annotated[list[Path], Argument(help="Whole maps, or Habitat episode files (.json.gz).")],
    out: Out = Path("runs/navigation"),
    policy: Annotated[
        list[str] | None, Option(help="Repeat to compare. Takes changes, as in default:local_bias=0.")
    ] = None,
    episodes: Annotated[
        int | None, Option(min=1, help="For each home. Default: all that are listed, or else 20.")
    ] = None,
    seed: Seed = 0,
    faults: options.SensorFaults = None,
    habitat: options.InHabitat = False,
    scenes: options.Scenes = None,
    habitat_python: options.HabitatPython = None,
    habitat_gpu: options.HabitatGpu = None,
    detector: options.Detector = None,
    workers: Workers = CORES,
    checkpoint: options.Checkpoint = None,
    matrix: options.Matrix = None,
    device: options.Device = None,
) -> None:
    """Score goal policies on the same episodes. Open results.json in the Navigate tab to watch any of them."""
    from dar_core.evaluation.model import Model
    from dar_core.evaluation.navigation import Trial, measure, report, save_results
    from dar_core.evaluation.suites import tasks_in
    from dar_core.worlds.faults import Faults

    policies, model, sensors = (
        list(dict.fromkeys(policy or ["default"])),
        Model(checkpoint, matrix, device),
        Faults.parse(faults),
    )
    tasks = tasks_in(homes, episodes, seed, habitat, scenes)
    habitat |= any(not isinstance(task.source, Path) for task in tasks)
    setup = options.habitat_setup(habitat_python, habitat_gpu, detector) if habitat else None
    conditions = {
        "simulator": setup.describe() if setup else "built-in",
        "detector": detector,
        "faults": asdict(sensors),
        "seed": seed,
        "model": model.fingerprint(),
    }
    trials = {
        f"{task.key} {name}": Trial(task, name, seed * 2000 + task.number, sensors, setup, model)
        for task in tasks
        for name in policies
    }
    rows = measured(trials, measure, out, conditions, workers)
    save_results(out / "results.json", rows, tasks, conditions)
    publish(out, report(rows, policies))
