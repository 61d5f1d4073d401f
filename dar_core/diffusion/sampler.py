"""RePaint (Lugmayr et al., 2022) over DDIM steps (Song et al., 2021), for any denoiser.

A step goes from timestep t to timestep s, which the paper writes t − 1. Throughout, x_t = alpha_t x_0 + sigma_t z.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from dar_core.diffusion.encoding import one_hot, to_signal
from dar_core.diffusion.network import Denoise
from dar_core.diffusion.schedule import CLEAN, COOL_BELOW, COOL_OBJECTS_BELOW, Schedule
from dar_core.maps.vocabulary import FIRST_OBJECT, UNKNOWN

Noise = Callable[[], Tensor]  # a new standard Gaussian canvas for every sample


@dataclass(frozen=True)
class Step:
    """One call of the denoiser."""

    t: int
    x: Tensor  # x_t
    x0_probs: Tensor  # class probabilities in x_0
    after_jump: bool


@dataclass(frozen=True)
class Transition:
    """A new x_t, before it is used: the initial noise, or what a step or a resampling jump has made."""

    t: int
    x: Tensor  # (sample, row, col, class)
    is_initial: bool = False
    renewed: float = 1.0  # adding `renewed` × m to x at every transition gives the noise in x the mean m
    x0_probs: Tensor | None = None  # what the denoiser said, if this is a step
    x0_weight: float = 0.0  # adding `x0_weight` × d to x is the same as adding d to `x0_probs`


Guide = Callable[[Transition], Tensor]  # the x to go on with; it may change the transition's in place


def seeded_noise(seed: int, samples: int, shape: Sequence[int], device: torch.device) -> Noise:
    """Each sample has a generator of its own, so its noise is the same in any batch and on any device."""
    seeds = [np.random.SeedSequence([seed, index]).generate_state(1)[0] for index in range(samples)]
    generators = [torch.Generator().manual_seed(int(value)) for value in seeds]

    def draw() -> Tensor:
        noise = torch.empty(samples, *shape)
        for canvas, generator in zip(noise, generators, strict=True):
            canvas.normal_(generator=generator)
        return noise.to(device)

    return draw


def repaint(
    denoise: Denoise,
    schedule: Schedule,
    timesteps: Sequence[int],
    seen: Tensor,
    noise: Noise,
    eta: float = 1.0,
    guides: Sequence[Guide] = (),
    temperature: float = 1.0,
    order: int = 1,
) -> Iterator[Step]:
    """Fill the unknown cells of `seen`, passing through `timesteps`. The last step's `x0_probs` is the result.

    `eta` is the share of DDPM's fresh noise that a step injects: 1 is ancestral sampling and 0 is deterministic.
    `temperature` scales that noise in each channel once its shapes have formed. Below 1, it leaves less speckle.
    `order` 2 carries on the trend of x_0 from the step before, as DPM-Solver++(2M) does (Lu et al., 2022).
    """

    def guided(transition: Transition) -> Tensor:
        for guide in guides:
            transition = replace(transition, x=guide(transition))
        return transition.x

    x = guided(Transition(timesteps[0], noise(), is_initial=True))
    known = torch.nonzero(seen.flatten() != UNKNOWN)[:, 0]  # where the paper's mask m is 0
    x0_known = to_signal(one_hot(seen.flatten()[known], x.shape[-1]))
    is_object = torch.arange(x.shape[-1], device=x.device) >= FIRST_OBJECT
    cool_below = torch.where(is_object, COOL_OBJECTS_BELOW, COOL_BELOW) * schedule.length
    after_jump, before = False, None
    for t, s in pairwise(timesteps):
        (alpha_t, sigma_t), (alpha_s, sigma_s) = schedule.at(t), schedule.at(s)
        if s > t:  # resampling: diffuse forward again
            xt_weight = alpha_s / alpha_t
            x = noise().mul_(math.sqrt(1 - xt_weight**2)).add_(x, alpha=xt_weight)
            x, after_jump, before = guided(Transition(s, x, renewed=sigma_s - xt_weight * sigma_t)), True, None
            continue
        with torch.no_grad():
            x0_probs = denoise(x, t)
        yield Step(t, x, x0_probs, after_jump)
        if s == CLEAN:
            return
        after_jump, z = False, noise()

        # Eq. 5: x_s^known ~ N(alpha_s x_0, sigma_s² I)
        x_known = alpha_s * x0_known + sigma_s * z.flatten(1, 2).index_select(1, known)

        # Eq. 6: x_s^unknown ~ N(mu, std² I), with mu = xt_weight x_t + x0_weight x_0 and x_0 = 2 x0_probs − 1
        std = eta * sigma_s / sigma_t * math.sqrt(1 - (alpha_t / alpha_s) ** 2)
        xt_weight = math.sqrt(sigma_s**2 - std**2) / sigma_t
        x0_weight = alpha_s - xt_weight * alpha_t
        x0, h = x0_probs, math.log(alpha_s / sigma_s * sigma_t / alpha_t)
        if order == 2 and before:
            x0 = x0.lerp(before[0], -h / before[1] / 2)
        before = x0_probs, h
        z.mul_(torch.where(s < cool_below, std * temperature, std))
        x_unknown = z.add_(x, alpha=xt_weight).add_(x0, alpha=2 * x0_weight).sub_(x0_weight)
        x_unknown = guided(Transition(s, x_unknown, False, sigma_s - xt_weight * sigma_t, x0_probs, 2 * x0_weight))

        # Eq. 7: x_s = (1 − m) x_s^known + m x_s^unknown
        x = x_unknown.flatten(1, 2).index_copy_(1, known, x_known).view_as(x)
