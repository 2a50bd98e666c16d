"""Fits the trees of `story/ranking/trees.py`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from numpy.typing import NDArray
from onnxmltools import convert_lightgbm
from onnxmltools.convert.common.data_types import FloatTensorType

from chatbot.runtime.vectors import Floats

_SHARED = {"objective": "binary", "num_threads": 1, "verbose": -1}


class Candidates(NamedTuple):
    """Of one hop."""

    features: Floats
    labels: NDArray[np.bool_]


def fit_trees(hops: Iterable[Candidates], path: Path, settings: Mapping[str, Any]) -> None:
    """`settings` are LightGBM's."""
    features, labels = (np.concatenate(each) for each in zip(*hops, strict=True))
    trees = lightgbm.train({**_SHARED, **settings}, lightgbm.Dataset(features, labels))
    inputs = [("features", FloatTensorType([None, features.shape[1]]))]
    path.write_bytes(convert_lightgbm(trees, initial_types=inputs, zipmap=False).SerializeToString())
