"""Sensor faults for the built-in simulator."""

from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from dar_core.errors import InputError
from dar_core.maps.grid import Field, Labels
from dar_core.maps.vocabulary import FIRST_OBJECT, WALL
from dar_core.worlds.world import Observation, Pose

_PLACE_M, _MISTAKEN_FROM = 1.0, 0.75  # the share of the squares of floor from which a look-alike is mistaken
_TRUE_SCORES, _FALSE_SCORES = (0.93, 1.0), (0.8, 1.0)


@dataclass(frozen=True)
class Faults:
    missed: float = 0.0  # chance that an object in view goes undetected in a frame
    false: float = 0.0  # chance that an object looks like another class, all through the episode
    depth_noise: float = 0.0  # standard deviation, as a share of the depth
    drift: float = 0.0  # standard deviation of the pose's error after each metre walked, in metres

    def __post_init__(self) -> None:
        for field in fields(self):
            if not 0 <= getattr(self, field.name) <= 1:
                raise InputError(f"The fault {field.name!r} must be from 0 to 1, not {getattr(self, field.name)}.")

    @classmethod
    def parse(cls, text: str | None) -> "Faults":
        """From "typical", or from a list such as "missed=0.5,drift=0.02"."""
        if text == "typical":
            return TYPICAL_FAULTS
        try:
            amounts = (
                {name.strip(): float(value) for name, value in (part.split("=") for part in text.split(","))}
                if text
                else {}
            )
            return cls(**amounts)
        except InputError:
            raise
        except (TypeError, ValueError):
            names = ", ".join(field.name for field in fields(cls))
            raise InputError(f"Faults are 'typical', or NAME=AMOUNT,... from {names}; not {text!r}.") from None


TYPICAL_FAULTS = Faults(missed=0.3, false=0.1, depth_noise=0.005, drift=0.01)


class FaultySensors:
    """A look-alike is taken for the same class from most places, and always gets the same answer from one place."""

    def __init__(self, faults: Faults, classes: int, seed: int) -> None:
        self._faults, self._classes, self._seed, self._rng = faults, classes, seed, np.random.default_rng(seed)
        self._error = np.zeros(2)
        self._last: Field | None = None

    def __call__(self, true: Observation, ids: NDArray[np.integer]) -> Observation:
        """`ids` numbers the object at each pixel."""
        faults, rng, pose = self._faults, self._rng, true.pose
        if faults == Faults():
            return true
        labels, scores = self._detected(true, ids) if faults.missed or faults.false else (true.labels, None)
        depth = true.depth
        if faults.depth_noise:
            depth = depth * (1 + np.float32(faults.depth_noise) * rng.standard_normal(depth.shape, np.float32))
        if self._last is not None:
            self._error += rng.normal(0, faults.drift * np.linalg.norm(pose.point - self._last) ** 0.5, 2)
        self._last = pose.point
        down, across = pose.point + self._error
        return replace(true, depth=depth, labels=labels, pose=Pose(down, across, pose.heading), scores=scores)

    def _detected(self, true: Observation, ids: NDArray[np.integer]) -> tuple[Labels, Field]:
        labels, scores = np.full(ids.max() + 1, WALL, np.uint8), np.zeros(ids.max() + 1, np.float32)
        labels[ids] = np.maximum(true.labels, WALL)
        place = (np.floor(true.pose.point / _PLACE_M).astype(int) % 2**16).tolist()
        for number in np.flatnonzero(labels >= FIRST_OBJECT).tolist():
            own, here = (np.random.default_rng([self._seed, number, *key]) for key in ([0], [1, *place]))
            others = np.setdiff1d(np.arange(FIRST_OBJECT, self._classes), labels[number])
            mistaken = len(others) and own.random() < self._faults.false and here.random() < _MISTAKEN_FROM
            scores[number] = here.uniform(*(_FALSE_SCORES if mistaken else _TRUE_SCORES))
            if self._rng.random() < self._faults.missed:
                labels[number] = WALL
            elif mistaken:
                labels[number] = own.choice(others)
        return labels[ids], scores[ids]
