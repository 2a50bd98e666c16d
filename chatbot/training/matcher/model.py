"""The network of `story/matcher.py`, in torch: a pretrained sentence encoder with low-rank updates."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from chatbot.answering.plan import PLANS
from chatbot.story.matcher import COSINE_SCALE, COVER_SCALE, MOST_TOKENS, OFFSET
from chatbot.training.transformer import MASKED, Layer, padding_mask

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, _KEY_WIDTH, _PROBE_WIDTH = 384, 24, 256


class Encodings(NamedTuple):
    """The fields of an `Encoding`, each with a row for each text. Padding has zeros."""

    tokens: Tensor
    weights: Tensor
    vector: Tensor
    keys: Tensor
    probe: Tensor
    plans: Tensor
    wants_ended: Tensor

    def rows(self, wanted: slice | list[int]) -> "Encodings":
        return Encodings(*(field[wanted] for field in self))


def match_all(left: Encodings, right: Encodings, purpose: int) -> Tensor:
    """(left, right) log odds, as `match` gives them."""
    is_real = left.weights[:, purpose] > 0
    is_other = right.weights[:, purpose] > 0
    cosines = left.tokens[is_real] @ right.tokens[is_other].T
    owners = is_other.nonzero()[:, 0].expand_as(cosines)
    nearest = torch.full((len(cosines), len(right.vector)), -1.0).scatter_reduce(1, owners, cosines, "amax")
    weighed = nearest * left.weights[:, purpose][is_real][:, None]
    cover = torch.zeros(len(left.vector), len(right.vector)).index_add(0, is_real.nonzero()[:, 0], weighed)
    keyed = left.keys[:, purpose, 0] @ right.keys[:, purpose, 1].T
    return COSINE_SCALE * left.vector @ right.vector.T + COVER_SCALE * cover + keyed + OFFSET


class MatcherModel(nn.Module):
    words: Tensor
    positions: Tensor

    def __init__(self) -> None:
        super().__init__()
        pretrained = AutoModel.from_pretrained(ENCODER)
        embeddings = pretrained.embeddings
        positions = embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        self.register_buffer("words", embeddings.word_embeddings.weight.data, persistent=False)
        self.register_buffer("positions", positions[:MOST_TOKENS].detach().clone(), persistent=False)
        self.norm: nn.LayerNorm = embeddings.LayerNorm
        self.layers = nn.ModuleList(Layer(layer) for layer in pretrained.encoder.layer)
        self.token_head = nn.Linear(WIDTH, 2)
        self._sizes = [4 * _KEY_WIDTH, _PROBE_WIDTH, len(PLANS), 1]
        self.text_head = nn.Linear(2 * WIDTH, sum(self._sizes))
        nn.init.normal_(self.text_head.weight, std=0.01)

    def forward(self, words: Tensor, real: Tensor | None = None) -> Encodings:
        """words (texts, tokens, WIDTH); real (texts, tokens), where there is padding."""
        states, mask = self.norm(words + self.positions[: words.shape[1]]), padding_mask(real)
        for layer in self.layers:
            states = layer(states, mask)
        weights = self.token_head(states).transpose(1, 2)
        if real is None:
            mean = states.mean(1)
        else:
            states, weights = states * real[..., None], weights + ~real[:, None] * MASKED
            mean = states.sum(1) / real.sum(1, keepdim=True)
        keys, probe, plans, ended = self.text_head(torch.cat([states[:, 0], mean], 1)).split(self._sizes, 1)
        return Encodings(
            functional.normalize(states, dim=2),
            weights.softmax(2),
            functional.normalize(mean, dim=1),
            keys.reshape(-1, 2, 2, _KEY_WIDTH),
            probe / _PROBE_WIDTH**0.5,
            plans.log_softmax(1),
            ended[:, 0],
        )
