"""Map files, to and from the fields of a `SemanticMap`. docs/formats.md describes them."""

import base64
import io
import math
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from dar_core.errors import InputError
from dar_core.maps.palette import palette
from dar_core.maps.vocabulary import Vocabulary

VERSION = 1
MAX_SIDE = 4096
PNG_KEY = "dar-map"
_ARRAYS = ("version", "labels", "cell_m", "position", "opaque", "rooms", "classes", "colours")
_DAMAGE = (
    *(OSError, EOFError, ValueError, TypeError, SyntaxError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError, Image.DecompressionBombError),
)

Fields = Mapping[str, Any]


def read(path: Path) -> Fields:
    readers: dict[str, Callable[[IO[bytes]], Fields]] = {".npz": _read_npz, ".npy": _read_npy, ".png": _read_png}
    suffix = path.suffix.lower()
    if suffix not in readers:
        raise InputError("maps are .npz, .npy or .png files.")
    if not path.is_file():
        raise InputError("there is no such file.")
    try:
        with path.open("rb") as file:
            return readers[suffix](file)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"it is damaged, or is not really a {suffix} file.") from error


def write(path: Path, fields: Fields) -> None:
    suffix = path.suffix.lower()
    if suffix == ".npz":
        path.write_bytes(_npz_bytes(fields))
    elif suffix == ".npy":
        with path.open("wb") as file:
            np.save(file, fields["labels"])
    elif suffix == ".png":
        image = Image.fromarray(fields["labels"])
        image.putpalette(palette().tobytes())
        image.save(path, pnginfo=png_note({**fields, "labels": None, "colours": palette()}))
    else:
        raise InputError(f"Cannot save {path.name}: maps are .npz, .npy or .png files.")


def png_note(fields: Fields) -> PngImagePlugin.PngInfo:
    """A PNG text chunk that carries a map, so that a picture of it can be loaded again."""
    note = PngImagePlugin.PngInfo()
    note.add_text(PNG_KEY, base64.b64encode(_npz_bytes(fields)).decode())
    return note


def _npz_bytes(fields: Fields) -> bytes:
    arrays = {**fields, "version": VERSION, "classes": fields["vocabulary"].classes}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **{name: arrays[name] for name in _ARRAYS if arrays.get(name) is not None})
    return buffer.getvalue()


def _check_size(shape: tuple[int, ...]) -> None:
    if max(shape, default=0) > MAX_SIDE or math.prod(shape) > MAX_SIDE**2:
        raise InputError(f"it is {' × '.join(map(str, shape))} cells, and the limit is {MAX_SIDE} × {MAX_SIDE}.")


def _read_array(file: IO[bytes]) -> NDArray[Any]:
    """Read one `.npy` array, judging it by its header before anything is allocated."""
    npy = np.lib.format
    header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = header(file)
    if dtype.hasobject:
        raise InputError("it holds pickled Python objects, which are never opened. Save a plain array of labels.")
    _check_size(shape)
    if math.prod(shape) * dtype.itemsize > 8 * MAX_SIDE**2:
        raise InputError(f"its array of {dtype} is larger than any map.")
    file.seek(0)
    return np.asarray(npy.read_array(file, allow_pickle=False))


def _read_npy(file: IO[bytes]) -> Fields:
    return {"labels": _read_array(file)}


def _read_npz(file: IO[bytes], image: Image.Image | None = None) -> Fields:
    with zipfile.ZipFile(file) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist()]
        arrays = {name: _read_array(archive.open(f"{name}.npy")) for name in _ARRAYS if name in names}
        if names == ["arr_0"]:
            arrays["labels"] = _read_array(archive.open("arr_0.npy"))
    if (version := int(arrays.pop("version", np.array(VERSION)).item())) > VERSION:
        raise InputError(
            f"it has format version {version}, and this release reads up to {VERSION}. Upgrade to open it."
        )
    if image is not None and "colours" in arrays:
        arrays["labels"] = _labels_by_colour(image, arrays["colours"])
    fields: dict[str, Any] = {"labels": arrays.get("labels")}
    if fields["labels"] is None:
        raise InputError(f"it has no array named 'labels' (it has: {', '.join(names[:8]) or 'none'}).")
    conversions = {
        "cell_m": ("cell_m", lambda array: float(str(array.reshape(())))),  # via text: float32 0.05 stays 0.05
        "position": ("position", lambda array: array.tolist()),
        "opaque": ("opaque", lambda array: array.astype(bool)),
        "rooms": ("rooms", lambda array: array.astype(np.uint8)),
        "classes": ("vocabulary", lambda array: Vocabulary(tuple(map(str, array)))),
    }
    for name, (field, convert) in conversions.items():
        if name in arrays:
            try:
                fields[field] = convert(arrays[name])
            except (TypeError, ValueError):
                raise InputError(f"its array {name!r} has the wrong shape or type.") from None
    return fields


def _read_png(file: IO[bytes]) -> Fields:
    with Image.open(file, formats=["PNG"]) as image:
        if PNG_KEY not in image.info:
            raise InputError("this PNG was not saved by DAR Explorer, so its classes and scale are not known.")
        _check_size((image.height, image.width))
        return _read_npz(io.BytesIO(base64.b64decode(image.info[PNG_KEY])), image)


def _labels_by_colour(image: Image.Image, colours: NDArray[Any]) -> NDArray[Any]:
    """Labels from the saved palette's colours, not from indices, which editors and optimisers reorder."""
    rgb = image.convert("RGB")
    labels: dict[Any, int] = {tuple(colour): label for label, colour in enumerate(colours.tolist()) if any(colour)}
    found = rgb.getcolors(len(labels))
    if found is None or any(colour not in labels for _, colour in found):
        raise InputError("it has colours that are not in its palette. Was it smoothed or resized?")
    pixels = np.asarray(rgb)
    result = np.zeros(pixels.shape[:2], np.uint8)
    for _, colour in found:
        result[(pixels == colour).all(axis=2)] = labels[colour]
    return result
