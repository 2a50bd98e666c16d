"""Runs the exported story model on one passage."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chatbot.errors import loading
from chatbot.runtime.graphs import open_graph
from chatbot.runtime.vectors import Floats, SubwordTable
from chatbot.story.passage import Layout, Passage
from chatbot.story.reader_config import ReaderConfig


@dataclass(frozen=True)
class Scores:
    facts: Floats  # (facts,) the chance that a hop takes each one
    more: float  # the chance that another hop must follow
    kinds: Floats  # (kinds,) chances
    edges: Floats  # (tokens, 4) logits: a span's start and end, a list item's start and end


class Encoder:
    def __init__(self, folder: Path) -> None:
        with loading(folder / "model.onnx") as path:
            self._graph = open_graph(path, is_large=True)
            self.kinds: list[str] = json.loads(self._graph.get_modelmeta().custom_metadata_map["kinds"])
        self._words = SubwordTable(folder, "words.npy", "word-scales.npy")
        self.layout = Layout(self._words.tokenizer, ReaderConfig.load(folder))

    def score(self, passage: Passage) -> Scores:
        inputs: dict[str, NDArray[np.generic]] = {
            "words": self._words.rows(passage.ids),
            "features": passage.features,
            "members": passage.membership(),
        }
        facts, more, kinds, edges = self._graph.run(None, {name: each[None] for name, each in inputs.items()})
        return Scores(facts[0], float(more[0]), kinds[0], edges[0])
