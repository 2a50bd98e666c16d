"""Tells a story to a real memory, and stops at each of its questions."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from chatbot.answering.proposal import Exchange
from chatbot.memory import derived, facts, migrations
from chatbot.memory.index import WordIndex
from chatbot.memory.rows import Position
from chatbot.story.follow_ups import query_of
from chatbot.story.ranking.retrievers import Query
from chatbot.story.slots import derive
from chatbot.story.view import View
from chatbot.training.story.stories import UNASKED, Question, Story

_UNDATED = datetime(2026, 1, 7, 12, tzinfo=UTC)


def position_of(fact: int) -> Position:
    """Of a story's fact, by its index."""
    return Position(1 + fact * facts.SPACING)


def _aware(moment: datetime | None) -> datetime:
    return moment.replace(tzinfo=UTC) if moment else _UNDATED


def tell(db: sqlite3.Connection, story: Story, start: int, stop: int) -> None:
    new = [
        facts.NewFact(
            story.facts[at],
            _aware(story.dates[at] if story.dates else None),
            story.contexts[at] if story.contexts else (),
        )
        for at in range(start, stop)
    ]
    facts.append(db, new)
    stale = derived.stale(db, len(new))
    derived.fill(db, stale, derive(stale))


def empty_memory() -> closing[sqlite3.Connection]:
    db = sqlite3.connect(":memory:", isolation_level=None)
    migrations.migrate(db)
    return closing(db)


@dataclass(frozen=True)
class Asked:
    """One question at the moment of asking. Its memory holds only until the next is drawn."""

    question: Question
    memory: WordIndex
    exchanges: Sequence[Exchange]  # since the last fact
    topic: str

    @cached_property
    def view(self) -> View:
        return View(self.memory)

    @cached_property
    def query(self) -> Query:
        return query_of(self.question.text, self.exchanges, self.view.today)

    @property
    def hops(self) -> list[list[Position]]:
        return [[*map(position_of, hop)] for hop in self.question.hops]

    @property
    def supports(self) -> list[Position]:
        return [fact for hop in self.hops for fact in hop]

    @classmethod
    def all_of(cls, story: Story, topic: str) -> Iterator["Asked"]:
        with empty_memory() as db:
            told = last = 0
            exchanges: list[Exchange] = []
            for question in story.questions:
                exchanges, last = exchanges if question.told == last else [], question.told
                if question.tag != UNASKED:
                    if question.told > told:
                        tell(db, story, told, question.told)
                        told = question.told
                    yield cls(question, WordIndex(db, _aware(question.asked)), exchanges, topic)
                exchanges = [*exchanges, Exchange(question.text, ", ".join(question.answer) or None)]
