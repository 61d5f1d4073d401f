"""Map predictors, which complete the seen map on the canvas. Diffusion is one."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from dar_core.diffusion.network import Denoise, Network
from dar_core.diffusion.sampler import Guide, repaint, seeded_noise
from dar_core.diffusion.schedule import Schedule, calls_at
from dar_core.diffusion.windows import windowed
from dar_core.errors import InputError
from dar_core.maps.grid import Field, Labels, Mask
from dar_core.maps.vocabulary import UNKNOWN
from dar_core.reasoning.conditioning import Conditioning
from dar_core.reasoning.result import Denoising
from dar_core.reasoning.weighting import with_small_boost, within_assumptions

_DOUBT = 0.3  # chosen on the tuning homes


@dataclass(frozen=True, eq=False)
class Prediction:
    """Class probabilities, samples, or both, on the canvas. Whichever is left out is made from the other."""

    probs: Field = None  # type: ignore[assignment]  # (row, col, class)
    samples: Labels = None  # type: ignore[assignment]  # (sample, row, col)
    doubt: float = 0.0  # the share of each unsure cell's chance that the belief spreads over all the unknown

    def completed(self, given: Conditioning) -> "Prediction":
        """With both parts, after a check that they fit the canvas."""
        shape, classes = given.labels.shape, len(given.vocabulary)
        probs, samples = (None if part is None else np.asarray(part) for part in (self.probs, self.samples))
        if probs is not None and (probs.shape != (*shape, classes) or not 0 <= probs.min() <= probs.max() <= 1.001):
            raise InputError(f"A prediction's probs must have the shape {(*shape, classes)}, and run from 0 to 1.")
        if samples is None:
            if probs is None:
                raise InputError("A prediction needs probs or samples.")
            samples = probs.argmax(axis=-1)[None]
        if samples.shape[1:] != shape or not np.isin(samples[:, given.unknown], range(classes)).all():
            raise InputError(f"A prediction's samples must each have the shape {shape}, with labels below {classes}.")
        samples = np.where(given.unknown | given.unlabelled, samples, given.labels).astype(np.uint8)
        if probs is None:
            probs = (samples[..., None] == np.arange(classes)).mean(axis=0)
        return Prediction(probs.astype(np.float32, copy=False), samples, self.doubt)

    def belief(self, label: int, unknown: Mask) -> Field:
        """Each unknown cell's chance of a class. Spreading the doubt leaves its expected amount the same."""
        chance = self.probs[..., label] * unknown
        doubted = self.doubt * chance * (1 - chance)
        evenly = doubted.sum() / max(np.count_nonzero(unknown), 1)
        return np.asarray(chance - doubted + unknown * evenly, chance.dtype)


Denoised = Generator[Denoising, None, Prediction]


class MapPredictor(Protocol):
    """It may have a `size` and a `cell_m`, for a canvas other than the checkpoint's."""

    def predict(self, given: Conditioning) -> Prediction | Denoised:
        """A prediction or, from a sampler, a generator that yields each step and returns one."""


class DiffusionPredictor:
    """Our sampler and guidance round a denoiser. Subclass it to bring your own."""

    schedule = Schedule()
    device = torch.device("cpu")
    reads_seen = True  # False if the denoiser learns of the seen map only through RePaint

    def denoiser(self, seen: Tensor, cell_m: float) -> Denoise:
        """For one canvas of labels, the function from x_t and t to each cell's class probabilities in x_0."""
        raise NotImplementedError

    def predict(self, given: Conditioning, guides: Sequence[Guide] = ()) -> Denoised:
        """The samples are the last step's. The probabilities are the mean over the samples and the early steps."""
        settings, seen = given.settings, torch.from_numpy(given.assumed).to(self.device)
        shape, timesteps = (*seen.shape, len(given.vocabulary)), settings.timesteps(self.schedule)
        shown = seen if settings.show_seen else torch.full_like(seen, UNKNOWN)
        denoise = windowed(lambda part: self.denoiser(part, given.cell_m), shown, given.windows)
        belief_cut = settings.belief_cut(self.schedule.length)
        denoise = with_small_boost(within_assumptions(denoise, given, self.device), given, belief_cut, self.device)
        noise = seeded_noise(settings.seed, settings.samples, shape, self.device)
        steps = repaint(
            denoise, self.schedule, timesteps, seen, noise, settings.eta, guides, settings.temperature, settings.order
        )
        labels = torch.from_numpy(np.where(given.unlabelled, np.uint8(UNKNOWN), given.labels)).to(self.device)
        calls, probs, early = calls_at(timesteps), np.zeros(shape, np.float32), 0
        for index, step in enumerate(steps):
            if step.t >= belief_cut:
                early += 1
                probs += (step.x0_probs.mean(dim=0).cpu().numpy() - probs) / early
            yield (record := Denoising(index, calls, given.canvas, step, labels, len(given.windows)))
        return Prediction(probs, np.stack([record.x0(sample) for sample in range(settings.samples)]), _DOUBT)


class NetworkPredictor(DiffusionPredictor):
    """A checkpoint's network."""

    def __init__(self, network: Network, device: torch.device) -> None:
        self._network, self.schedule, self.device = network, network.schedule, device
        self.reads_seen = network.config.architecture == "compact"

    def denoiser(self, seen: Tensor, cell_m: float) -> Denoise:
        return self._network.denoiser(seen, cell_m)
