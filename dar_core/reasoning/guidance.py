"""Guidance terms, which change each denoising step: the global bias (paper, III-B) and the local bias (III-D)."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from dar_core.diffusion.sampler import Guide, Transition
from dar_core.reasoning.conditioning import Conditioning

# Strength 1, by `show_seen`, in units of `_unit`. A network that is shown the seen map is surer of itself,
# and takes more persuading. `dar bench biases` measures the effect.
_GLOBAL_SHIFT, _LOCAL_SHIFT = {True: 0.9, False: 0.6}, {True: 1.25, False: 0.6}


class GuidanceTerm(Protocol):
    def start(self, given: Conditioning) -> Guide | None:
        """The function that changes each step of this run, or None to leave the run alone."""


@dataclass
class NoiseBias:
    """Gives the initial noise a `mean`, by (row, col, class), and a standard deviation `spread`, by class.

    Each stochastic step or jump swaps some of the noise for new. If `sustained`, the new noise makes up
    the mean that was lost, so the bias acts under any sampler as it does under deterministic DDIM.
    """

    mean: Tensor
    spread: Tensor | None = None
    sustained: bool = True

    def __call__(self, step: Transition) -> Tensor:
        if step.is_initial:
            self.mean = self.mean.to(step.x.device)
            return self.mean + (step.x if self.spread is None else self.spread.to(step.x.device) * step.x)
        return step.x.add_(self.mean, alpha=step.renewed) if self.sustained else step.x


class GlobalBias:
    """Raises the target's channel everywhere or, for a word, those of the classes that it is or stands near."""

    def start(self, given: Conditioning) -> Guide | None:
        settings = given.settings
        if not settings.global_bias:
            return None
        mean, spread = _zeros(given), torch.ones(len(given.vocabulary))
        for label, weight in given.sought.pull.items():
            mean[..., label] = weight * settings.global_bias * _GLOBAL_SHIFT[settings.show_seen] * _unit(given, label)
            spread[label] = settings.bias_spread
        return NoiseBias(mean, spread, settings.sustain_bias)


class LocalBias:
    """Raises, in each frontier's zone, the channel of the class that the matrix predicts there."""

    def start(self, given: Conditioning) -> Guide | None:
        settings, half = given.settings, given.zone_side / 2
        predictions = [(each.position, each.predicted) for each in given.frontiers if each.predicted]
        if not settings.local_bias or not predictions:
            return None
        mean = _zeros(given)
        for position, name in predictions:
            label, centre = given.vocabulary.label(name), given.canvas.to_canvas(np.add(position, 0.5))
            rows, cols = (slice(max(round(at - half), 0), max(round(at + half), 0)) for at in centre)
            mean[rows, cols, label] = settings.local_bias * _LOCAL_SHIFT[settings.show_seen] * _unit(given, label)
        return NoiseBias(mean, None, settings.sustain_bias)


def _zeros(given: Conditioning) -> Tensor:
    return torch.zeros(*given.labels.shape, len(given.vocabulary))


def _unit(given: Conditioning, label: int) -> float:
    """The standard deviation of the noise's mean over one object of this class."""
    return given.cell_m / math.sqrt(given.vocabulary.thing(label).area_m2)
