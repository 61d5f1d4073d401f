"""A folder of colour, depth and pose files, matched by the number in their names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dar_core.errors import InputError
from dar_core.maps.grid import Field
from dar_core.worlds.world import rigid

_KINDS = {
    "depth": (r"depth", (".png", ".npy")),
    "pose": (r"pose", (".txt",)),
    "colour": (r"colou?r|rgb", (".jpg", ".jpeg", ".png")),
}
_LAYOUT = "Frames are named as in frame-000000.depth.png and frame-000000.pose.txt, or depth/0.png and pose/0.txt."
_LISTED = 5


@dataclass(frozen=True, eq=False)
class RecordedFrame:
    number: int
    depth_file: Path
    colour_file: Path | None
    pose: Field  # 4 × 4

    def depth(self) -> Field:
        """In the file's own unit, with 0 for no reading."""
        values = _image(self.depth_file)
        if values.ndim != 2 or values.dtype.itemsize == 1 or values.dtype.kind not in "iuf":
            raise InputError(f"{self.depth_file.name} is not depth, which has one channel of 16 bits or more.")
        return np.where(np.isfinite(values) & (values > 0) & (values != 2**16 - 1), values, 0).astype(np.float32)

    def colour(self) -> NDArray[np.uint8]:
        if not self.colour_file:
            raise InputError("The colour file is missing.")
        return _image(self.colour_file, "RGB")


@dataclass
class LeftOut:
    """The numbers of the frames that cannot be used, by cause."""

    by_cause: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def add(self, cause: str, *numbers: int) -> None:
        if numbers:
            self.by_cause[cause] += numbers

    def __len__(self) -> int:
        return sum(map(len, self.by_cause.values()))

    def sentences(self) -> list[str]:
        return [f"Left out {listed(numbers)}. {cause}" for cause, numbers in self.by_cause.items()]


@dataclass(frozen=True, eq=False)
class FrameFolder:
    frames: list[RecordedFrame]
    intrinsics_files: dict[str, Path]  # of the "depth" camera, and of the "colour" camera if it has its own
    left_out: LeftOut
    missing: list[int]  # numbers that the sequence skips
    files: list[Path]

    @classmethod
    def read(cls, folder: Path) -> "FrameFolder":
        """Lists the images, and reads the poses."""
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder.")
        files = sorted(path for depth in ("[!.]*", "[!.]*/[!.]*") for path in folder.glob(depth) if path.is_file())
        lenses = [path for path in files if re.search(r"intrinsic.*\.txt$", path.name.lower())]
        found = _by_kind([path for path in files if path not in lenses], folder)
        for kind in ("depth", "pose"):
            if not found[kind]:
                raise InputError(f"{folder} has no {kind} files. {_LAYOUT}")
        numbers, frames, left_out = sorted(set().union(*found.values())), [], LeftOut()
        for number in numbers:
            try:
                if lacking := [kind for kind in ("depth", "pose") if number not in found[kind]]:
                    raise InputError(f"The {' and the '.join(lacking)} file is missing.")
                pose = rigid(read_numbers(found["pose"][number], "The pose file"))
                frames.append(RecordedFrame(number, found["depth"][number], found["colour"].get(number), pose))
            except InputError as error:
                left_out.add(str(error), number)
        if len(left_out) > len(frames):
            raise InputError(" ".join([f"Most of the frames in {folder} cannot be used.", *left_out.sentences()]))
        cameras = {"colour" if re.search(_KINDS["colour"][0], path.name.lower()) else "depth": path for path in lenses}
        return cls(frames, cameras, left_out, _skipped(numbers), files)


def read_numbers(path: Path, called: str) -> Field:
    try:
        return np.array(path.read_text("utf-8-sig").replace(",", " ").split(), float)
    except ValueError:
        raise InputError(f"{called} holds something other than numbers.") from None


def listed(numbers: Sequence[int]) -> str:
    first = ", ".join(map(str, sorted(numbers)[:_LISTED]))
    return (
        f"frame {first}" if len(numbers) == 1 else f"{len(numbers)} frames ({first}{', …' * (len(numbers) > _LISTED)})"
    )


def _by_kind(files: list[Path], folder: Path) -> dict[str, dict[int, Path]]:
    found: dict[str, dict[int, Path]] = {kind: {} for kind in _KINDS}
    for path in files:
        name, digits = path.relative_to(folder).as_posix().lower(), re.findall(r"\d+(?:\.\d+)?", path.stem)
        kinds = (kind for kind, (word, ends) in _KINDS.items() if re.search(word, name) and name.endswith(ends))
        if digits and (kind := next(kinds, None)):
            other = found[kind].setdefault(int(digits[-1].replace(".", "")), path)
            if other != path:
                pair = " and ".join(str(each.relative_to(folder)) for each in (other, path))
                raise InputError(f"{pair} are the {kind} of the same frame. Give the folder of one sequence.")
    return found


def _skipped(numbers: list[int]) -> list[int]:
    """Nothing, unless the frames are otherwise numbered evenly."""
    gaps = np.diff(numbers)
    if not len(gaps) or (gaps % gaps.min()).any() or (gaps / gaps.min()).mean() > 2:
        return []
    return sorted(set(range(numbers[0], numbers[-1], gaps.min())) - set(numbers))


def _image(path: Path, mode: str | None = None) -> NDArray[Any]:
    try:
        if path.suffix.lower() == ".npy":
            return np.asarray(np.load(path).squeeze())
        with Image.open(path) as image:
            return np.asarray(image.convert(mode) if mode else image)
    except (OSError, ValueError, EOFError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"{path.name} is damaged, or is not an image.") from None
