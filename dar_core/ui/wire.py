"""Maps and results as the browser's scripts exchange them. `static/wire.js` is the other end."""

import base64
import json
import uuid
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dar_core.drawing.film import Frame
from dar_core.drawing.picture import glow
from dar_core.errors import InputError
from dar_core.maps.files import MAX_SIDE
from dar_core.maps.grid import Cell, Labels
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import Vocabulary
from dar_core.reasoning.result import Result

Message = dict[str, Any]


def message(kind: str, **fields: Any) -> str:
    """The nonce makes a repeated message a change, which is all that Gradio passes on."""
    return json.dumps({"kind": kind, "nonce": uuid.uuid4().hex, **fields})


def pack(grid: NDArray[Any], origin: Cell = (0, 0)) -> Message:
    """A grid of bytes whose first cell is at `origin`."""
    data = base64.b64encode(zlib.compress(grid.astype(np.uint8).tobytes(), 3)).decode()
    return {"top": origin[0], "left": origin[1], "height": grid.shape[0], "width": grid.shape[1], "packed": data}


def unpack(grid: Message) -> Labels:
    height, width = grid["height"], grid["width"]
    if not (0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE):
        raise InputError(f"The map is {height} × {width} cells, and the limit is {MAX_SIDE} × {MAX_SIDE}.")
    data = zlib.decompressobj().decompress(base64.b64decode(grid["packed"]), height * width)
    return np.frombuffer(data, np.uint8).reshape(height, width).copy()


def moved(cell: Cell | None, by: Cell, sign: int = 1) -> Cell | None:
    return cell and (cell[0] + sign * by[0], cell[1] + sign * by[1])


def pack_sheet(seen: SemanticMap, truth: SemanticMap | None = None, origin: Cell = (0, 0)) -> Message:
    """What the editor holds: the seen map and, for a whole home, the truth on the same grid."""
    return {
        "cellM": seen.cell_m,
        "position": moved(seen.position, origin),
        "seen": pack(seen.labels, origin),
        "truth": truth and pack(truth.labels, origin),
        "opaque": truth and pack(truth.blocks_view, origin),
    }


def unpack_sheet(sheet: Message, vocabulary: Vocabulary) -> tuple[SemanticMap, SemanticMap | None, Cell]:
    """The seen map, the truth if there is one, and where their first cell lies in the editor."""
    origin = sheet["seen"]["top"], sheet["seen"]["left"]
    seen = SemanticMap(
        unpack(sheet["seen"]), sheet["cellM"], moved(sheet["position"], origin, -1), vocabulary=vocabulary
    )
    truth = None
    if sheet["truth"]:
        truth = SemanticMap(
            unpack(sheet["truth"]), seen.cell_m, opaque=unpack(sheet["opaque"]) > 0, vocabulary=vocabulary
        )
    return seen, truth, origin


def pack_frame(frame: Frame) -> Message:
    return {
        "index": frame.index,
        "t": frame.t + 1,
        "afterJump": frame.after_jump,
        "noisy": pack(frame.noisy),
        "guess": pack(frame.guess),
    }


def pack_result(result: Result, origin: Cell) -> Message:
    return {
        "target": result.seen.vocabulary.label(result.target),
        "samples": [pack(sample, origin) for sample in result.completed],
        "glow": pack(glow(result) * 255, origin),
        "zone": result.zone_m / result.seen.cell_m,
        "frontiers": [
            {
                "position": moved(each.position, origin),
                "cells": (each.cells + origin).tolist(),
                "predicted": each.predicted,
            }
            for each in result.frontiers
        ],
        "position": moved(result.position, origin),
        "goal": moved(result.goal, origin),
        "path": [moved(cell, origin) for cell in result.path],
        "explanation": result.explanation,
    }
