"""`dar bench speed`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from dar_core.commands.bench.running import publish
from dar_core.commands.options import Checkpoint, Device


def speed(
    repeats: Annotated[int, Option(min=1, help="Timings of each thing; the median counts.")] = 5,
    out: Annotated[Path, Option(help="The folder for results.")] = Path("runs/speed"),
    checkpoint: Checkpoint = None,
    device: Device = None,
) -> None:
    """Time each recipe against the paper's, on the same weights."""
    from dar_core.evaluation.speed import report
    from dar_core.reasoning.reasoner import Reasoner

    publish(out, report(Reasoner.load(checkpoint, device=device), repeats))
