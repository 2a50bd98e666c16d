"""Runs the exported story model on one passage."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from chatbot.runtime import open_graph
from chatbot.story.passage import Layout, Passage
from chatbot.vectors import Floats


@dataclass(frozen=True)
class Scores:
    facts: Floats  # (facts,) the chance that a hop takes each one
    more: float  # the chance that another hop must follow
    kinds: Floats  # (kinds,) chances
    edges: Floats  # (tokens, 4) logits: a span's start and end, a list item's start and end


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._graph = open_graph(folder / "model.onnx")
        self.kinds: list[str] = json.loads(self._graph.get_modelmeta().custom_metadata_map["kinds"])
        self.layout = Layout(Tokenizer.from_file(str(folder / "tokenizer.json")))
        self._words = np.asarray(np.load(folder / "words.npy", mmap_mode="r"))
        self._scales = np.load(folder / "word-scales.npy")

    def score(self, passage: Passage) -> Scores:
        inputs = {
            "words": self._words[passage.ids] * self._scales[passage.ids, None],
            "features": passage.features,
            "members": passage.membership(),
        }
        facts, more, kinds, edges = self._graph.run(None, {name: each[None] for name, each in inputs.items()})
        return Scores(facts[0], float(more[0]), kinds[0], edges[0])
