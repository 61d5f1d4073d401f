"""Guidance terms, which change each denoising step: the global bias (paper, III-B) and the local bias (III-D)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from dar_core.diffusion.sampler import Guide, Transition
from dar_core.maps.grid import Box, Field, Mask, grow
from dar_core.maps.vocabulary import UNKNOWN
from dar_core.reasoning.conditioning import Conditioning
from dar_core.reasoning.settings import Settings

# Strength 1, by `show_seen`, in units of `_unit`. A network that is shown the seen map is surer of itself,
# and takes more persuading. `dar bench biases` measures the effect.
_GLOBAL_SHIFT, _LOCAL_SHIFT = {True: 0.9, False: 0.6}, {True: 1.25, False: 0.6}
_EARLY, _LATE = 0.5, 2.2  # a stopping bias's gain, before and after the belief is read
_IN_A_ZONE = 1.5  # and more, in a zone, which has few places for an object to form
_SURE = 0.25  # a prediction with this confidence gets the whole local bias
_LIKELY = 0.35  # the chance at which a cell belongs to a piece
_FORMED, _SWOLLEN, _PARED = 0.5, 1.9, 1.2  # times a typical piece's area
_PARING = 2.0  # 1 would just take back the step's own pull
_EVERYWHERE = slice(None), slice(None)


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


@dataclass(frozen=True)
class Wish:
    """More of one class, in one part of the canvas."""

    label: int
    zone: Box
    shift: float  # of the noise's mean


@dataclass
class StoppingBias:
    """A sustained bias that draws one object for each wish, at its real size.

    In each sample a wish fades as a piece of its class forms in its zone, and a piece that swells is pared back.
    Since it cannot flood, it can push harder once the belief has been read.
    """

    given: Conditioning
    wishes: Sequence[Wish]
    spread: Tensor | None = None

    def __post_init__(self) -> None:
        self._strengths = np.ones((self.given.settings.samples, len(self.wishes)))
        self._free = self.given.assumed == UNKNOWN

    def __call__(self, step: Transition) -> Tensor:
        x = step.x * self.spread.to(step.x.device) if step.is_initial and self.spread is not None else step.x
        if step.is_initial:
            self._belief_cut = self.given.settings.belief_cut(step.t + 1)
        gain = step.renewed * (_EARLY if step.t >= self._belief_cut else _LATE)
        for label in {wish.label for wish in self.wishes}:
            push = np.zeros(x.shape[:-1], np.float32)
            if step.x0_probs is not None:
                for sample, chance in enumerate(step.x0_probs[..., label].cpu().numpy() * self._free):
                    push[sample] -= _PARING * step.x0_weight * chance * self._review(sample, label, chance)
            means = np.zeros_like(push)
            for wish, strengths in zip(self.wishes, self._strengths.T):
                if wish.label == label:
                    there = means[:, wish.zone[0], wish.zone[1]]
                    np.maximum(there, wish.shift * strengths[:, None, None], out=there)
            x[..., label] += torch.from_numpy((push + gain * means) * self._free).to(x.device)
        return x

    def _review(self, sample: int, label: int, chance: Field) -> Mask:
        """Sets the strength of this class's wishes, and returns the cells by which its pieces are too large."""
        given = self.given
        typical = given.vocabulary.thing(label).area_m2 / given.cell_m**2
        pieces, _ = ndimage.label(chance > _LIKELY)
        sizes, excess = np.bincount(pieces.ravel()) / typical, np.zeros(chance.shape, bool)
        sizes[0] = 0
        for number in np.flatnonzero(sizes > _SWOLLEN):
            piece = pieces == number
            depth = ndimage.gaussian_filter(chance * piece, math.sqrt(typical) / 3)
            excess |= grow(piece) & (depth < np.sort(depth[piece])[-math.ceil(_PARED * typical)])
        sizes[pieces[grow(given.labels == label)]] = 0  # the rest of a seen object is not a new one
        for index, wish in enumerate(self.wishes):
            if wish.label == label:
                self._strengths[sample, index] = max(1 - sizes[pieces[wish.zone]].max(initial=0) / _FORMED, 0)
        return excess


class GlobalBias:
    """Raises the target's channel everywhere or, for a word, those of the classes that it is or stands near."""

    def start(self, given: Conditioning) -> Guide | None:
        settings, pull = given.settings, given.sought.pull
        strength, spread = settings.global_bias * _GLOBAL_SHIFT[settings.show_seen], torch.ones(len(given.vocabulary))
        spread[list(pull)] = settings.bias_spread
        wishes = [Wish(label, _EVERYWHERE, weight * strength * _unit(given, label)) for label, weight in pull.items()]
        return _guide(given, wishes, spread)


class LocalBias:
    """Raises, in each frontier's zone, the channel of the class that the matrix predicts there."""

    def start(self, given: Conditioning) -> Guide | None:
        settings, wishes = given.settings, []
        strength = settings.local_bias * _LOCAL_SHIFT[settings.show_seen] * (_IN_A_ZONE if _stops(settings) else 1)
        for frontier in given.frontiers:
            if frontier.predicted:
                label, sure = given.vocabulary.label(frontier.predicted), min(math.sqrt(frontier.confidence / _SURE), 1)
                zone = given.canvas.square(frontier.position, given.zone_side)
                wishes.append(Wish(label, zone, sure * strength * _unit(given, label)))
        return _guide(given, wishes)


def _guide(given: Conditioning, wishes: Sequence[Wish], spread: Tensor | None = None) -> Guide | None:
    settings = given.settings
    if not (wishes := [wish for wish in wishes if wish.shift]):
        return None
    if _stops(settings):
        return StoppingBias(given, wishes, spread)
    mean = torch.zeros(*given.labels.shape, len(given.vocabulary))
    for wish in wishes:
        mean[wish.zone][..., wish.label].clamp_(min=wish.shift)
    return NoiseBias(mean, spread, settings.sustain_bias)


def _stops(settings: Settings) -> bool:
    return settings.stop_bias and "stop_bias" not in settings.inert


def _unit(given: Conditioning, label: int) -> float:
    """The standard deviation of the noise's mean over one object of this class."""
    return given.cell_m / math.sqrt(given.vocabulary.thing(label).area_m2)
