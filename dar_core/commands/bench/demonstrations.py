"""`dar bench demonstrations`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from dar_core.commands import options
from dar_core.commands.bench.running import CORES, Benchmark, Out, Restart, Workers
from dar_core.errors import InputError


def demonstrations(
    names: Annotated[list[str] | None, Argument(help="Default: all of them.")] = None,
    out: Out = Path("runs/demonstrations"),
    workers: Workers = CORES,
    overwrite: Restart = False,
    checkpoint: options.Checkpoint = None,
    matrix: options.Matrix = None,
    device: options.Device = None,
) -> None:
    """Count the seeds for which each of Compare's demonstrations shows its point."""
    from dar_core.evaluation.benchmarks.demonstrations import DEMONSTRATIONS, SEEDS, measure, report
    from dar_core.evaluation.benchmarks.model import Model

    if strangers := set(names or ()) - DEMONSTRATIONS.keys():
        raise InputError(f"There is no demonstration {min(strangers)!r}. Choose from: {', '.join(DEMONSTRATIONS)}.")
    model = Model.of(checkpoint, matrix, device)
    bench = Benchmark("demonstrations", out, overwrite, options.model_files(checkpoint, matrix))
    bench.conditions = model.conditions()
    cases = {f"{name}, {seed}": (model, name, seed) for name in names or DEMONSTRATIONS for seed in range(SEEDS)}
    rows = bench.measure(cases, measure, workers)
    bench.publish(report(rows), rows=rows)
