"""The way of one message through the memory and the networks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from sqlite3 import Connection
from typing import TYPE_CHECKING

from chatbot.answering import phrasing
from chatbot.answering.proposal import Exchange, Hop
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

FOLLOW_UP_REACH = 3


@dataclass(frozen=True)
class Message:
    text: str
    segments: Sequence[Segment]
    at: datetime
    """When it was said. Its facts have this date, and its questions are asked then."""
    context: tuple[str, ...] = ()
    may_reply: bool = True
    """Whether it belongs to the conversation, and so may reply to its latest answer."""

    @property
    def requests(self) -> list[Segment]:
        """Those that wait for a yes."""
        return [each for each in self.segments if each.action not in (None, "help", "remind")]

    def steps(self) -> Iterator[Segment]:
        """The segments that go into the memory. A doubtful one is asked first, and then told."""
        for each in self.segments:
            if each.action in (None, "help", "remind"):
                yield each
            if each.kind == "doubtful":
                yield replace(each, kind="statement")


def as_statement(segment: Segment) -> Segment:
    return replace(segment, kind="statement", action=None, subject="")


def _is_told(segment: Segment) -> bool:
    return segment.kind == "statement" or segment.action == "remind"


def receive(
    database: Database, models: Models, message: Message, derive: Callable[[], None]
) -> tuple[Reply, Act]:
    """Takes in the segments in order. `derive` brings the facts' derived data up to date.

    The networks run between write transactions, so a question holds up no writer. If one fails, what the
    message has stored by then is taken back.
    """
    turn = _Turn(database, _as_reply(database, models, message) if message.may_reply else message)
    if any(segment.kind in ("question", "doubtful") for segment in turn.steps):
        models.answerer()
    try:
        for number, segment in enumerate(turn.steps):
            if segment.action == "help":
                from chatbot.answering.help import help_answer

                turn.answers[number] = help_answer(turn.texts[number], segment.subject, database.path)
            elif segment.kind in ("question", "doubtful"):
                turn.write(number)
                derive()
                found = answer(database, models, turn.texts[number], message.at)
                turn.answers[number] = replace(found, doubtful=segment.kind == "doubtful")
        turn.write(len(turn.steps))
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


def answer(
    database: Database, models: Models, question: str, now: datetime, earlier: Sequence[Answer] | None = None
) -> Answer:
    """Only reads the memory. `earlier` stands in for the transcript's latest answers."""
    from chatbot.answering.corrected import with_correction

    with database.long_read() as db:
        if earlier is None:
            exchanges = transcript.exchanges(db, FOLLOW_UP_REACH)
        else:
            exchanges = [Exchange(each.question, each.answer) for each in earlier[-FOLLOW_UP_REACH:]]
        memory = WordIndex(db, now)
        verdict = with_correction(
            models.answer(question, memory, exchanges), question, memory, bool(exchanges)
        )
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
        self.steps = list(message.steps())
        self.texts = [as_fact(segment.text) for segment in self.steps]
        self.answers: dict[int, Answer] = {}
        self._positions: Sequence[Position] = ()
        self._written = 0
        self._stored: list[Fact] = []
        self._lines: list[Line] = []
        self._change: int | None = None

    def write(self, stop: int) -> None:
        """Writes the segments before `stop` that are not yet written."""
        if stop == self._written and (self._positions or self.steps):
            return
        with self._database.write() as db:
            positions = self._positions or facts.take_positions(db, len(self.texts) or 1)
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
            said, answer = self.texts[number], self.answers.get(number)
            if _is_told(self.steps[number]):
                new[positions[number]] = NewFact(said, message.at, message.context)
            elif not (answer and answer.doubtful):
                lines.append(transcript.add_line(db, positions[number], said, answer))
            elif answer.is_shown:
                transcript.add_line(db, positions[number], said, answer)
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
        told = zip(filter(_is_told, self.steps), stored, strict=True)
        reminders = tuple(_reminder(fact) for segment, fact in told if segment.action)
        at, remark = self._message.at, phrasing.remark(lines)
        return Reply(self._positions[0], at, said, stored, answers, lines, remark, reminders=reminders)


def _reminder(fact: Fact) -> str:
    from chatbot.dates.mentions import mentions_of
    from chatbot.dates.periods import Period

    for each in mentions_of([fact])[0]:
        if each.when and each.tag != "void":
            days = each.when.text(True) if isinstance(each.when, Period) else fact.text[each.start : each.end]
            return f"It will show in the agenda for {days}. No alarm will ring."
    return "It names no day, so it will not show in the agenda. No alarm will ring."
