"""A denoiser for a large canvas, from overlapping windows (MultiDiffusion; Bar-Tal et al., 2023)."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from dar_core.diffusion.network import Denoise
from dar_core.maps.grid import Box
from dar_core.maps.vocabulary import OUTSIDE


def windowed(denoiser: Callable[[Tensor], Denoise], seen: Tensor, windows: Sequence[Box]) -> Denoise:
    """Where windows overlap, each counts by how far its edge is. A cell that none covers is outside."""
    parts = [(window, denoiser(seen[window])) for window in windows]
    side = len(seen[windows[0]])
    if side == len(seen):
        return parts[0][1]
    inward = torch.arange(side, device=seen.device)
    inward = torch.minimum(inward, inward.flip(0)) + 1.0
    weight, total = torch.outer(inward, inward)[..., None] ** 2, torch.zeros(*seen.shape, 1, device=seen.device)
    for window in windows:
        total[window] += weight

    def denoise(x: Tensor, t: int) -> Tensor:
        probs = torch.zeros_like(x)
        probs[..., OUTSIDE] = total[..., 0] == 0
        for (rows, cols), part in parts:
            probs[:, rows, cols].addcmul_(part(x[:, rows, cols], t), weight / total[rows, cols])
        return probs

    return denoise
