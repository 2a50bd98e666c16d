"""Scores paths through a pack against a question.

Departures from the paper's bilinear score: the question is read in order, with the mention masked; each hop
marks the words that it accounts for, and what is left over counts against the path; a path
may have up to three hops.

Shapes: W words, M mentions, L slots in a masked question, R relations, S steps.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from chatbot.knowledge.features import (
    MATCHES,
    MENTION,
    MENTION_TRAITS,
    PADDING,
    STEP_TRAITS,
    WORD_TRAITS,
    Reply,
)


@dataclass(frozen=True)
class Config:
    vocabulary: int = 1500
    vector: int = 256
    width: int = 96
    reader: int = 64
    pair: int = 24
    value: int = 48
    kind: int = 24
    needs: int = 6
    dropout: float = 0.1
    # How often a whole word, relation, mention or answer is hidden, so that matching must do the work.
    hidden_words: float = 0.1
    hidden_relations: float = 0.15
    hidden_names: float = 0.25


class PathScorer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, width, states = config, config.width, 2 * config.reader
        self.word = nn.Linear(config.vector, width, bias=False)
        self.learned_word = nn.Embedding(config.vocabulary + 1, width, padding_idx=0)
        self.word_traits = nn.Linear(WORD_TRAITS, width)
        self.mention_kind = nn.Linear(config.vector, config.kind, bias=False)
        self.mention = nn.Linear(config.kind + MENTION_TRAITS, width)
        self.rightward = nn.LSTM(width, config.reader, batch_first=True)
        self.leftward = nn.LSTM(width, config.reader, batch_first=True)
        self.per_slot = nn.Linear(states, config.pair + config.value + config.needs)
        self.summary = nn.Linear(2 * states, width)

        self.relation = nn.Linear(config.vector, width, bias=False)
        self.directed = nn.Linear(3 * width, 2 * width)
        self.kind = nn.Linear(config.vector, config.kind, bias=False)
        self.step_traits = nn.Linear(config.kind + STEP_TRAITS, width)
        self.query = nn.Linear(width, config.pair + config.value)
        self.match = nn.Linear(MATCHES, config.pair, bias=False)
        self.pair = nn.Linear(config.pair, 2)
        self.found = nn.Linear(config.value + config.pair + MATCHES, width)
        self.hop = nn.Linear(3 * width, width)
        self.earlier = nn.Linear(width, 2 * width, bias=False)
        self.context = nn.Linear(width, width, bias=False)
        self.path = nn.Linear(width + config.needs + STEP_TRAITS, width)
        self.verdict = nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, len(Reply) + 2))
        self.dropout = nn.Dropout(config.dropout)
        with torch.no_grad():
            self.learned_word.weight *= 0.1
            for layer in (self.word, self.relation, self.kind, self.mention_kind):
                layer.weight *= 10
            self.relation.weight.copy_(self.word.weight)
            self.get_parameter("verdict.2.bias").fill_(-3)

    def _sometimes(self, rows: Tensor, hidden: float) -> Tensor:
        return rows * (torch.rand(len(rows), *[1] * (rows.dim() - 1)) > hidden) if self.training else rows

    def _read(self, words: Tensor, slots: Tensor, mentions: Tensor) -> tuple[Tensor, Tensor]:
        """Each slot in its context [M, L, states], and each masked question as a whole [M, width]."""
        real, masked = slots != PADDING, (slots == MENTION)[:, :, None].float()
        read = self.dropout(functional.embedding(slots, words) + masked * mentions[:, None])
        # Reversing only the real slots keeps the padding last in both directions.
        places = torch.ones_like(slots).cumsum(1) - 1
        mirror = torch.where(real, real.sum(1, keepdim=True) - 1 - places, places)[:, :, None]
        backwards = self.leftward(read.gather(1, mirror.expand_as(read)))[0]
        states = torch.cat([self.rightward(read)[0], backwards.gather(1, mirror.expand_as(backwards))], 2)
        pooled = (states - 2 * (~real)[:, :, None].float()).max(1).values
        return states, torch.tanh(
            self.summary(self.dropout(torch.cat([pooled, (states * masked).sum(1)], 1)))
        )

    def forward(
        self,
        words: Tensor,  # [W, vector]
        word_ids: Tensor,  # [W]
        word_traits: Tensor,  # [W, WORD_TRAITS]
        slots: Tensor,  # [M, L], rows of words
        mentions: Tensor,  # [M, vector]
        mention_traits: Tensor,  # [M, MENTION_TRAITS]
        relations: Tensor,  # [R, vector]
        relation_ids: Tensor,  # [R, 2], its first and last word
        steps: Tensor,  # [S, 5]: mention, relation, backward, parent, grandparent (-1 for none)
        kinds: Tensor,  # [S, vector], the first answer
        matches: Tensor,  # [S, L, MATCHES]
        step_traits: Tensor,  # [S, STEP_TRAITS]
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Each reply's log odds [S, replies]; the log chance that the path goes on, and its log odds [S].

        Last, the log odds that the question asks for all the objects, not just the typical one [S].
        """
        config, (mention, relation, backward) = self.config, (steps[:, 0], steps[:, 1], steps[:, 2])

        def with_ancestors(rows: Tensor, second: Tensor | None = None) -> Tensor:
            """The parent's row plus the grandparent's, which may come from another table."""
            nothing = torch.zeros_like(rows[:1])
            parents = torch.cat([nothing, rows]).index_select(0, steps[:, 3] + 1)
            return parents + torch.cat([nothing, rows if second is None else second]).index_select(
                0, steps[:, 4] + 1
            )

        learned = self._sometimes(self.learned_word(word_ids), config.hidden_words)
        meaning = self._sometimes(self.word(words) + learned, config.hidden_words / 3)
        named = self._sometimes(self.mention_kind(mentions), config.hidden_names)
        states, summary = self._read(
            meaning + self.word_traits(word_traits),
            slots,
            self.mention(torch.cat([named, mention_traits], 1)),
        )
        per_slot = self.per_slot(states).index_select(0, mention)
        keys, values, needs = per_slot.split([config.pair, config.value, config.needs], 2)
        real = (slots != PADDING).float().index_select(0, mention)  # [S, L]

        about = self._sometimes(self.relation(relations), config.hidden_relations)
        ends = self._sometimes(self.learned_word(relation_ids).flatten(1), config.hidden_relations)
        directed = self.directed(torch.cat([about, ends], 1)).reshape(-1, config.width)
        answer = self._sometimes(self.kind(kinds), config.hidden_names)
        step = directed.index_select(0, 2 * relation + backward)
        step = self.dropout(torch.tanh(step + self.step_traits(torch.cat([answer, step_traits], 1))))

        pair_query, value_query = self.query(step).split([config.pair, config.value], 1)
        pairs = torch.relu(keys + pair_query[:, None] + self.match(3 * matches))  # [S, L, pair]
        marks = self.pair(pairs) + (values * value_query[:, None]).sum(2, keepdim=True) / 2
        attention = torch.softmax(marks[:, :, 0] + 30 * (real - 1), 1)[:, :, None]
        found = self.found((attention * torch.cat([values, pairs, matches], 2)).sum(1))
        summary = summary.index_select(0, mention)
        hop = torch.relu(self.hop(torch.cat([found, found * step, summary * step], 1)))

        covered = functional.softplus(marks[:, :, 1])
        left = torch.exp(-covered - with_ancestors(covered)) * real
        unaccounted = torch.log1p((functional.softplus(needs) * left[:, :, None]).sum(1))
        earlier = with_ancestors(*self.earlier(hop).split(config.width, 1))
        path = self.path(torch.cat([hop, unaccounted, step_traits], 1)) + earlier + self.context(summary)
        verdict = self.verdict(torch.relu(path))
        go_on = -functional.softplus(-verdict[:, -1])
        arrived = with_ancestors(go_on)
        return verdict[:, :-2] + arrived[:, None], go_on + arrived, verdict[:, -1], verdict[:, -2]
