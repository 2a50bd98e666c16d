"""What the knowledge network knows of a word, a relation or a name before it reads a question."""

import math
from collections.abc import Sequence, Sized
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from chatbot.knowledge.words import relation_words, respellings, split
from chatbot.runtime.vectors import Floats, Vectors
from chatbot.text.words import stem_hashes

# The tokenizer lists whole words from the commonest down, starting here.
_COMMONEST_PIECE = 1996
_LOG_PIECES = math.log(28_600)
_WORDS_OF_A_KIND = 4
_HEAVIEST = 2.0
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
    # For each of its words: the vector, the term, and the word's share of the relation's weight.
    words: Floats
    terms: tuple[int, ...]
    shares: tuple[float, ...]
    # The learned ids of its first and last word.
    ends: tuple[int, int]


class Lexicon:
    """`vocabulary` holds the frequent words, for which the model has learned vectors of its own."""

    def __init__(self, vectors: Vectors, vocabulary: Sequence[str], cached: int = 20_000) -> None:
        self._vectors = vectors
        self._wordpiece = vectors.tokenizer.model
        self._learned = {word: number for number, word in enumerate(vocabulary, 1)}
        self.nothing = np.zeros_like(vectors.rows([0])[0])
        self.word = lru_cache(cached)(self._word)
        self.relation = lru_cache(cached)(self._relation)
        self._pieces = lru_cache(cached)(self._cut)
        self._kinds: dict[str, bytes] = {}
        self._most_kinds = cached
        self.respelt = lru_cache(64)(self._respelt)

    def blend(self, words: Sequence[Word]) -> Floats:
        if len(words) < 2:
            return words[0].vector if words else self.nothing
        return _unit(
            np.array([word.weight for word in words], "f4").dot(np.array([word.vector for word in words]))
        )[0]

    def kinds(self, names: Sequence[str]) -> tuple[Floats, Floats]:
        """What sort of thing each name is: its meaning, and its shape."""
        if len(self._kinds) > self._most_kinds:
            self._kinds = {}
        known = self._kinds
        if new := [name for name in names if name not in known]:
            known.update(zip(new, map(np.ndarray.tobytes, self._new_kinds(new)), strict=True))
        rows = np.frombuffer(bytearray().join(map(known.__getitem__, names)), "f4").reshape(len(names), -1)
        return rows[:, :-SHAPE_TRAITS].copy(), rows[:, -SHAPE_TRAITS:]

    def _new_kinds(self, names: Sequence[str]) -> Floats:
        """A large pack brings a dozen new names to each question, so they are blended all at once."""
        spellings, shapes = [], []
        for name in names:
            words = split(name[:200].lower())
            digits = sum([word[0].isdigit() for word in words]) / (len(words) or 1)
            year = len(name) == 4 and "1000" <= name <= "2100"
            shapes.append((digits, year, name[:1].isupper(), len(words) == 1, min(len(words), 8) / 4))
            spellings.append([*map(self._pieces, words[:_WORDS_OF_A_KIND])])
        pieces = [*chain.from_iterable(spellings)]
        vectors = _sums(self._vectors.rows(np.fromiter(chain.from_iterable(pieces), np.int64)), pieces)
        vectors *= _HEAVIEST / np.maximum(_lengths(vectors), _HEAVIEST)
        blends = _sums(vectors, spellings)
        blends *= 1 / (_lengths(blends) + 1e-9)
        return np.concatenate([blends, np.array(shapes, "f4")], axis=1)

    def _cut(self, word: str) -> tuple[int, ...]:
        if not (word.isascii() and word.isalnum()):
            return tuple(self._vectors.pieces(word))
        # Such a word needs no cleaning or splitting, which take most of the tokenizer's time.
        return tuple([piece.id for piece in self._wordpiece.tokenize(word.lower())])

    def _word(self, word: str) -> Word:
        pieces = self._pieces(word)
        rarity = 1.0
        if len(pieces) == 1 and word.isascii() and not word.isdigit():
            rarity = math.log(max(1, pieces[0] - _COMMONEST_PIECE)) / _LOG_PIECES
        vector, weight = _unit(np.add.reduce(self._vectors.rows(np.array(pieces, np.int64))))
        return Word(
            stem_hashes([word])[0], vector, min(weight, _HEAVIEST), rarity, self._learned.get(word, 0)
        )

    def _relation(self, relation: str) -> Relation:
        words = [self.word(word) for word in relation_words(relation) or ["of"]]
        terms, vectors, weights, _, learned = zip(*words, strict=True)
        total = sum(weights) + 0.01 * len(words)
        shares = tuple([(weight + 0.01) / total for weight in weights])
        return Relation(self.blend(words), np.array(vectors), terms, shares, (learned[0], learned[-1]))

    def _respelt(self, word: str) -> list[int]:
        return list(dict.fromkeys(stem_hashes(respellings(word))))


def _unit(vector: Floats) -> tuple[Floats, float]:
    length = math.sqrt(vector.dot(vector))
    return vector * (1 / (length + 1e-9)), length


def _lengths(rows: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.vecdot(rows, rows))[:, None]
    return lengths


def _sums(rows: Floats, groups: Sequence[Sized]) -> Floats:
    """Adds up as many rows in turn as each group has members. `np.add.reduceat` is slow on wide rows."""
    members = np.eye(len(groups), dtype=np.float32).repeat([*map(len, groups)], axis=1)
    return members @ rows


class Question:
    """`given` is an entity that the story memory found; it is read as the question's last words."""

    def __init__(self, lexicon: Lexicon, text: str, given: str = "") -> None:
        self.typed = split(text)
        self.given_from = len(self.typed) if given else None
        self.typed += split(given)
        self.lower = [word.lower() for word in self.typed]
        self.words = [lexicon.word(word) for word in self.lower]
        self.terms = [word.term for word in self.words]
