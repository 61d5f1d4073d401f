"""Our own formats: `.npz`, and a PNG that carries the same arrays in a text chunk."""

import base64
import io
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import astuple
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from dar_core.errors import InputError
from dar_core.maps.formats import tensors
from dar_core.maps.formats.common import Contents, Fields, Hints, check_archive, read_array
from dar_core.maps.frame import Frame
from dar_core.maps.palette import palette
from dar_core.maps.things import things_from_lines, things_to_lines
from dar_core.maps.vocabulary import Vocabulary

VERSION = 1
PNG_KEY = "dar-map"
LAYOUT = "a DAR Explorer map"
_CONVERSIONS: dict[str, tuple[str, Callable[[NDArray[Any]], Any]]] = {
    "cell_m": ("cell_m", lambda array: float(str(array.reshape(())))),
    "position": ("position", lambda array: array.tolist()),
    "opaque": ("opaque", lambda array: array.astype(bool)),
    "rooms": ("rooms", lambda array: array.astype(np.uint8)),
    "classes": ("vocabulary", lambda array: Vocabulary(tuple(array.astype(str).tolist()))),
    "frame": ("frame", lambda array: Frame(*array.astype(float).tolist())),
    "things": ("things", lambda array: things_from_lines(str(array.astype(str).item()))),
}
_ARRAYS = ("version", "labels", "colours", *_CONVERSIONS)


def read_npz(path: Path, hints: Hints) -> Contents:
    with path.open("rb") as file:
        arrays = read_arrays(file)
    if arrays["labels"].ndim > 2:
        return tensors.interpret(arrays["labels"], hints, as_fields({**arrays, "labels": None}))
    fields, beside = {"cell_m": hints.cell_m, **as_fields(arrays)}, []
    if (listed := path.with_suffix(".things.jsonl")).is_file():
        fields["things"], beside = things_from_lines(listed.read_text("utf-8-sig")), [listed]
    return Contents(LAYOUT, {"0": fields}, ["cell_m"] * ("cell_m" not in arrays), also_read=beside)


def read_arrays(file: IO[bytes]) -> dict[str, Any]:
    with zipfile.ZipFile(file) as archive:
        check_archive(archive)
        names = [name.removesuffix(".npy") for name in archive.namelist()]
        arrays = {name: read_array(archive.open(f"{name}.npy")) for name in _ARRAYS if name in names}
        if names == ["arr_0"]:
            arrays["labels"] = read_array(archive.open("arr_0.npy"))
    if (version := int(arrays.pop("version", np.array(VERSION)).item())) > VERSION:
        raise InputError(
            f"it has format version {version}, and this release reads up to {VERSION}. Upgrade to open it."
        )
    if "labels" not in arrays and "colours" not in arrays:
        raise InputError(f"it has no array named 'labels' (it has: {', '.join(names[:8]) or 'none'}).")
    return arrays


def as_fields(arrays: Mapping[str, Any]) -> Fields:
    fields: Fields = {} if arrays["labels"] is None else {"labels": arrays["labels"]}
    for name, (field, convert) in _CONVERSIONS.items():
        if name in arrays:
            try:
                fields[field] = convert(arrays[name])
            except InputError:
                raise
            except (TypeError, ValueError):
                raise InputError(f"its array {name!r} has the wrong shape or type.") from None
    return fields


def write_npz(path: Path, fields: Fields) -> None:
    path.write_bytes(_npz_bytes(fields))


def write_png(path: Path, fields: Fields) -> None:
    image, colours = Image.fromarray(fields["labels"]), palette(fields["vocabulary"])
    image.putpalette(colours.tobytes())
    image.save(path, pnginfo=png_note({**fields, "labels": None, "colours": colours}))


def png_note(fields: Fields) -> PngImagePlugin.PngInfo:
    """A PNG text chunk that carries a map, so that a picture of it can be loaded again."""
    note = PngImagePlugin.PngInfo()
    note.add_text(PNG_KEY, base64.b64encode(_npz_bytes(fields)).decode())
    return note


def _npz_bytes(fields: Fields) -> bytes:
    arrays = {**fields, "version": VERSION, "classes": fields["vocabulary"].classes, "frame": astuple(fields["frame"])}
    arrays["things"] = things_to_lines(fields.get("things", ())) or None
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **{name: arrays[name] for name in _ARRAYS if arrays.get(name) is not None})
    return buffer.getvalue()
