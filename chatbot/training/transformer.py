"""A pretrained BERT or RoBERTa layer, frozen but for its norms and low-rank updates."""

from typing import cast

from torch import Tensor, nn
from torch.nn import functional

from chatbot.training.lora import LoRALinear

HEADS = 12
MASKED = -1e4


class Layer(nn.Module):
    def __init__(self, pretrained: nn.Module) -> None:
        super().__init__()

        def linear(name: str) -> nn.Linear:
            return cast(nn.Linear, pretrained.get_submodule(name))

        self.attend = LoRALinear(*(linear(f"attention.self.{name}") for name in ("query", "key", "value")))
        self.mix = LoRALinear(linear("attention.output.dense"))
        self.widen = LoRALinear(linear("intermediate.dense"))
        self.narrow = LoRALinear(linear("output.dense"))
        self.first_norm = cast(nn.LayerNorm, pretrained.get_submodule("attention.output.LayerNorm"))
        self.second_norm = cast(nn.LayerNorm, pretrained.get_submodule("output.LayerNorm"))
        self._head_width = self.mix.weight.shape[0] // HEADS

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        heads = self.attend(states).reshape(states.shape[0], -1, 3 * HEADS, self._head_width).transpose(1, 2)
        query, key, value = (part.contiguous() for part in heads.split(HEADS, dim=1))
        # Written out, this trains faster on a CPU than the fused kernel does.
        affinity = (query * self._head_width**-0.5) @ key.transpose(2, 3)
        attended = (affinity if mask is None else affinity + mask).softmax(3) @ value
        states = self.first_norm(states + self.mix(attended.transpose(1, 2).flatten(2)))
        return cast(Tensor, self.second_norm(states + self.narrow(functional.gelu(self.widen(states)))))


def padding_mask(real: Tensor | None) -> Tensor | None:
    """What a layer adds to its attention, from (batch, tokens) that are not padding."""
    return None if real is None else ~real[:, None, None, :] * MASKED


def quantize(model: nn.Module) -> None:
    """Goes over to int8. Run some passes first, so that the layers know their inputs."""
    for layer in model.modules():
        if isinstance(layer, LoRALinear):
            layer.quantize()
