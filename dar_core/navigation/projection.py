"""From one depth image to the floor and the obstacles that it shows, seen from above."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dar_core.maps.grid import Field, Labels, Mask
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, WALL
from dar_core.worlds.camera import Camera
from dar_core.worlds.world import Observation

_COLUMNS = 160  # enough for one ray a cell at the far end of the depth range
_STEEPEST = 0.15  # a ray that goes less far ahead than this, for a metre of depth, is left out
_FLOOR_M, _DROP_M = 0.1, -0.3  # floor lies between these heights; lower is a stairwell
_HEADROOM_M = 0.22  # anything up to this far above the camera blocks the way
_OBJECT_M = 2.0  # objects are noted up to this height
_INTO_M = 0.002  # a point on a face is pushed this far, into the cell that the face belongs to
_LEAST_ROWS = 3  # of a hole; a depth camera drops single pixels everywhere
_FILL_M = 0.04  # spacing of the points that fill a flat surface between two image rows


@dataclass(frozen=True, eq=False)
class Projection:
    """Points are (n, 2) metres in the pose's frame."""

    floor: Field
    assumed_floor: Field  # under the bottom of the image, up to the first thing in view
    holes: Field  # where the floor stops, and nothing answers
    blind: Field  # where it gives no reading from the bottom of the image up: a hole, or behind something too near
    too_near: Field  # at the camera's least depth, where something hides everything up to the horizon
    solid: Field
    labels: Labels  # of the solid points
    heights: Field  # of the solid points


def project(observation: Observation) -> Projection:
    camera, shape = observation.camera, observation.depth.shape
    quarters = round(camera.roll / (math.pi / 2))
    stride = max(shape[(quarters + 1) % 2] // _COLUMNS, 1)
    pick = slice(stride // 2, None, stride)

    def upward(image: NDArray) -> NDArray:
        """With its lowest row first, however the camera is rolled."""
        return np.rot90(image, -quarters)[::-1]

    ahead, swing, rise = map(upward, camera.rays(shape, pick))
    depth, labels = upward(observation.depth[pick, pick]), upward(observation.labels[pick, pick])
    valid = (depth > 0) & (depth < camera.depth_range_m[1] - 0.01) & (ahead > _STEEPEST)
    # From here on, depth and slopes are along the level, and not along the camera's axis.
    ahead = np.maximum(ahead, np.float32(_STEEPEST))
    depth, rise, swing = depth * ahead, rise / ahead, swing / ahead
    height = np.float32(camera.height_m) + rise * depth

    drop = valid & (height < _DROP_M)
    depth[drop], height[drop] = -camera.height_m / rise[drop], _DROP_M  # the edge is where the floor should be
    floor = valid & (height < _FLOOR_M) & ~drop
    is_object = (labels >= FIRST_OBJECT) & ~drop
    highest = np.where(is_object, np.float32(_OBJECT_M), np.float32(camera.height_m + _HEADROOM_M))
    solid = valid & ~floor & (height < highest)
    kinds = np.where(solid, np.where(is_object, labels, np.uint8(WALL)), np.uint8(FLOOR))

    def points(swings: Field, depths: Field) -> Field:
        pose = observation.pose
        return np.asarray(pose.point + depths[:, None] * (pose.ahead + swings[:, None] * pose.right))

    # Far away, neighbouring rows land several cells apart on a level surface, so the stretch between them is filled.
    near, far = depth[:-1], depth[1:]
    level = solid[:-1] & (kinds[:-1] == kinds[1:]) & (np.abs(np.diff(height, axis=0)) < 0.004) & (far > near + _FILL_M)
    level[:-1] &= level[1:]  # the last such pair may straddle an edge
    open_floor = floor[:-1] & floor[1:]
    floor_swings, floor_depths, _ = _between(swing[1:][open_floor], near[open_floor], far[open_floor])
    top_swings, top_depths, pair = _between(swing[1:][level], near[level], far[level])
    holes, blind = _unanswered(depth == 0, floor, swing, rise, camera)
    hidden = ((depth == 0) | (rise > 0)).all(axis=0)
    first = np.flatnonzero(valid[0])
    assumed = _between(swing[0, first], np.zeros(len(first)), depth[0, first])

    # Most pixels of a face repeat the one below: same place, same class.
    repeat = np.zeros_like(solid)
    tall = height > camera.height_m
    repeat[1:] = solid[:-1] & (kinds[1:] == kinds[:-1]) & (np.abs(far - near) < 1e-3) & (tall[1:] == tall[:-1])
    solid[:-1] &= ~(repeat[:-1] & repeat[1:])  # its top is kept
    return Projection(
        floor=points(floor_swings, floor_depths),
        assumed_floor=points(*assumed[:2]),
        holes=points(*holes),
        blind=points(*blind),
        too_near=points(swing[0, hidden], ahead[0, hidden] * (camera.depth_range_m[0] - _FILL_M / 2)),
        solid=points(np.append(swing[solid], top_swings), np.append(depth[solid], top_depths) + _INTO_M),
        labels=np.append(kinds[solid], kinds[1:][level][pair]),
        heights=np.append(height[solid], height[1:][level][pair]),
    )


def _unanswered(blank: Mask, floor: Mask, swing: Field, rise: Field, camera: Camera) -> list[tuple[Field, Field]]:
    """The swings and depths of the floor that is missing where a column has a run of no readings, with floor above it.

    First for the runs that have floor below them too, then for those that begin at the bottom of the image.
    """
    if not blank.any():
        return [(np.empty(0), np.empty(0))] * 2
    rows, (nearest_m, farthest_m) = np.arange(len(blank))[:, None], camera.depth_range_m
    below = np.maximum.accumulate(np.where(blank, -1, rows))
    above = np.minimum.accumulate(np.where(blank, len(blank) - 1, rows)[::-1])[::-1]
    reaches = rise < -camera.height_m / farthest_m
    runs = blank & reaches & np.take_along_axis(floor, above, 0) & (above - below > _LEAST_ROWS)
    holes, blind = (runs & np.take_along_axis(floor, below, 0) & (below >= 0))[1:], (runs & (below < 0))[1:]
    to_floor = -camera.height_m / np.where(reaches, rise, -1)
    to_floor[0] = np.where(blind[0], nearest_m, to_floor[0])
    return [_between(swing[1:][run], to_floor[:-1][run], to_floor[1:][run])[:2] for run in (holes, blind)]


def _between(swings: Field, near: Field, far: Field) -> tuple[Field, Field, NDArray[np.intp]]:
    """Depths from each `near` up to its `far`: their swings, the depths, and which pair each came from."""
    counts = np.ceil((far - near - _INTO_M) / _FILL_M).astype(np.intp).clip(0)
    pair = np.repeat(np.arange(len(counts)), counts)
    within = np.arange(len(pair)) - (np.cumsum(counts) - counts)[pair]
    return swings[pair], near[pair] + within * _FILL_M, pair
