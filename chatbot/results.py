"""What the engine hands to its fronts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from chatbot.answering.proposal import Hop, Proposal, Source, Support

if TYPE_CHECKING:
    from chatbot.knowledge.library import Added

Action = Literal["tell", "import", "sync", "edit", "split", "join"]
Progress = Callable[[int, int], None]
# A fact's state, if it has one, is the last part of its context.
TO_DO, DONE, STRUCK_OUT = "to do", "done", "struck out"
_NEAREST, _NEAR = 3, 0.1


@dataclass(frozen=True, slots=True)
class Fact:
    """A stored fact. Its id, the number that users see, is never given to another."""

    id: int
    text: str
    told: datetime
    """Its own date: when it was said, or the date of its note."""
    origin: str | None = None
    """The file that it was imported from."""
    context: tuple[str, ...] = ()
    """Its note's name, headings and parent bullets, or a speaker other than the user; then any state."""
    line: int | None = None
    """Its line in `origin`, counted from 1."""


@dataclass(frozen=True)
class Answer:
    """The answer to one question, and how it was reached. Story supports carry their `Fact.id`."""

    question: str
    answer: str | None
    """Short, in the facts' own words; None for "I don't know"."""
    phrase: str
    """What to show a person: "In your desk", "Tomorrow (told on Monday 4 May 2026)", "I don't know"."""
    source: Source | None
    confidence: float
    hops: tuple[Hop, ...]
    """The hops of the winning proposal."""
    proposals: tuple[Proposal, ...]
    reason: str
    """Why one proposal won, or none did."""
    told: datetime | None = None
    """When the fact was told, if the answer depends on that."""
    working: str | None = None
    """How the answer was worked out, where it was not simply copied: "£18 + £55"."""
    doubtful: bool = False
    """The line may have been a note, so it was stored as well."""

    @property
    def is_shown(self) -> bool:
        """It is no failure to have no answer to what may be a note."""
        return self.answer is not None or not self.doubtful

    @property
    def supports(self) -> tuple[Support, ...]:
        """The facts that the answer was read from, in hop order."""
        return tuple(fact for hop in self.hops for fact in hop.chosen)

    @property
    def nearest(self) -> tuple[Support, ...]:
        """The few facts that came nearest, if any did: what to show beside "I don't know"."""
        from chatbot.text.words import terms_of

        asked = terms_of(self.question)

        def nearness(fact: Support) -> float:
            shared = asked & terms_of(" ".join((*fact.context, fact.text))) if fact.source == "story" else ()
            return fact.score + len(shared) / max(len(asked), 1)

        weighed = (
            fact for proposal in self.proposals for hop in proposal.hops[:1] for fact in hop.candidates
        )
        return tuple(
            fact for fact in sorted(weighed, key=nearness, reverse=True)[:_NEAREST] if nearness(fact) >= _NEAR
        )


@dataclass(frozen=True)
class Line:
    """A part of a message that was not stored. `Chat.keep(line.id)` stores it after all."""

    id: int
    text: str
    kind: Literal["question", "small talk"]


@dataclass(frozen=True)
class Request:
    """Something that was asked for in words. Nothing is done until it is passed to `Chat.accept`."""

    action: Literal["forget", "undo", "wrong", "done", "clear"]
    text: str
    prompt: str
    """What to ask the user or, if there is no offer, why not."""
    facts: tuple[Fact, ...] = ()
    """Those to erase, take back or mark as done; or those that a wrong answer rested on."""
    question: str | None = None
    """The question whose answer was wrong."""
    choices: tuple[str, ...] = ()
    """The runners-up to that answer."""
    note: str | None = None
    """The fact that would mark something as done."""
    change: int | None = None
    """Identifies the change to take back, so that a later one is never undone in its place."""

    @property
    def is_offer(self) -> bool:
        return bool(self.facts or self.question or self.change)


@dataclass(frozen=True)
class Precedent:
    fact: Fact
    earlier: Fact
    relation: Literal["repeats", "replaces"]


@dataclass(frozen=True)
class Reply:
    """One message and all that came of it. Later replies have higher ids."""

    id: int
    at: datetime
    message: str
    stored: tuple[Fact, ...]
    answers: tuple[Answer, ...]
    unstored: tuple[Line, ...]
    remark: str | None
    """The reply to small talk, if the message held any."""
    requests: tuple[Request, ...] = ()
    """Like commands, they are not kept in the transcript."""
    reminders: tuple[str, ...] = ()
    """For each "remind me to…", which is stored: when it will show."""


@dataclass(frozen=True)
class Undone:
    """What an undo, or a redo, did."""

    action: Action
    removed: tuple[Fact, ...]
    restored: tuple[Fact, ...]
    lines: tuple[str, ...] = ()
    """The questions and small talk of the message, which went or came back with it."""


@dataclass(frozen=True)
class Mentions:
    """Everything that has certain words."""

    facts: tuple[Fact, ...]
    lines: int
    """Questions, answers and small talk in the transcript."""
    typed: int
    """Entries of the input history."""


@dataclass(frozen=True)
class Imported:
    files: int
    added: int
    known: int
    """Facts of the files that the memory already had."""
    removed: int = 0
    moved: int = 0
    """Known facts that have a new file, context or date."""
    forgotten: int = 0
    """Facts that were left out because the user has forgotten them."""
    outdated: int = 0
    """Facts that their notes no longer have, but that stay since their removal was not confirmed."""
    first_added: tuple[Fact, ...] = ()
    first_removed: tuple[Fact, ...] = ()
    tables: tuple[Added, ...] = ()
    encodings: tuple[tuple[str, str], ...] = ()
    """The path and encoding of each file that was not read as Unicode."""
    other_files: tuple[str, ...] = ()
    """Files in the folders that are no notes."""
    problems: tuple[str, ...] = ()
    """A line for each file or folder that could not be read."""
    failed: tuple[str, ...] = ()
    """Those of the problems that are with a path that was itself named."""

    @property
    def changed(self) -> bool:
        return bool(self.added or self.removed or self.moved or self.tables)


@dataclass(frozen=True)
class ImportedPath:
    path: str
    kind: str
    """A folder, note, log, export or table; or "not synced", for a file that the first release read."""
    files: int
    facts: int
    missing: bool


@dataclass(frozen=True)
class Recovered:
    saved: int
    lost: int
    """How many more facts the memory is known to have had."""
    redated: int
    """Saved facts whose own date was lost, and which have a neighbour's."""
