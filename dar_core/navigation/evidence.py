"""What a detector has said of each point that it ever took for the target, from every place that showed the point.

A detector repeats its mistakes, so more frames from one place prove nothing. Each place has one vote.
"""

import numpy as np
from scipy.special import logit

from dar_core.maps.grid import Cell, Field, Mask, as_cell
from dar_core.maps.vocabulary import FIRST_OBJECT
from dar_core.worlds.world import Observation

_COLUMNS = 80  # of the copy that is kept of each frame
_VOXEL_M = np.array([0.05, 0.05, 0.25])
_PLACE_M = 0.5
_LOWEST_M, _HIGHEST_M = 0.1, 2.0
_SAME_SURFACE_M = 0.12
_CLEAR_VIEW_M, _CLEAR_VIEW = (1.5, 4.0), 0.8  # a miss counts from this far away, in this middle share of the image
_MISSED, _OTHERWISE = 0.3, 0.8  # what a miss and another class count against it, where a sure detection counts 1
_DOUBTFUL, _CERTAIN = logit(0.6), logit(0.97)  # scores that count for nothing, and in full


class Evidence:
    """Of one storey. Each vote is an array by place and point."""

    def __init__(self, label: int) -> None:
        self._label = label
        self._frames: list[tuple[int, Observation]] = []
        self._places: dict[Cell, int] = {}
        self._voxels: set[tuple[int, ...]] = set()
        self.points, self.eyes = np.empty((0, 3)), np.empty((0, 2))
        self._votes = np.zeros((3, 0, 0), np.float32)  # named, named otherwise, missed
        self.in_view = np.zeros(0, bool)  # in the latest frame
        self.disputed_m = np.zeros(0)  # from how far it has been given another class since it was last named, or 0

    def add(self, observation: Observation) -> None:
        frame = observation.reduced(max(observation.depth.shape[1] // _COLUMNS, 1))
        if frame.scores is None or np.isnan(frame.scores).all():
            self.in_view = np.abs(frame.look_at(self.points)[1]) < _SAME_SURFACE_M
            return
        place = self._places.setdefault(as_cell(np.floor(frame.pose.point / _PLACE_M)), len(self._places))
        if place == len(self.eyes):
            self.eyes = np.vstack([self.eyes, frame.pose.point])
        old, new = len(self.points), self._new_points(frame)
        self.points = np.vstack([self.points, new])
        self._votes = np.pad(self._votes, [(0, 0), (0, len(self.eyes) - self._votes.shape[1]), (0, len(new))])
        self.disputed_m = np.pad(self.disputed_m, (0, len(new)))
        for earlier_place, earlier in self._frames if len(new) else ():
            if ((new[:, :2] - earlier.pose.point) @ earlier.pose.ahead).max() > 0:
                self._vote(earlier_place, earlier, slice(old, None))
        self.in_view = self._vote(place, frame, slice(None))
        self._frames.append((place, frame))

    @property
    def support(self) -> Field:
        """For each point, the votes for it less those against."""
        named, otherwise, missed = self._votes
        return np.asarray((named - _OTHERWISE * otherwise - _MISSED * missed * (named == 0)).sum(axis=0))

    @property
    def named(self) -> Field:
        """The votes for each point, by place."""
        return np.asarray(self._votes[0])

    @property
    def shown(self) -> Mask:
        """Whether each place has had its say on each point."""
        return np.asarray(self._votes.any(axis=0))

    def _new_points(self, frame: Observation) -> Field:
        points = frame.points()[(frame.labels == self._label) & frame.has_depth]
        points = points[(points[:, 2] > _LOWEST_M) & (points[:, 2] < _HIGHEST_M)]
        voxels = dict(zip(map(tuple, np.floor(points / _VOXEL_M).astype(int).tolist()), range(len(points))))
        fresh = [index for voxel, index in voxels.items() if voxel not in self._voxels]
        self._voxels.update(voxels)
        return np.asarray(points[fresh])

    def _vote(self, place: int, frame: Observation, which: slice) -> Mask:
        """Returns which of the points the frame shows."""
        assert frame.scores is not None
        pixel, beyond = frame.look_at(self.points[which])
        shown, said, depth = np.abs(beyond) < _SAME_SURFACE_M, frame.labels[pixel], frame.depth[pixel]
        weight = ((logit(frame.scores[pixel]) - _DOUBTFUL) / (_CERTAIN - _DOUBTFUL)).clip(0.1, 1)
        central = np.abs(2 * (pixel[1] + 0.5) / frame.depth.shape[1] - 1) < _CLEAR_VIEW
        missed = (said < FIRST_OBJECT) & central & (depth > _CLEAR_VIEW_M[0]) & (depth < _CLEAR_VIEW_M[1])
        named = shown & (said == self._label)
        otherwise = shown & (said >= FIRST_OBJECT) & ~named
        votes = [weight * named, weight * otherwise, shown & missed]
        self._votes[:, place, which] = np.maximum(self._votes[:, place, which], votes)
        self.disputed_m[which] = np.maximum(self.disputed_m[which], depth * otherwise) * ~named
        return shown
