"""A recording as a video: the camera beside the map, and a row for each policy."""

import base64
import io
import math
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from dar_core.drawing.colours import LAYERS, coloured, with_belief
from dar_core.maps.grid import Box, Labels, local_box
from dar_core.maps.packing import Json, origin_of, unpack
from dar_core.maps.semantic_map import reframe
from dar_core.maps.vocabulary import UNKNOWN
from dar_core.navigation.mapper import CELL_M
from dar_core.navigation.recording import Lane, Recording
from dar_core.navigation.waste import PROGRESS

PROGRESS_COLOURS = dict(zip(PROGRESS, ("#2f7de1", "#e6a700", "#e02d1b"), strict=True))  # of a trail
_HEIGHT, _CAMERA, _MAP, _BAR = 480, 640, 640, 48  # pixels
_FPS, _HOLD = 10, 15  # the last frame is held this many times
_FONT = ImageFont.load_default(20)


def save_video(recording: Recording, path: Path, each_frame: Callable[[], object] = lambda: None) -> None:
    """Write an MP4. `each_frame` is called before each frame, and may raise to stop."""
    grids = [shot["map"] for lane in recording.lanes for shot in lane.shots]
    box = (
        slice(min(g["top"] for g in grids) - 20, max(g["top"] + g["height"] for g in grids) + 20),
        slice(min(g["left"] for g in grids) - 20, max(g["left"] + g["width"] for g in grids) + 20),
    )
    count = max(len(lane.shots) for lane in recording.lanes) + _HOLD
    size = _CAMERA + _MAP, (_HEIGHT + _BAR) * len(recording.lanes)
    writer = imageio_ffmpeg.write_frames(str(path), size, fps=_FPS, quality=6, output_params=["-preset", "veryfast"])
    writer.send(None)
    with closing(writer):
        for rows in zip(*(_frames(lane, recording, box, count) for lane in recording.lanes)):
            each_frame()
            writer.send(np.concatenate(rows))


def _frames(lane: Lane, recording: Recording, box: Box, count: int) -> Iterator[np.ndarray]:
    def framed(grid: Json, fill: int) -> Labels:
        return reframe(unpack(grid), local_box(box, origin_of(grid)), fill)

    height, width = (span.stop - span.start for span in box)
    zoom = min(_HEIGHT / height, _MAP / width)
    left, top = _CAMERA + (_MAP - width * zoom) / 2, _BAR + (_HEIGHT - height * zoom) / 2

    def at(row: float, col: float) -> tuple[float, float]:
        return left + (col - box[1].start) * zoom, top + (row - box[0].start) * zoom

    imagined, belief = np.full((height, width), UNKNOWN, np.uint8), np.zeros((height, width), np.uint8)
    scale, trail = recording.home["cellM"] / CELL_M if recording.home else 1, []
    shortest = [at(*(np.add(cell, 0.5) * scale)) for cell in (lane.outcome or {}).get("shortest_way", [])]
    for shot in lane.shots:
        if (thought := shot["thought"]) and "samples" in thought:
            imagined, belief = framed(thought["samples"][0], UNKNOWN), framed(thought["glow"], 0)
        seen = framed(shot["map"], UNKNOWN)
        known = seen != UNKNOWN
        rgb = coloured(np.where(known, seen, imagined), recording.vocabulary, known)
        rgb = with_belief(rgb, belief * ~known * (not shot["seesTarget"]))
        page = Image.new("RGB", (_CAMERA + _MAP, _HEIGHT + _BAR), LAYERS["paper"])
        colour = Image.open(io.BytesIO(base64.b64decode(shot["colour"])), formats=["JPEG"])
        page.paste(ImageOps.pad(colour, (_CAMERA, _HEIGHT), color=LAYERS["paper"]), (0, _BAR))
        plan = Image.fromarray(rgb).resize((round(width * zoom), round(height * zoom)), Image.Resampling.NEAREST)
        page.paste(plan, (round(left), round(top)))
        pen, (row, col, heading) = ImageDraw.Draw(page), shot["pose"]
        trail.append((at(row, col), PROGRESS_COLOURS.get(shot.get("progress", ""), LAYERS["ink"])))
        if shortest:
            pen.line(shortest, LAYERS["ink"], 1)
        for (start, _), (stop, progress) in pairwise(trail):
            if start != stop:
                pen.line([start, stop], progress, 3)
        if shot["path"]:
            pen.line([at(*cell) for cell in shot["path"]], LAYERS["path"], 3)
        if shot["goal"]:
            pen.circle(at(*shot["goal"]), 7, None, LAYERS["belief"], 3)
        pen.regular_polygon((at(row, col), 10), 3, math.degrees(heading) + 180, LAYERS["path"], "white")
        caption = f"{lane.policy}: find the {recording.target}.  Step {shot['step']}, {shot['walked']:.1f} m walked."
        if shot is lane.shots[-1] and (end := lane.outcome):
            caption += f"  Found, SPL {end['spl']:.2f}." if end["success"] else f"  Failed: {end['cause']}."
        pen.text((14, _BAR / 2), caption, LAYERS["ink"], _FONT, "lm")
        yield np.asarray(page)
    yield from [np.asarray(page)] * (count - len(lane.shots))
