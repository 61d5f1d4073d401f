"""The task: what an agent senses and does, and how it is judged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dar_core.errors import InputError
from dar_core.maps.grid import Field, Labels, Mask
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import WALL, Vocabulary
from dar_core.worlds.camera import Camera

STEP_M = 0.25
SWEEP = np.linspace(0.1, 1, 10)[:, None]  # shares of a step at which the agent must fit
TURN = math.radians(30)
RADIUS_M = 0.18
SUCCESS_M = 1.0
MAX_STEPS = 500


class BadEpisode(InputError):
    """This one episode cannot be run or scored. The set-up is sound, so a benchmark counts it and goes on."""


class Action(str, Enum):
    FORWARD = "forward"
    LEFT = "left"
    RIGHT = "right"
    STOP = "stop"


@dataclass(frozen=True)
class Pose:
    """Metres along the map's rows and columns, and radians from the +row axis toward +col, which is a left turn."""

    down: float
    across: float
    heading: float
    elevation: float = 0.0

    @property
    def point(self) -> Field:
        return np.array([self.down, self.across])

    @property
    def ahead(self) -> Field:
        return np.array([math.cos(self.heading), math.sin(self.heading)])

    @property
    def right(self) -> Field:
        return np.array([math.sin(self.heading), -math.cos(self.heading)])


