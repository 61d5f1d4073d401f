"""Named training recipes."""

from dataclasses import dataclass
from typing import Literal

from dar_core.diffusion.network import NetworkConfig


@dataclass(frozen=True)
class Recipe:
    network: NetworkConfig
    optimiser: Literal["muon", "adamw"]
    learning_rate: float
    steps: int
    batch: int
    reuse: int  # how often an example is trained on, each time with new noise and one of eight symmetries
    seed: int = 0
    lidar_share: float = 0.0  # of walks in clean homes, seen by a 2-D lidar
    low_noise_share: float = 0.0  # of timesteps, moved to where small furniture takes shape


PRESETS = {
    "shipped": Recipe(
        NetworkConfig("compact", size=128, cell_m=0.125, widths=(128, 160, 192), blocks=3),
        optimiser="muon",
        learning_rate=2e-3,
        steps=50_000,
        batch=256,
        reuse=8,
    ),
    "wide": Recipe(
        NetworkConfig("compact", size=160, cell_m=0.125, widths=(128, 160, 192), blocks=10),
        optimiser="muon",
        learning_rate=1.5e-3,
        steps=20_000,
        batch=256,
        reuse=8,
        lidar_share=0.4,
        low_noise_share=0.2,
    ),
    "paper": Recipe(
        NetworkConfig("guided", size=256, cell_m=0.0625, widths=(256, 256, 512, 512, 1024, 1024), blocks=2),
        optimiser="adamw",
        learning_rate=1e-4,
        steps=200_000,
        batch=8,
        reuse=1,
    ),
}
