"""A text as the encoder's subwords, each tied to the word that it is part of."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from chatbot.text.words import informative, term_of, words_of

NO_TERM = -1
_CLAUSE = 12  # tokens to each side of a wanted word
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Tokens:
    """A text as subwords. `terms` has the hashed stem of each one's word, if that word is informative."""

    ids: tuple[int, ...]
    offsets: tuple[tuple[int, int], ...]
    terms: tuple[int, ...]
    spellings: Mapping[int, frozenset[str]]

    def part(self, start: int, limit: int) -> "Tokens":
        kept = slice(start, start + limit)
        return Tokens(self.ids[kept], self.offsets[kept], self.terms[kept], self.spellings)

    def around(self, wanted: Collection[int], limit: int) -> "Tokens":
        """At most `limit` tokens: the clauses that hold a wanted term, then those that they lead to."""
        if len(self.ids) <= limit:
            return self
        counts = Counter(self.terms)
        reach = 1 - np.abs(np.arange(-_CLAUSE, _CLAUSE + 1)) / (_CLAUSE + 1)

        def nearness(terms: Collection[int]) -> NDArray[np.float64]:
            peaks = [(term in terms) / counts[term] for term in self.terms]
            return np.convolve(peaks, reach)[_CLAUSE:-_CLAUSE]

        asked = nearness(wanted)
        linked = nearness({term for term, near in zip(self.terms, asked, strict=True) if near} - {NO_TERM})
        kept = np.sort(np.argsort(-(asked + 0.1 * linked), kind="stable")[:limit]).tolist()
        return Tokens(
            tuple(self.ids[at] for at in kept),
            tuple(self.offsets[at] for at in kept),
            tuple(self.terms[at] for at in kept),
            self.spellings,
        )


def _near_spellings(word: str) -> frozenset[str]:
    """Two words that are one slip of the finger apart share one of these."""
    if len(word) < 4 or len(word) > 20 or not word.isalpha():
        return frozenset()
    return frozenset([word, *(word[:n] + word[n + 1 :] for n in range(1, len(word)) if len(word) > 4)])


@lru_cache(maxsize=1 << 13)
def _term_and_spellings(typed: str) -> tuple[int, frozenset[str]]:
    words = informative(words_of(typed))
    return (term_of(words[0]), _near_spellings(words[0])) if words else (NO_TERM, frozenset())


def tokenise(tokenizer: Tokenizer, full_stop: int, text: str) -> Tokens:
    encoding = tokenizer.encode(" " + text.replace("’", "'"), add_special_tokens=False)
    ids = list(encoding.ids)
    offsets = [(max(start - 1, 0), max(end - 1, 0)) for start, end in encoding.offsets]
    term_at = [NO_TERM] * (len(text) + 1)
    spellings = {}
    for found in _WORD.finditer(text):
        term, near = _term_and_spellings(found[0])
        if term != NO_TERM:
            term_at[found.start() : found.end()] = [term] * len(found[0])
            spellings[term] = near
    terms = [term_at[start] for start, _ in offsets]
    if text[-1:].isalnum():  # the encoder knows sentences by their full stops
        ids, offsets, terms = [*ids, full_stop], [*offsets, (0, 0)], [*terms, NO_TERM]
    return Tokens(tuple(ids), tuple(offsets), tuple(terms), spellings)
