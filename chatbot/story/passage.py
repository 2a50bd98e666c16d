"""Lays a question and some facts out as the encoder's input, for training and chat alike."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from chatbot.memory.index import WordIndex, informative, term_of, words_of

MOST_TOKENS = 512
MOST_FACT_TOKENS = 160
MOST_QUESTION_TOKENS = 64
OPEN, PAD, CLOSE, FULL_STOP = 0, 1, 2, 4

# A token's features are rows of one table: these are the first rows of each group.
ROLE, MATCH, PLACE, AGE, RECENCY, DISTANCE, LINK, PHRASE = 1, 9, 25, 29, 33, 38, 46, 49
FEATURE_ROWS, FEATURE_COUNT = 53, 8
QUESTION, EARLIER, CANDIDATE, LAST_HOP, OLDER_HOP, READ, READ_QUESTION, LATER_QUESTION = range(8)

_WORD = re.compile(r"[^\W_]+")
_COMPOUND = re.compile(r"\w+(?:(?:[-.@]|(?<=\d)[:,/](?=\d))\w+)*")  # off-white, a@b.org, 8:20
_NO_TERM = -1


@dataclass(frozen=True)
class Tokens:
    """A text as subwords. `terms` has the hashed stem of each one's word, if that word is informative."""

    ids: tuple[int, ...]
    offsets: tuple[tuple[int, int], ...]
    terms: tuple[int, ...]
    spellings: Mapping[int, frozenset[str]]

    def around(self, wanted: frozenset[int], limit: int) -> "Tokens":
        """The stretch of `limit` tokens that holds most of the wanted terms, with them in its middle."""
        if len(self.ids) <= limit:
            return self
        starts = [*range(0, len(self.ids) - limit, limit // 4), len(self.ids) - limit]

        def hits(start: int) -> tuple[int, int]:
            window = self.terms[start : start + limit]
            return len(wanted.intersection(window)), len(
                wanted.intersection(window[limit // 4 : -limit // 4])
            )

        kept = slice(first := max(starts, key=hits), first + limit)
        return Tokens(self.ids[kept], self.offsets[kept], self.terms[kept], self.spellings)


@dataclass(frozen=True)
class Passage:
    """`facts` are ids in the order told; `owner` gives each token's place in it, or -1."""

    ids: NDArray[np.int64]  # (tokens,)
    features: NDArray[np.int64]  # (tokens, FEATURE_COUNT)
    owner: NDArray[np.int64]  # (tokens,)
    offsets: Sequence[tuple[int, int]]
    facts: Sequence[int]
    texts: Sequence[str]

    def membership(self) -> NDArray[np.bool_]:
        """(facts, tokens)"""
        return np.equal(self.owner[None, :], np.arange(len(self.facts))[:, None])

    def edges(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """The tokens at which an answer may start, and those at which it may end: never inside a word."""
        starts, ends = np.zeros((2, len(self.ids)), bool)
        inside = [
            {at for word in _COMPOUND.finditer(text) for at in range(word.start() + 1, word.end())}
            for text in self.texts
        ]
        for token, (start, end) in enumerate(self.offsets):
            if self.owner[token] >= 0 and end > start:
                starts[token], ends[token] = (at not in inside[self.owner[token]] for at in (start, end))
        return starts, ends


def _near_spellings(word: str) -> frozenset[str]:
    """Two words that are one slip of the finger apart share one of these."""
    if len(word) < 4 or len(word) > 20 or not word.isalpha():
        return frozenset()
    return frozenset([word, *(word[:n] + word[n + 1 :] for n in range(1, len(word)) if len(word) > 4)])


def _phrase_marks(question: Tokens) -> dict[int, int]:
    """Which of the question's runs of informative words holds each term: first, middle, last or several."""
    runs = [set(run) for counts, run in groupby(question.terms, lambda term: term != _NO_TERM) if counts]
    marks: dict[int, int] = {}
    for place, run in enumerate(runs):
        for term in run:
            marks[term] = PHRASE + (3 if term in marks else 2 if place == len(runs) - 1 else min(place, 1))
    return marks


class Layout:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self.tokens = lru_cache(maxsize=2048)(self._tokens)

    def _tokens(self, text: str) -> Tokens:
        encoding = self._tokenizer.encode(" " + text.replace("’", "'"), add_special_tokens=False)
        ids = list(encoding.ids)
        offsets = [(max(start - 1, 0), max(end - 1, 0)) for start, end in encoding.offsets]
        term_at = [_NO_TERM] * (len(text) + 1)
        spellings = {}
        for found in _WORD.finditer(text):
            for word in informative(words_of(found[0]))[:1]:
                term_at[found.start() : found.end()] = [term_of(word)] * len(found[0])
                spellings[term_of(word)] = _near_spellings(word)
        terms = [term_at[start] for start, _ in offsets]
        if text[-1:].isalnum():  # the encoder knows sentences by their full stops
            ids, offsets, terms = [*ids, FULL_STOP], [*offsets, (0, 0)], [*terms, _NO_TERM]
        return Tokens(tuple(ids), tuple(offsets), tuple(terms), spellings)

    def size(self, text: str) -> int:
        return min(len(self.tokens(text).ids), MOST_FACT_TOKENS)

    def passage(
        self,
        question: str,
        earlier: str,
        memory: WordIndex,
        facts: Mapping[int, str],
        chain: Sequence[Sequence[int]] | None,
    ) -> Passage:
        """A hop's input, with the facts of `chain` marked; or, where that is None, the reader's."""
        asked = self.tokens(question.rstrip(" ?.!") + "?").around(frozenset(), MOST_QUESTION_TOKENS)
        before = self.tokens(earlier).around(frozenset(), MOST_QUESTION_TOKENS) if earlier else None
        wanted = {**(before.spellings if before else {}), **asked.spellings}
        order = sorted(facts)
        room = MOST_TOKENS - 4 - len(asked.ids) - (len(before.ids) if before else 0)
        limit = MOST_FACT_TOKENS
        while sum(min(self.size(text), limit) for text in facts.values()) > room:
            limit = limit * 3 // 4
        shown = {fact: self.tokens(facts[fact]).around(frozenset(wanted), limit) for fact in order}
        marks, adjoining = _Marks(wanted, _phrase_marks(asked), shown, chain), memory.adjoining(facts)

        role = READ_QUESTION if chain is None else LATER_QUESTION if chain else QUESTION
        blank = (ROLE + role, *[0] * (FEATURE_COUNT - 1))
        ids, rows = [OPEN], [blank]
        for part, part_role in ((before, EARLIER), (asked, role)):
            if part:
                ids += part.ids
                rows += [(ROLE + part_role, *marks.of_question(term)) for term in part.terms]
        ids, rows = [*ids, CLOSE, CLOSE], [*rows, blank, blank]
        owner, offsets = [-1] * len(ids), [(0, 0)] * len(ids)
        for place, fact in enumerate(order):
            ids += shown[fact].ids
            rows += marks.of_fact(fact, fact in adjoining)
            owner += [place] * len(shown[fact].ids)
            offsets += shown[fact].offsets
        return Passage(
            np.array([*ids, CLOSE], np.int64),
            np.array([*rows, blank], np.int64),
            np.array([*owner, -1], np.int64),
            [*offsets, (0, 0)],
            order,
            [facts[fact] for fact in order],
        )


class _Marks:
    """The paper's match and write-time features, per token."""

    def __init__(
        self,
        wanted: Mapping[int, frozenset[str]],
        phrases: Mapping[int, int],
        shown: Mapping[int, Tokens],
        chain: Sequence[Sequence[int]] | None,
    ) -> None:
        self._phrases, self._shown, self._reading = phrases, shown, chain is None
        self._last_hop = set(chain[-1]) if chain else set()
        self._chain = set(shown) if chain is None else {fact for hop in chain for fact in hop}
        self._holders: dict[int, list[int]] = defaultdict(list)
        self._asked_as: dict[int, int] = {}
        for fact, tokens in shown.items():
            for term in set(tokens.terms) - {_NO_TERM}:
                self._holders[term].append(fact)
                near = (each for each in wanted if not wanted[each].isdisjoint(tokens.spellings[term]))
                if (same := term if term in wanted else next(near, None)) is not None:
                    self._asked_as[term] = same
        self._matched = {
            fact: {self._asked_as[term] for term in tokens.terms if term in self._asked_as}
            for fact, tokens in shown.items()
        }

    def of_question(self, term: int) -> tuple[int, ...]:
        holders = {fact for fact, matched in self._matched.items() if term in matched}
        match = 0 if term == _NO_TERM else MATCH + 8 + min(len(holders), 2) + 3 * bool(holders & self._chain)
        return match, self._phrases.get(term, 0) if holders else 0, 0, 0, 0, 0, 0

    def of_fact(self, fact: int, adjacent: bool) -> list[tuple[int, ...]]:
        role = CANDIDATE if fact not in self._chain else LAST_HOP if fact in self._last_hop else OLDER_HOP
        anchors = sorted(self._last_hop)
        age = AGE + (fact > anchors[0]) + (fact > anchors[-1]) if anchors and role != LAST_HOP else 0
        words = {term: self._of_word(term, fact, anchors) for term in set(self._shown[fact].terms)}
        return [
            (ROLE + (READ if self._reading else role), PLACE + 2 * adjacent + (at == 0), age, *words[term])
            for at, term in enumerate(self._shown[fact].terms)
        ]

    def _of_word(self, term: int, fact: int, anchors: Sequence[int]) -> tuple[int, ...]:
        if term == _NO_TERM:
            return 0, 0, 0, 0, 0
        others = [other for other in self._holders[term] if other != fact]
        asked = 0 if term not in self._asked_as else 1 if self._asked_as[term] == term else 2
        chained = any(other in self._chain for other in others)
        recency = distance = link = 0
        if asked or chained:  # how many newer facts hold the word too
            recency = RECENCY + min(sum(other > fact for other in others), 4)
        if recency and anchors and fact not in anchors:  # and how many lie between it and the chain
            low, high = sorted((fact, anchors[-1]))
            distance = DISTANCE + 4 * (fact > low) + min(sum(low < other < high for other in others), 3)
        if others and not asked:  # how many more of the question's words it leads to
            reached = set().union(*(self._matched[other] for other in others)) - self._matched[fact]
            link = LINK + min(len(reached), 2)
        phrase = self._phrases.get(self._asked_as.get(term, _NO_TERM), 0)
        return MATCH + asked + 3 * chained, phrase, recency, distance, link
