"""The training loop, on Accelerate."""

import copy
import json
import shutil
import time
from collections.abc import Generator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from accelerate import Accelerator

from dar_core.diffusion import checkpoint
from dar_core.diffusion.hardware import has_fast_bfloat16
from dar_core.diffusion.network import Network
from dar_core.errors import InputError
from dar_core.homes.plan import Plan
from dar_core.maps.semantic_map import SemanticMap
from dar_core.training.batches import batches
from dar_core.training.examples import Examples
from dar_core.training.losses import Loss, draw_noise
from dar_core.training.muon import Muon
from dar_core.training.presets import Recipe

_WARM_UP = 200  # steps
_COOL_DOWN = 0.6  # share of the run over which the learning rate falls to nothing
_AVERAGE_DECAY = 0.999
_WEIGHT_DECAY = 0.02
_SAVE_EVERY_S = 120


@dataclass(frozen=True)
class Progress:
    step: int  # steps done
    loss: torch.Tensor  # left on the device: reading it waits for the step
    saved: bool


class Trainer:
    """A run in a folder. If the folder holds one already, it goes on exactly where that stopped."""

    def __init__(
        self,
        recipe: Recipe,
        folder: Path,
        plans: Sequence[Plan] = (),
        homes: Sequence[SemanticMap] = (),
        start_from: Path | None = None,
        compiled: bool = False,
    ) -> None:
        self.recipe, self.folder = recipe, folder
        self.accelerator = accelerator = Accelerator(mixed_precision="bf16" if has_fast_bfloat16() else "no")
        torch.backends.cudnn.benchmark = compiled
        torch.manual_seed(recipe.seed)
        self.network = checkpoint.build(recipe.network).to(accelerator.device)
        if start_from is not None:
            earlier = checkpoint.load(start_from)
            if earlier.config != recipe.network:
                raise InputError(f"{start_from} holds another network than this preset's, so it cannot start the run.")
            self.network.load_state_dict(earlier.state_dict())
        self.average = copy.deepcopy(self.network).requires_grad_(False)
        seed = recipe.seed * accelerator.num_processes + accelerator.process_index
        self._examples = Examples(recipe.network, seed, plans, homes)
        self._optimisers = [accelerator.prepare(optimiser) for optimiser in _optimisers(self.network, recipe)]
        self._loss = accelerator.prepare(Loss(self.network))
        if compiled:
            self._loss.compile(mode="reduce-overhead")
        accelerator.register_for_checkpointing(self.average)
        self._record = {"recipe": json.loads(json.dumps(asdict(recipe))), "plans": len(plans), "homes": len(homes)}
        self.step, self.seconds = 0, 0.0
        self._resume()

    def run(self, workers: int = 0) -> Generator[Progress, None, None]:
        """Train to the recipe's last step. Closing the generator saves the run."""
        recipe, accelerator = self.recipe, self.accelerator
        stream = batches(self._examples, recipe.batch, recipe.reuse, self.step, accelerator.device, workers)
        weights: list[torch.Tensor] = list(self.network.parameters())
        averaged: list[torch.Tensor] = list(self.average.parameters())
        last_save = clock = time.monotonic()
        while self.step < recipe.steps:
            batch, generator = next(stream)
            loss = self._loss(batch, *draw_noise(self.network, recipe.batch, generator))
            accelerator.backward(loss)
            accelerator.clip_grad_norm_(weights, 1.0)
            rate = min((self.step + 1) / _WARM_UP, 1, (1 - self.step / recipe.steps) / _COOL_DOWN)
            for optimiser in self._optimisers:
                for group in optimiser.param_groups:
                    group["lr"] = rate * recipe.learning_rate
                optimiser.step()
                optimiser.zero_grad()
            with torch.no_grad():
                torch._foreach_lerp_(averaged, weights, max(1 - _AVERAGE_DECAY, 9 / (self.step + 10)))
            now = time.monotonic()
            self.step, self.seconds, clock = self.step + 1, self.seconds + now - clock, now
            due = self.step == recipe.steps or now - last_save > _SAVE_EVERY_S
            if due:
                self._save()
                last_save = time.monotonic()
            try:
                yield Progress(self.step, loss.detach().clone(), due)
            except GeneratorExit:
                if not due:
                    self._save()
                raise

    def _save(self) -> None:
        """The record is replaced last, and names the state to use, so a crash while saving loses nothing."""
        state = self.folder / f"state-{self.step}"
        self.accelerator.save_state(str(state))
        if self.accelerator.is_main_process:
            record = {**self._record, "step": self.step, "seconds": round(self.seconds)}
            checkpoint.save(self.average, self.folder / checkpoint.WEIGHTS_NAME, record)
            draft = self.folder / "run.json.part"
            draft.write_text(json.dumps({"version": 1, **record}), encoding="utf-8")
            draft.replace(self.folder / "run.json")
            for old in set(self.folder.glob("state-[0-9]*")) - {state}:
                shutil.rmtree(old)

    def _resume(self) -> None:
        if not (self.folder / "run.json").exists():
            if (self.folder / checkpoint.WEIGHTS_NAME).exists():
                raise InputError(f"{self.folder} holds weights but no run to resume. Choose another folder.")
            return
        record = json.loads((self.folder / "run.json").read_text(encoding="utf-8"))
        was, now = (
            {**entry["recipe"], "plans": entry["plans"], "homes": entry["homes"]} for entry in (record, self._record)
        )
        if changed := [f"{key} was {was[key]}" for key in now if key != "steps" and was[key] != now[key]]:
            raise InputError(f"{self.folder} holds a different run ({'; '.join(changed)}). Choose another folder.")
        self.step, self.seconds = record["step"], record["seconds"]
        self.accelerator.load_state(str(self.folder / f"state-{self.step}"))


def _optimisers(network: Network, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Muon, where the recipe has it, takes the hidden layers' matrices and kernels; AdamW takes the rest."""
    hidden: list[torch.Tensor] = []
    rest: list[torch.Tensor] = []
    for name, weight in network.named_parameters():
        inner = weight.ndim in (2, 4) and not name.startswith(("level", "write")) and ".film." not in name
        (hidden if inner and recipe.optimiser == "muon" else rest).append(weight)
    adam = torch.optim.AdamW(rest, recipe.learning_rate, betas=(0.9, 0.99), weight_decay=0.0, fused=True)
    return [adam, Muon(hidden, recipe.learning_rate, _WEIGHT_DECAY)] if hidden else [adam]
