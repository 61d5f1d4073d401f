"""PONI's `.h5`: a group for each floor.

A damaged file can hang or crash the HDF5 library, so this module runs as a script to read it in another process.
"""

import io
import math
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from dar_core.documents import read_json
from dar_core.errors import InputError
from dar_core.maps.formats.common import MAX_FLOORS, Contents, Fields, Hints, check_grid, check_unpacked
from dar_core.maps.frame import Frame
from dar_core.maps.vocabulary import MP3D, UNKNOWN

_LABELS, _INFO = "map_semantic", "semmap_GT_info.json"
_PATIENCE_S = 20
_REFUSED = 3  # the script's exit status when it has written a message in place of the floors


def read_h5(path: Path, hints: Hints) -> Contents:
    command = [sys.executable, "-m", __name__, str(path.resolve())]
    try:
        done = subprocess.run(command, capture_output=True, timeout=_PATIENCE_S, cwd=Path(__file__).parents[3])
    except subprocess.TimeoutExpired:
        raise InputError(f"it could not be read in {_PATIENCE_S} s, so it is probably damaged.") from None
    if done.returncode:
        raise InputError(done.stdout.decode()) if done.returncode == _REFUSED else OSError(done.stderr)
    with np.load(io.BytesIO(done.stdout)) as arrays:
        grids = {name.removeprefix("floor "): arrays[name] for name in arrays}
    highest = max(grid.max(initial=0, where=grid != UNKNOWN) for grid in grids.values())
    vocabulary = MP3D if len(hints.vocabulary) <= highest < len(MP3D) else hints.vocabulary
    placed = _placement(path)
    common = {"cell_m": hints.cell_m, "frame": Frame(row_sign=1), "vocabulary": vocabulary, **placed}
    floors = {name: {"labels": grid, **common} for name, grid in grids.items()}
    return Contents("a PONI house", floors, ["cell_m"] * (not placed) + ["classes"])


def _placement(path: Path) -> Fields:
    """The scale and the corner in Habitat's x and z, if PONI's list of them lies beside the file."""
    info = path.with_name(_INFO)
    entry = read_json(info, 16).get(path.stem) if info.is_file() else None
    if entry is None:
        return {}
    x, _, z = map(float, entry["map_world_shift"])
    return {"cell_m": float(entry["resolution"]), "frame": Frame(x, z, row_sign=1)}


def _floors(path: str) -> dict[str, Any]:
    import h5py

    def member(group: Any, name: str) -> Any:
        """Links are not followed: they can lead to other files."""
        is_own = isinstance(group, h5py.Group) and isinstance(group.get(name, getlink=True), h5py.HardLink)
        return group[name] if is_own else None

    with h5py.File(path, "r", locking=False) as file:
        groups = {name: member(file, name) for name in sorted(file, key=lambda name: (len(name), name))}
        found = {name: member(group, _LABELS) for name, group in groups.items()}
        found = {name: each for name, each in found.items() if each is not None} or {"0": member(file, _LABELS)}
        if len(found) > MAX_FLOORS:
            raise InputError(f"it has {len(found)} floors, and the limit is {MAX_FLOORS}.")
        for each in found.values():
            if not isinstance(each, h5py.Dataset) or each.external or each.is_virtual or each.dtype.kind not in "iuf":
                raise InputError(f"it has no group that holds its own numeric array named {_LABELS!r}.")
            check_grid((*each.shape, *(each.chunks or ())))
        check_unpacked(sum(math.prod(each.shape) * each.dtype.itemsize for each in found.values()))
        return {f"floor {name}": each[()] for name, each in found.items()}


if __name__ == "__main__":
    try:
        np.savez(buffer := io.BytesIO(), **_floors(sys.argv[1]))
        sys.stdout.buffer.write(buffer.getvalue())
    except InputError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(_REFUSED)
