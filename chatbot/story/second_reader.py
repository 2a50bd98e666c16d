"""A larger reader, as it was published. It is better on prose, but knows nothing of time or of lists."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from chatbot.locations import CHECKPOINTS
from chatbot.memory.rows import Position
from chatbot.runtime.graphs import open_graph
from chatbot.runtime.vectors import SubwordTable, sigmoid
from chatbot.story.passage import Layout, Passage
from chatbot.story.ranking.retrievers import Query
from chatbot.story.reader import Reading, likely_spans, span_scores
from chatbot.story.reader_config import ReaderConfig
from chatbot.story.slots import with_context
from chatbot.story.view import View

GRAPH = "model.onnx"
MOST_WINDOWS = 16
_OVERLAP = 48


class SecondReader:
    def __init__(self, folder: Path) -> None:
        self._graph = open_graph(folder / GRAPH, is_large=True)
        self._words = SubwordTable(folder, "words.npy", "word-scales.npy")
        self.layout = Layout(self._words.tokenizer, ReaderConfig.load(folder))

    def _passages(self, view: View, query: Query, facts: Sequence[Position]) -> Iterator[Passage]:
        """The short facts together, and each long one on its own, in windows."""
        layout, limit = self.layout, self.layout.config.most_fact_tokens
        sizes = {fact: len(layout.tokens(with_context(view.fact(fact))).ids) for fact in facts}
        if short := [fact for fact in facts if sizes[fact] <= limit]:
            yield layout.passage(view, query, dict.fromkeys(short, 1.0), None)
        windows = [
            (fact, start)
            for fact in facts
            if sizes[fact] > limit
            for start in range(0, sizes[fact] - _OVERLAP, limit - _OVERLAP)
        ]
        for fact, start in windows[:MOST_WINDOWS]:
            yield layout.passage(view, query, {fact: 1.0}, None, start)

    def _read(self, passage: Passage) -> Reading:
        (edges,) = self._graph.run(None, {"words": self._words.rows(passage.ids)[None]})[0]
        # It points at the first token to say that there is no answer.
        odds = edges[0].sum() - np.logaddexp.reduce(span_scores(passage, *edges.T), axis=None)
        unknown = float(sigmoid(odds))
        return Reading({"unknown": unknown, "span": 1 - unknown}, likely_spans(passage, edges, passage.facts))

    def read(self, view: View, query: Query, facts: Sequence[Position]) -> Reading:
        return min(
            map(self._read, self._passages(view, query, facts)), key=lambda each: each.kinds["unknown"]
        )


@cache
def shipped_second_reader() -> SecondReader:
    return SecondReader(CHECKPOINTS / "reader")
