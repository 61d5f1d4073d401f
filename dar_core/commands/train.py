"""`dar train`."""

import os
import signal
from contextlib import closing
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Annotated

from typer import Option

_REPORT_EVERY = 50  # steps


class Preset(str, Enum):
    shipped = "shipped"
    paper = "paper"


def train(
    out: Annotated[Path, Option(help="The run's folder. Give it again to resume.")] = Path("runs/default"),
    preset: Annotated[Preset, Option(help="The shipped network, or the paper's at 256 × 256.")] = Preset.shipped,
    steps: Annotated[int | None, Option(min=1, help="Optimiser steps in all. Default: the preset's.")] = None,
    batch: Annotated[int | None, Option(min=1, help="Examples a step, in each process.")] = None,
    learning_rate: Annotated[float | None, Option(min=0)] = None,
    timesteps: Annotated[int, Option(min=200, max=2000, help="Length of the noise schedule.")] = 1000,
    width: Annotated[float, Option(min=0.125, max=4, help="Multiplies the network's channel counts.")] = 1.0,
    plans: Annotated[Path | None, Option(exists=True, file_okay=False, help="A folder of plans to furnish.")] = None,
    home: Annotated[list[Path] | None, Option(help="A whole home to mix in. Repeat for more.")] = None,
    start_from: Annotated[Path | None, Option(help="Weights to start from.")] = None,
    seed: Annotated[int, Option(min=0, max=2**20)] = 0,
    workers: Annotated[int, Option(min=0, help="Processes that generate homes.")] = max((os.cpu_count() or 1) - 2, 0),
    compiled: Annotated[bool, Option("--compile", help="Compile the network first. Worth it on a GPU.")] = False,
) -> None:
    """Train a denoiser on generated homes. Ctrl-C saves the run."""
    from rich import progress as bars

    from dar_core.homes.plan import Plan
    from dar_core.maps.semantic_map import SemanticMap
    from dar_core.training.loop import Trainer
    from dar_core.training.presets import PRESETS
    from dar_core.training.preview import preview

    recipe = PRESETS[preset.value]
    widths = tuple(32 * max(round(channels * width / 32), 1) for channels in recipe.network.widths)
    recipe = replace(
        recipe,
        network=replace(recipe.network, timesteps=timesteps, widths=widths),
        steps=steps or recipe.steps,
        batch=batch or recipe.batch,
        learning_rate=learning_rate or recipe.learning_rate,
        seed=seed,
    )
    real_plans = [Plan.load(path) for path in sorted(plans.glob("*.npz"))] if plans else []
    trainer = Trainer(recipe, out, real_plans, [SemanticMap.load(path) for path in home or ()], start_from, compiled)
    leader = trainer.accelerator.is_main_process
    stop_signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):  # finish the step first, so that the saved state is whole
        signal.signal(number, lambda received, _: stop_signals.append(received))

    columns = (*bars.Progress.get_default_columns(), bars.MofNCompleteColumn())
    with bars.Progress(*columns, disable=not leader) as display, closing(trainer.run(workers)) as run:
        task = display.add_task("Starting", total=recipe.steps, completed=trainer.step)
        losses = []
        for progress in run:
            losses.append(progress.loss)
            display.update(task, completed=progress.step)
            if leader and (len(losses) == _REPORT_EVERY or progress.saved):
                loss = float(sum(losses)) / len(losses)
                losses.clear()
                display.update(task, description=f"Loss {loss:.4f}")
                out.mkdir(parents=True, exist_ok=True)
                with (out / "loss.csv").open("a", encoding="utf-8") as log:
                    log.write("step,seconds,loss\n" * (log.tell() == 0))
                    log.write(f"{progress.step},{trainer.seconds:.1f},{loss:.5f}\n")
                if progress.saved:
                    preview(trainer.average).save(out / "samples.png")
                    display.console.print(f"Step {progress.step}: loss {loss:.4f}, saved.")
            if stop_signals:
                break
    if leader:
        print(
            f"{'Stopped' if trainer.step < recipe.steps else 'Finished'} at step {trainer.step}. The run is in {out}."
        )
