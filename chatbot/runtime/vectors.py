"""Static subword vectors: a text's meaning in microseconds, with no encoder."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from chatbot.errors import loading
from chatbot.locations import CHECKPOINTS

Floats = NDArray[np.float32]


def sigmoid(log_odds: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chances


class SubwordTable:
    """A tokenizer, and for each of its pieces an int8 row with a scale."""

    def __init__(self, folder: Path, table: str, scales: str) -> None:
        with loading(folder / "tokenizer.json") as path:
            self.tokenizer = Tokenizer.from_file(str(path))
        # Otherwise a typed "</s>" or "[SEP]" would be read as that control token.
        self.tokenizer.encode_special_tokens = True
        pieces = self.tokenizer.get_vocab_size(with_added_tokens=False)
        with loading(folder / table) as path:
            self._table = np.asarray(np.load(path, mmap_mode="r"))
            if len(self._table) < pieces:
                raise ValueError("some pieces have no row")
        with loading(folder / scales) as path:
            self._scales = np.load(path).reshape(len(self._table))

    def rows(self, pieces: Sequence[int] | NDArray[np.int64] | slice = slice(None)) -> Floats:
        rows: Floats = self._table[pieces] * self._scales[pieces][:, None]
        return rows


class Vectors(SubwordTable):
    """A lower-casing WordPiece tokenizer and one vector per piece, whose length is its weight."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "table.npy", "scales.npy")

    def pieces(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def embed(self, text: str) -> Floats:
        """A unit vector, or zeros for a text with no pieces."""
        total: Floats = self.rows(self.pieces(text)).sum(axis=0)
        return total / (np.linalg.norm(total) + np.float32(1e-9))

    def embed_all(self, texts: Sequence[str]) -> Floats:
        """Like `embed`, a row for each text."""
        found = [each.ids for each in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
        totals = np.zeros((len(found), self._table.shape[1]), np.float32)
        for total, pieces in zip(totals, found, strict=True):
            np.dot(self._scales[pieces], self._table[pieces].astype(np.float32), out=total)
        totals /= np.linalg.norm(totals, axis=1, keepdims=True) + np.float32(1e-9)
        return totals


@cache
def shipped_vectors() -> Vectors:
    return Vectors(CHECKPOINTS / "vectors")
