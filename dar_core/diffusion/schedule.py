"""How much noise each timestep holds, and the order in which a run visits the timesteps."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

CLEAN = -1  # the timestep of a map with no noise
# The shares of the schedule below which the temperature acts. Furniture takes shape later than rooms do.
COOL_BELOW, COOL_OBJECTS_BELOW = 0.6, 0.42
Spacing = Literal["even", "focused"]

# Focused steps, as shares of the schedule: above 0.83 there is little to decide, and below 0.3 nothing.
_FOCUS = ((0.0, 0.1, 1.0), (1.0, 0.83, 0.3))


class Schedule:
    """DDPM's linear betas, rescaled to `length` timesteps: x_t = alpha[t] x_0 + sigma[t] z (Eq. 1)."""

    def __init__(self, length: int = 1000) -> None:
        self.length = length
        betas = np.linspace(1e-4, 0.02, length) * 1000 / length
        alpha_bar = np.append(np.cumprod(1 - betas), 1.0)  # the last entry is CLEAN's
        self.alpha = np.sqrt(alpha_bar)
        self.sigma = np.sqrt(1 - alpha_bar)

    def at(self, t: int) -> tuple[float, float]:
        """alpha_t and sigma_t."""
        return float(self.alpha[t]), float(self.sigma[t])

    def timesteps(self, steps: int, spacing: Spacing) -> list[int]:
        """Up to `steps` distinct timesteps, from the noisiest down."""
        shares = 1 - np.arange(steps) / steps if spacing == "even" else np.interp(np.linspace(0, 1, steps), *_FOCUS)
        return sorted({max(round(share * self.length) - 1, 0) for share in shares}, reverse=True)


def repaint_schedule(timesteps: Sequence[int], jump: int = 1, repeats: int = 0) -> list[int]:
    """The timesteps that a run passes through, ending on CLEAN. A rise is one of RePaint's resampling jumps.

    Every stretch of `jump` steps but the first few is denoised `repeats` times in all. A jump that is longer
    than the run goes back to its start.
    """
    jump = min(jump, len(timesteps) - 1)
    stops = [timesteps[0]]
    for index in range(1, len(timesteps)):
        stops.append(timesteps[index])
        if index >= jump and (len(timesteps) - 1 - index) % jump == 0:
            stops += list(timesteps[index - jump : index + 1]) * (repeats - 1)
    return [*stops, CLEAN]


def calls_at(stops: Sequence[int]) -> tuple[int, ...]:
    """The timestep of each network call on a RePaint schedule."""
    return tuple(t for t, u in pairwise(stops) if u < t)
