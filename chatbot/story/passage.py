"""Lays a question and some facts out as the encoder's input, for training and chat alike."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from chatbot.memory.index import WordIndex
from chatbot.story.marks import EARLIER, FEATURE_COUNT, LATER_QUESTION, QUESTION, READ_QUESTION, ROLE, Marks
from chatbot.story.tokens import tokenise

MOST_TOKENS = 512
MOST_FACT_TOKENS = 160
MOST_QUESTION_TOKENS = 64
OPEN, PAD, CLOSE = 0, 1, 2

_COMPOUND = re.compile(r"\w+(?:(?:[-.@]|(?<=\d)[:,/](?=\d))\w+)*")  # off-white, a@b.org, 8:20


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

    def runs(self) -> NDArray[np.int64]:
        """(tokens,) Numbers the unbroken stretches of text: each fact, or each part shown of a long one."""
        starts, ends = np.array(self.offsets).T
        breaks = (self.owner[1:] != self.owner[:-1]) | (starts[1:] > ends[:-1] + 1)
        return np.cumsum([False, *breaks])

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


class Layout:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokens = lru_cache(maxsize=2048)(partial(tokenise, tokenizer))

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
        asked = self.tokens(question.rstrip(" ?.!") + "?").around((), MOST_QUESTION_TOKENS)
        before = self.tokens(earlier).around((), MOST_QUESTION_TOKENS) if earlier else None
        wanted = {**(before.spellings if before else {}), **asked.spellings}
        order = sorted(facts)
        room = MOST_TOKENS - 4 - len(asked.ids) - (len(before.ids) if before else 0)
        limit = MOST_FACT_TOKENS
        while sum(min(self.size(text), limit) for text in facts.values()) > room:
            limit = limit * 3 // 4
        shown = {fact: self.tokens(facts[fact]).around(wanted, limit) for fact in order}
        marks, adjoining = Marks(wanted, asked, shown, chain), memory.adjoining(facts)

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
