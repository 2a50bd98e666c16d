"""Turns the reader's scores into an answer, copied from the facts exactly as they were typed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chatbot.story.encoder import Scores
from chatbot.story.passage import Passage
from chatbot.vectors import Floats

_LONGEST_SPAN = 40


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
    allowed = may_start[:, None] & may_end & (passage.owner[:, None] == passage.owner)
    return np.where(allowed & (length >= 0) & (length < _LONGEST_SPAN), starts[:, None] + ends, -np.inf)


def _span(passage: Passage, edges: Floats) -> tuple[str, float]:
    scores = _span_scores(passage, edges[:, 0], edges[:, 1])
    if not np.isfinite(scores.max()):
        return "", 0.0
    chances = np.exp(scores - scores.max())
    chances /= chances.sum()
    likeliest = np.argsort(-chances, axis=None)[:8]
    spans = [
        (_text(passage, *divmod(at, len(edges))), float(chances.flat[at]))
        for at in likeliest
        if chances.flat[at]
    ]
    best = spans[0][0]
    # The same answer with a word more or less, or mentioned twice, is no rival.
    return best, sum(
        chance for text, chance in spans if text.lower() in best.lower() or best.lower() in text.lower()
    )


def _list(passage: Passage, edges: Floats) -> tuple[str, float]:
    scores = _span_scores(passage, edges[:, 2], edges[:, 3])
    possible = np.isfinite(scores.max(axis=1))
    starts = np.flatnonzero(possible & (edges[:, 2] > 0)).tolist()
    if not starts:
        return _span(passage, edges)
    items: dict[str, str] = {}
    for start, next_start in zip(starts, [*starts[1:], len(edges)], strict=True):
        if np.isfinite(scores[start, :next_start].max()):
            text = _text(passage, start, int(scores[start, :next_start].argmax()))
            items.setdefault(text.lower(), text)
    return ", ".join(items.values()), float(1 / (1 + np.exp(-np.abs(edges[possible, 2]).min())))


def read(passage: Passage, scores: Scores, kinds: Sequence[str]) -> Reading:
    chances = dict(zip(kinds, scores.kinds.tolist(), strict=True))
    del chances["unknown"]
    known = sum(chances.values())
    kind = max(chances, key=chances.__getitem__)
    if kind not in ("span", "list", "bridge"):
        return Reading(kind, kind, known, chances[kind] / known)
    text, chance = (_list if kind == "list" else _span)(passage, scores.edges)
    return Reading(kind, text, known, chance * chances[kind] / known)
