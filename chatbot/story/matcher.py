"""Reads each text on its own, so that a question can be matched with many facts by meaning.

A match is late interaction (Khattab and Zaharia 2020): each token of the one text finds its nearest in the
other. Imported facts are read only once they are candidates, which keeps importing fast.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from chatbot.locations import CHECKPOINTS
from chatbot.runtime.graphs import cores, open_graph
from chatbot.runtime.vectors import Floats, SubwordTable

GRAPH = "model.onnx"
MOST_TOKENS = 80
# What a text's keys are for: as a question and a fact that answers it, or as a fact and one that revises it.
ANSWERS, REVISES = range(2)
# A match's log odds are these times its parts.
COSINE_SCALE, COVER_SCALE, OFFSET = 12.0, 16.0, -15.0
_REMEMBERED = 2048


@dataclass(frozen=True, eq=False)
class Encoding:
    tokens: Floats  # (tokens, width) unit vectors
    weights: Floats  # (2, tokens) how much each token counts, for ANSWERS and for REVISES
    vector: Floats  # (width,) of unit length
    keys: Floats  # (2, 2, key width) by purpose, then by the side that the text is on
    probe: Floats  # added to a question's static vector, it points to the facts that answer it
    plans: Floats  # (plans,) log chances
    wants_ended: Floats  # the log odds that a question asks for facts that no longer hold


class Matches(NamedTuple):
    """Each has a value for each text matched."""

    log_odds: Floats
    cosine: Floats
    cover: Floats  # of the first text's tokens, by their weights
    gap: Floats  # the most that one weighty token lacks


def as_question(text: str, chain: Sequence[str] = ()) -> str:
    """With the facts that it has led to so far."""
    return " ".join([text.rstrip(" ?.!") + "?", *chain])


def token_ids(tokenizer: Tokenizer, text: str) -> list[int]:
    ids: list[int] = tokenizer.encode(text[: 12 * MOST_TOKENS]).ids
    return ids if len(ids) <= MOST_TOKENS else [*ids[: MOST_TOKENS - 1], ids[-1]]


def match(one: Encoding, others: Sequence[Encoding], purpose: int = ANSWERS) -> Matches:
    cosines = np.concatenate([each.tokens for each in others]) @ one.tokens.T
    nearest = np.maximum.reduceat(cosines, [0, *accumulate(len(each.tokens) for each in others[:-1])])
    weights = one.weights[purpose]
    cosine, cover = np.array([each.vector for each in others]) @ one.vector, nearest @ weights
    keyed = np.array([each.keys[purpose, 1] for each in others]) @ one.keys[purpose, 0]
    gap = ((1 - nearest) * weights / weights.max()).max(1)
    return Matches(COSINE_SCALE * cosine + COVER_SCALE * cover + keyed + OFFSET, cosine, cover, gap)


class Matcher:
    def __init__(self, folder: Path) -> None:
        self._graph = open_graph(folder / GRAPH)
        self._words = SubwordTable(folder, "words.npy", "word-scales.npy")
        self._threads = ThreadPoolExecutor(cores())
        self.encode = lru_cache(_REMEMBERED)(self._encode)

    def _encode(self, text: str) -> Encoding:
        """Alone, since int8 would make a text's encoding depend on the others of its batch."""
        words = self._words.rows(token_ids(self._words.tokenizer, text))
        return Encoding(*(each[0] for each in self._graph.run(None, {"words": words[None]})))

    def encode_all(self, texts: Sequence[str]) -> list[Encoding]:
        """A share for each core."""
        count = min(cores(), len(texts))
        shares = [self._threads.submit(list, map(self.encode, texts[at::count])) for at in range(1, count)]
        for text in texts[:: count or 1]:
            self.encode(text)
        for share in shares:
            share.result()
        return [*map(self.encode, texts)]


@cache
def shipped_matcher() -> Matcher:
    return Matcher(CHECKPOINTS / "matcher")
