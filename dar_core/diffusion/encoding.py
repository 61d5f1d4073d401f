"""Labels as the channels that diffuse. Tensors are (batch, row, col, class) throughout."""

import torch
from torch import Tensor


def one_hot(labels: Tensor, classes: int) -> Tensor:
    """True in each cell's own channel. An unknown cell is false in all of them."""
    return labels[..., None] == torch.arange(classes, device=labels.device, dtype=labels.dtype)


def to_signal(probabilities: Tensor) -> Tensor:
    """x_0, which runs from -1 to 1."""
    return 2 * probabilities.float() - 1
