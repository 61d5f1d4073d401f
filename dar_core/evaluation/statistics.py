"""Means with 95% intervals."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


@dataclass(frozen=True)
class Estimate:
    mean: float
    margin: float  # half the width of Student's 95% interval; 0 from fewer than two values
    count: int

    def text(self, digits: int = 3, scale: float = 1) -> str:
        return f"{self.mean * scale:.{digits}f} ± {self.margin * scale:.{digits}f}" if self.count else "n/a"


def estimate(values: ArrayLike) -> Estimate:
    """For a paired interval, give the differences."""
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return Estimate(float(sample.sum()), 0.0, len(sample))
    margin = stats.t.ppf(0.975, len(sample) - 1) * sample.std(ddof=1) / math.sqrt(len(sample))
    return Estimate(float(sample.mean()), float(margin), len(sample))
