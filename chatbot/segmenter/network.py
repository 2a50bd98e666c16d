"""Cuts a message, punctuated or not, into statements, questions, requests and small talk."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, compress, islice, pairwise
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from chatbot.errors import loading
from chatbot.locations import CHECKPOINTS
from chatbot.runtime.graphs import open_graph
from chatbot.segmenter.features import CLOSING, TOKEN, WordFeatures, line_ends

# "doubtful" is a few words that may be a note or a keyword question.
Kind = Literal["statement", "question", "doubtful", "request", "small talk"]
Action = Literal["forget", "undo", "wrong", "done", "clear", "help", "remind"]
Label = Literal["statement", "question", "small talk"] | Action
ACTIONS: tuple[Action, ...] = get_args(Action)
LABELS: tuple[Label, ...] = ("statement", "question", "small talk", *ACTIONS)
# A word's outputs: whether a segment ends after it; whether it names a request's subject; each label.
END, SUBJECT, FIRST_LABEL = range(3)
GRAPH, VOCABULARY = "segmenter.onnx", "words.txt"
LONGEST_SEGMENT = 60
WINDOW = 160  # words that the network reads at once

_MARGIN = 16  # words at a window's edge that serve only as context
_BLOCK = 4096  # words held in memory at once
_CUT_ABOVE, _CUT_AT_MARK_ABOVE = 0.42, 0.12  # after ".", "?" or "!" the network is too cautious
_KIND_CHANGE = 0.15  # a fact and a question left together lose one of the two, so cut between them sooner
_SMALL_TALK_DOUBT = 3.0  # log odds needed against "statement": a lost fact costs most
_REQUEST_DOUBT = 1.0
_DOUBTFUL = (-2.0, 4.0)  # log odds of "question" between which a line with no question mark is taken as both
_SURE_SMALL_TALK = 3.0  # log odds against "question", for a line that ends in a question mark
_CHAT_WORDS, _WORDS_PER_DOUBT = 30, 10  # the more that a message tells, the likelier it is a pasted passage
_EDGE_MARKS = ' \t\r\n.,;:!?"“”'


@dataclass(frozen=True, slots=True)
class Segment:
    text: str
    start: int
    end: int
    kind: Kind
    action: Action | None = None
    """What a request asks for."""
    subject: str = ""
    """The words of a request that say what it concerns, if any do."""


class _Stretch(NamedTuple):
    """A segment before its kind is settled, with the log odds of each other kind against "statement"."""

    start: int
    end: int
    words: int
    question: float
    small_talk: float
    request: float
    action: Action
    subject: str

    def kind(self, question_doubt: float = 0, doubt: float = 0) -> Kind:
        """The doubts are further log odds needed: by a question, and by a request or small talk."""
        if self.request > max(self.question, self.small_talk, _REQUEST_DOUBT + doubt):
            return "request"
        if self.small_talk > max(self.question, _SMALL_TALK_DOUBT + doubt):
            return "small talk"
        return "question" if self.question > question_doubt else "statement"

    def kind_in_line(self, kind: Kind, text: str) -> Kind:
        """The kind of the last segment of a lone line, where a mark or the lack of one says most."""
        if text.endswith("?"):
            chats = kind == "small talk" and self.small_talk > self.question + _SURE_SMALL_TALK
            return kind if chats or kind == "request" else "question"
        unsure = _DOUBTFUL[0] < self.question < _DOUBTFUL[1]
        return "doubtful" if unsure and kind in ("statement", "question") else kind

    def segment(self, text: str, kind: Kind) -> Segment:
        if kind == "request":
            return Segment(text[self.start : self.end], self.start, self.end, kind, self.action, self.subject)
        return Segment(text[self.start : self.end], self.start, self.end, kind)


def _bounded(ends: NDArray[np.float32], start: int, stop: int) -> Iterator[int]:
    """Where the segments in start:stop end, once any that is too long is cut at its likeliest place."""
    while stop - start > LONGEST_SEGMENT:
        shortest = 4
        places = ends[start + shortest - 1 : min(start + LONGEST_SEGMENT, stop - shortest)]
        start += shortest + int(places.argmax())
        yield start
    yield stop


def _stops(
    scores: NDArray[np.float32], forced: NDArray[np.bool_], marked: NDArray[np.bool_], start: int
) -> list[int]:
    """For each segment from `start` on, the index after its last word."""
    ends, statement = scores[:, END], np.exp(scores[:, FIRST_LABEL])
    change = np.abs(np.diff(statement, append=statement[-1]))
    cuts = (ends + _KIND_CHANGE * change > np.where(marked, _CUT_AT_MARK_ABOVE, _CUT_ABOVE)) | forced
    cuts[-1] = True
    found = (np.flatnonzero(cuts[start:]) + start + 1).tolist()
    return [stop for first, last in pairwise([start, *found]) for stop in _bounded(ends, first, last)]


class Segmenter:
    def __init__(self, folder: Path = CHECKPOINTS / "segmenter") -> None:
        self._graph = open_graph(folder / GRAPH)
        with loading(folder / VOCABULARY) as path:
            self._features = WordFeatures(path.read_text(encoding="utf-8").splitlines())
        self._end_marks = self._features(["a.", "a?", "a!"])[:, CLOSING]

    def cut(self, text: str) -> list[Segment]:
        """Segments that cover every word in order. A line break is always a cut."""
        stretches = list(self._stretches(text))
        telling = [place for place, each in enumerate(stretches) if each.kind() == "statement"]
        doubt = max(0, sum(stretches[place].words for place in telling) - _CHAT_WORDS) / _WORDS_PER_DOUBT
        # Questions inside a passage belong to it; those after it are the user's own.
        passage_end = telling[-1] if telling else 0
        kinds = [
            each.kind(doubt if place < passage_end else 0, doubt) for place, each in enumerate(stretches)
        ]
        if len((line := text.strip()).splitlines()) == 1:
            kinds[-1] = stretches[-1].kind_in_line(kinds[-1], line)
        return [each.segment(text, kind) for each, kind in zip(stretches, kinds, strict=True)]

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
            marked = (features[:, CLOSING, None] == self._end_marks).any(1)
            stops = _stops(scores, line_ends(features), marked, done)
            if not closes:
                stops = [stop for stop in stops if stop <= len(tokens) - LONGEST_SEGMENT]
            labels = np.add.reduceat(scores[: stops[-1], FIRST_LABEL:], [done, *stops[:-1]])
            odds = (labels[:, 1:] - labels[:, :1]) / np.diff([done, *stops])[:, None]
            requests, actions = np.logaddexp.reduce(odds[:, 2:], 1), odds[:, 2:].argmax(1)
            for (first, stop), (question, small_talk), request, action in zip(
                pairwise([done, *stops]),
                odds[:, :2].tolist(),
                requests.tolist(),
                actions.tolist(),
                strict=True,
            ):
                end = offsets[stop - 1] + len(tokens[stop - 1].rstrip())
                named = compress(tokens[first:stop], scores[first:stop, SUBJECT] > 0.5) if request > 0 else ()
                subject = "".join(named).strip(_EDGE_MARKS)
                yield _Stretch(
                    offsets[first], end, stop - first, question, small_talk, request, ACTIONS[action], subject
                )
            kept = max(0, stops[-1] - _MARGIN)
            tokens, offset, done = tokens[kept:], offsets[kept], stops[-1] - kept

    def _scores(self, features: NDArray[np.int64]) -> NDArray[np.float32]:
        """Per word: the chances of `END` and `SUBJECT`, then the log chance of each label."""
        width = min(WINDOW, len(features))
        starts = [*range(0, len(features) - width, WINDOW - 2 * _MARGIN), len(features) - width]
        windows = features[np.add.outer(np.arange(width), starts)]
        (read,) = self._graph.run(None, {"features": windows})
        scores = np.empty((len(features), FIRST_LABEL + len(LABELS)), np.float32)
        for window, start in enumerate(starts):
            skipped = _MARGIN if start else 0
            scores[start + skipped : start + width] = read[skipped:, window]
        return scores
