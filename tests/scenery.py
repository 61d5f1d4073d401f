"""Depth images of boxes in a room, from any pose. It shares no code with the product's cameras."""

import numpy as np
from scipy.spatial.transform import Rotation

_AHEAD_ALONG_X = Rotation.from_matrix([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def looking(eye, heading, tilt=0.0, roll=0.0):
    """Camera-to-world, with OpenCV's camera axes and z up."""
    pose = np.eye(4)
    pose[:3, :3] = (Rotation.from_euler("ZYX", [heading, tilt, roll]) * _AHEAD_ALONG_X).as_matrix()
    pose[:3, 3] = eye
    return pose


def box_depth(pose, lens, shape, room, boxes):
    """The room and each box are a low and a high corner."""
    rows, cols = np.indices(shape)
    rays = np.stack([cols, rows, np.ones(shape)], axis=-1) @ (pose[:3, :3] @ np.linalg.inv(lens)).T + 1e-9

    def crossings(box):
        planes = (np.array(box)[:, None, None] - pose[:3, 3]) / rays
        return planes.min(axis=0).max(axis=-1), planes.max(axis=0).min(axis=-1)

    depth = crossings(room)[1]
    for enter, leave in map(crossings, boxes):
        depth = np.where((enter > 0) & (enter < leave), np.minimum(enter, depth), depth)
    return depth
