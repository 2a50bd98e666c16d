"""A small network, in numpy, for the chance that a later fact revises an earlier one."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from chatbot.errors import loading
from chatbot.locations import CHECKPOINTS
from chatbot.runtime.vectors import Floats, sigmoid
from chatbot.story.profiles import Profile

WEIGHTS = "revisions.npz"


class RevisionScorer:
    """Two hidden layers, over each pair's features and projections of its two texts."""

    def __init__(self, folder: Path) -> None:
        with loading(folder / WEIGHTS) as path, np.load(path) as file:
            self._weights: dict[str, Floats] = dict(file)

    def __call__(self, features: Floats, old: Profile, later: Sequence[Profile]) -> Floats:
        weights = self._weights
        one, other = np.broadcast_arrays(
            old.sketch() @ weights["left.weight"].T,
            np.array([each.sketch() for each in later]) @ weights["right.weight"].T,
        )
        states = np.hstack([features, one, other, one * other])
        for layer in ("first", "second"):
            states = np.maximum(states @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"], 0)
        return sigmoid(states @ weights["head.weight"][0] + weights["head.bias"])


@cache
def shipped_revision_scorer() -> RevisionScorer:
    return RevisionScorer(CHECKPOINTS / "ranker")
