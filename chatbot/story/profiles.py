"""A text's words and meaning, as the small models see them."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from chatbot.runtime.vectors import Floats, shipped_vectors
from chatbot.text.words import THIRD_PERSON, informative, term_of, words_of

WORD_BUCKETS = 512
_MOST_WORDS = 48


@dataclass(frozen=True, eq=False)
class Profile:
    words: tuple[str, ...]  # the informative ones
    terms: frozenset[int]
    pairs: frozenset[tuple[int, int]]
    vector: Floats
    buckets: tuple[int, ...]  # of all its words, the small ones too
    length: int
    refers_back: bool
    has_digit: bool

    @property
    def form(self) -> tuple[str, ...]:
        """The same for texts that differ only in their numbers."""
        return tuple(filter(str.isalpha, self.words))

    def sketch(self) -> Floats:
        """The vector and a bag of words, for a model to project."""
        sketch = np.zeros(len(self.vector) + WORD_BUCKETS, np.float32)
        sketch[WORD_BUCKETS:] = 4 * self.vector
        sketch[list(self.buckets)] = 1
        return sketch


@lru_cache(maxsize=1 << 13)
def word_meaning(word: str) -> tuple[Floats, float]:
    """Its direction, and a salience of at most 1."""
    vectors = shipped_vectors()
    total = vectors.rows(vectors.pieces(word)).sum(axis=0)
    length = float(np.linalg.norm(total))
    return total / np.float32(length + 1e-9), math.sqrt(min(max(length, 0.2), 1.0))


@lru_cache(maxsize=1 << 12)
def profile_of(text: str) -> Profile:
    words = words_of(text)
    kept = informative(words)
    terms = [*map(term_of, kept)]
    return Profile(
        tuple(kept[:_MOST_WORDS]),
        frozenset(terms),
        frozenset(pairwise(terms)),
        shipped_vectors().embed(text[:4000]),
        tuple({term_of(word) % WORD_BUCKETS for word in words[:_MOST_WORDS] if word.isalpha()}),
        len(words),
        not THIRD_PERSON.isdisjoint(words),
        any(map(str.isdigit, text)),
    )
