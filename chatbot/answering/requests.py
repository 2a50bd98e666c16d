"""Finds the facts that a request in words concerns, and words the offer. Nothing here changes the memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection
from typing import TYPE_CHECKING

from chatbot.answering import messages
from chatbot.answering.agenda import MOST_SHOWN, naming
from chatbot.answering.nearness import is_near
from chatbot.answering.phrasing import counted
from chatbot.errors import ChatbotError
from chatbot.memory import changes, corrections, derived, facts, rows, transcript, undoing
from chatbot.memory.database import Database
from chatbot.memory.index import WordIndex
from chatbot.memory.rows import Position
from chatbot.memory.undoing import Act
from chatbot.models import Models
from chatbot.results import DONE, Answer, Fact, Request
from chatbot.story.revisions import successor
from chatbot.story.search import search
from chatbot.story.view import View
from chatbot.text.cleaning import as_fact
from chatbot.text.words import words_of

if TYPE_CHECKING:
    from chatbot.segmenter.network import Segment

_MOST_NEAR = _MOST_CHOICES = 3
_LEAST_CHOICE_CONFIDENCE = 0.3
_MOST_TASKS = 10
_LONGEST_ID = 12


@dataclass(frozen=True)
class Offers:
    database: Database
    models: Models
    now: datetime
    own_change: int | None
    """The latest change that this chat made."""

    def offer(self, segment: Segment) -> Request:
        text, subject = as_fact(segment.text), segment.subject
        if segment.action == "wrong":
            return self._wrong(text)
        with self.database.long_read() as db:
            view = View(WordIndex(db, self.now))
            if segment.action == "undo":
                return _undo(db, text, self.own_change or changes.latest_id(db))
            if segment.action == "clear":
                return _clear(db, view, text, subject)
            found = _concerned(db, view, subject)
            if segment.action == "done":
                return _done(view, text, subject, found)
            prompt = _forgetting(len(found)) if found else _no_match(subject)
            return Request("forget", text, prompt, tuple(map(view.fact, found)))

    def _wrong(self, text: str) -> Request:
        with self.database.read() as db:
            try:
                latest = transcript.latest_answer(db)
            except ChatbotError:
                return Request("wrong", text, "I have given no answer yet.")
            used = _own_supports(db, [latest])
            hops = [hop for each in latest.proposals if each.source == "story" for hop in each.hops[::-1]]
            weighed = dict.fromkeys(facts.get(db, fact.id) for hop in hops for fact in hop.candidates)
        others = [fact for fact in weighed if fact not in used][:_MOST_CHOICES]
        answers = [
            each.answer
            for each in latest.proposals
            if each.source == "story" or each.confidence > _LEAST_CHOICE_CONFIDENCE
        ]
        answers += [self._read(latest.question, fact) for fact in others]
        choices = [each for each in dict.fromkeys(answers) if each and each != latest.answer][:_MOST_CHOICES]
        prompt = f'What is the right answer to "{latest.question.rstrip("?")}"?'
        return Request("wrong", text, prompt, tuple(used), question=latest.question, choices=tuple(choices))

    def _read(self, question: str, fact: Fact) -> str | None:
        """What the story network would answer if it had this fact alone."""
        alone = Database(None)
        try:
            with alone.write() as db:
                stored = [corrections.store(db, facts.NewFact(fact.text, fact.told, fact.context))]
                derived.fill(db, stored, self.models.derive(stored))
            proposals = messages.answer(alone, self.models, question, self.now).proposals
        finally:
            alone.close()
        return next((each.answer for each in proposals if each.source == "story"), None)


def _own_supports(db: Connection, answers: Iterable[Answer]) -> list[Fact]:
    ids = {fact.id for answer in answers for fact in answer.supports if fact.source == "story"}
    return [fact for number in sorted(ids) for fact in rows.select(db, "number = ?", number).values()]


def _latest_facts(db: Connection) -> list[Fact]:
    """What "that" means: the facts that the latest message stored, or that its answer rested on."""
    replies = transcript.replies(db, 1, None, None)
    return [fact for reply in replies for fact in reply.stored or _own_supports(db, reply.answers[-1:])]


def _concerned(db: Connection, view: View, subject: str) -> list[Position]:
    """The fact with that number; else those with all the words; else the nearest. From old to new."""
    index, number = view.index, subject.removeprefix("#")
    if not subject:
        return index.positions([fact.id for fact in _latest_facts(db)[:MOST_SHOWN]])
    if number.isdecimal():
        found = index.positions([int(number)] if len(number) < _LONGEST_ID else []) or naming(view, number)
    else:
        found = naming(view, subject) or index.positions(
            [fact.id for fact in search(index, subject, _MOST_NEAR) if is_near(subject, fact)][:1]
        )
    return sorted(found[:MOST_SHOWN])


def _no_match(subject: str) -> str:
    return f'I found no fact about "{subject}".' if subject else "I cannot tell which fact you mean."


def _forgetting(count: int) -> str:
    return f"Forget {'the newest ' * (count >= MOST_SHOWN)}{counted(count, 'fact')} for good?"


def _done(view: View, text: str, subject: str, found: list[Position]) -> Request:
    if not found:
        return Request("done", text, _no_match(subject))
    newest = found[::-1][:_MOST_TASKS]
    to_do = (each for each in newest if view.fact(each).context[-1:] != (DONE,) and not successor(view, each))
    fact = view.fact(next(to_do, newest[0]))
    named = subject if any(map(str.isalpha, subject)) else fact.text
    return Request("done", text, f'Mark "{named}" as done?', (fact,), note=f"Done: {named}")


def _listed(db: Connection, view: View, name: str) -> Iterator[Fact]:
    """The facts that name the list, and the lines typed under one that heads it."""
    names = ["".join(words_of(name)), "".join(words_of(name)).removesuffix("list")]
    title = name.lower().removesuffix(" list")
    for fact in facts.find(db, title.replace("-", " "), 10 * MOST_SHOWN, None, None):
        *context, own = ("".join(words_of(part)) for part in (*fact.context, fact.text))
        if own in names or names[0] in own and fact.text.endswith(":"):
            (position,) = view.index.positions([fact.id])
            turn = transcript.turn_at(db, position)
            yield from facts.between(db, position, turn.row[1] - 1 if turn else position).values()
        elif any(names[0] in part for part in (*context, own)) or names[1] in context:
            yield fact


def _clear(db: Connection, view: View, text: str, name: str) -> Request:
    if not name:
        return Request("clear", text, "I do not erase a whole memory in words. Name a list or a subject.")
    found = sorted(set(_listed(db, view, name)), key=lambda fact: fact.id)
    # An imported line that is forgotten stays out for good, even if it is put on the list again.
    if typed := [fact for fact in found if not fact.origin][-MOST_SHOWN:]:
        return Request("clear", text, _forgetting(len(typed)), tuple(typed))
    in_note = found and f"That list is in {found[-1].origin}. Clear it there, and the memory will follow."
    return Request("clear", text, in_note or _no_match(name))


def _undo(db: Connection, text: str, change: int) -> Request:
    if not (found := undoing.preview(db, Act(change), MOST_SHOWN)):
        return Request("undo", text, "There is nothing to undo.")
    action, changed = found
    prompt = f"Take back the latest {'message' if action == 'tell' else action}?"
    return Request("undo", text, prompt, tuple(changed), change=change)
