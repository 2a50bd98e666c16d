"""A frozen linear layer plus a trained low-rank update."""

from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

RANK = 32


def _rows_in_int8(matrix: Tensor) -> tuple[Tensor, Tensor]:
    scales = matrix.abs().amax(1, keepdim=True).clamp_(min=1e-20) / 126
    return (matrix * scales.reciprocal()).round_().to(torch.int8), scales


def _add_product(total: Tensor, rows: Tensor, weight: tuple[Tensor, Tensor]) -> Tensor:
    (rows, row_scales), (columns, column_scales) = _rows_in_int8(rows), weight
    product = torch._int_mm(rows, columns.T).to(total.dtype).mul_(column_scales.T.to(total.dtype))
    return total.addcmul_(product, row_scales)


class _InInt8(torch.autograd.Function):
    """The layer with both of its large products in int8, which processors with VNNI do twice as fast."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, down: Tensor, up: Tensor, bias: Tensor, layer: "Adapted") -> Tensor:
        narrow = states @ down.T
        ctx.save_for_backward(states, narrow, down, up)
        ctx.layer = layer
        return _add_product(torch.addmm(bias, narrow, up.T), states * layer.damping, layer.forward_weight)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (gradient,), (states, narrow, down, up) = gradients, ctx.saved_tensors
        to_narrow = gradient @ up
        to_states = _add_product(to_narrow @ down, gradient, ctx.layer.backward_weight)
        return to_states, to_narrow.T @ states, gradient.T @ narrow, gradient.sum(0), None


class Adapted(nn.Module):
    def __init__(self, *parts: nn.Linear) -> None:
        super().__init__()
        self.weight = torch.cat([part.weight.data for part in parts])
        self.bias = nn.Parameter(torch.cat([part.bias.data for part in parts]))
        outputs, inputs = self.weight.shape
        rank = RANK * min(len(parts), 2)
        self.down = nn.Parameter((torch.rand(rank, inputs) * 2 - 1) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))
        self.peaks = torch.zeros(inputs)  # the largest input seen on each channel while in float32
        self.merged: nn.Parameter | None = None

    def merge(self) -> None:
        self.damping = self.channel_damping()
        self.merged = nn.Parameter(((self.weight + self.up @ self.down) / self.damping).T.contiguous())

    def channel_damping(self) -> Tensor:
        """A few input channels dwarf the rest; int8 is finer if the weights carry part of their size."""
        return (self.peaks.median() / self.peaks).clamp(max=1) ** 0.75

    def quantise(self) -> None:
        self.damping = self.channel_damping().bfloat16()
        self.forward_weight = _rows_in_int8(self.weight / self.damping)
        self.backward_weight = _rows_in_int8(self.weight.T.contiguous())

    def forward(self, states: Tensor) -> Tensor:
        if self.merged is not None:
            return (states * self.damping) @ self.merged + self.bias
        if states.dtype == torch.bfloat16:
            trained = (each.bfloat16() for each in (self.down, self.up, self.bias))
            flat = cast(Any, _InInt8).apply(states.flatten(0, 1), *trained, self)
            return cast(Tensor, flat.unflatten(0, states.shape[:2]))
        self.peaks = torch.maximum(self.peaks, states.detach().abs().amax((0, 1)))
        return functional.linear(states, self.weight, self.bias) + states @ self.down.T @ self.up.T
