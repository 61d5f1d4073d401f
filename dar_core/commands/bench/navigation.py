"""`dar bench navigation`."""

from dataclasses import asdict
from enum import Enum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dar_core.commands import options
from dar_core.commands.bench.running import CORES, Benchmark, Out, Ray, Restart, Seed, Workers
from dar_core.errors import InputError


class Table(str, Enum):
    steps = "1"
    parts = "3"
    policies = "4"


class Distortion(str, Enum):
    turned = "turned"
    ragged = "ragged"
    painted = "painted"
    objectless = "objectless"


def navigation(
    homes: Annotated[list[Path], Argument(help="Whole maps, folders of them, or Habitat episode files (.json.gz).")],
    out: Out = Path("runs/navigation"),
    policy: Annotated[
        list[str] | None,
        Option(help="Ours, or your own file.py:Name. Repeat to compare. Takes changes, as in default:local_bias=0."),
    ] = None,
    table: Annotated[
        Table | None, Option(help="The rows of one of the paper's tables: 1 and 3 vary the first policy.")
    ] = None,
    walker: Annotated[bool, Option("--walker", help="A point that sees all round, and asks once a metre.")] = False,
    distort: Annotated[Distortion | None, Option(help="Make each home like someone else's map of it.")] = None,
    episodes: Annotated[
        int | None, Option(min=1, help="For each home. Default: all that are listed, or else 20.")
    ] = None,
    target: Annotated[
        list[str] | None,
        Option(help="Draw episodes for this class or word, and not for the goal classes. Repeat for more."),
    ] = None,
    things: Annotated[bool, Option("--things", help="Draw episodes for the homes' things that have no class.")] = False,
    seed: Seed = 0,
    faults: options.SensorFaults = None,
    habitat: options.InHabitat = False,
    scenes: options.Scenes = None,
    habitat_python: options.HabitatPython = None,
    habitat_gpu: options.HabitatGpu = None,
    detector: options.Detector = None,
    workers: Workers = CORES,
    ray: Ray = None,
    predictor: options.Predictor = None,
    guidance: options.Guidance = None,
    layout: options.Layout = None,
    overwrite: Restart = False,
    checkpoint: options.Checkpoint = None,
    matrix: options.Matrix = None,
    device: options.Device = None,
) -> None:
    """Score goal policies on the same episodes. Open results.json in the Navigate tab to watch any of them."""
    from dar_core.evaluation.benchmarks import variants
    from dar_core.evaluation.benchmarks.model import Model
    from dar_core.evaluation.benchmarks.navigation import Trial, measure, packed_homes, report
    from dar_core.evaluation.benchmarks.suites import Targets, tasks_in
    from dar_core.methods import methods_in
    from dar_core.navigation.policies import POLICIES, policy_settings
    from dar_core.worlds.faults import Faults

    model = Model.of(checkpoint, matrix, device, options.named_methods(predictor, guidance), layout)
    bench = Benchmark("navigation", out, overwrite, options.model_files(checkpoint, matrix))
    policies, sensors = list(dict.fromkeys(policy or ["default"])), Faults.parse(faults)
    own = methods_in(policies, POLICIES)
    if table is Table.steps:
        policies = variants.table_1(policies[0], policy_settings(policies[0])[0])
    elif table:
        policies = (
            variants.table_3(policies[0])
            if table is Table.parts
            else list(dict.fromkeys([*(policy or ()), *variants.table_4()]))
        )
    distortion = distort and distort.value
    draw = Targets(model.reasoner().lexicon, target or (), things) if target or things else None
    tasks = tasks_in(list(bench.maps(homes, model.file).values()), model.home, episodes, seed, habitat, scenes, draw)
    habitat |= any(not isinstance(task.source, Path) for task in tasks)
    if (habitat and (faults or walker or distort)) or (walker and faults):
        raise InputError("--faults, --walker and --distort are for the built-in simulator, and a walker has no faults.")
    if (detector or scenes) and not habitat:
        raise InputError("--detector and --scenes are for Habitat.")
    setup = options.habitat_setup(habitat_python, habitat_gpu, detector) if habitat else None
    bench.conditions = {
        "simulator": setup.describe() if setup else "built-in",
        "detector": detector,
        "faults": asdict(sensors),
        "walker": walker,
        "distortion": distortion,
        "seed": seed,
        "scenes": scenes and str(scenes.absolute()),
        **model.conditions(),
    }
    bench.depends_on([*model.methods, *own.values()])
    bench.files |= {
        str(file): [file] for task in tasks if not isinstance(task.source, Path) for file in task.source.files
    }
    trials = {
        f"{task.key} {name}": Trial(
            task, name, seed * 2000 + task.number, sensors, setup, model, walker, distortion, own
        )
        for task in tasks
        for name in policies
    }
    rows = bench.measure(trials, measure, workers, ray)
    bench.publish(report(rows, policies), rows=rows, homes=packed_homes(tasks, model))
