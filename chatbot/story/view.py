"""The memory as one question sees it. Each fact is read from the file once."""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from chatbot.dates.mentions import Mention, mentions_of
from chatbot.memory.facts import SPACING
from chatbot.memory.index import NEWEST, WordIndex
from chatbot.memory.rows import Position
from chatbot.results import STRUCK_OUT, Fact
from chatbot.story.matcher import Encoding, shipped_matcher
from chatbot.story.profiles import Profile, profile_of, word_meaning
from chatbot.story.slots import Slots, with_context
from chatbot.text.words import term_of

POSTINGS = 200
_MOST_TERMS = 12
_FEW_FACTS = 30
_BATCH = 10_000
_LONG_AGO = datetime(1000, 1, 1, tzinfo=UTC)


class Term(NamedTuple):
    word: str
    weight: float  # rarity and salience; the weightiest of a text has 1
    rarity: float
    holders: list[Position]  # the newest


class View:
    def __init__(self, index: WordIndex) -> None:
        self.index, self.today = index, index.now.date()
        self.recent = index.preceding(NEWEST, 4)
        self._facts: dict[Position, Fact] = {}
        self._profiles: dict[Position, Profile] = {}
        self._mentions: dict[Position, tuple[Mention, ...]] = {}
        self.successors: dict[Position, dict[Position, float]] = {}  # kept for `revisions`
        self.confirmed: set[Position] = set()
        self._holders: dict[int, list[Position]] = {}

    @cached_property
    def slots(self) -> Slots:
        return Slots(self.index)

    @cached_property
    def is_small(self) -> bool:
        return len(self.index.preceding(NEWEST, _FEW_FACTS)) < _FEW_FACTS

    def load(self, positions: Iterable[Position]) -> list[Position]:
        """Reads the facts, and returns those that were not struck out."""
        wanted = list(dict.fromkeys(positions))
        missing = [each for each in wanted if each not in self._facts]
        for start in range(0, len(missing), _BATCH):
            self._facts |= self.index.facts(missing[start : start + _BATCH])
        return [each for each in wanted if self._facts[each].context[-1:] != (STRUCK_OUT,)]

    def fact(self, position: Position) -> Fact:
        if position not in self._facts:
            self.load([position])
        return self._facts[position]

    def profile(self, position: Position) -> Profile:
        if position not in self._profiles:
            self._profiles[position] = profile_of(with_context(self.fact(position)))
        return self._profiles[position]

    def encodings(self, positions: Iterable[Position]) -> list[Encoding]:
        return shipped_matcher().encode_all([with_context(self.fact(each)) for each in positions])

    def mentions(self, positions: Sequence[Position]) -> list[tuple[Mention, ...]]:
        if missing := [each for each in positions if each not in self._mentions]:
            self._mentions.update(zip(missing, mentions_of([*map(self.fact, missing)]), strict=True))
        return [self._mentions[each] for each in positions]

    def age(self, position: Position) -> tuple[datetime, Position]:
        """Sorts facts from old to new: by date, then in the order told.

        A note that is named for a day yet to come was written at some time unknown, so it overrules nothing.
        """
        told = self.fact(position).told
        return told if told.date() <= self.today else _LONG_AGO, position

    def holders(self, term: int) -> list[Position]:
        if term not in self._holders:
            self._holders[term] = self.index.holding(term, POSTINGS)
        return self._holders[term]

    def terms(self, text: Profile) -> dict[int, Term]:
        """Its most salient words. One that no fact holds weighs as much as the rarest."""
        found = {}
        for word in sorted(text.words, key=lambda word: -word_meaning(word)[1])[:_MOST_TERMS]:
            holders = self.holders(term_of(word))
            stretch = (self.recent[0] - (holders[-1] if len(holders) == POSTINGS else 0)) / SPACING
            spread = (stretch + 1) / max(len(holders), 1)
            found[term_of(word)] = Term(
                word, word_meaning(word)[1] * math.log(8 + spread), math.log1p(spread), holders
            )
        top = max((term.weight for term in found.values() if term.holders), default=1)
        return {key: term._replace(weight=min(term.weight / top, 1) ** 2) for key, term in found.items()}
