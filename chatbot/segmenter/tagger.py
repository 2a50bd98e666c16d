"""Marks the dates in a fact or a question, and says what a question asks for.

It reads words as the segmenter does, and is as small, so that every fact can be tagged as it is stored.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chatbot.errors import loading
from chatbot.locations import CHECKPOINTS
from chatbot.runtime.graphs import open_graph
from chatbot.segmenter.features import TOKEN, WordFeatures

# "void" is a date that was moved or called off; "subject" is what a question is about.
Tag = Literal["past", "coming", "routine", "void", "subject"]
TAGS: tuple[Tag, ...] = ("past", "coming", "routine", "void", "subject")
# A word's outputs: whether it begins a span; no tag and each tag; whether its text is a reply; each plan.
REPLY = 2 + len(TAGS)
FIRST_PLAN = REPLY + 1
GRAPH, VOCABULARY = "tagger.onnx", "words.txt"
QUESTION_MARKER = "§ "
MOST_WORDS = 200
_EDGE_MARKS = '.,;:!?()[]"“”'


class Span(NamedTuple):
    start: int
    end: int
    tag: Tag
    pastness: float  # the log odds of "past" against "coming"


def _spans(text: str, tokens: Sequence[str], scores: NDArray[np.float32]) -> Iterator[Span]:
    inside = (scores[:, 1] < np.log(0.5)).tolist()
    if not any(inside):
        return
    starts = np.cumsum([len(text) - len(text.lstrip()), *map(len, tokens)]).tolist()
    first = 0
    for word, stop in enumerate(range(1, len(tokens) + 1)):
        if not inside[word]:
            first = stop
        elif stop == len(tokens) or not inside[stop] or scores[stop, 0] > 0:
            words = text[starts[first] : starts[stop]].rstrip(_EDGE_MARKS + " ")
            start = starts[first] + len(words) - len(words.lstrip(_EDGE_MARKS))
            tags = scores[first:stop, 2:REPLY].mean(0)
            yield Span(start, starts[first] + len(words), TAGS[tags.argmax()], float(tags[0] - tags[1]))
            first = stop


class Tagger:
    def __init__(self, folder: Path = CHECKPOINTS / "tagger") -> None:
        self._graph = open_graph(folder / GRAPH)
        with loading(folder / VOCABULARY) as path:
            self._features = WordFeatures(path.read_text(encoding="utf-8").splitlines())

    def facts(self, texts: Sequence[str]) -> list[list[Span]]:
        """The dates in the first `MOST_WORDS` words of each text."""
        tokens = [TOKEN.findall(text)[:MOST_WORDS] for text in texts]
        by_length = defaultdict(list)
        for place, words in enumerate(tokens):
            by_length[len(words)].append(place)
        found: list[list[Span]] = [[] for _ in texts]
        for places in (places for length, places in by_length.items() if length):
            for place, scores in zip(places, self._scores([tokens[each] for each in places]), strict=True):
                found[place] = [*_spans(texts[place], tokens[place], scores)]
        return found

    def is_reply(self, text: str) -> bool:
        """Whether a statement gives a value without saying of what, as "no it's 4417" does."""
        return bool(self._scores([TOKEN.findall(text)[:MOST_WORDS]])[0, :, REPLY].mean() > 0)

    def question(self, text: str) -> tuple[list[Span], NDArray[np.float32]]:
        """Its spans, and the chance of each plan."""
        tokens = TOKEN.findall(text)[:MOST_WORDS]
        (scores,) = self._scores([[QUESTION_MARKER, *tokens]])
        logits = scores[:, FIRST_PLAN:].mean(0)
        chances = np.exp(logits - logits.max())
        return [*_spans(text, tokens, scores[1:])], chances / chances.sum()

    def _scores(self, texts: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        """(texts, words, outputs), for texts of one length."""
        features = np.stack([self._features(tokens) for tokens in texts], axis=1)
        scores: NDArray[np.float32] = self._graph.run(None, {"features": features})[0].swapaxes(0, 1)
        return scores


@cache
def shipped_tagger() -> Tagger:
    return Tagger()
