"""A run's steps as the page shows them, made back into a film. So Save needs no copy of the run on the server."""

from dar_core.drawing.film import MAX_FRAMES, Film, Keyframe
from dar_core.errors import InputError
from dar_core.maps.canvas import Canvas
from dar_core.maps.packing import Json, unpack
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import UNKNOWN

_LARGEST_CANVAS = 1024


def shown_film(seen: SemanticMap, timeline: Json, frames: list[Json]) -> Film:
    """`frames` are those of one sample."""
    canvas = Canvas(*timeline["canvas"])
    sides = {each[grid][side] for each in frames for grid in ("noisy", "x0") for side in ("height", "width")}
    fits = canvas.size <= _LARGEST_CANVAS and canvas.scale * canvas.size <= 2 * max(seen.shape)
    if len(frames) > MAX_FRAMES + 1 or sides - {canvas.size} or not fits:
        raise InputError("This run's steps do not fit its map. Press Imagine to make it again.")
    keyframes = [
        Keyframe(each["index"], each["t"] - 1, each["afterJump"], unpack(each["noisy"]), unpack(each["x0"]))
        for each in frames
    ]
    return Film(seen.vocabulary, keyframes, canvas.project(seen.labels) != UNKNOWN)
