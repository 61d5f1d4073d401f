"""Which way is up in a sequence's world, where its floor is, and which way its walls run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from dar_core.errors import InputError
from dar_core.maps.grid import Field
from dar_core.worlds.camera import Camera
from dar_core.worlds.frames.checks import camera_points

_COLUMNS = 48  # coarse, so that a depth camera's noise does not turn the normals
_SEEDS = 200
_SAME = math.cos(math.radians(15))
_LEAST_SHARE = 0.02  # of the points: fewer make no surface
_SLAB_M, _BELOW_M = 0.04, 0.2
_UPRIGHT = math.cos(math.radians(2))  # a world that is this near to having an axis up has it up
_NO_FLOOR = (
    "No level floor shows in these frames. Give --camera-height, the camera's usual height above it in metres. "
    "If it does show, check the intrinsics."
)


@dataclass(frozen=True, eq=False)
class Floor:
    levelling: Field  # 4 × 4, from the poses' world to one whose z is the height above the floor
    walls: float  # radians from that world's x to the walls, within 45°

    @property
    def squaring(self) -> Field:
        """`levelling`, and then the turn that lays the walls along x and y."""
        turn = np.eye(4)
        turn[:3, :3] = Rotation.from_euler("z", -self.walls).as_matrix()
        return turn @ self.levelling


def find_floor(depths: Sequence[Field], poses: Sequence[Field], camera: Camera, height_m: float | None) -> Floor:
    """The floor is the lowest large surface that faces up, unless the camera's usual `height_m` is given."""
    surfaces = [_surfaces(depth, pose, camera) for depth, pose in zip(depths, poses)]
    points, normals = (np.concatenate(parts) for parts in zip(*surfaces))
    if not len(points):
        raise InputError(f"The depth images show no surface within {camera.depth_range_m[1]:g} m.")
    up, eyes = _up(normals, np.array(poses)), np.array(poses)[:, :3, 3]
    if height_m is None:
        level = _lowest_level(points @ up, normals @ up > _SAME)
        flat = points[(np.abs(points @ up - level) < 2 * _SLAB_M) & (normals @ up > _SAME)]
        if (points @ up < level - _BELOW_M).mean() > _LEAST_SHARE or level > np.median(eyes @ up):
            raise InputError(_NO_FLOOR)
        level = float(np.median(flat @ up))
    else:
        level = float(np.median(eyes @ up)) - height_m
    levelling = np.eye(4)
    levelling[:3, :3], levelling[2, 3] = Rotation.align_vectors([0, 0, 1], up)[0].as_matrix(), -level
    x, y, z = (normals @ levelling[:3, :3].T).T
    return Floor(levelling, float(np.angle(((x + 1j * y)[np.abs(z) < 0.2] ** 4).sum())) / 4)


def _surfaces(depth: Field, pose: Field, camera: Camera) -> tuple[Field, Field]:
    """Points on smooth surfaces, and their normals, which face the camera."""
    points = camera_points(depth, camera, slice(None, None, max(depth.shape[1] // _COLUMNS, 1)))
    middle = points[1:-1, 1:-1]
    above, below, left, right = around = points[:-2, 1:-1], points[2:, 1:-1], points[1:-1, :-2], points[1:-1, 2:]
    normals = np.cross(below - above, right - left)
    bend = np.linalg.norm(above + below - 2 * middle, axis=-1) + np.linalg.norm(left + right - 2 * middle, axis=-1)
    away = np.array([middle, *around])[..., 2]
    smooth = (away.min(axis=0) > 0) & (away.max(axis=0) < camera.depth_range_m[1] - 0.01) & (bend < 0.04 * away[0])
    normals = normals[smooth] / np.linalg.norm(normals[smooth], axis=1, keepdims=True)
    return middle[smooth] @ pose[:3, :3].T + pose[:3, 3], normals @ pose[:3, :3].T


def _up(normals: Field, poses: Field) -> Field:
    """Of the ways that many surfaces face, the one that keeps its place in the camera's view, best at the top."""
    normals = normals[:: len(normals) // 20_000 + 1]
    modes = normals[:: len(normals) // _SEEDS + 1]
    for _ in range(5):
        near = modes @ normals.T > _SAME
        modes = near.astype(np.float32) @ normals
        modes /= np.linalg.norm(modes, axis=1, keepdims=True)
    shares, in_view = near.mean(axis=1), modes @ poses[:, :3, :3].mean(axis=0)
    scores = np.linalg.norm(in_view, axis=1) - in_view[:, 1] / 2 + shares / 4 - (poses[:, :3, 3] @ modes.T).std(axis=0)
    up = modes[np.where(shares > _LEAST_SHARE, scores, -np.inf).argmax()]
    axis = np.round(up)
    return np.asarray(axis if np.abs(axis).sum() == 1 and axis @ up > _UPRIGHT else up, float)


def _lowest_level(heights: Field, facing_up: np.ndarray) -> float:
    levels = np.sort(heights[facing_up])
    counts = np.searchsorted(levels, levels + 2 * _SLAB_M) - np.arange(len(levels))
    large = np.flatnonzero(counts > _LEAST_SHARE / 2 * len(heights))
    if not len(large):
        raise InputError(_NO_FLOOR)
    lowest = large[levels[large] < levels[large[0]] + _BELOW_M]
    return float(levels[lowest[counts[lowest].argmax()]] + _SLAB_M)
