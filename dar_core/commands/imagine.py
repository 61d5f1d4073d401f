"""`dar imagine`."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dar_core.commands.figure_options import Caption, Layers, Legend, Look, LookName
from dar_core.commands.options import (
    AsJson,
    CellSize,
    Checkpoint,
    Device,
    Floor,
    Guidance,
    Layout,
    Matrix,
    Overwrite,
    Predictor,
    PresetName,
    model_files,
    named_methods,
    parse_cell,
    parse_point,
    vocabulary_of,
)
from dar_core.errors import InputError
from dar_core.outputs import Outputs


def imagine(
    map_file: Annotated[Path, Argument(metavar="MAP", help="Ours, SemExp's, PONI's, a ROS .yaml, or a PNG.")],
    target: Annotated[str | None, Option(help="What to look for, such as toilet or towel.")] = None,
    out: Annotated[
        Path | None,
        Option(
            help="A figure (.svg, .pdf or .png), or the completed map: .npz, .npy, .yaml for ROS, .pt or .poni.npy "
            "for PONI."
        ),
    ] = None,
    layers: Layers = None,
    look: Look = LookName.plan,
    legend: Legend = True,
    caption: Caption = None,
    animation: Annotated[Path | None, Option(help="A .gif of the denoising.")] = None,
    position: Annotated[str | None, Option(metavar="ROW,COL", help="The agent's cell. Default: the map's.")] = None,
    position_m: Annotated[
        str | None, Option(metavar="X,Y", help="The same, in the map's own metres and frame.")
    ] = None,
    floor: Floor = None,
    cell_m: CellSize = None,
    layout: Layout = None,
    preset: Annotated[PresetName | None, Option(help="Default: default.")] = None,
    settings: Annotated[Path | None, Option(help="A saved settings file, in place of the preset.")] = None,
    seed: int | None = None,
    samples: int | None = None,
    steps: int | None = None,
    global_bias: Annotated[float | None, Option(help="0 is off, and 1 the calibrated amount.")] = None,
    local_bias: Annotated[float | None, Option(help="0 is off, and 1 the calibrated amount.")] = None,
    resample: Annotated[int | None, Option(help="How many times each stretch of steps is run. 0 is off.")] = None,
    radius_m: Annotated[float | None, Option(help="Of the body that the path is for. Default: 0.18.")] = None,
    policy: Annotated[
        str | None,
        Option(metavar="FILE.py:NAME", help="Your own goal policy, or nearest, size or gain, to choose the goal."),
    ] = None,
    predictor: Predictor = None,
    guidance: Guidance = None,
    save_settings: Annotated[Path | None, Option(help="A .json file that repeats this run.")] = None,
    checkpoint: Checkpoint = None,
    matrix: Matrix = None,
    device: Device = None,
    as_json: AsJson = False,
    overwrite: Overwrite = False,
) -> None:
    """Complete a partly seen map, and choose where to look for the target."""
    from dar_core.drawing.panels import checked_layers
    from dar_core.drawing.saving import FIGURES, check_figure, save_figure
    from dar_core.maps.formats import ros
    from dar_core.maps.formats.files import WRITERS
    from dar_core.maps.map_file import MapFile
    from dar_core.reasoning.settings import PRESETS
    from dar_core.reasoning.settings_file import SettingsFile

    opened = MapFile.read(map_file, vocabulary_of(checkpoint), cell_m, layout=layout)
    understood = opened.describe(seen := opened.floor(floor))
    if not as_json:
        print(understood, file=sys.stderr)
    outputs = Outputs("imagine", [*opened.sources, settings, *model_files(checkpoint, matrix)], overwrite)
    outputs.claim(out, *dict.fromkeys((*FIGURES, *WRITERS)))
    outputs.claim(out.with_suffix(".pgm") if out and out.suffix.lower() in ros.SUFFIXES else None)
    outputs.claim(animation, ".gif")
    outputs.claim(save_settings, ".json")
    is_figure, shown = bool(out and out.suffix.lower() in FIGURES), checked_layers(layers)
    if not is_figure and (layers or caption or not legend or look is not LookName.plan):
        raise InputError(
            "--layers, --look, --no-legend and --caption are for a figure. Give --out a .svg, .pdf or .png."
        )
    check_figure(1, caption or "")
    if (settings and preset) or (position and position_m):
        raise InputError("Give --settings or --preset, and --position or --position-m, but not both of either.")
    saved = (
        SettingsFile.load(settings)
        if settings
        else SettingsFile(None, None, PRESETS[(preset or PresetName.default).value])
    )
    given = {
        "seed": seed,
        "samples": samples,
        "steps": steps,
        "global_bias": global_bias,
        "local_bias": local_bias,
        "resample": resample,
        "radius_m": radius_m,
    }
    chosen = saved.settings.changed({name: value for name, value in given.items() if value is not None})
    if not (target := target or saved.target):
        raise InputError(f"Give --target: a word such as towel, or one of {', '.join(seen.vocabulary.objects)}.")
    asked = seen.cell_at(*parse_point(position_m)) if position_m else parse_cell(position) if position else None
    start, note = (asked, None) if asked else saved.position_on(seen)
    seen = replace(seen, position=start)

    from rich.console import Console
    from rich.progress import Progress

    from dar_core.drawing.film import Film
    from dar_core.methods import methods_in
    from dar_core.navigation.policies import POLICIES, decided_by, map_policy
    from dar_core.reasoning.packing import summary
    from dar_core.reasoning.reasoner import Reasoner
    from dar_core.reasoning.result import Denoising

    chooser = map_policy(policy, methods_in([policy], POLICIES)) if policy else None
    reasoner = Reasoner.load(checkpoint, matrix, device).with_methods(*named_methods(predictor, guidance))
    reasoner.target(target, seen.vocabulary)
    film = Film(reasoner.vocabulary)
    padded, _ = reasoner.padded(seen, chosen)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Denoising", total=reasoner.calls(chosen))
        for record in reasoner.stream(padded, target, settings=chosen):
            if isinstance(record, Denoising):
                progress.advance(task)
                if animation:
                    film.offer(record)
            else:
                result = decided_by(chooser, record) if chooser else record
    if note:
        result = replace(result, explanation=f"{result.explanation} {note}", notes=(*result.notes, note))

    if out:
        with outputs.writing(out) as draft:
            if is_figure:
                words = result.explanation if caption is None else caption
                save_figure(result, draft, shown, look=look.value, legend=legend, caption=words)
            else:
                result.sample().save(draft)
    if save_settings:
        with outputs.writing(save_settings) as draft:
            SettingsFile.of(seen, result.target, chosen).save(draft)
    report = summary(result)
    if as_json:
        print(json.dumps({**report, "understood": understood}))
    else:
        print(result.explanation)
        if result.goal:
            print("Goal: row {}, column {}".format(*report["goal"]))
            print("In the map's frame: x = {:.2f} m, y = {:.2f} m".format(*report["goal_m"]))
        for place in sorted(result.places, key=lambda place: place.stop):
            x, y = result.seen.metres(place.cell)
            print(f"Place {place.stop} to look: x = {x:.2f} m, y = {y:.2f} m, {place.why}")
    if animation:
        with outputs.writing(animation) as draft:
            film.save(str(draft))
