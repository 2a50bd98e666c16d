"""Scores the candidate queries on a table against a question.

Each part of a query (an operation, a column in a role, an order, a condition) attends to the question. The
parts' scores propose a beam of whole queries. Those are scored again with the words that they leave
unaccounted for, against "no query answers this", whose score is 0.

The model also learns which sort of column (salary, birthday, shelf) a title stands for and a token speaks of.
Their agreement is one more match between the two, beside those of spelling and of the static vectors.

Shapes: B questions, L tokens, C columns, P parts, K queries in the beam.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from chatbot.knowledge.tables.features import FILTER_FEATURES, PART_FEATURES, PART_KINDS, WORD_FEATURES
from chatbot.knowledge.tables.profile import COLUMN_FEATURES, MATCHES

NEVER = -1e4
_PAIR_FEATURES = MATCHES + 11
_OVERLAPS = 6


@dataclass(frozen=True)
class Config:
    vocabulary: int = 700
    sorts: int = 200
    vector: int = 256
    width: int = 80
    reader: int = 64
    pair: int = 16
    value: int = 40
    needs: int = 12
    beam: int = 16
    dropout: float = 0.1
    # How often a word's or a column's own meaning is hidden, so that matching must do the work.
    hidden_words: float = 0.08
    hidden_cells: float = 0.4
    hidden_titles: float = 0.08


class Proposals(NamedTuple):
    """The log chances of the heads, filters and implied conditions, and what the second scoring needs."""

    factors: tuple[Tensor, Tensor, Tensor]
    parts: Tensor  # [B, P, width]
    covered: Tensor  # [B, P, L]
    needs: Tensor  # [B, L, needs]
    summary: Tensor  # [B, width]
    is_value: Tensor  # [B, L], the log odds that a statement's token is part of a cell's new text
    token_sorts: Tensor  # [B, L, sorts], log odds
    column_sorts: Tensor  # [B, C, sorts], log chances


def _take(rows: Tensor, indexes: Tensor) -> Tensor:
    """rows[b, indexes[b, ...]] for each b."""
    starts = (torch.ones_like(rows.flatten(1)[:, 0], dtype=torch.long).cumsum(0) - 1) * rows.shape[1]
    flat = (indexes.flatten(1) + starts[:, None]).flatten()
    return rows.flatten(0, 1).index_select(0, flat).reshape(*indexes.shape, *rows.shape[2:])


class QueryScorer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, width, states = config, config.width, 2 * config.reader
        self.word = nn.Linear(config.vector, width, bias=False)
        self.learned_word = nn.Embedding(config.vocabulary + 1, width, padding_idx=0)
        self.word_features = nn.Linear(WORD_FEATURES + 2 * MATCHES + 5, width)
        self.rightward = nn.LSTM(width, config.reader, batch_first=True)
        self.leftward = nn.LSTM(width, config.reader, batch_first=True)
        self.per_token = nn.Linear(states + width, config.pair + 2 * config.value + config.needs + 1)
        self.summary = nn.Linear(states, width)

        self.title = nn.Linear(config.vector, width, bias=False)
        self.cells = nn.Linear(config.vector, width // 4, bias=False)
        self.column = nn.Linear(width // 4 + COLUMN_FEATURES + MATCHES + 1, width)
        self.token_sorts = nn.Linear(states + width, config.sorts)
        self.column_sorts = nn.Sequential(
            nn.Linear(2 * width + width // 4 + COLUMN_FEATURES, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, config.sorts),
        )
        self.sort = nn.Linear(config.sorts, width, bias=False)
        self.agreement = nn.Linear(2, width, bias=False)
        self.sort_needs = nn.Linear(2, config.needs, bias=False)
        self.other = nn.Linear(width, width, bias=False)
        self.kind = nn.Embedding(PART_KINDS, 2 * width)
        self.part_features = nn.Linear(PART_FEATURES, width, bias=False)
        self.query = nn.Linear(width, config.pair + config.value)
        self.match = nn.Linear(_PAIR_FEATURES, config.pair, bias=False)
        self.pair = nn.Linear(config.pair, 2)
        self.found = nn.Linear(config.value + config.pair, width)
        self.part = nn.Linear(2 * width, width)
        self.part_score = nn.Linear(width, 1)
        self.filter_score = nn.Linear(FILTER_FEATURES, width, bias=False)

        self.slots = nn.Parameter(torch.ones(3, width))
        self.whole = nn.Linear(2 * width + config.needs + FILTER_FEATURES + _OVERLAPS + 3, width)
        self.verdict = nn.Sequential(nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, 1))
        self.dropout = nn.Dropout(config.dropout)
        with torch.no_grad():
            self.learned_word.weight *= 0.1
            self.kind.weight *= 0.5
            self.word.weight *= 10
            self.cells.weight *= 5
            for layer in (self.sort, self.agreement, self.sort_needs):
                layer.weight.zero_()
            self.token_sorts.bias.fill_(-7)
            self.title.weight.copy_(self.word.weight)

    def _sometimes(self, rows: Tensor, hidden: float | Tensor) -> Tensor:
        return rows * (torch.rand(*rows.shape[:-1], 1) > hidden) if self.training else rows

    def _read(self, tokens: Tensor, real: Tensor) -> Tensor:
        # Reversing only the real tokens keeps the padding last in both directions.
        places = torch.ones_like(real, dtype=torch.long).cumsum(1) - 1
        mirror = torch.where(real > 0, real.sum(1, keepdim=True).long() - 1 - places, places)
        return torch.cat(
            [self.rightward(tokens)[0], _take(self.leftward(_take(tokens, mirror))[0], mirror)], 2
        )

    def propose(self, inputs: dict[str, Tensor]) -> Proposals:
        config, matches, features = (
            self.config,
            inputs["matches"],
            inputs["word_features"],
        )  # [B, C, L, MATCHES]
        real = features[:, :, 0]
        kind, column, other, value, start, stop = inputs["parts"].unbind(2)

        best = matches[:, 1:].max(1).values
        like_values = inputs["values"] @ inputs["words"].transpose(1, 2)
        # Which sorts of column the token names.
        named_kinds = matches[..., 0].transpose(1, 2) @ inputs["column_features"][:, :, :5]
        hidden = config.hidden_words / 2 + config.hidden_cells * features[:, :, 10:12].amax(2, keepdim=True)
        learned = self._sometimes(self.learned_word(inputs["word_ids"]), config.hidden_words)
        meaning = self._sometimes(self.word(inputs["words"]) + learned, hidden)
        tokens = self.dropout(
            meaning
            + self.word_features(torch.cat([features, best, matches[:, 0], named_kinds.clamp(max=1)], 2))
        )
        states = self._read(tokens, real)
        summary = torch.tanh(self.summary((states + 2 * (real[:, :, None] - 1)).max(1).values))
        sizes = [config.pair, config.value, config.value, config.needs, 1]
        pair_keys, keys, values, needs, is_value = self.per_token(
            read := torch.cat([states, tokens], 2)
        ).split(sizes, 2)

        said = (matches[..., 0].sum(2) / inputs["title_lengths"].clamp(min=1)).clamp(max=1)[:, :, None]
        cells = self._sometimes(self.cells(inputs["columns"][:, :, 1]), config.hidden_cells)
        columns = self._sometimes(self.title(inputs["columns"][:, :, 0]), config.hidden_titles)
        about = [columns, columns[:, :1].expand_as(columns), cells, inputs["column_features"]]
        column_sorts = self.column_sorts(torch.cat(about, 2)).log_softmax(2)
        token_sorts = self.token_sorts(read) + 30 * (real[:, :, None] - 1)
        columns = (
            columns
            + self.sort(column_sorts.exp().detach())
            + self.column(torch.cat([cells, inputs["column_features"], matches.max(2).values, said], 2))
        )
        # Column 0 is the table as a whole, which no part is about.
        is_column = inputs["column_features"].abs().amax(2, keepdim=True).sign()
        spoken_of = torch.sigmoid(token_sorts).detach()
        agreement = (
            (column_sorts.exp().detach() @ spoken_of.transpose(1, 2)) * is_column + 1e-6
        ).sqrt()  # [B, C, L]
        # A token is best accounted for by the column that is most like it.
        likeness = (matches[..., 0] + matches[..., 1] / 2 + matches[..., 3]) * is_column
        leads = [each - each.amax(1, keepdim=True) for each in (agreement, likeness)]
        matches = torch.cat([matches, torch.stack([agreement, *leads], 3)], 3) * is_column[..., None]
        columns = (
            columns + self.agreement(torch.stack([agreement.amax(2), agreement.sum(2)], 2))
        ) * is_column
        needs = needs + self.sort_needs(torch.stack([spoken_of.amax(2).sqrt(), agreement.amax(1)], 2))
        gain, shift = self.kind(kind).split(config.width, 2)
        compared = _take(self.other(columns), other) + _take(self.title(inputs["values"]), value)
        part = torch.tanh(
            (_take(columns, column) + compared) * (1 + gain)
            + shift
            + self.part_features(inputs["part_features"])
        )

        place = (real.cumsum(1) - 1)[:, None]
        before, after, spelt = (
            start[:, :, None] - place,
            place + 1 - stop[:, :, None],
            (stop > 0)[:, :, None].float(),
        )
        inside = ((before <= 0) & (after <= 0)).float()
        around = [
            inside,
            *(spelt * (gap > 0) / gap.clamp(min=1) for gap in (before, after)),
            spelt * (before > 0),
            spelt * (before == 2),
        ]
        others = _take(matches, other)
        pair_features = torch.cat(
            [
                _take(matches, column),
                torch.stack([*around, _take(like_values, value), others[..., 0], others[..., 2]], 3),
            ],
            3,
        )
        pair_query, query = self.query(part).split([config.pair, config.value], 2)
        pairs = torch.relu(
            self.match(3 * pair_features) + pair_keys[:, None] + pair_query[:, :, None]
        )  # [B, P, L, pair]
        attention, covered = (self.pair(pairs) + (query @ keys.transpose(1, 2))[..., None] / 3).unbind(3)
        attention = torch.softmax(attention + 30 * (real[:, None] - 1), 2)
        found = self.found(torch.cat([attention @ values, (attention[..., None] * pairs).sum(2)], 2))
        parts = torch.relu(self.part(torch.cat([found + part, (found + summary[:, None]) * part], 2)))
        is_part = (kind > 0)[:, :, None].float()
        covered = (functional.softplus(covered - 1) + 3 * inside) * is_part
        parts, needs = parts * is_part, functional.softplus(needs) * real[:, :, None]

        # A part earns credit for the words that it accounts for.
        scores = (self.part_score(parts) * is_part + (1 - torch.exp(-covered)) @ needs[:, :, :1])[:, :, 0]
        heads = _take(scores, inputs["heads"]).sum(2) + NEVER * (inputs["heads"][:, :, 0] == 0)
        filters = _take(scores, inputs["filters"]).sum(2) + NEVER * (1 - inputs["filter_features"][:, :, 0])
        filters = (
            filters + (inputs["filter_features"] @ (summary @ self.filter_score.weight)[:, :, None])[:, :, 0]
        )
        is_padding = (inputs["implied"] == 0) & (torch.ones_like(inputs["implied"]).cumsum(1) > 1)
        implied = _take(scores, inputs["implied"]) - 3 * (inputs["implied"] > 0) + NEVER * is_padding
        factors = heads.log_softmax(1), filters.log_softmax(1), implied.log_softmax(1)
        return Proposals(
            factors, parts, covered, needs, summary, is_value[:, :, 0], token_sorts, column_sorts
        )

    def beam(self, factors: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        """The likeliest choices of a head, a filter and an implied condition [B, K, 3]."""
        widths = (8, 5, 4)
        # A factor may have fewer candidates than that; what is added to it is never chosen before them.
        padded = (
            torch.cat([each, NEVER + 0 * each[:, :1].expand(-1, width)], 1)
            for each, width in zip(factors, widths, strict=True)
        )
        (heads, head), (filters, chosen), (implied, extra) = (
            each.topk(width) for each, width in zip(padded, widths, strict=True)
        )
        joint = heads[:, :, None, None] + filters[:, None, :, None] + implied[:, None, None]
        scores, best = joint.flatten(1).topk(self.config.beam)
        places = (best // (widths[1] * widths[2]), best // widths[2] % widths[1], best % widths[2])
        choices = torch.stack(
            [each.gather(1, at) for each, at in zip((head, chosen, extra), places, strict=True)], 2
        )
        return torch.where((scores > NEVER / 2)[:, :, None], choices, -1)

    def score(self, inputs: dict[str, Tensor], proposals: Proposals, choices: Tensor) -> Tensor:
        """The log odds of each choice against "no query" [B, K]. A choice of -1 is padding."""
        head, chosen, implied = choices.clamp(min=0).unbind(2)
        priors = torch.stack(
            [each.gather(1, at) for each, at in zip(proposals.factors, (head, chosen, implied), strict=True)],
            2,
        )
        slots = torch.cat(
            [
                _take(inputs["heads"], head),
                _take(inputs["filters"], chosen),
                inputs["implied"].gather(1, implied)[:, :, None],
            ],
            2,
        )
        uses = torch.zeros_like(proposals.covered[:, None, :, 0]).expand(-1, slots.shape[1], -1)  # [B, K, P]
        of_head, of_rest = (
            uses.scatter(2, each, torch.ones_like(each, dtype=uses.dtype))
            for each in (slots[:, :, :3], slots[:, :, 3:])
        )
        left = torch.exp(-(of_head + of_rest) @ proposals.covered)
        unaccounted = torch.log1p(left @ proposals.needs)
        columns = _take(inputs["parts"][:, :, 1], slots)
        same = ((columns[..., None] == columns[:, :, None]) & (columns[..., None] > 0)).float()
        overlaps = [
            same[:, :, 1, 2],
            same[:, :, 1, 6],
            same[:, :, 2, 6],
            *(same[:, :, at, 3:6].amax(2) for at in (1, 2, 6)),
        ]
        doing, filtering = of_head @ proposals.parts, of_rest @ proposals.parts
        mixed = (
            self.slots[0] * filtering
            + self.slots[1] * proposals.summary[:, None]
            + self.slots[2] * torch.tanh(filtering) * doing / 4
        )
        priors = priors.detach().clamp(min=-20)
        whole = [
            doing,
            mixed,
            unaccounted,
            _take(inputs["filter_features"], chosen),
            torch.stack(overlaps, 2),
            priors / 4,
        ]
        verdict: Tensor = self.verdict(torch.relu(self.whole(torch.cat(whole, 2))))
        return verdict[:, :, 0] + 0.7 * priors.sum(2) - unaccounted[:, :, 0] + NEVER * (choices[:, :, 0] < 0)


class Answering(nn.Module):
    """The scorer as it is exported: one question, with no padding."""

    def __init__(self, scorer: QueryScorer, names: list[str]) -> None:
        super().__init__()
        self.scorer, self._names = scorer, names

    def forward(self, *arrays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        inputs = {name: array[None] for name, array in zip(self._names, arrays, strict=True)}
        proposals = self.scorer.propose(inputs)
        choices = self.scorer.beam(proposals.factors)
        return choices[0], self.scorer.score(inputs, proposals, choices)[0], proposals.is_value[0]
