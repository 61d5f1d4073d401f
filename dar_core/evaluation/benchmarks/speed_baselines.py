"""The usual ways to write a sampling step and a mapping step, to time ours against."""

from collections.abc import Callable
from importlib import import_module

import numpy as np
import skfmm
import torch
from scipy import ndimage

from dar_core.diffusion.network import Network
from dar_core.maps.grid import Cell
from dar_core.maps.semantic_map import SemanticMap
from dar_core.worlds.world import RADIUS_M, Observation

_SHAPES = [(n, 2 * n, 3 * n, last * n) for n in range(16, 129, 16) for last in (4, 5, 6)]  # widths of a U-Net's levels


def diffusers_repaint(like: Network, samples: int, steps: int) -> tuple[Callable[[], object], int]:
    """diffusers' RePaint loop round an untrained `UNet2DModel`, and how many weights that has.

    It has `like`'s canvas, device, precision and memory format, and as near to its number of weights as can be.
    """
    diffusers = import_module("diffusers")  # only this benchmark needs it

    config, weight = like.config, next(like.parameters())

    def build(widths: tuple[int, ...]) -> torch.nn.Module:
        plain = len(widths) - 1
        return diffusers.UNet2DModel(
            sample_size=config.size,
            in_channels=len(config.classes),
            out_channels=len(config.classes),
            block_out_channels=widths,
            down_block_types=("DownBlock2D",) * plain + ("AttnDownBlock2D",),
            up_block_types=("AttnUpBlock2D",) + ("UpBlock2D",) * plain,
            layers_per_block=1,
            norm_num_groups=8,
            attention_head_dim=32,
        )

    with torch.device("meta"):
        widths = min(_SHAPES, key=lambda widths: abs(weights(build(widths)) - weights(like)))
    unet = torch.nn.Module.to(build(widths).eval(), weight.device, weight.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
    scheduler = diffusers.RePaintScheduler(config.timesteps, eta=1.0)
    shape = (samples, len(config.classes), config.size, config.size)
    known, mask = torch.ones(shape, device=weight.device), torch.rand(shape[2:], device=weight.device).round()

    @torch.no_grad()
    def run() -> object:
        scheduler.set_timesteps(steps, jump_length=1, jump_n_sample=1)
        x = torch.randn(shape, device=weight.device)
        for t in scheduler.timesteps:
            noise = unet(x.to(weight.dtype, memory_format=torch.channels_last), t).sample.float()
            x = scheduler.step(noise, t, x, known, mask).prev_sample
        return x.cpu()

    return run, weights(unet)


def weights(network: torch.nn.Module) -> int:
    return sum(weight.numel() for weight in network.parameters())


class WholeMapPlanner:
    """Projects every depth pixel, and solves the whole map by Fast Marching, at each step.

    Its grid is just the home's, which is the least that a whole map can be.
    """

    def __init__(self, home: SemanticMap, goal: Cell) -> None:
        self._cell_m, self._goal = home.cell_m, goal
        self._explored, self._solid = np.zeros((2, *home.shape), bool)
        self._labels = np.zeros(home.shape, np.uint8)

    def step(self, observation: Observation) -> object:
        depth, pose = observation.depth, observation.pose
        rise, swing = observation.camera.slopes(depth.shape)
        height = observation.camera.height_m + rise[:, None] * depth
        points = pose.point + depth[..., None] * (pose.ahead + swing[:, None] * pose.right)
        cells = (points / self._cell_m).astype(int).clip(0, np.subtract(self._solid.shape, 1))
        valid = observation.has_depth
        solid = valid & (height > 0.1) & (height < 1.1)
        self._explored[tuple(cells[valid].T)] = self._solid[tuple(cells[solid].T)] = True
        self._labels[tuple(cells[solid].T)] = observation.labels[solid]
        blocked = ndimage.binary_dilation(self._solid, iterations=int(RADIUS_M / self._cell_m))
        front = np.ma.MaskedArray(np.ones(blocked.shape), blocked)
        front[tuple(slice(at - 1, at + 2) for at in self._goal)] = 1
        front[self._goal] = 0
        return skfmm.distance(front, dx=self._cell_m)
