"""Boosted trees that give each row of features a chance.

Unlike a network they do not extrapolate, so a memory far larger than any in training is ranked as well.
"""

from functools import cache
from pathlib import Path

import numpy as np

from chatbot.locations import CHECKPOINTS
from chatbot.runtime.graphs import open_graph
from chatbot.runtime.vectors import Floats


class Trees:
    def __init__(self, path: Path) -> None:
        self._graph = open_graph(path)

    def __call__(self, features: Floats) -> Floats:
        rows = np.ascontiguousarray(features, np.float32)
        chances: Floats = self._graph.run(["probabilities"], {"features": rows})[0][:, 1]
        return chances


@cache
def shipped_trees(name: str) -> Trees:
    return Trees(CHECKPOINTS / "ranker" / f"{name}.onnx")
