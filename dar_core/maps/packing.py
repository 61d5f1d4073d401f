"""Grids of bytes inside JSON, for recordings and for the page. `ui/shared/packing.js` reads them too."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dar_core.errors import InputError
from dar_core.maps.formats.common import MAX_SIDE
from dar_core.maps.grid import Cell, Labels
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.things import things_from_json, things_to_json
from dar_core.maps.vocabulary import GIBSON, Vocabulary

Json = dict[str, Any]


def pack(grid: NDArray[Any], origin: Cell = (0, 0)) -> Json:
    """A grid whose first cell is at `origin`."""
    data = base64.b64encode(zlib.compress(grid.astype(np.uint8).tobytes(), 3)).decode()
    return {"top": origin[0], "left": origin[1], "height": grid.shape[0], "width": grid.shape[1], "packed": data}


def unpack(grid: Json) -> Labels:
    height, width = grid["height"], grid["width"]
    if not (0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE):
        raise InputError(f"The map is {height} × {width} cells, and the limit is {MAX_SIDE} × {MAX_SIDE}.")
    data = zlib.decompressobj().decompress(base64.b64decode(grid["packed"]), height * width)
    return np.frombuffer(data, np.uint8).reshape(height, width).copy()


def origin_of(grid: Json) -> Cell:
    return grid["top"], grid["left"]


def pack_map(seen: SemanticMap) -> Json:
    """A map's labels, where the map lies."""
    return pack(seen.labels, seen.origin)


def pack_home(home: SemanticMap) -> Json:
    grids = {"truth": pack_map(home), "opaque": pack(home.blocks_view, home.origin)}
    furnishing = {"rooms": None if home.rooms is None else pack(home.rooms), "things": things_to_json(home.things)}
    return {"cellM": home.cell_m, "classes": home.vocabulary.classes, **grids, **furnishing}


def unpack_home(home: Json) -> SemanticMap:
    vocabulary = Vocabulary(tuple(home.get("classes", GIBSON.classes)))
    labels, opaque, origin = unpack(home["truth"]), unpack(home["opaque"]) > 0, origin_of(home["truth"])
    rooms, things = unpack(home["rooms"]) if home.get("rooms") else None, things_from_json(home.get("things") or ())
    return SemanticMap(labels, home["cellM"], None, opaque, rooms, vocabulary, origin=origin, things=things)
