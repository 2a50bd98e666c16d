"""The training loop that the 2014 models share."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


def minimise(
    model: nn.Module, loss: Callable[[], Tensor], steps: int, rate: float, clip: float | None = None
) -> None:
    """Adam, with a rate that falls evenly to zero. `loss` draws a new batch on each call."""
    parameters = list(model.parameters())
    optimiser = torch.optim.Adam(parameters, rate, fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * (1 - step / steps)
        optimiser.zero_grad()
        torch.autograd.backward(loss())
        if clip:
            nn.utils.clip_grad_norm_(parameters, clip)
        optimiser.step()
