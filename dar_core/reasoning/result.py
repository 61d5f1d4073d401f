"""What a run yields."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from torch import Tensor

from dar_core.diffusion.sampler import Step
from dar_core.drawable import Drawable
from dar_core.knowledge.prediction import FrontierPrediction
from dar_core.maps.canvas import Canvas
from dar_core.maps.frame import Point
from dar_core.maps.grid import Cell, Field, Labels
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import UNKNOWN
from dar_core.reasoning.places import Place
from dar_core.reasoning.settings import Settings
from dar_core.reasoning.targets import Target

if TYPE_CHECKING:
    from dar_core.reasoning.frontier_scores import FrontierScore


@dataclass(frozen=True)
class Denoising:
    """Network call number `index`. Its maps are on the canvas."""

    index: int
    calls: tuple[int, ...]  # the timestep of every call in the run
    canvas: Canvas
    step: Step
    given: Tensor  # the seen map
    windows: int = 1  # how many the step took for each sample

    def noisy(self, sample: int = 0) -> Labels:
        """The strongest channel of x_t in each cell."""
        return _strongest(self.step.x[sample])

    def channel(self, label: int) -> Field:
        """One channel of the first sample's x_t."""
        return np.asarray(self.step.x[0, ..., label].cpu().numpy())

    def share(self, label: int) -> float:
        """The expected share of the unknown cells that one class takes in x_0."""
        return float(self.step.x0_probs[:, self.given == UNKNOWN, label].mean().nan_to_num())

    def x0(self, sample: int = 0) -> Labels:
        """The likeliest class of x_0 in each cell."""
        given = self.given.cpu().numpy()
        return np.where(given == UNKNOWN, _strongest(self.step.x0_probs[sample]), given)


def _strongest(channels: Tensor) -> Labels:
    return np.asarray(channels.cpu().numpy().argmax(axis=-1), np.uint8)


@dataclass(frozen=True, eq=False, repr=False)
class Result(Drawable):
    """Every grid and cell is on `seen`'s grid."""

    seen: SemanticMap
    target: str
    settings: Settings
    canvas: Canvas
    completed: Labels  # (samples, H, W); seen cells unchanged; 255 beyond the canvas
    belief: Field  # each cell's chance of holding the target
    frontiers: list[FrontierPrediction]
    zone_m: float  # side of each frontier's zone
    position: Cell  # where the path starts
    goal: Cell | None
    path: list[Cell]
    explanation: str  # one sentence on why this goal, and then the notes
    notes: tuple[str, ...] = ()  # whatever was done otherwise than asked
    sought: Target | None = None  # the target's row of the matrix
    scores: tuple["FrontierScore", ...] = ()  # of the frontiers that were weighed
    places: tuple[Place, ...] = ()  # to look at on seen ground, likeliest first
    route: list[Cell] = field(default_factory=list)  # from the position through all the places
    obstacles: Labels | None = (
        None  # on a finished map with no labels: `completed`, with the obstacles' classes imagined
    )

    def __repr__(self) -> str:
        return (
            f"<Result: {self.target}, {len(self.completed)} samples, {len(self.frontiers)} frontiers, goal {self.goal}>"
        )

    @property
    def goal_m(self) -> Point | None:
        """The goal as (x, y), in the map's own metres and frame."""
        return self.goal and self.seen.metres(self.goal)

    @property
    def relative_belief(self) -> Labels:
        """The belief, but for targets that have been seen, scaled so that its peak is 255."""
        return np.asarray(self._open_belief * (255 / self.peak_belief), np.uint8)

    @property
    def peak_belief(self) -> float:
        """What 255 stands for in `relative_belief`."""
        return max(float(self._open_belief.max()), 1e-4)

    @property
    def _open_belief(self) -> Field:
        return np.asarray(self.belief * (self.seen.labels != self.seen.vocabulary.find(self.target)))

    @property
    def imagined(self) -> Labels:
        """The samples as they are drawn."""
        return self.completed if self.obstacles is None else self.obstacles

    def sample(self, index: int = 0) -> SemanticMap:
        """One completion as a map of its own."""
        return replace(self.seen, labels=self.completed[index], position=self.position, opaque=None, rooms=None)
