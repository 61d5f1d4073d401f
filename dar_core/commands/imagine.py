"""`dar imagine`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from dar_core.commands.options import AsJson, Checkpoint, Device, Matrix, Recipe, check_output, parse_cell
from dar_core.errors import InputError

if TYPE_CHECKING:
    from dar_core.reasoning.result import Result


def imagine(
    map_file: Annotated[Path, Argument(metavar="MAP", help="An .npz, an .npy, or a PNG that DAR Explorer saved.")],
    target: Annotated[str | None, Option(help="The class to look for, such as toilet.")] = None,
    out: Annotated[Path | None, Option(help="A .png picture, or the completed map as .npz or .npy.")] = None,
    animation: Annotated[Path | None, Option(help="A .gif of the denoising.")] = None,
    position: Annotated[str | None, Option(metavar="ROW,COL", help="The agent's cell. Default: the map's.")] = None,
    preset: Recipe = Recipe.default,
    settings: Annotated[Path | None, Option(help="A saved settings file, in place of the preset.")] = None,
    seed: int | None = None,
    samples: int | None = None,
    steps: int | None = None,
    global_bias: Annotated[float | None, Option(help="0 is off, and 1 the calibrated amount.")] = None,
    local_bias: Annotated[float | None, Option(help="0 is off, and 1 the calibrated amount.")] = None,
    resample: Annotated[int | None, Option(help="How many times each stretch of steps is run. 0 is off.")] = None,
    save_settings: Annotated[Path | None, Option(help="A .json file that repeats this run.")] = None,
    checkpoint: Checkpoint = None,
    matrix: Matrix = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Complete a partly seen map, and choose where to look for the target."""
    from dar_core.maps.semantic_map import SemanticMap
    from dar_core.reasoning.request import Request
    from dar_core.reasoning.settings import PRESETS

    check_output(out, ".png", ".npz", ".npy")
    check_output(animation, ".gif")
    check_output(save_settings, ".json")
    seen = SemanticMap.load(map_file)
    if out is not None and out.exists() and out.samefile(map_file):
        raise InputError(f"--out would overwrite the map {map_file.name}. Choose another name.")
    saved = Request.load(settings) if settings else Request(None, None, PRESETS[preset.value])
    given = {
        "seed": seed,
        "samples": samples,
        "steps": steps,
        "global_bias": global_bias,
        "local_bias": local_bias,
        "resample": resample,
    }
    chosen = replace(saved.settings, **{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
    if not (target := target or saved.target):
        raise InputError(f"Give --target, one of: {', '.join(seen.vocabulary.objects)}.")
    seen.vocabulary.label(target)
    seen = replace(seen, position=parse_cell(position) if position else saved.position or seen.position)

    from rich.console import Console
    from rich.progress import Progress

    from dar_core.drawing.film import Film
    from dar_core.drawing.picture import save_picture
    from dar_core.reasoning.reasoner import Reasoner
    from dar_core.reasoning.result import Denoising

    reasoner, film = Reasoner.load(checkpoint, matrix, device), Film()
    padded, offset = reasoner.padded(seen, chosen)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Denoising", total=reasoner.calls(chosen))
        for record in reasoner.stream(padded, target, settings=chosen):
            if isinstance(record, Denoising):
                progress.advance(task)
                if animation:
                    film.offer(record)
            else:
                result = record

    if out is not None and out.suffix.lower() == ".png":
        save_picture(result, out)
    elif out is not None:
        result.sample().save(out)
    if save_settings:
        Request(result.target, seen.position, chosen).save(save_settings)
    report = _report(result, offset)
    if as_json:
        print(json.dumps(report))
    else:
        print(
            result.explanation + (f"\nGoal: row {report['goal'][0]}, column {report['goal'][1]}" if result.goal else "")
        )
    if animation:
        film.save(str(animation))


def _report(result: "Result", offset: tuple[int, int]) -> dict[str, Any]:
    """Cells are on the grid of the map that was given, which sits at `offset` in the padded one."""

    def cell(padded: tuple[int, int]) -> list[int]:
        return [padded[0] - offset[0], padded[1] - offset[1]]

    return {
        "target": result.target,
        "position": cell(result.position),
        "goal": result.goal and cell(result.goal),
        "explanation": result.explanation,
        "path": [cell(step) for step in result.path],
        "frontiers": [{"position": cell(each.position), "predicted": each.predicted} for each in result.frontiers],
        "offset": offset,
    }
