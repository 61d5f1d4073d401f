"""Where a walk's extra metres went. A step wastes its length, less how much nearer it got by the true shortest way."""

import math
from collections.abc import Mapping

from dar_core.navigation.agent import State

PARTS = EXPLORING, APPROACHING, RECOVERING = "exploring", "approaching", "recovering"
BY_HAND = "by hand"
PROGRESS = NEARER, ASIDE, AWAY = "nearer", "aside", "away"
_PART_OF = {State.APPROACH: APPROACHING, State.RECOVER: RECOVERING}


def with_step(waste_m: Mapping[str, float], state: State | None, length_m: float, nearer_m: float) -> dict[str, float]:
    """The waste after one more step. With no `state`, it was taken by hand."""
    if not length_m or not math.isfinite(nearer_m):
        return dict(waste_m)
    part = _PART_OF.get(state, EXPLORING) if state else BY_HAND
    return {**waste_m, part: waste_m.get(part, 0.0) + length_m - nearer_m}


def progress(length_m: float, nearer_m: float) -> str | None:
    """One of PROGRESS, for a step that moved."""
    if not length_m or not math.isfinite(nearer_m):
        return None
    return NEARER if nearer_m >= length_m / 2 else AWAY if nearer_m < -length_m / 4 else ASIDE


def describe(waste_m: Mapping[str, float]) -> str:
    return "Wasted " + ", ".join(f"{max(metres, 0):.1f} m {part}" for part, metres in waste_m.items()) + "."
