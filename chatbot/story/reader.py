"""Reads the chosen facts: what kind of answer they give, and which of their words it is made of."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from chatbot.memory.rows import Position
from chatbot.runtime.vectors import Floats
from chatbot.story.encoder import Encoder, Scores
from chatbot.story.passage import Layout, Passage
from chatbot.story.ranking.retrievers import Query
from chatbot.story.slots import with_context
from chatbot.story.view import View

_LONGEST_SPAN = 40
_SPANS_WEIGHED = 20
_HOP_SAY = 0.4
_NO_END = -1.0  # log odds
_SPARE_WORDS, _WORD_COST = 4, 0.12
_PLAIN_PLACE = re.compile(r"^(?:in|at) (?=(?:the|my|our) )")  # adds nothing to an answer
_TOKENS_AT_ONCE, _FACTS_AT_ONCE = 440, 14


class Span(NamedTuple):
    """Words exactly as they were typed. The offsets are into the fact with its context."""

    fact: Position
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Reading:
    kinds: Mapping[str, float]
    spans: Mapping[Span, float]
    # Each fact's likeliest item and all that are likely, with their chances.
    items: Mapping[Span, float] = field(default_factory=dict)


class Reader(Protocol):
    layout: Layout

    def read(self, view: View, query: Query, facts: Sequence[Position]) -> Reading: ...


def _span(passage: Passage, first: int, last: int) -> Span:
    place, start, end = int(passage.owner[first]), passage.offsets[first][0], passage.offsets[last][1]
    return Span(passage.facts[place], start, end, passage.texts[place][start:end].strip())


def span_scores(passage: Passage, starts: Floats, ends: Floats) -> Floats:
    """(tokens, tokens): minus infinity where no answer can start and end."""
    may_start, may_end = passage.edges()
    length = np.arange(len(starts))[None, :] - np.arange(len(starts))[:, None]
    runs = passage.runs()
    allowed = may_start[:, None] & may_end & (runs[:, None] == runs)
    return np.where(allowed & (length >= 0) & (length < _LONGEST_SPAN), starts[:, None] + ends, -np.inf)


def likely_spans(passage: Passage, edges: Floats, facts: Collection[Position]) -> dict[Span, float]:
    """The chances of the likeliest answers that lie in the given facts."""
    found: dict[Span, float] = defaultdict(float)
    scores = span_scores(passage, edges[:, 0], edges[:, 1])
    if np.isfinite(scores.max()):
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        for at in np.argpartition(-chances, _SPANS_WEIGHED, axis=None)[:_SPANS_WEIGHED].tolist():
            first, last = divmod(at, len(edges))
            if chances[first, last] and passage.facts[passage.owner[first]] in facts:
                found[_span(passage, first, last)] += float(chances[first, last])
    return found


def best_span(spans: Mapping[Span, float]) -> tuple[Span, float]:
    """The likeliest answer, with the edges most likely to leave none of it out: "MHC class I", not "MHC"."""
    chances: dict[str, float] = defaultdict(float)
    for span, chance in spans.items():
        chances[span.text] += chance
    core = max(chances, key=chances.__getitem__).lower()
    # The same answer with a word more or less, or mentioned twice, is no rival.
    forms = {text: chance for text, chance in chances.items() if text.lower() in core or core in text.lower()}
    total = sum(forms.values())

    def worth(answer: str) -> tuple[float, float]:
        words = len(answer.split())
        held = sum(
            chance
            for text, chance in forms.items()
            if _PLAIN_PLACE.sub("", text).strip(".,;:") in answer
            and words - len(text.split()) <= _SPARE_WORDS
        )
        return held / total - _WORD_COST * max(words - len(core.split()), 0), forms[answer]

    text = max(forms, key=worth)
    return max((span for span in spans if span.text == text), key=spans.__getitem__), total


def _items(passage: Passage, edges: Floats) -> Iterator[tuple[Span, float]]:
    scores = span_scores(passage, edges[:, 2], edges[:, 3])
    chances = np.where(np.isfinite(scores.max(axis=1)), (1 + np.tanh(edges[:, 2] / 2)) / 2, 0)
    best = (chances * passage.membership()).argmax(axis=1).tolist()
    starts = sorted({*np.flatnonzero(chances > 0.5).tolist(), *best})
    # Two starts with no likely end between them are one item, marked with and without its first words.
    for first, second in pairwise([*starts]):
        if passage.owner[first] == passage.owner[second] and edges[first:second, 3].max() < _NO_END:
            starts = [each for each in starts if each != min(first, second, key=chances.__getitem__)]
    for start, next_start in zip(starts, [*starts[1:], len(edges)], strict=True):
        if np.isfinite(scores[start, :next_start].max()):
            yield _span(passage, start, int(scores[start, :next_start].argmax())), float(chances[start])


def _batches(encoder: Encoder, view: View, facts: Sequence[Position]) -> Iterator[list[Position]]:
    """As few as will do, of like size."""
    tokens = sum(encoder.layout.size(with_context(view.fact(fact))) for fact in facts)
    count = min(len(facts), 1 + max(tokens // _TOKENS_AT_ONCE, (len(facts) - 1) // _FACTS_AT_ONCE))
    order = sorted(facts, key=view.age)
    for batch in range(count):
        yield order[batch * len(order) // count : (batch + 1) * len(order) // count]


def reading_of(encoder: Encoder, passage: Passage, scores: Scores, chosen: Collection[Position]) -> Reading:
    """What one pass made of the chosen facts."""
    kinds = dict(zip(encoder.kinds, scores.kinds.tolist(), strict=True))
    return Reading(kinds, likely_spans(passage, scores.edges, chosen))


class FirstReader:
    """The story encoder, on the facts alone. The last hop, if its reading is given, has a say too."""

    def __init__(self, encoder: Encoder, in_hop: Reading | None = None) -> None:
        self._encoder, self._in_hop, self.layout = encoder, in_hop, encoder.layout

    def read(self, view: View, query: Query, facts: Sequence[Position]) -> Reading:
        encoder, hop_say = self._encoder, _HOP_SAY if self._in_hop else 0
        opinions = [(self._in_hop, hop_say)] if self._in_hop else []
        items: dict[Span, float] = {}
        for batch in (batches := list(_batches(encoder, view, facts))):
            passage = self.layout.passage(view, query, dict.fromkeys(batch, 1.0), None)
            scores = encoder.score(passage)
            opinions.append((reading_of(encoder, passage, scores, batch), (1 - hop_say) / len(batches)))
            items |= dict(_items(passage, scores.edges))
        spans: dict[Span, float] = defaultdict(float)
        for reading, say in opinions:
            for span, chance in reading.spans.items():
                spans[span] += say * chance
        kinds = {kind: sum(say * reading.kinds[kind] for reading, say in opinions) for kind in encoder.kinds}
        return Reading(kinds, spans, items)
