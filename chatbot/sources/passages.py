"""What the readers make of a note, and the outline that gives each passage its context."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from chatbot.results import DONE, STRUCK_OUT, TO_DO
from chatbot.sources.note_dates import heading_date
from chatbot.text.cleaning import MOST_FACT_CHARACTERS, printable

LONGEST_PART = 80
_LONGEST_SHORT_LINE = 160
_SENTENCE_BREAK = re.compile(r"(?<=[a-z\d)]{3}[.!?]) (?=[A-Z])")
_TASK = re.compile(
    r"(?:(?P<to_do>\[[ /<>]?\]|[☐⬜]|(?:TODO|DOING|LATER|WAITING):?)"
    r"|(?P<done>\[[xX✓✔]\]|[☑☒✅✓✔]\ufe0f?|DONE:?)"
    r"|(?P<struck_out>\[-\]|CANCELL?ED:?)) +(?=\S)"
)
_STATES = {"to_do": TO_DO, "done": DONE, "struck_out": STRUCK_OUT}
_LABELLED = re.compile(r"[^\W\d][\w '’/-]{0,30}: ")
_ANSWER = re.compile(r"(?:A|Answer)[:.] ")


@dataclass(frozen=True, slots=True)
class Passage:
    """One line of text without its markup."""

    text: str
    context: tuple[str, ...]
    """The note's name, headings, parent bullets and task state; in a chat log, the speaker."""
    line: int
    """Where it starts, from 1; 0 in a Word, HTML or PDF file."""
    told: datetime | None
    whole: bool
    """It is one fact as it is, and is not cut into sentences."""


@dataclass(frozen=True)
class Note:
    encoding: str
    passages: tuple[Passage, ...]
    is_log: bool = False
    """It is a chat log."""


@dataclass(frozen=True, slots=True)
class NoteLine:
    """A line as its writer sees it. `struck` holds the struck-out words, which `text` lacks."""

    text: str
    number: int
    struck: str = ""
    state: str | None = None
    whole: bool = False

    @property
    def is_question(self) -> bool:
        return self.text.endswith("?") and not self.state


def tidy(text: str) -> str:
    return " ".join((text if text.isprintable() else printable(text)).split())


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def shorten(text: str) -> str:
    """The text as a part of a context."""
    text = text.rstrip(": ")
    return text if len(text) <= LONGEST_PART else text[: LONGEST_PART + 1].rsplit(" ", 1)[0][:LONGEST_PART]


def split_task(text: str) -> tuple[str, str | None]:
    """The text without its checkbox or keyword, and the state that this gave."""
    found = _TASK.match(text)
    return (text[found.end() :], _STATES[str(found.lastgroup)]) if found else (text, None)


def is_short(text: str) -> bool:
    return len(text) <= _LONGEST_SHORT_LINE and not _SENTENCE_BREAK.search(text)


def with_answers(lines: list[NoteLine]) -> list[NoteLine]:
    """Joins a question to the next line if that is marked as its answer, or if the lines take turns."""
    take_turns = len(lines) % 2 == 0 and all(
        line.is_question == (at % 2 == 0) for at, line in enumerate(lines)
    )
    joined: list[NoteLine] = []
    for line in lines:
        is_plain = not line.state and not line.struck
        if joined and joined[-1].is_question and is_plain and (take_turns or _ANSWER.match(line.text)):
            question = joined.pop()
            line = NoteLine(f"{question.text} {line.text}", question.number, question.struck)
        joined.append(line)
    return joined


@dataclass
class _Parent:
    line: NoteLine
    part: str
    rank: int
    told: datetime | None
    is_kept: bool
    """Its words have reached a passage."""


# Bullets and lead-ins rank below every heading.
_BELOW_HEADINGS = 100


class Outline:
    """Takes a note's lines in order, and gives each the name, headings and parents that it stands under."""

    def __init__(self, name: str, told: datetime | None) -> None:
        self._name, self._told = (name,) if name else (), told
        self._parents: list[_Parent] = []
        self._passages: list[Passage] = []

    def add(self, line: NoteLine, is_item: bool = False) -> None:
        if has_words(line.struck):
            beside = (shorten(line.text),) if has_words(line.text) else ()
            state = DONE if line.state == DONE and not beside else STRUCK_OUT
            self._emit(line.struck, line.number, is_short(line.struck), beside, state)
        if has_words(line.text):
            question, mark, answer = line.text.partition("? ")
            is_answered = bool(mark) and is_short(question) and is_short(answer) and "?" not in answer
            is_one = (is_item or bool(_LABELLED.match(line.text))) and is_short(line.text)
            whole = line.whole or bool(line.state) or is_one or is_answered
            self._emit(line.text, line.number, whole, (), line.state)

    def heading(self, line: NoteLine, level: int, repeats_name: bool = False) -> None:
        self._close(level)
        self._open(line, level, is_fact=False, part="" if repeats_name else None)

    def open_parent(self, line: NoteLine, is_item: bool = False) -> None:
        """A label such as "Guests:" is only context. Any other parent is a fact too."""
        last_sentence = _SENTENCE_BREAK.split(line.text)[-1]
        is_label = line.text.endswith(":")
        part = shorten(last_sentence) if is_label else None
        is_fact = not is_label or last_sentence != line.text
        self._open(line, _BELOW_HEADINGS + len(self._parents), is_fact, part, is_item)

    def close_parent(self) -> None:
        self._close(self._parents[-1].rank)

    @contextmanager
    def under(self, line: NoteLine | None, is_item: bool = False) -> Iterator[None]:
        if line:
            self.open_parent(line, is_item)
        yield
        if line:
            self.close_parent()

    def finish(self) -> list[Passage]:
        self._close(0)
        return self._passages

    def _open(
        self, line: NoteLine, rank: int, is_fact: bool, part: str | None, is_item: bool = False
    ) -> None:
        text = line.text if has_words(line.text) else line.struck
        told = self._told_here()
        told = heading_date(text, self._context(), told, anywhere=rank < _BELOW_HEADINGS) or told
        is_fact = is_fact or bool(line.state or line.struck) or len(text) > LONGEST_PART
        if is_fact:
            self.add(line, is_item)
        part = shorten(text) if part is None else part
        self._parents.append(_Parent(line, part if has_words(part) else "", rank, told, is_fact))

    def _close(self, rank: int) -> None:
        while self._parents and self._parents[-1].rank >= rank:
            if not (parent := self._parents.pop()).is_kept:
                self.add(parent.line, is_item=True)

    def _context(self) -> tuple[str, ...]:
        return (*self._name, *(parent.part for parent in self._parents if parent.part))

    def _told_here(self) -> datetime | None:
        return self._parents[-1].told if self._parents else self._told

    def _emit(self, text: str, number: int, whole: bool, beside: tuple[str, ...], state: str | None) -> None:
        for parent in self._parents:
            parent.is_kept = True
            is_struck = parent.line.state == STRUCK_OUT or (parent.line.struck and not parent.line.text)
            if is_struck and DONE not in (state, parent.line.state):
                state = STRUCK_OUT
        context = (*self._context(), *beside, *filter(None, [state]))
        whole = whole and len(text) <= MOST_FACT_CHARACTERS
        self._passages.append(Passage(text, context, number, self._told_here(), whole))
