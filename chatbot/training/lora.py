"""A frozen linear layer plus a trained low-rank update (LoRA).

Unlike peft's, it runs both of its large products in int8, at twice the speed.
"""

from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

RANK = 32


class _Int8Matrix:
    """Seven bits keep the sums from overflowing on processors without VNNI."""

    def __init__(self, weight: Tensor) -> None:
        self._scales = weight.abs().amax(1).clamp(min=1e-20) / 63
        self._packed = torch.ops.onednn.qlinear_prepack(
            (weight / self._scales[:, None]).round().to(torch.int8), None
        )
        self._zeros = torch.zeros(len(weight), dtype=torch.int32)

    def times(self, rows: Tensor) -> Tensor:
        """`rows @ weight.T`"""
        scales = (
            torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-20) / 127
        )
        small = torch.addcmul(torch.tensor(128.5), rows, scales.reciprocal()).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            small,
            1.0,
            128,
            self._packed,
            self._scales,
            self._zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return product.mul_(scales)


class _InInt8(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, states: Tensor, down: Tensor, up: Tensor, bias: Tensor, layer: "LoRALinear"
    ) -> Tensor:
        narrow = states @ down.T
        ctx.save_for_backward(states, narrow, down, up)
        ctx.layer = layer
        return layer.forward_weight.times(states * layer.damping).addmm_(narrow, up.T).add_(bias)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (gradient,), (states, narrow, down, up) = gradients, ctx.saved_tensors
        to_narrow = gradient @ up
        to_states = ctx.layer.backward_weight.times(gradient).addmm_(to_narrow, down)
        return to_states, to_narrow.T @ states, gradient.T @ narrow, gradient.sum(0), None


class LoRALinear(nn.Module):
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
        self.is_quantized = False

    def merge(self) -> None:
        self.damping = self.channel_damping()
        self.merged = nn.Parameter(((self.weight + self.up @ self.down) / self.damping).T.contiguous())

    def channel_damping(self) -> Tensor:
        """A few input channels dwarf the rest; int8 is finer if the weights carry part of their size."""
        return (self.peaks.median() / self.peaks).clamp(max=1) ** 0.75

    def quantize(self) -> None:
        self.damping = self.channel_damping()
        self.forward_weight = _Int8Matrix(self.weight / self.damping)
        self.backward_weight = _Int8Matrix(self.weight.T.contiguous())
        self.is_quantized = True

    def forward(self, states: Tensor) -> Tensor:
        if self.merged is not None:
            return (states * self.damping) @ self.merged + self.bias
        if self.is_quantized:
            flat = cast(Any, _InInt8).apply(states.flatten(0, 1), self.down, self.up, self.bias, self)
            return cast(Tensor, flat.unflatten(0, states.shape[:2]))
        self.peaks = torch.maximum(self.peaks, states.detach().abs().amax((0, 1)))
        return functional.linear(states, self.weight, self.bias) + states @ self.down.T @ self.up.T
