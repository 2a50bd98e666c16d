"""What the knowledge network knows of a word, a relation or a name before it reads a question."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from chatbot.knowledge.words import relation_words, respellings, split, terms_of
from chatbot.vectors import Floats, Vectors

# The tokenizer lists whole words from the commonest down, starting here.
_COMMONEST_PIECE = 1996
_LOG_PIECES = math.log(28_600)
_WORDS_OF_A_KIND = 4
SHAPE_TRAITS = 5


class Word(NamedTuple):
    term: int
    vector: Floats
    weight: float
    # From 0 for "the" to 1 for a word that the tokenizer has to spell out.
    rarity: float
    learned_id: int


class Relation(NamedTuple):
    vector: Floats
    words: tuple[Word, ...]


class Kind(NamedTuple):
    """What sort of thing a name is: its meaning, and its shape."""

    vector: Floats
    shape: tuple[float, ...]


class Lexicon:
    """`vocabulary` holds the frequent words, for which the model has learned vectors of its own."""

    def __init__(self, vectors: Vectors, vocabulary: Sequence[str], cached: int = 20_000) -> None:
        self._vectors = vectors
        self._learned = {word: number for number, word in enumerate(vocabulary, 1)}
        self.nothing = np.zeros_like(vectors.rows([0])[0])
        self.word = lru_cache(cached)(self._word)
        self.relation = lru_cache(cached)(self._relation)
        self.kind = lru_cache(cached)(self._kind)
        self.respelt = lru_cache(64)(self._respelt)

    def blend(self, words: Sequence[Word]) -> Floats:
        if len(words) < 2:
            return words[0].vector if words else self.nothing
        return _unit(
            np.dot(np.array([word.weight for word in words], "f4"), [word.vector for word in words])
        )[0]

    def _word(self, word: str) -> Word:
        pieces = self._vectors.pieces(word)
        rarity = 1.0
        if len(pieces) == 1 and word.isascii() and not word.isdigit():
            rarity = math.log(max(1, pieces[0] - _COMMONEST_PIECE)) / _LOG_PIECES
        vector, weight = _unit(self._vectors.rows(pieces).sum(axis=0))
        return Word(terms_of([word])[0], vector, min(weight, 2.0), rarity, self._learned.get(word, 0))

    def _relation(self, relation: str) -> Relation:
        words = tuple(map(self.word, relation_words(relation) or ["of"]))
        return Relation(self.blend(words), words)

    def _kind(self, name: str) -> Kind:
        words = split(name[:200].lower())
        digits = sum(word[0].isdigit() for word in words) / max(1, len(words))
        year = len(name) == 4 and "1000" <= name <= "2100"
        shape = (digits, year, name[:1].isupper(), len(words) == 1, min(len(words), 8) / 4)
        return Kind(self.blend([self.word(word) for word in words[:_WORDS_OF_A_KIND]]), shape)

    def _respelt(self, word: str) -> list[int]:
        return list(dict.fromkeys(terms_of(respellings(word))))


def _unit(vector: Floats) -> tuple[Floats, float]:
    length = math.sqrt(vector.dot(vector))
    return vector * np.float32(1 / (length + 1e-9)), length


class Question:
    """`given` is an entity that the story memory found; it is read as the question's last words."""

    def __init__(self, lexicon: Lexicon, text: str, given: str = "") -> None:
        self.typed = split(text)
        self.given_from = len(self.typed) if given else None
        self.typed += split(given)
        self.lower = [word.lower() for word in self.typed]
        self.words = [lexicon.word(word) for word in self.lower]
        self.terms = [word.term for word in self.words]
