"""Cuts a message, punctuated or not, into statements, questions and small talk."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chatbot.errors import loading
from chatbot.locations import CHECKPOINTS
from chatbot.runtime.graphs import open_graph
from chatbot.segmenter.features import TOKEN, WordFeatures, line_ends

Kind = Literal["statement", "question", "small talk"]
KINDS: tuple[Kind, ...] = ("statement", "question", "small talk")
GRAPH, VOCABULARY = "segmenter.onnx", "words.txt"
LONGEST_SEGMENT = 60
WINDOW = 160  # words that the network reads at once

_MARGIN = 16  # words at a window's edge that serve only as context
_BLOCK = 4096  # words held in memory at once
_CUT_ABOVE = 0.5
_KIND_CHANGE = 0.15  # a fact and a question left together lose one of the two, so cut between them sooner
_SMALL_TALK_DOUBT = 1.5  # log odds needed against "statement": a lost fact costs most
_CHAT_WORDS, _WORDS_PER_DOUBT = 30, 10  # the more that a message tells, the likelier it is a pasted passage


@dataclass(frozen=True, slots=True)
class Segment:
    text: str
    start: int
    end: int
    kind: Kind


class _Stretch(NamedTuple):
    """A segment before its kind is settled, with the log odds of each other kind against "statement"."""

    start: int
    end: int
    words: int
    question: float
    small_talk: float

    def kind(self, question_doubt: float = 0, small_talk_doubt: float = 0) -> Kind:
        if self.small_talk > self.question:
            return "small talk" if self.small_talk > _SMALL_TALK_DOUBT + small_talk_doubt else "statement"
        return "question" if self.question > question_doubt else "statement"


def _bounded(ends: NDArray[np.float32], start: int, stop: int) -> Iterator[int]:
    """Where the segments in start:stop end, once any that is too long is cut at its likeliest place."""
    while stop - start > LONGEST_SEGMENT:
        shortest = 4
        places = ends[start + shortest - 1 : min(start + LONGEST_SEGMENT, stop - shortest)]
        start += shortest + int(places.argmax())
        yield start
    yield stop


def _stops(scores: NDArray[np.float32], forced: NDArray[np.bool_], start: int) -> list[int]:
    """For each segment from `start` on, the index after its last word."""
    ends, statement = scores[:, 0], np.exp(scores[:, 1])
    change = np.abs(np.diff(statement, append=statement[-1]))
    cuts = (ends + _KIND_CHANGE * change > _CUT_ABOVE) | forced
    cuts[-1] = True
    found = (np.flatnonzero(cuts[start:]) + start + 1).tolist()
    return [stop for first, last in pairwise([start, *found]) for stop in _bounded(ends, first, last)]


class Segmenter:
    def __init__(self, folder: Path = CHECKPOINTS / "segmenter") -> None:
        self._graph = open_graph(folder / GRAPH)
        with loading(folder / VOCABULARY) as path:
            self._features = WordFeatures(path.read_text(encoding="utf-8").splitlines())

    def cut(self, text: str) -> list[Segment]:
        """Segments that cover every word in order. A line break is always a cut."""
        stretches = list(self._stretches(text))
        telling = [place for place, each in enumerate(stretches) if each.kind() == "statement"]
        doubt = max(0, sum(stretches[place].words for place in telling) - _CHAT_WORDS) / _WORDS_PER_DOUBT
        # Questions inside a passage belong to it; those after it are the user's own.
        passage_end = telling[-1] if telling else 0
        return [
            Segment(
                text[each.start : each.end],
                each.start,
                each.end,
                each.kind(doubt if place < passage_end else 0, doubt),
            )
            for place, each in enumerate(stretches)
        ]

    def _stretches(self, text: str) -> Iterator[_Stretch]:
        unread = (found[0] for found in TOKEN.finditer(text))
        tokens: list[str] = []
        done = 0  # leading tokens that the last block already settled
        offset = len(text) - len(text.lstrip())
        while fresh := list(islice(unread, _BLOCK)):
            tokens += fresh
            offsets = list(accumulate(map(len, tokens), initial=offset))
            closes = offsets[-1] == len(text)
            features = self._features(tokens, opens=not done, closes=closes)
            scores = self._scores(features)
            stops = _stops(scores, line_ends(features), done)
            if not closes:
                stops = [stop for stop in stops if stop <= len(tokens) - LONGEST_SEGMENT]
            odds = np.add.reduceat(scores[: stops[-1], 2:] - scores[: stops[-1], 1:2], [done, *stops[:-1]])
            for (first, stop), (question, small_talk) in zip(
                pairwise([done, *stops]), odds.tolist(), strict=True
            ):
                end, words = offsets[stop - 1] + len(tokens[stop - 1].rstrip()), stop - first
                yield _Stretch(offsets[first], end, words, question / words, small_talk / words)
            kept = max(0, stops[-1] - _MARGIN)
            tokens, offset, done = tokens[kept:], offsets[kept], stops[-1] - kept

    def _scores(self, features: NDArray[np.int64]) -> NDArray[np.float32]:
        """Per word: the chance that a segment ends after it, then the log chance of each kind."""
        width = min(WINDOW, len(features))
        starts = [*range(0, len(features) - width, WINDOW - 2 * _MARGIN), len(features) - width]
        windows = features[np.add.outer(np.arange(width), starts)]
        (read,) = self._graph.run(None, {"features": windows})
        scores = np.empty((len(features), 1 + len(KINDS)), np.float32)
        for window, start in enumerate(starts):
            skipped = _MARGIN if start else 0
            scores[start + skipped : start + width] = read[skipped:, window]
        return scores
