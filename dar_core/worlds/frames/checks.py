"""Whether a sequence's depth and poses describe one room, and if not, what would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from dar_core.errors import InputError
from dar_core.maps.grid import Field
from dar_core.worlds.camera import Camera

_FLIP = np.diag([1.0, -1, -1, 1])
POSES: dict[str, Callable[[Field], Field]] = {  # each gives camera-to-world, with OpenCV's camera axes
    "camera-to-world": lambda pose: pose,
    "world-to-camera": np.linalg.inv,
    "opengl": lambda pose: pose @ _FLIP,
}
_UNITS_M = (1.0, 0.01, 0.001, 1 / 4000, 1 / 5000, 1 / 6553.5, 0.0001)  # those that cameras and data sets use
_INDOORS_M = (0.6, 8.0)  # the middle reading of a sequence
_POSE_SCALES = {1.0: "metres", 0.01: "centimetres", 0.001: "millimetres"}
_TOLERANCE, _AGREED, _CLEARLY = 0.03, 0.3, 0.15
_JUMP_M, _TURN_M = 0.5, 1.0  # a radian counts as this many metres
_COLUMNS = 40


@dataclass(frozen=True, eq=False)
class Sample:
    """A frame as its files have it."""

    depth: Field
    pose: Field


Pairs = Sequence[tuple[Sample, Sample]]


def apart(a: Field, b: Field) -> float:
    """How far a camera moved between two poses, with its turn counted as a distance."""
    turn = np.arccos(np.clip((np.sum(a[:3, :3] * b[:3, :3]) - 1) / 2, -1, 1))
    return float(np.linalg.norm(a[:3, 3] - b[:3, 3]) + _TURN_M * turn)


def jumps(poses: Sequence[Field]) -> list[int]:
    """The poses that lie far from the two nearest in the sequence, where those two lie close together."""
    found = []
    for index, pose in enumerate(poses if len(poses) > 2 else ()):
        first = min(max(index - 1, 0), len(poses) - 3)
        one, other = (poses[at] for at in range(first, first + 3) if at != index)
        if min(apart(pose, one), apart(pose, other)) > _JUMP_M + 4 * apart(one, other):
            found.append(index)
    return found


def check_agreement(pairs: Pairs, camera: Camera, unit_m: float, poses: str) -> None:
    """Refuse a sequence whose overlapping frames put their surfaces in different places."""
    readings = np.concatenate([sample.depth[::8, ::8].ravel() for pair in pairs for sample in pair])
    if not readings.any():
        raise InputError("The depth images have no readings.")
    middle = float(np.median(readings[readings > 0]))
    units = [unit for unit in dict.fromkeys((unit_m, *_UNITS_M)) if _INDOORS_M[0] < middle * unit < _INDOORS_M[1]]
    given = unit_m, poses, 1.0
    shares = {given: _agreement(pairs, camera, *given)}
    if shares[given] < 1 - _CLEARLY or unit_m not in units:
        shares |= {way: _agreement(pairs, camera, *way) for way in product(units, POSES, _POSE_SCALES)}
    best = max((way for way in shares if way[0] in units), key=shares.__getitem__, default=given)
    if unit_m in units and shares[given] >= max(_AGREED, shares[best] - _CLEARLY):
        return
    if unit_m in units:
        cause = f"The frames do not fit together: only {shares[given]:.0%} of their shared surfaces agree."
    else:
        typical = f"at {unit_m:g} m a count, a typical surface is {middle * unit_m:,.3f} m away"
        cause = f"The depth is in another unit: {typical}."
    if best == given or shares[best] < _AGREED:
        raise InputError(f"{cause} Check --depth-unit, --poses and the intrinsics, and that each pose is its frame's.")
    converted = f"poses converted from {_POSE_SCALES[best[2]]} to metres"
    mends = f"--depth-unit {best[0]:.6g}", f"--poses {best[1]}", converted
    needed = " and ".join(mend for mend, new, old in zip(mends, best, given) if new != old)
    raise InputError(f"{cause} With {needed}, {shares[best]:.0%} agree.")


def _agreement(pairs: Pairs, camera: Camera, unit_m: float, poses: str, scale: float) -> float:
    """The share of each first frame's points, of those in the second's view, that lie on the surface seen there."""
    agreed, shared, count = 0, 0, 0
    for first, second in pairs:
        shape = first.depth.shape
        pick = slice(None, None, max(shape[1] // _COLUMNS, 1))
        move = np.linalg.inv(POSES[poses](second.pose)) @ POSES[poses](first.pose)
        points = camera_points(first.depth * unit_m, camera, pick)[first.depth[pick, pick] > 0]
        x, y, z = (points @ move[:3, :3].T + scale * move[:3, 3]).T
        rows, cols, depth = camera.pixels(shape, np.column_stack([z, x, -y]))
        inside = (rows >= 0) & (rows < shape[0]) & (cols >= 0) & (cols < shape[1]) & (depth > 0)
        there = second.depth[rows[inside].astype(int), cols[inside].astype(int)] * unit_m
        agreed += int((np.abs(there - depth[inside]) < _TOLERANCE * there).sum())
        shared, count = shared + int((there > 0).sum()), count + len(points)
    return agreed / max(shared, count / 10, 1)


def camera_points(depth: Field, camera: Camera, pick: slice) -> Field:
    """The picked pixels' surfaces on OpenCV's camera axes: (rows, columns, 3)."""
    ahead, right, up = camera.rays(depth.shape, pick) * depth[pick, pick]
    return np.stack([right, -up, ahead], axis=-1)
