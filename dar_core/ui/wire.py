"""Messages to and from the page's scripts. `static/wire.js` is the other end."""

import base64
import json
import tempfile
import uuid
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from typing import Any

from dar_core.drawing import film
from dar_core.maps.frame import Frame
from dar_core.maps.grid import Cell
from dar_core.maps.packing import Json, moved, origin_of, pack, pack_home, unpack, unpack_home
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import Vocabulary


def message(kind: str, **fields: Any) -> str:
    """The nonce makes a repeated message a change, which is all that Gradio passes on."""
    return json.dumps({"kind": kind, "nonce": uuid.uuid4().hex, **fields})


def file_message(name: str, write: Callable[[Path], None]) -> str:
    """A download. It travels in the message, so nothing is left on the server."""
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        return message("file", name=f"dar-{name}", data=base64.b64encode(path.read_bytes()).decode())


def pack_sheet(seen: SemanticMap, truth: SemanticMap | None = None, origin: Cell = (0, 0)) -> Json:
    """What the editor holds: the seen map and, for a whole home, the truth on the same grid."""
    home = pack_home(truth, origin) if truth else {"cellM": seen.cell_m, "truth": None, "opaque": None}
    frame = astuple(seen.frame.from_cell(-origin[0], -origin[1], seen.cell_m))  # of the editor's cell (0, 0)
    return {"frame": frame, "position": moved(seen.position, origin), "seen": pack(seen.labels, origin), **home}


def unpack_sheet(sheet: Json, vocabulary: Vocabulary) -> tuple[SemanticMap, SemanticMap | None, Cell]:
    """The seen map, the truth if there is one, and where their first cell lies in the editor."""
    origin = origin_of(sheet["seen"])
    position = moved(sheet["position"], origin, -1)
    frame = Frame(*sheet.get("frame", ())).from_cell(*origin, sheet["cellM"])
    seen = SemanticMap(unpack(sheet["seen"]), sheet["cellM"], position, vocabulary=vocabulary, frame=frame)
    return seen, unpack_home({**sheet, "classes": vocabulary.classes}) if sheet["truth"] else None, origin


def pack_frame(frame: film.Frame) -> Json:
    maps = {"noisy": pack(frame.noisy), "guess": pack(frame.guess)}
    return {"index": frame.index, "t": frame.t + 1, "afterJump": frame.after_jump, **maps}
