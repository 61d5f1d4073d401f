"""Sensor faults for the built-in simulator."""

from dataclasses import dataclass, fields

import numpy as np

from dar_core.errors import InputError
from dar_core.maps.grid import Field
from dar_core.maps.vocabulary import FIRST_OBJECT, WALL
from dar_core.worlds.world import Observation, Pose


@dataclass(frozen=True)
class Faults:
    missed: float = 0.0  # chance that a class in view goes undetected in a frame
    false: float = 0.0  # chance that it is taken for another class instead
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


TYPICAL_FAULTS = Faults(missed=0.3, false=0.03, depth_noise=0.005, drift=0.01)


class FaultySensors:
    def __init__(self, faults: Faults, classes: int, seed: int) -> None:
        self._faults, self._classes, self._rng = faults, classes, np.random.default_rng(seed)
        self._error = np.zeros(2)
        self._last: Field | None = None

    def __call__(self, true: Observation) -> Observation:
        faults, rng, pose = self._faults, self._rng, true.pose
        if faults == Faults():
            return true
        reported = np.arange(self._classes, dtype=np.uint8)
        objects = reported[FIRST_OBJECT:]
        mistaken, missed = rng.random((2, len(objects))) < [[faults.false], [faults.missed]]
        objects[:] = np.where(missed, WALL, np.where(mistaken, rng.permutation(objects), objects))
        depth = true.depth
        if faults.depth_noise:
            depth = depth * (1 + np.float32(faults.depth_noise) * rng.standard_normal(depth.shape, np.float32))
        if self._last is not None:
            self._error += rng.normal(0, faults.drift * np.linalg.norm(pose.point - self._last) ** 0.5, 2)
        self._last = pose.point
        down, across = pose.point + self._error
        return Observation(true.colour, depth, reported[true.labels], Pose(down, across, pose.heading))
