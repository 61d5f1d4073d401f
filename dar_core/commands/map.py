"""`dar map`."""

import json
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dar_core.commands import options
from dar_core.errors import InputError
from dar_core.outputs import Outputs


class Poses(str, Enum):
    camera_to_world = "camera-to-world"
    world_to_camera = "world-to-camera"
    opengl = "opengl"


def map_frames(
    folder: Annotated[Path, Argument(help="Colour, depth and pose files, as in 7-Scenes or ScanNet.")],
    out: Annotated[Path, Option(help="The map: .npz, .png, or .yaml for ROS.")] = Path("runs/map.npz"),
    detector: Annotated[
        str | None, Option(help="A detection or segmentation model on Hugging Face, or 'none'. Default: DETR.")
    ] = None,
    intrinsics: Annotated[
        str | None, Option(metavar="FX,FY,CX,CY", help="The depth camera's. Default: the folder's intrinsics file.")
    ] = None,
    depth_unit: Annotated[
        float | None, Option(min=1e-6, max=10, help="Metres in one count. Default: 0.001 for .png, and 1 for .npy.")
    ] = None,
    poses: Annotated[Poses, Option(help="What each pose file's matrix is.")] = Poses.camera_to_world,
    camera_height: Annotated[
        float | None, Option(min=0.1, max=2.4, help="Its usual height in metres, if the floor never shows.")
    ] = None,
    checkpoint: options.Checkpoint = None,
    as_json: options.AsJson = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Turn a depth camera's frames into a semantic map, to open in Imagine."""
    import numpy as np
    from rich.console import Console
    from rich.progress import track

    from dar_core.maps.formats import ros
    from dar_core.maps.formats.files import WRITERS
    from dar_core.maps.frame import Frame
    from dar_core.maps.vocabulary import FLOOR
    from dar_core.navigation.mapper import Mapper
    from dar_core.worlds.detector import DEFAULT_MODEL, Detector
    from dar_core.worlds.frames.sequence import FrameSequence, Reading

    try:
        lens = [float(number) for number in intrinsics.split(",")] if intrinsics else None
    except ValueError:
        raise InputError(f"Intrinsics are FX,FY,CX,CY in pixels, as in 585,585,320,240, not {intrinsics!r}.") from None
    model = None if detector == "none" else Detector.parse(detector or DEFAULT_MODEL)
    vocabulary, console = options.vocabulary_of(checkpoint), Console(stderr=True)
    with console.status("Checking the frames, and finding the floor"):
        sequence = FrameSequence(folder, Reading(depth_unit, poses.value, lens, camera_height))
    outputs = Outputs(f"map {folder.resolve()}", [*sequence.folder.files, checkpoint], overwrite)
    outputs.claim(out, *WRITERS)
    outputs.claim(out.with_suffix(".pgm") if out.suffix.lower() in ros.SUFFIXES else None)
    try:
        if model and not any(frame.colour_file for frame in sequence.frames):
            raise InputError(f"{folder} has no colour files, so no objects can be found.")
        with console.status("Loading the detector"):
            if model and not model.labels(vocabulary):
                raise InputError(f"The detector {model.model} knows none of {vocabulary}.")
    except InputError as error:
        raise InputError(f"{error} For floor and obstacles alone, give --detector none.") from error

    mapper, used = Mapper(vocabulary, hand_held=sequence.is_hand_held), 0
    for frame in track(sequence.frames, "Mapping", console=console, transient=True, disable=not console.is_terminal):
        if observation := sequence.observe(frame, coloured=model is not None):
            mapper.update(model.labelled(observation, vocabulary) if model else observation)
            used += 1
    made, walls = mapper.map(), sequence.floor.walls
    x, y = Frame(yaw=walls).metres(-made.frame.y, made.frame.x, 1)
    made = replace(made, frame=Frame(x, y, walls), origin=(0, 0))
    with outputs.writing(out) as draft:
        made.save(draft)

    floor_m2, (low, high) = made.area_m2((made.labels == FLOOR).sum()), np.percentile(sequence.heights_m, [0, 100])
    if as_json:
        report = {"map": str(out), "frames": len(sequence.folder.frames), "used": used, "floor_m2": floor_m2}
        report |= {"objects": made.objects, "camera_height_m": [low, high], "notes": sequence.notes}
        print(json.dumps({**report, "world_to_map": sequence.floor.levelling.tolist()}))
    else:
        print(*sequence.notes, sep="\n", end="\n" * bool(sequence.notes))
        print(f"Mapped {used} of {len(sequence.folder.frames)} frames, one whenever the view had changed.")
        print(f"The camera was {low:.2f} to {high:.2f} m above the floor.")
        print(f"Wrote {out}: {floor_m2:.1f} m² of floor, with {', '.join(made.objects) or 'no objects'}.")
        print(f"Open it in the Imagine tab, or run: dar imagine {out} --target {vocabulary.goals[0]}")
