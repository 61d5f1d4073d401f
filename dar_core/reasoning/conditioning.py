"""The first stage of a run: the seen map and the target, framed on a predictor's canvas."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dar_core.knowledge.prediction import FrontierPrediction
from dar_core.maps.canvas import Canvas
from dar_core.maps.grid import Box, Labels, Mask
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import OUTSIDE, UNKNOWN, Vocabulary
from dar_core.reasoning import assumptions
from dar_core.reasoning.scorer import Scorer, shipped_scorer
from dar_core.reasoning.settings import Settings
from dar_core.reasoning.targets import Target

_PAPER_ZONE = 100 / 256  # of the canvas's side


@dataclass(frozen=True, eq=False)
class Conditioning:
    """All that a map predictor and a guidance term are told."""

    labels: Labels  # the seen map on the canvas, with 255 where it is unknown
    sought: Target
    frontiers: list[FrontierPrediction]  # on the grid of `seen`
    settings: Settings
    seen: SemanticMap
    canvas: Canvas
    windows: tuple[Box, ...]  # the parts of the canvas that a denoiser sees, one at a time
    label_obstacles: bool = False  # the map is finished, and has no labels
    scorer: Scorer = field(default_factory=shipped_scorer)  # for the goal rule

    @property
    def unknown(self) -> Mask:
        return np.equal(self.labels, UNKNOWN)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.seen.vocabulary

    @cached_property
    def unlabelled(self) -> Mask:
        """The seen cells whose class the prediction tells, because the map does not."""
        if self.label_obstacles:
            return assumptions.furniture(self.labels, self.cell_m)
        return np.zeros(self.labels.shape, bool)

    @cached_property
    def assumed(self) -> Labels:
        """What the sampler holds fixed: the labels, less the unlabelled cells, and with the home's end as outside."""
        labels = np.where(self.unlabelled, np.uint8(UNKNOWN), self.labels)
        if self.label_obstacles:
            labels[assumptions.round_about(self.labels, self.cell_m)] = OUTSIDE
        if self.settings.close_home:
            labels[assumptions.rim(self.labels, self.windows, self.cell_m)] = OUTSIDE
        return labels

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
