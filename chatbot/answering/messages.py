"""The way of one message through the memory and the networks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from sqlite3 import Connection
from typing import TYPE_CHECKING

from chatbot.answering import phrasing
from chatbot.answering.proposal import Hop
from chatbot.errors import ChatbotError
from chatbot.memory import changes, facts, transcript, undoing
from chatbot.memory.database import Database
from chatbot.memory.facts import NewFact
from chatbot.memory.index import WordIndex
from chatbot.memory.rows import Position
from chatbot.memory.undoing import Act
from chatbot.models import Models
from chatbot.results import Answer, Fact, Line, Reply
from chatbot.text.cleaning import as_fact, printable

if TYPE_CHECKING:
    from chatbot.segmenter.network import Segment

_FOLLOW_UP_REACH = 3


@dataclass(frozen=True)
class Message:
    text: str
    segments: Sequence[Segment]
    at: datetime
    """When it was said. Its facts have this date, and its questions are asked then."""
    context: tuple[str, ...] = ()


def receive(
    database: Database, models: Models, message: Message, derive: Callable[[], None]
) -> tuple[Reply, Act]:
    """Takes in the segments in order. `derive` brings the facts' derived data up to date.

    The networks run between write transactions, so a question holds up no writer. If one fails, what the
    message has stored by then is taken back.
    """
    turn = _Turn(database, _as_reply(database, models, message))
    if any(segment.kind == "question" for segment in message.segments):
        models.answerer()
    try:
        for number, segment in enumerate(message.segments):
            if segment.kind == "question":
                turn.write(number)
                derive()
                turn.answers[number] = answer(database, models, turn.texts[number], message.at)
        turn.write(len(message.segments))
        with suppress(ChatbotError):  # It is tried again, and reported, before the next answer.
            derive()
    except BaseException:
        turn.take_back()
        raise
    return turn.reply(), turn.act


def _as_reply(database: Database, models: Models, message: Message) -> Message:
    """Said just after an answer, "no it's 4417" takes the question as its context."""
    if message.context or [segment.kind for segment in message.segments] != ["statement"]:
        return message
    with database.read() as db:
        asked = transcript.exchanges(db, 1)
    if asked and models.is_reply(message.segments[0].text):
        return replace(message, context=(asked[0].question,))
    return message


def answer(database: Database, models: Models, question: str, now: datetime) -> Answer:
    """Only reads the memory."""
    with database.long_read() as db:
        verdict = models.answer(question, WordIndex(db, now), transcript.exchanges(db, _FOLLOW_UP_REACH))
        winner = verdict.winner
        hops: tuple[Hop, ...] = winner.hops if winner else ()
        used = [facts.get(db, fact.id) for hop in hops for fact in hop.chosen if fact.source == "story"]
    short = winner.answer if winner else None
    told = phrasing.date_that_matters(question, short, used)
    return Answer(
        question=question,
        answer=short,
        phrase=phrasing.phrase(question, short, used, told),
        source=winner.source if winner else None,
        confidence=float(winner.confidence) if winner else 0.0,
        hops=hops,
        proposals=verdict.proposals,
        reason=verdict.reason,
        told=told,
        working=winner.working if winner else None,
    )


class _Turn:
    """A message on its way into the memory. Its first write reserves a position for every segment."""

    def __init__(self, database: Database, message: Message) -> None:
        self._database, self._message = database, message
        self.texts = [as_fact(segment.text) for segment in message.segments]
        self.answers: dict[int, Answer] = {}
        self._positions: Sequence[Position] = ()
        self._written = 0
        self._stored: list[Fact] = []
        self._lines: list[Line] = []
        self._change: int | None = None

    def write(self, stop: int) -> None:
        """Writes the segments before `stop` that are not yet written."""
        if stop == self._written:
            return
        with self._database.write() as db:
            positions = self._positions or facts.take_positions(db, len(self.texts))
            stored, lines = self._write_segments(db, positions, range(self._written, stop))
            transcript.add_turn(db, positions, self._message.at)
            change = changes.extend(db, self._change, stored[0].id, stored[-1].id) if stored else self._change
        self._positions, self._written, self._change = positions, stop, change
        self._stored += stored
        self._lines += lines

    def _write_segments(
        self, db: Connection, positions: Sequence[Position], numbers: range
    ) -> tuple[list[Fact], list[Line]]:
        message, new, lines = self._message, {}, []
        for number in numbers:
            if message.segments[number].kind == "statement":
                new[positions[number]] = NewFact(self.texts[number], message.at, message.context)
            else:
                said = self.texts[number]
                lines.append(transcript.add_line(db, positions[number], said, self.answers.get(number)))
        return facts.insert(db, list(new), list(new.values())), lines

    @property
    def act(self) -> Act:
        return Act(self._change, self._positions[0])

    def take_back(self) -> None:
        if self._positions:
            with suppress(ChatbotError), self._database.write() as db:
                undoing.undo(db, self.act)

    def reply(self) -> Reply:
        said, lines = printable(self._message.text).strip(), tuple(self._lines)
        stored, answers = tuple(self._stored), tuple(self.answers.values())
        return Reply(
            self._positions[0], self._message.at, said, stored, answers, lines, phrasing.remark(lines)
        )
