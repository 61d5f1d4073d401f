"""The Muon optimiser (Jordan et al., 2024) for convolutions as well as matrices; PyTorch's takes only matrices."""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

from dar_core.diffusion.hardware import has_fast_bfloat16

_MOMENTUM = 0.95
_QUINTIC = (3.4445, -4.7750, 2.0315)
_ADAM_RMS = 0.2  # updates are scaled to AdamW's usual size, so that one learning rate serves both


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, orthogonalised. Weights of one shape go through the iteration together."""

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        by_shape = defaultdict(list)
        for weight in weights:
            by_shape[weight.shape].append(weight)
        super().__init__([{"params": group} for group in by_shape.values()], {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights = group["params"]
            gradients = torch.stack([weight.grad for weight in weights])
            state = self.state[weights[0]]
            momentum = state["momentum"] = state.get("momentum", gradients).lerp(gradients, 1 - _MOMENTUM)
            matrices = _orthogonalised(gradients.lerp(momentum, _MOMENTUM).flatten(2))
            updates = torch.empty_like(gradients).copy_(matrices.reshape(gradients.shape))
            size = group["lr"] * _ADAM_RMS * max(matrices.shape[1:]) ** 0.5
            torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(weights, updates.unbind(), alpha=-size)


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz iterations, which bring every singular value near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    x = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)
    x = x.bfloat16() if has_fast_bfloat16(x.device) else x
    a, b, c = _QUINTIC
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
