"""Weights on what a denoiser says: classes that the assumptions rule out, and small furniture that few steps lose."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dar_core.diffusion.network import Denoise
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, OUTSIDE
from dar_core.reasoning.assumptions import solid
from dar_core.reasoning.conditioning import Conditioning

_NO_CLASS = 0.3  # weighs the chance that furniture has no class, which shares its label with the walls
_SMALL_M2, _CHAIR_BOOST = 0.6, 1.5  # chairs are the most often lost
_AROUND_M = 0.75


def within_assumptions(denoise: Denoise, given: Conditioning, device: torch.device) -> Denoise:
    """What is held as outside is outside, and what is solid is furniture or wall."""
    vocabulary = given.vocabulary
    possible = np.ones((*given.labels.shape, len(vocabulary)), np.float32)
    possible[given.unknown & (given.assumed == OUTSIDE), FLOOR:] = 0
    if given.label_obstacles:
        sizeable = [not vocabulary.thing(label).is_small for label in range(FIRST_OBJECT, len(vocabulary))]
        possible[solid(given.labels, given.assumed, given.cell_m)] = [0, 0, _NO_CLASS, *sizeable]
    if possible.all():
        return denoise
    weights = torch.from_numpy(possible).to(device)
    return lambda x, t: _normalised(denoise(x, t).add(1e-20).mul_(weights))


def with_small_boost(denoise: Denoise, given: Conditioning, below: float, device: torch.device) -> Denoise:
    """Below a timestep, raises a small class where there is less than a piece of it, and lowers it where more."""
    vocabulary, boost = given.vocabulary, given.settings.small_boost
    things = {label: vocabulary.thing(label) for label in range(FIRST_OBJECT, len(vocabulary))}
    small = [label for label, thing in things.items() if thing.area_m2 < _SMALL_M2 and not thing.is_small]
    if not boost or not small:
        return denoise
    side = 2 * int(_AROUND_M / given.cell_m / 4) + 1  # in cells of twice the canvas's
    boosts = torch.tensor(
        [boost * (_CHAIR_BOOST if n == vocabulary.find("chair") else 1) for n in small], device=device
    )
    pieces = torch.tensor([(2 * side * given.cell_m) ** 2 / things[n].area_m2 for n in small], device=device)

    def boosted(x: Tensor, t: int) -> Tensor:
        probs = denoise(x, t)
        if t >= below:
            return probs
        chances = probs[..., small]
        around = functional.avg_pool2d(functional.avg_pool2d(chances.movedim(-1, 1), 2), side, 1, side // 2)
        lack = (1 - around.movedim(1, -1) * pieces).clamp(min=-1)
        gains = functional.interpolate((boosts * lack).exp().movedim(-1, 1), chances.shape[1:3]).movedim(1, -1)
        return _normalised(probs.index_copy(-1, torch.tensor(small, device=device), chances * gains))

    return boosted


def _normalised(probs: Tensor) -> Tensor:
    return probs.div_(probs.sum(dim=-1, keepdim=True))
