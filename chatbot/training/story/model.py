"""The story MemNN: one pretrained encoder that serves as both the hops (O) and the reader (R).

Departures from Weston et al. 2014:
- A transformer reads the question and the candidates together, in place of a bag of words.
- The match and write-time features are embeddings added to each token.
- The tournament is soft and may have several winners, so one hop can gather a list.
- The number of hops is learned.

The public encoder stays frozen; only low-rank updates, the features, the norms and the heads are trained.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForQuestionAnswering

from chatbot.story.features import FEATURE_ROWS
from chatbot.training.transformer import MASKED, Layer, padding_mask

ENCODER = "deepset/tinyroberta-squad2"
WIDTH, MOST_FACT_TOKENS = 768, 160


class Scores(NamedTuple):
    facts: Tensor  # (batch, facts) log chance that the hop takes each one
    more: Tensor  # (batch,) logit that another hop must follow
    kinds: Tensor  # (batch, kinds) logits over the answer kinds and the answer vocabulary
    edges: Tensor  # (batch, tokens, 4) logits: a span's start and end, a list item's start and end


class StoryModel(nn.Module):
    words: Tensor
    positions: Tensor

    def __init__(self, kinds: int) -> None:
        super().__init__()
        pretrained = AutoModelForQuestionAnswering.from_pretrained(ENCODER)
        embeddings = pretrained.roberta.embeddings
        positions = embeddings.position_embeddings.weight[2:] + embeddings.token_type_embeddings.weight[0]
        self.register_buffer("words", embeddings.word_embeddings.weight.data, persistent=False)
        self.register_buffer("positions", positions.detach(), persistent=False)
        self.features = nn.Embedding(
            FEATURE_ROWS, WIDTH, padding_idx=0, _weight=torch.zeros(FEATURE_ROWS, WIDTH)
        )
        self.norm: nn.LayerNorm = embeddings.LayerNorm
        self.layers = nn.ModuleList(Layer(layer) for layer in pretrained.roberta.encoder.layer)
        # Every per-token head starts as the encoder's own span head, which already finds answers.
        start, end = pretrained.qa_outputs.weight.data
        self.token_head = nn.Parameter(torch.stack([start / 2, start / 2, start, end, start, end]))
        self.fact_bias = nn.Parameter(torch.tensor([0.0, -1.0]))
        self.item_bias = nn.Parameter(torch.tensor([0.0, 0.0, -2.0, -2.0]))
        self.question_head = nn.Sequential(nn.Linear(2 * WIDTH, 256), nn.GELU(), nn.Linear(256, 1 + kinds))

    def forward(self, words: Tensor, features: Tensor, members: Tensor, real: Tensor | None = None) -> Scores:
        """words (batch, tokens, WIDTH); features (batch, tokens, n); members (batch, facts, tokens)."""
        states = self.norm(words + self.positions[: words.shape[1]] + self.features(features).sum(2))
        mask = padding_mask(real)
        for layer in self.layers:
            states = layer(states, mask)
        tokens = states @ self.token_head.T

        # A fact is as relevant as its best token, measured against the first token, which stands for "none".
        lifted = (tokens[:, :, :2] - tokens[:, :1, :2])[:, None]
        pooled = torch.where(members[..., None], lifted, MASKED).logsumexp(2) + self.fact_bias
        relevant, supersedes = pooled[..., 0], pooled[..., 1]
        # The tournament: newest first, each fact lets through only part of the chance to those before it.
        passed = -functional.softplus(supersedes)
        facts = -functional.softplus(-relevant) + passed.sum(1, keepdim=True) - passed.cumsum(1)

        focus = torch.where(members.float().sum(1) > 0, tokens[..., 2], MASKED).softmax(1)
        overall = self.question_head(torch.cat([states[:, 0], (focus[..., None] * states).sum(1)], 1))
        return Scores(facts, overall[:, 0], overall[:, 1:], tokens[..., 2:] + self.item_bias)
