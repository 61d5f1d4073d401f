"""Map predictors for control experiments. None knows anything of the target: it is as likely on any unseen floor."""

from dataclasses import dataclass

import numpy as np

from dar_core.maps.grid import Field, cells_of
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, OUTSIDE
from dar_core.reasoning.conditioning import Conditioning
from dar_core.reasoning.predictors import Denoised, DiffusionPredictor, Prediction

_FLOOR_SHARE, _FLOOR_PER_TARGET_M2 = 0.5, 30.0


class FlatBelief:
    """Every unknown cell is alike."""

    def predict(self, given: Conditioning) -> Prediction:
        return _from_floor(given, np.full(given.labels.shape, _FLOOR_SHARE))


@dataclass
class FloorOnly:
    """The floor that the network imagines, with no bias."""

    diffusion: DiffusionPredictor

    def predict(self, given: Conditioning) -> Denoised:
        imagined = yield from self.diffusion.predict(given)
        return _from_floor(given, imagined.probs[..., FLOOR])


@dataclass
class TrueLayout:
    """Not fair: it knows where the real floor is."""

    truth: SemanticMap

    def predict(self, given: Conditioning) -> Prediction:
        points = given.seen.to_global(given.canvas.to_map(cells_of(np.ones(given.labels.shape, bool)) + 0.5))  # type: ignore[type-var]
        cells = np.floor(points * given.seen.cell_m / self.truth.cell_m).astype(int)
        within = self.truth.clipped(cells)
        floor = (self.truth.labels[tuple(within.T)] == FLOOR) & (within == cells).all(axis=1)
        return _from_floor(given, floor.reshape(given.labels.shape).astype(float))


def _from_floor(given: Conditioning, floor: Field) -> Prediction:
    probs = np.zeros((*floor.shape, len(given.vocabulary)), np.float32)
    probs[..., OUTSIDE], probs[..., FLOOR] = 1 - floor, floor
    if given.sought.is_class:  # a word's row is blank, which comes to the same
        probs[..., given.target] = floor * given.vocabulary.thing(given.target).area_m2 / _FLOOR_PER_TARGET_M2
    return Prediction(probs)
