"""`dar bench maps`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dar_core.commands import options
from dar_core.commands.bench.running import CORES, Out, Seed, Workers, measured, publish


def maps(
    homes: Annotated[list[Path], Argument(help="Whole maps.")],
    out: Out = Path("runs/maps"),
    preset: options.Recipe = options.Recipe.default,
    views: Annotated[int, Option(min=1, help="Masks, and walks, for each home.")] = 12,
    seed: Seed = 0,
    workers: Workers = CORES,
    checkpoint: options.Checkpoint = None,
    device: options.Device = None,
) -> None:
    """Score completed maps against the truth and for their looks, with the biases off."""
    from dataclasses import asdict, replace

    from dar_core.evaluation.completion import View, measure, report
    from dar_core.evaluation.model import Model
    from dar_core.reasoning.settings import PRESETS

    model, settings = (
        Model(checkpoint, device=device),
        replace(PRESETS[preset.value], seed=seed, global_bias=0, local_bias=0),
    )
    cases = {f"{home} {number}": View(home, number, settings, model) for home in homes for number in range(views)}
    publish(out, report(measured(cases, measure, out, {"model": model.fingerprint(), **asdict(settings)}, workers)))
