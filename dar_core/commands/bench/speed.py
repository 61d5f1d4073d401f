"""`dar bench speed`."""

import platform
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from dar_core.commands.bench.running import Benchmark, Out, Restart
from dar_core.commands.options import Checkpoint, Device
from dar_core.errors import InputError


def speed(
    repeats: Annotated[int, Option(min=1, help="Timings of each thing; the median counts.")] = 5,
    against: Annotated[
        Path | None, Option(file_okay=False, help="A checkout of another release, to time a default run against.")
    ] = None,
    out: Out = Path("runs/speed"),
    checkpoint: Checkpoint = None,
    device: Device = None,
    overwrite: Restart = False,
) -> None:
    """Time each recipe against the paper's, and each step against the usual way to write it."""
    from dar_core.evaluation.benchmarks import speed_against
    from dar_core.evaluation.benchmarks.harness import LOG
    from dar_core.evaluation.benchmarks.model import Model
    from dar_core.evaluation.benchmarks.speed import measure, parts, report

    if against and not (against / "dar_core").is_dir():
        raise InputError(f"--against needs a checkout of this project, and {against} holds no dar_core.")
    model, cases = Model.of(checkpoint, None, device), parts(repeats)
    bench = Benchmark("speed", out, overwrite)
    bench.conditions = {**model.conditions(), "cpu": platform.machine(), "repeats": repeats}
    rows = dict(zip(cases, bench.measure(cases, partial(measure, model.reasoner()), None)))
    (out / LOG).unlink()  # only an interrupted run resumes: asking again means timing again
    reports = [report(rows)]
    if against:
        rows["against"] = speed_against.measure(against)
        reports.append(speed_against.report(rows["against"]))
    bench.publish("\n\n".join(reports), rows=rows)
