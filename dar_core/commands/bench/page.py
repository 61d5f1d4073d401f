"""`dar bench page`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dar_core.commands.bench.running import Benchmark, Restart
from dar_core.errors import InputError


def page(
    maps: Annotated[
        list[Path] | None, Argument(exists=True, dir_okay=False, help="More partial maps to time strokes on.")
    ] = None,
    repeats: Annotated[int, Option(min=1, help="Timed clicks and strokes; the median counts.")] = 9,
    minutes: Annotated[float, Option(min=0, help="How long a crowd then uses the app.")] = 0,
    visitors: Annotated[int, Option(min=2, max=32)] = 8,
    out: Annotated[Path, Option(help="The folder for results.")] = Path("runs/page"),
    overwrite: Restart = False,
) -> None:
    """Time a click and a stroke in Chromium, and try the public app with a crowd."""
    import asyncio

    try:
        from dar_core.evaluation.benchmarks.load_test import measure, report
    except ImportError:
        raise InputError('This benchmark needs an extra: pip install ".[dev]".') from None
    from dar_core.reasoning.reasoner import Reasoner

    benchmark = Benchmark("page", out, overwrite, maps or ())
    benchmark.outputs()
    row = asyncio.run(measure(Reasoner.load(), repeats, visitors, minutes, maps or ()))
    benchmark.publish(report(row), **row)
