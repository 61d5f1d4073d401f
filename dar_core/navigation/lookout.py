"""Looking aside on the way. A turn adds nothing to the walk, and the camera misses most of what the agent passes."""

import math

import numpy as np

from dar_core.maps.vocabulary import FLOOR, UNKNOWN
from dar_core.navigation.mapper import CELL_M, MapSnapshot
from dar_core.worlds.world import TURN, Action, Observation

_RAYS = np.arange(72) * math.tau / 72
_REACH_M = np.arange(0.5, 70) * CELL_M
_AREA_M2 = _REACH_M * CELL_M * math.tau / len(_RAYS)  # that each point of a ray stands for
_POINTS = np.stack([np.cos(_RAYS), np.sin(_RAYS)], axis=1)[:, None] * _REACH_M[:, None]
_TURNS = np.array([1, -1, 2, -2, 3, -3, 4, -4])  # to the left, the least first
_WORTH_M2 = 1.5
_SPARE_STEPS = 250  # after these, the steps that are left are kept for walking


class Lookout:
    def __init__(self) -> None:
        self._faced = np.zeros(len(_RAYS), bool)  # the rays that have been in view from this spot

    def perceive(self, observation: Observation, moved: bool) -> None:
        self._faced = _in_view(observation, observation.pose.heading) | (self._faced & (not moved))

    def act(self, snapshot: MapSnapshot, observation: Observation, step: int) -> Action | None:
        """A turn toward a fair stretch of the unknown that is in line of sight, if there is one."""
        if step > _SPARE_STEPS:
            return None
        seen, pose = snapshot.seen, observation.pose
        cells = seen.clipped(seen.to_local(np.floor((pose.point + _POINTS) / CELL_M).astype(np.intp)))
        labels = seen.labels[cells[..., 0], cells[..., 1]]
        clear = np.logical_and.accumulate((labels == FLOOR) | (labels == UNKNOWN), axis=1)
        unknown_m2 = (clear & (labels == UNKNOWN)) @ _AREA_M2 * ~self._faced
        for turns in _TURNS:
            if unknown_m2[_in_view(observation, pose.heading + turns * TURN)].sum() > _WORTH_M2:
                return Action.LEFT if turns > 0 else Action.RIGHT
        return None


def _in_view(observation: Observation, heading: float) -> np.ndarray:
    return np.asarray(np.cos(_RAYS - heading) > math.cos(observation.camera.field_of_view / 2))
