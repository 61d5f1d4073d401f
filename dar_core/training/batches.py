"""Batches, drawn from a pool of recent examples that stays on the training device."""

import math
import signal
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor
from torch.utils.data import DataLoader

from dar_core.training.examples import EXAMPLES_PER_HOME, Example, Examples

_POOL_STEPS = 256  # steps' worth of new examples that the pool holds


class Batch(NamedTuple):
    whole: Tensor
    seen: Tensor
    cell_m: Tensor


def collate(homes: list[list[Example]]) -> Batch:
    whole, seen, cell_m = zip(*(example for home in homes for example in home), strict=True)
    return Batch(torch.from_numpy(np.stack(whole)), torch.from_numpy(np.stack(seen)), torch.tensor(cell_m).float())


def _as_arrays(homes: list[list[Example]]) -> list[np.ndarray]:
    """Arrays reach the trainer through a pipe; tensors would need shared memory, which containers ration."""
    return [part.numpy() for part in collate(homes)]


def _leave_stopping_to_the_trainer(_: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def batches(
    examples: Examples, size: int, reuse: int, first_step: int, accelerator: Accelerator, workers: int
) -> Iterator[tuple[Batch, torch.Generator]]:
    """Each step's whole batch, and the generator for its noise. Both depend only on the seed and the step's number.

    Several processes each make a part of the new examples, and all end up with the same pool.
    """
    device = accelerator.device
    homes_a_step = math.ceil(size / reuse / EXAMPLES_PER_HOME)
    fresh = homes_a_step * EXAMPLES_PER_HOME
    refill_from = max(first_step - _POOL_STEPS + 1, 0)
    mine = math.ceil(homes_a_step / accelerator.num_processes)
    firsts = count(refill_from * homes_a_step + accelerator.process_index * mine, homes_a_step)
    order: Any = (range(first, first + mine) for first in firsts)
    loader = DataLoader(
        examples,
        batch_sampler=order,
        collate_fn=_as_arrays,
        num_workers=workers,
        worker_init_fn=_leave_stopping_to_the_trainer,
    )
    generator = torch.Generator(device)
    pool: list[Tensor] = []
    for step, arrays in enumerate(loader, refill_from):
        new = [accelerator.gather(torch.from_numpy(array).to(device, non_blocking=True))[:fresh] for array in arrays]
        pool = pool or [part.new_empty((_POOL_STEPS * fresh, *part.shape[1:])) for part in new]
        slot = step % _POOL_STEPS * fresh
        for store, part in zip(pool, new, strict=True):
            store[slot : slot + fresh] = part
        if step >= first_step:
            generator.manual_seed(int(np.random.SeedSequence([examples.seed, step]).generate_state(1)[0]))
            chosen = torch.randint(min(step + 1, _POOL_STEPS) * fresh, (size,), generator=generator, device=device)
            whole, seen, cell_m = (store[chosen] for store in pool)
            yield Batch(*_mirrored(torch.stack([whole, seen]), generator), cell_m), generator  # type: ignore[call-arg]


def _mirrored(maps: Tensor, generator: torch.Generator) -> Tensor:
    """Each example under one of the square's eight symmetries."""
    coins = torch.rand(3, maps.shape[1], 1, 1, generator=generator, device=maps.device) < 0.5
    maps = torch.where(coins[0], maps.flip(-1), maps)
    maps = torch.where(coins[1], maps.flip(-2), maps)
    return torch.where(coins[2], maps.transpose(-1, -2), maps).contiguous()
