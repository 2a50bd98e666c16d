"""A small network that scores pairs of texts from their features, in numpy."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from chatbot.errors import loading
from chatbot.locations import CHECKPOINTS
from chatbot.runtime.vectors import Floats
from chatbot.story.profiles import Profile


def sigmoid(log_odds: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chances


class Scorer:
    """Two hidden layers, over the features and, if it has projections, the sketches of the two texts."""

    def __init__(self, path: Path) -> None:
        with loading(path), np.load(path) as file:
            self._weights: dict[str, Floats] = dict(file)

    def __call__(
        self, features: Floats, left: Sequence[Profile] = (), right: Sequence[Profile] = ()
    ) -> Floats:
        """A chance for each row. `left` and `right` hold a text for each row, or one for all."""
        weights, states = self._weights, features
        if "left.weight" in weights:
            one, other = np.broadcast_arrays(
                np.array([each.sketch() for each in left]) @ weights["left.weight"].T,
                np.array([each.sketch() for each in right]) @ weights["right.weight"].T,
            )
            states = np.hstack([features, one, other, one * other])
        for layer in ("first", "second"):
            states = np.maximum(states @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"], 0)
        return sigmoid(states @ weights["head.weight"][0] + weights["head.bias"])


@cache
def shipped_scorer(name: str) -> Scorer:
    return Scorer(CHECKPOINTS / "ranker" / f"{name}.npz")
