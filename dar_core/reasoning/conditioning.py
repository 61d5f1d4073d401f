"""The first stage of a run: the seen map and the target, framed on a predictor's canvas."""

from dataclasses import dataclass

import numpy as np

from dar_core.knowledge.prediction import FrontierPrediction
from dar_core.maps.canvas import Canvas, wall_angle
from dar_core.maps.grid import Cell, Labels, Mask
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import UNKNOWN, Vocabulary
from dar_core.reasoning.settings import Settings
from dar_core.reasoning.targets import Target

_PAPER_ZONE = 100 / 256  # of the canvas's side


def place_canvas(seen: SemanticMap, position: Cell | None, size: int, cell_m: float, settings: Settings) -> Canvas:
    """The paper's crop, rescale and pad, or a window of fixed scale that is turned to lie along the walls."""
    if settings.framing == "fit" and seen.known.any():
        return Canvas.fitted(seen, size, settings.epsilon)
    return Canvas.window(seen, size, cell_m, position, wall_angle(seen))


@dataclass(frozen=True, eq=False)
class Conditioning:
    """All that a map predictor and a guidance term are told."""

    labels: Labels  # the seen map on the canvas, with 255 where it is unknown
    sought: Target
    frontiers: list[FrontierPrediction]  # on the grid of `seen`
    settings: Settings
    seen: SemanticMap
    canvas: Canvas

    @property
    def unknown(self) -> Mask:
        return np.equal(self.labels, UNKNOWN)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.seen.vocabulary

    @property
    def unlabelled(self) -> Mask:
        """The seen cells whose class the prediction tells, because the map does not."""
        return np.zeros(self.labels.shape, bool)

    @property
    def target(self) -> int:
        """The target's label or, for a word, that of the class that says most about it."""
        return self.sought.leading

    @property
    def target_name(self) -> str:
        return self.sought.name

    @property
    def cell_m(self) -> float:
        """The side of a canvas cell."""
        return self.canvas.scale * self.seen.cell_m

    @property
    def zone_side(self) -> float:
        """The side of a frontier's zone, in canvas cells."""
        if self.settings.framing == "fit":
            return _PAPER_ZONE * self.canvas.size
        return self.settings.zone_m / self.cell_m
