"""Where a network runs, and in what precision."""

import torch

from dar_core.diffusion.network import Network
from dar_core.errors import InputError


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def device_named(name: str | None) -> torch.device:
    """The device that a user asked for, or the best one."""
    best = torch.device("cpu") if name == "cpu" else best_device()
    if name is not None and name.partition(":")[0] not in ("cpu", best.type):
        raise InputError(f"There is no {name} device here. Use {' or '.join(sorted({'cpu', best.type}))}.")
    return torch.device(name) if name else best


def has_fast_bfloat16(device: torch.device | None = None) -> bool:
    device = device or best_device()
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def for_sampling(network: Network, device: torch.device) -> Network:
    """Move a network to `device`, with its weights (but not its schedule) in the fastest precision there."""
    network.to(device)
    if has_fast_bfloat16(device):
        for weight in network.parameters():
            weight.data = weight.data.bfloat16()
    return network
