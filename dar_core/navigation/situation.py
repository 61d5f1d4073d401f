"""What a goal policy is told, and what it answers."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from dar_core.errors import InputError
from dar_core.maps.formats.common import MAX_SIDE
from dar_core.maps.frontiers import find_frontiers
from dar_core.maps.grid import Cell
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR
from dar_core.planning.distance_field import DistanceField, Option
from dar_core.planning.free_space import FreeSpace
from dar_core.worlds.world import RADIUS_M

if TYPE_CHECKING:
    from dar_core.reasoning.result import Result


@dataclass(frozen=True, eq=False)
class Situation:
    """What a policy may know. Cells are on `seen`'s grid, whose global cells are those of the pose's frame."""

    seen: SemanticMap
    position: Cell
    target: str
    step: int = 0
    radius_m: float = RADIUS_M

    @cached_property
    def options(self) -> list[Option]:
        """The frontiers that lead the body to room for the target or, once there are none, any that it can look at."""
        frontiers, label = find_frontiers(self.seen), self.seen.vocabulary.find(self.target) or FLOOR
        return self._field(self.radius_m).ways_in(frontiers, label) or self._field(0).reachable(frontiers)

    def _field(self, radius_m: float) -> DistanceField:
        space = FreeSpace(self.seen, radius_m)
        return DistanceField(space, space.start_near(self.position))


@dataclass(frozen=True, eq=False)
class Decision:
    goal: Cell | None  # on the situation's grid, or beyond its edges; None if nothing is left
    why: str = ""
    result: "Result | None" = None  # what was imagined
    fallback: bool = False  # whether another rule had to choose in the policy's place

    def __post_init__(self) -> None:
        try:
            if self.goal is not None:
                row, col = (math.floor(value) for value in self.goal)
                if max(abs(row), abs(col)) > 2 * MAX_SIDE:
                    raise ValueError
                object.__setattr__(self, "goal", (row, col))
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"A goal is a row and a column near the map, or None, not {self.goal!r}.") from None


class GoalPolicy(Protocol):
    """Asked again when the agent nears its goal, moves away from it, finds nothing unknown left there, or has seen a
    few more square metres. A policy whose `watchful` is False goes without the last of these, as the paper's does.
    """

    name: str

    def choose(self, situation: Situation) -> Decision: ...


def ask(policy: GoalPolicy, situation: Situation) -> Decision:
    if not isinstance(decision := policy.choose(situation), Decision):
        raise InputError(f"A policy's `choose` must return a Decision, not {type(decision).__name__}.")
    return decision
