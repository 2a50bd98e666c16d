"""Static subword vectors: a text's meaning in microseconds, with no encoder."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from chatbot.locations import CHECKPOINTS

Floats = NDArray[np.float32]


class Vectors:
    """A lower-casing WordPiece tokenizer and one vector per piece, whose length is its weight."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._table = np.asarray(np.load(folder / "table.npy", mmap_mode="r"))
        self._scales = np.load(folder / "scales.npy")

    def pieces(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def rows(self, pieces: Sequence[int] | slice = slice(None)) -> Floats:
        rows: Floats = self._table[pieces] * self._scales[pieces][:, None]
        return rows

    def embed(self, text: str) -> Floats:
        """A unit vector, or zeros for a text with no pieces."""
        total: Floats = self.rows(self.pieces(text)).sum(axis=0)
        return total / (np.linalg.norm(total) + np.float32(1e-9))


@cache
def shipped_vectors() -> Vectors:
    return Vectors(CHECKPOINTS / "vectors")
