"""Turns the reader's scores into an answer, copied from the facts exactly as they were typed."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from chatbot.runtime.vectors import Floats
from chatbot.story.encoder import Scores
from chatbot.story.passage import Passage

_LONGEST_SPAN = 40
_SPANS_WEIGHED = 20
_HOP_SAY = 0.4
_SPARE_WORDS, _WORD_COST = 4, 0.08


@dataclass(frozen=True)
class Reading:
    """The likeliest answer other than "unknown", even where that is likelier still."""

    kind: str
    text: str
    known: float  # the chance that the facts answer the question at all
    chance: float  # and that, if so, this is the answer


def _text(passage: Passage, first: int, last: int) -> str:
    return passage.texts[int(passage.owner[first])][
        passage.offsets[first][0] : passage.offsets[last][1]
    ].strip()


def _span_scores(passage: Passage, starts: Floats, ends: Floats) -> Floats:
    """(tokens, tokens): minus infinity where no answer can start and end."""
    may_start, may_end = passage.edges()
    length = np.arange(len(starts))[None, :] - np.arange(len(starts))[:, None]
    runs = passage.runs()
    allowed = may_start[:, None] & may_end & (runs[:, None] == runs)
    return np.where(allowed & (length >= 0) & (length < _LONGEST_SPAN), starts[:, None] + ends, -np.inf)


def likely_spans(passage: Passage, edges: Floats, facts: Collection[int]) -> dict[str, float]:
    """The chances of the likeliest answers that lie in the given facts."""
    found: dict[str, float] = defaultdict(float)
    scores = _span_scores(passage, edges[:, 0], edges[:, 1])
    if np.isfinite(scores.max()):
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        for at in np.argpartition(-chances, _SPANS_WEIGHED, axis=None)[:_SPANS_WEIGHED].tolist():
            first, last = divmod(at, len(edges))
            if chances[first, last] and passage.facts[passage.owner[first]] in facts:
                found[_text(passage, first, last)] += float(chances[first, last])
    return found


def _span(chances: Mapping[str, float]) -> tuple[str, float]:
    """The likeliest answer, with the edges most likely to leave none of it out: "MHC class I", not "MHC"."""
    if not chances:
        return "", 0.0
    core = max(chances, key=chances.__getitem__)
    # The same answer with a word more or less, or mentioned twice, is no rival.
    forms = {
        text: chance
        for text, chance in chances.items()
        if text.lower() in core.lower() or core.lower() in text.lower()
    }
    total = sum(forms.values())

    def worth(answer: str) -> tuple[float, float]:
        words = len(answer.split())
        held = sum(
            chance
            for text, chance in forms.items()
            if text.strip(".,;:") in answer and words - len(text.split()) <= _SPARE_WORDS
        )
        return held / total - _WORD_COST * max(words - len(core.split()), 0), forms[answer]

    return max(forms, key=worth), total


def _list(passage: Passage, edges: Floats) -> tuple[str, float]:
    scores = _span_scores(passage, edges[:, 2], edges[:, 3])
    possible = np.isfinite(scores.max(axis=1))
    starts = np.flatnonzero(possible & (edges[:, 2] > 0)).tolist()
    if not starts:
        return _span(likely_spans(passage, edges, passage.facts))
    items: dict[str, str] = {}
    for start, next_start in zip(starts, [*starts[1:], len(edges)], strict=True):
        if np.isfinite(scores[start, :next_start].max()):
            text = _text(passage, start, int(scores[start, :next_start].argmax()))
            items.setdefault(text.lower(), text)
    return ", ".join(items.values()), float(1 / (1 + np.exp(-np.abs(edges[possible, 2]).min())))


def read(passage: Passage, scores: Scores, kinds: Sequence[str], glimpsed: Mapping[str, float]) -> Reading:
    """`glimpsed` has the spans that the last hop saw in these facts, with their neighbours around them."""
    chances = dict(zip(kinds, scores.kinds.tolist(), strict=True))
    del chances["unknown"]
    known = sum(chances.values())
    kind = max(chances, key=chances.__getitem__)
    if kind not in ("span", "list", "bridge"):
        return Reading(kind, kind, known, chances[kind] / known)
    if kind == "list":
        text, chance = _list(passage, scores.edges)
    else:
        own = likely_spans(passage, scores.edges, passage.facts)
        text, chance = _span(
            {
                each: (1 - _HOP_SAY) * own.get(each, 0) + _HOP_SAY * glimpsed.get(each, 0)
                for each in [*own, *glimpsed]
            }
        )
    return Reading(kind, text, known, chance * chances[kind] / known)