@dataclass(frozen=True, eq=False)
class Observation:
    """All that an agent gets. A point is (down, across, height above the floor that the agent is on), in metres."""

    colour: NDArray[np.uint8] | None  # None when nobody is watching and the labels do not need it
    depth: Field  # metres along the camera's axis; 0 is too near or no reading, and the range's end is too far
    labels: Labels  # an object's label, or less than FIRST_OBJECT
    pose: Pose
    camera: Camera = field(default_factory=Camera)
    scores: Field | None = None  # a detector's, for each label; None if they are true, NaN if it did not look

    @classmethod
    def from_matrix(
        cls, depth: ArrayLike, camera_to_world: ArrayLike, camera: Camera, labels: Labels | None = None
    ) -> "Observation":
        """From a 4 × 4 pose. The camera's x is right, y down and z ahead; the world's z is up from the floor.

        The pose sets the camera's height, tilt and roll. The map's columns run along x, and its rows along -y.
        """
        metres = np.nan_to_num(np.asarray(depth, np.float32), posinf=0, neginf=0)
        if metres.ndim != 2 or np.asarray(depth).dtype.kind != "f":
            raise InputError("Depth must be a 2-D array of metres, as floats. Divide millimetres by 1000.")
        if labels is not None and labels.shape != metres.shape:
            raise InputError(f"The labels have shape {labels.shape}, but the depth has {metres.shape}.")
        right, down, sight, (x, y, z) = rigid(camera_to_world)[:3].T.tolist()
        if z <= 0:
            raise InputError(f"The pose puts the camera at z = {z:g}, but z must be its height above the floor.")
        tilt, roll = -math.atan2(sight[2], math.hypot(*sight[:2])), math.atan2(-right[2], -down[2])
        pose = Pose(-y, x, math.atan2(sight[0], -sight[1]))
        labels = np.full(metres.shape, WALL, np.uint8) if labels is None else labels.astype(np.uint8)
        return cls(None, metres, labels, pose, replace(camera, height_m=z, tilt=tilt, roll=roll))

    @property
    def has_depth(self) -> Mask:
        return (self.depth > 0) & (self.depth < self.camera.depth_range_m[1] - 0.01)

    def reduced(self, stride: int) -> "Observation":
        """Without colour, and with one pixel of each square of this side."""
        pick = (slice(stride // 2, None, stride),) * 2
        scores = None if self.scores is None else self.scores[pick].copy()
        return replace(self, colour=None, depth=self.depth[pick].copy(), labels=self.labels[pick].copy(), scores=scores)

    def points(self) -> Field:
        """Where each pixel's surface is: (rows, columns, 3)."""
        offsets = np.moveaxis(self.camera.rays(self.depth.shape) * self.depth, 0, -1)
        return np.asarray(self._eye + offsets @ self._level)

    def look_at(self, points: Field) -> tuple[tuple[NDArray[np.intp], NDArray[np.intp]], Field]:
        """Each point's pixel, and how far behind the point that pixel's surface is. NaN where the image cannot say."""
        (height, width), (near, far) = self.depth.shape, self.camera.depth_range_m
        rows, cols, depth = self.camera.pixels(self.depth.shape, (points - self._eye) @ self._level.T)
        pixel = rows.clip(0, height - 1).astype(np.intp), cols.clip(0, width - 1).astype(np.intp)
        shown = (rows >= 0) & (rows < height) & (cols >= 0) & (cols < width) & (depth > near) & (depth < far)
        return pixel, np.where(shown & (self.depth[pixel] > 0), self.depth[pixel] - depth, np.nan)

    @property
    def _eye(self) -> Field:
        return np.array([*self.pose.point, self.camera.height_m])

    @property
    def _level(self) -> Field:
        return np.array([[*self.pose.ahead, 0], [*self.pose.right, 0], [0, 0, 1]])


@dataclass(frozen=True)
class Metrics:
    """How an episode that ended now would be judged."""

    success: bool
    shortest_m: float
    remaining_m: float  # the walk from here to a place of success
    rule: str
    own_spl: float | None = None  # the simulator's own figure, where it keeps one
    shortest_way: Sequence[tuple[float, float]] = ()  # from the start, as (down, across) in the pose's frame


@dataclass(frozen=True)
class Margins:
    """What an agent is told of its body and of the rule, in terms of its own map."""

    clearance_m: float  # from its cell to an obstacle's, for it to be sure of moving
    tightest_m: float  # the same, with no margin: for when there is no other way
    stop_m: float  # from the target, to be safely within the rule
    bump_cost_m: float  # the detour that is worth taking to avoid grazing an obstacle
    wary_m: float = 0.0  # unknown cells this near may be obstacles that were too close for the camera


class World(Protocol):
    """One episode's surroundings. Only `reset` and `step` feed the agent; the rest is for the judge and the viewer."""

    name: str
    target: str
    vocabulary: Vocabulary
    margins: Margins
    notes: list[str]  # sentences on whatever was not done as asked; whole after `reset`

    @property
    def truth(self) -> SemanticMap | None:
        """The whole home, where it is known. Its first cell's corner is at pose (0, 0)."""

    @property
    def true_pose(self) -> Pose: ...

    def reset(self) -> Observation: ...

    def step(self, action: Action) -> Observation: ...

    def metrics(self) -> Metrics: ...

    def remaining_m(self, points: Field) -> Field:
        """The true walk from each (n, 2) point to a place of success. Only an oracle asks."""

    def close(self) -> None: ...


def rigid(matrix: ArrayLike) -> Field:
    """A 4 × 4 or 3 × 4 pose as 4 × 4, if it is a turn and a shift."""
    numbers = np.asarray(matrix, float).ravel()
    if numbers.size not in (12, 16):
        raise InputError(f"A pose is a 4 × 4 matrix, and this has {numbers.size} numbers.")
    pose = np.append(numbers, [0, 0, 0, 1])[:16].reshape(4, 4)
    if not (np.abs(pose) < 1e8).all():
        raise InputError("The pose is not finite, as when tracking is lost.")
    if not np.allclose(pose[3], [0, 0, 0, 1], atol=1e-3):
        raise InputError("The pose's last row is not 0 0 0 1. It may be transposed.")
    if not np.allclose(pose[:3, :3] @ pose[:3, :3].T, np.eye(3), atol=0.02) or np.linalg.det(pose[:3, :3]) < 0:
        raise InputError("The pose is scaled, sheared or mirrored: its first three columns are not a rotation.")
    return pose
