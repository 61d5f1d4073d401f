"""`dar train`."""

import os
import signal
from contextlib import closing
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from dar_core.atomic import staged
from dar_core.commands.options import CellSize, Layout
from dar_core.errors import InputError

_REPORT_EVERY = 50  # steps


class TrainingPreset(str, Enum):
    shipped = "shipped"
    wide = "wide"
    paper = "paper"


def train(
    out: Annotated[Path, Option(help="The run's folder. Give it again to resume.")] = Path("runs/default"),
    preset: Annotated[
        TrainingPreset, Option(help="The shipped network, a wider one, or the paper's.")
    ] = TrainingPreset.shipped,
    steps: Annotated[int | None, Option(min=1, help="Optimiser steps in all. Default: the preset's.")] = None,
    batch: Annotated[int | None, Option(min=1, help="Examples a step, in each process.")] = None,
    learning_rate: Annotated[float | None, Option(min=0)] = None,
    lidar_share: Annotated[float | None, Option(min=0, max=1, help="Of walks, seen by a 2-D lidar.")] = None,
    low_noise_share: Annotated[
        float | None, Option(min=0, max=0.6, help="Of timesteps, moved to where small furniture takes shape.")
    ] = None,
    timesteps: Annotated[int, Option(min=200, max=2000, help="Length of the noise schedule.")] = 1000,
    width: Annotated[float, Option(min=0.125, max=4, help="Multiplies the network's channel counts.")] = 1.0,
    maps: Annotated[
        Path | None, Option(exists=True, file_okay=False, help="A folder of your whole maps to train on.")
    ] = None,
    generated: Annotated[float, Option(min=0, max=1, help="With --maps, the share of homes that are generated.")] = 0,
    classes: Annotated[
        str | None, Option(help="gibson, hm3d, mp3d, or your own with commas between. Default: the maps', or gibson.")
    ] = None,
    cell_m: CellSize = None,
    layout: Layout = None,
    plans: Annotated[Path | None, Option(exists=True, file_okay=False, help="A folder of plans to furnish.")] = None,
    home: Annotated[list[Path] | None, Option(help="A whole home to mix in. Repeat for more.")] = None,
    start_from: Annotated[Path | None, Option(help="Weights to start from, or the word shipped.")] = None,
    seed: Annotated[int, Option(min=0, max=2**20)] = 0,
    workers: Annotated[int, Option(min=0, help="Processes that generate homes.")] = max((os.cpu_count() or 1) - 2, 0),
    save_every: Annotated[float, Option(min=0, help="Seconds between saves.")] = 120,
    compiled: Annotated[bool, Option("--compile", help="Compile the network first. Worth it on a GPU.")] = False,
) -> None:
    """Train a denoiser on generated homes, or on yours. Ctrl-C saves the run."""
    from rich import progress as bars

    from dar_core.homes.plan import Plan
    from dar_core.knowledge.defaults import leave_matrix
    from dar_core.maps.map_file import MapFile
    from dar_core.maps.vocabulary import GIBSON, NAMED, Vocabulary
    from dar_core.resources import shipped
    from dar_core.training.examples import Examples, Sources
    from dar_core.training.folders import likely_vocabulary, read_folder
    from dar_core.training.log import LossLog
    from dar_core.training.loop import Trainer
    from dar_core.training.presets import PRESETS
    from dar_core.training.preview import preview

    if not maps and (generated or cell_m):
        raise InputError("--generated and --cell-m are for --maps.")
    if maps and not generated and (plans or home):
        raise InputError("With --maps, give --generated the share of homes that come from --plans and --home.")
    layout = layout or (classes if classes in NAMED else None)
    vocabulary = Vocabulary.parse(classes) if classes else likely_vocabulary(maps, GIBSON, layout) if maps else GIBSON
    recipe = PRESETS[preset.value]
    widths = tuple(32 * max(round(channels * width / 32), 1) for channels in recipe.network.widths)
    given: dict[str, Any] = {
        "learning_rate": learning_rate,
        "lidar_share": lidar_share,
        "low_noise_share": low_noise_share,
    }
    recipe = replace(
        recipe,
        network=replace(recipe.network, timesteps=timesteps, widths=widths, classes=vocabulary.classes),
        steps=steps or recipe.steps,
        batch=batch or recipe.batch,
        seed=seed,
        **{name: value for name, value in given.items() if value is not None},
    )
    own = read_folder(maps, vocabulary, cell_m, layout) if maps else None
    sources = Sources(
        [Plan.load(path) for path in sorted(plans.glob("*.npz"))] if plans else [],
        [MapFile.read(path, vocabulary, layout=layout).floor(None).as_whole() for path in home or ()],
        own.homes if own else (),
        generated,
    )
    if absent := Examples(recipe.network, seed, sources).absent_classes():
        lack = f"No training home holds {', '.join(absent)}, so the network would never draw that."
        if classes and vocabulary not in NAMED.values():
            raise InputError(f"{lack} Leave it out of --classes, or give --maps or --home that hold it.")
        print(lack)
    if start_from == Path("shipped") and not start_from.exists():
        start_from = shipped("checkpoints")
    trainer = Trainer(recipe, out, sources, start_from, compiled)
    if leader := trainer.accelerator.is_main_process:
        log = LossLog(out, trainer.step)
        leave_matrix(out, vocabulary, sources.maps)
        if own:
            print(
                f"Training on {len(own.homes)} maps, in {vocabulary}.",
                *(f"Skipped: {why}." for why in own.skipped),
                *own.notes,
                sep="\n",
            )
    stop_signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):  # finish the step first, so that the saved state is whole
        signal.signal(number, lambda received, _: stop_signals.append(received))

    columns = (*bars.Progress.get_default_columns(), bars.MofNCompleteColumn())
    run = trainer.run(workers, save_every, lambda: bool(stop_signals))
    with bars.Progress(*columns, disable=not leader) as display, closing(run):
        task = display.add_task("Starting", total=recipe.steps, completed=trainer.step)
        losses = []
        for progress in run:
            losses.append(progress.loss)
            display.update(task, completed=progress.step)
            if leader and (len(losses) == _REPORT_EVERY or progress.saved):
                loss = float(sum(losses)) / len(losses)
                losses.clear()
                display.update(task, description=f"Loss {loss:.4f}")
                log.add(progress.step, trainer.seconds, loss)
                if progress.saved:
                    with staged(out / "samples.png") as draft:
                        preview(trainer.average, trainer.examples).save(draft)
                    display.console.print(f"Step {progress.step}: loss {loss:.4f}, saved.")
    trainer.accelerator.end_training()
    if leader:
        print(
            f"{'Stopped' if trainer.step < recipe.steps else 'Finished'} at step {trainer.step}. The run is in {out}."
        )
