"""A folder of frames, checked and stood on its floor, as the observations that a mapper takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from dar_core.errors import InputError
from dar_core.maps.grid import Field
from dar_core.worlds.camera import Camera
from dar_core.worlds.frames.checks import POSES, Pairs, Sample, apart, check_agreement, jumps
from dar_core.worlds.frames.floor import Floor, find_floor
from dar_core.worlds.frames.folder import FrameFolder, RecordedFrame, listed, read_numbers
from dar_core.worlds.world import Observation

_NEWS_M = 0.25  # a frame is used once the camera has moved, or turned, this far since the last
_SAMPLES = 24
_RANGE_M = (0.2, 4.0)  # beyond this, a depth camera's error is over a cell
_HEIGHTS_M = (0.05, 2.5)
_STEADY_M = 0.02
_FARTHEST_M = 50.0


@dataclass(frozen=True)
class Reading:
    """What the files do not say of themselves."""

    depth_unit_m: float | None = None  # None: millimetres in a .png, and metres in a .npy
    poses: str = "camera-to-world"
    intrinsics: Sequence[float] | None = None  # fx, fy, cx, cy, in place of the folder's file
    camera_height_m: float | None = None  # None: the floor is found


class FrameSequence:
    """`frames` are those that show something new. Frames that cannot be used are left out, and `notes` says why."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self.folder = folder = FrameFolder.read(path)
        self._unit_m = reading.depth_unit_m or (1.0 if folder.frames[0].depth_file.suffix.lower() == ".npy" else 0.001)
        self._to_world = POSES[reading.poses]
        self._shape: tuple[int, ...] | None = None
        self.frames: list[RecordedFrame] = folder.frames
        self._leave_out("The pose jumps away from those beside it.", jumps([frame.pose for frame in self.frames]))
        self.frames = self._with_news()
        pairs = self._sample()

        lenses = {kind: _matrix(read_numbers(file, file.name)) for kind, file in folder.intrinsics_files.items()}
        if reading.intrinsics:
            lenses["depth"] = _matrix(np.array(reading.intrinsics))
        if (lens := lenses.get("depth", lenses.get("colour"))) is None:
            raise InputError("The camera's intrinsics are missing. Give --intrinsics, or add camera-intrinsics.txt.")
        self._camera: Camera = Camera.from_intrinsics(lens, pairs[0][0].depth.shape, depth_range_m=_RANGE_M)
        self._to_colour = (lenses["colour"] @ np.linalg.inv(lens)).ravel()[:6].tolist() if "colour" in lenses else None
        check_agreement(pairs, self._camera, self._unit_m, reading.poses)

        depths = [first.depth * self._unit_m for first, _ in pairs]
        poses = [self._to_world(first.pose) for first, _ in pairs]
        self.floor: Floor = find_floor(depths, poses, self._camera, reading.camera_height_m)
        low, high = _HEIGHTS_M
        cause = f"The camera is under the floor, or over {high:g} m above it, as on another storey."
        self._leave_out(cause, np.flatnonzero((self.heights_m < low) | (self.heights_m > high)).tolist())
        away = np.abs(self._places - np.median(self._places, axis=0)).max(axis=1) > _FARTHEST_M
        self._leave_out(f"The camera is over {_FARTHEST_M:g} m from the rest.", np.flatnonzero(away).tolist())

    @property
    def heights_m(self) -> Field:
        return self._places[:, 2]

    @property
    def is_hand_held(self) -> bool:
        """A robot's camera keeps its height."""
        return bool(self.heights_m.std() > _STEADY_M)

    @property
    def notes(self) -> list[str]:
        gaps = [f"The numbering skips {listed(self.folder.missing)}."] if self.folder.missing else []
        return gaps + self.folder.left_out.sentences()

    def observe(self, frame: RecordedFrame, coloured: bool) -> Observation | None:
        """With no labels yet. None if its files cannot be used."""
        if (depth := self._depth(frame)) is None:
            return None
        observation = Observation.from_matrix(depth * np.float32(self._unit_m), self._placed(frame), self._camera)
        if not coloured:
            return observation
        try:
            colour, size = Image.fromarray(frame.colour()), depth.shape[::-1]
        except InputError as error:
            self.folder.left_out.add(str(error), frame.number)
            return None
        if self._to_colour:
            colour = colour.transform(size, Image.Transform.AFFINE, self._to_colour, Image.Resampling.BICUBIC)
        return replace(observation, colour=np.asarray(colour.resize(size)))

    @property
    def _places(self) -> Field:
        return np.array([self._placed(frame)[:3, 3] for frame in self.frames])

    def _leave_out(self, cause: str, indices: list[int]) -> None:
        self.folder.left_out.add(cause, *(self.frames[index].number for index in indices))
        self.frames = [frame for index, frame in enumerate(self.frames) if index not in indices]
        if not self.frames:
            raise InputError(f"None of the frames can be used. {cause}")

    def _with_news(self) -> list[RecordedFrame]:
        kept = self.frames[:1]
        for frame in self.frames:
            if apart(self._to_world(frame.pose), self._to_world(kept[-1].pose)) >= _NEWS_M:
                kept.append(frame)
        return kept

    def _sample(self) -> Pairs:
        """Pairs of successive frames, from all along the sequence."""
        count = len(self.frames)
        spread = [self.frames[at : at + 2] for at in range(0, max(count - 1, 1), count // _SAMPLES + 1)]
        read = {frame: self._depth(frame) for frame in dict.fromkeys(frame for pair in spread for frame in pair)}
        samples = {frame: Sample(depth, frame.pose) for frame, depth in read.items() if depth is not None}
        self.frames = [frame for frame in self.frames if frame in samples or frame not in read]
        if not (pairs := [(samples[pair[0]], samples[pair[-1]]) for pair in spread if samples.keys() >= set(pair)]):
            raise InputError(f"The depth images cannot be used. {self.notes[-1]}")
        return pairs

    def _placed(self, frame: RecordedFrame) -> Field:
        return self.floor.squaring @ self._to_world(frame.pose)

    def _depth(self, frame: RecordedFrame) -> Field | None:
        try:
            depth = frame.depth()
            self._shape = self._shape or depth.shape
            if depth.shape != self._shape:
                raise InputError("The depth image is of another size than the first.")
        except InputError as error:
            self.folder.left_out.add(str(error), frame.number)
            return None
        return depth


def _matrix(numbers: Field) -> Field:
    """Intrinsics, as 3 × 3."""
    if numbers.size not in (4, 9, 16):
        raise InputError(f"Intrinsics are fx, fy, cx, cy, or a 3 × 3 or 4 × 4 matrix; not {numbers.size} numbers.")
    fx, fy, cx, cy = numbers[{4: [0, 1, 2, 3], 9: [0, 4, 2, 5], 16: [0, 5, 2, 6]}[numbers.size]]
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
