"""Reads the dated training text of data/FORMAT.md. Run on files, it prints their mislabelled lines."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from chatbot.answering.plan import DATED, GATHERED, PAIRED, PLANS, when_was
from chatbot.locations import TRAINING_TEXT
from chatbot.memory.facts import speaker_context
from chatbot.results import DONE, TO_DO
from chatbot.training.story.stories import Kind, Question, Story, occurrences

FOLDERS = ("lives", "notes", "chats")
# The files that have hardly any plain look-up, and those with the most lists and sums that change.
SERIES = {"hard": "[efg]-*", "changing": "h-*"}
_QUESTION = re.compile(r"(\w+) \| (.+?) = (.+?)(?: @ ([\d >]+))?")
DATE_MARK = re.compile(r"\{([<>*~])([^{}]+)\}")
_QUESTION_MARK = re.compile(r"([\[<])([^\[\]<>]+)[\]>]")
_REPLACES = re.compile(r"(?: ~\d+(?: \d+)*)+$")
_TASKS = {"[ ] ": TO_DO, "[x] ": DONE}

Span = tuple[int, int, str]


@dataclass(frozen=True)
class Note:
    text: str
    context: tuple[str, ...]
    told: datetime
    dates: tuple[Span, ...]
    replaces: tuple[int, ...]


@dataclass(frozen=True)
class Query:
    text: str
    plan: str
    spans: tuple[Span, ...]
    asked: datetime
    told: int  # how many facts came before it
    answer: tuple[str, ...]
    amounts: tuple[str, ...]
    hops: tuple[tuple[int, ...], ...]


@dataclass
class Life:
    name: str
    notes: list[Note] = field(default_factory=list)
    queries: list[Query] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def unmarked(text: str, mark: re.Pattern[str]) -> tuple[str, tuple[Span, ...]]:
    """The text without its marks, and where each marked stretch then stands."""
    spans, lost = [], 0
    for found in mark.finditer(text):
        spans.append((found.start() - lost, found.start() - lost + len(found[2]), found[1]))
        lost += len(found[0]) - len(found[2])
    return mark.sub(r"\2", text), tuple(spans)


def _note(line: str, context: tuple[str, ...], clock: datetime, number: int, chat: bool) -> Note:
    replaced = _REPLACES.search(line)
    replaces = [int(n) - 1 for n in re.findall(r"\d+", replaced[0])] if replaced else []
    line = _REPLACES.sub("", line)
    if line[:4] in _TASKS:
        context, line = (*context, _TASKS[line[:4]]), line[4:]
    if chat and ": " in line:
        speaker, line = line.split(": ", 1)
        context = speaker_context(speaker)
    text, dates = unmarked(line, DATE_MARK)
    return Note(text, context, clock, dates, tuple(n for n in replaces if 0 <= n < number))


def _query(line: str, notes: list[Note], clock: datetime) -> Query:
    if not (parts := _QUESTION.fullmatch(line)) or parts[1] not in PLANS:
        raise ValueError("not in the form `? PLAN | question = answer @ supports`")
    plan, marked, written, listed = parts.groups("")
    text, spans = unmarked(marked, _QUESTION_MARK)
    hops = tuple(tuple(int(n) - 1 for n in hop.split()) for hop in listed.split(">") if hop.split())
    supports = [fact for hop in hops for fact in hop]
    if any(not 0 <= fact < len(notes) for fact in supports):
        raise ValueError("a support is not above the question")
    marks = Counter(mark for _, _, mark in spans)
    if marks["<"] != (2 if plan in PAIRED else plan == "about"):
        raise ValueError("the wrong number of <...> marks")
    answer, amounts = (
        tuple(part.split(" & ")) if part else ()
        for part in DATE_MARK.sub(r"\2", written).partition(" ; ")[::2]
    )
    if written == "?":
        return Query(text, plan, spans, clock, len(notes), (), (), ())
    if plan == "get":
        answer = (" & ".join(answer),)
    if not supports and plan not in ("agenda", "told"):
        raise ValueError("no supports")
    if plan == "yn" and written not in ("yes", "no") or plan in ("max", "min") and not amounts:
        raise ValueError("the wrong form of answer for this plan")
    if plan in PAIRED and not len(answer) == len(supports) == 2:
        raise ValueError("two dates and two supports are needed")
    uncopied = {"*", "nothing"} | ({"told"} if plan in DATED + PAIRED else set())
    shown = [part for fact in supports for part in (*notes[fact].context, notes[fact].text)]
    for item in () if plan == "yn" else {*answer, *amounts} - uncopied:
        if not any(occurrences(item, part) for part in shown):
            raise ValueError(f"{item!r} is not in the supports as whole words")
    return Query(text, plan, spans, clock, len(notes), answer, amounts, hops)


def read_life(path: Path) -> Life:
    """Mislabelled questions are left out, and described in `faults`."""
    life, clock = Life(f"{path.parent.name}/{path.stem}"), datetime(2025, 1, 1)
    context: tuple[str, ...] = ()
    for line in path.read_text(encoding="utf-8").splitlines():
        mark, _, rest = line.strip().partition(" ")
        try:
            if mark == "%":
                clock = datetime.fromisoformat(rest)
            elif mark == ":":
                context = tuple(rest.split(" > ")) if rest else ()
            elif mark == "?":
                life.queries.append(_query(rest, life.notes, clock))
            elif mark == str(len(life.notes) + 1):
                life.notes.append(_note(rest, context, clock, len(life.notes), path.parent.name == "chats"))
            elif mark not in ("#", ""):
                raise ValueError("not the next fact, a question, a clock, a context or a comment")
        except ValueError as error:
            life.faults.append(f"{path.name}: {error}: {line}")
    return life


def _questions(query: Query) -> Iterator[Question]:
    """What the story network is asked on the way to the query's answer."""
    asked = Question(query.text, query.told, tag="lives", plan=query.plan, asked=query.asked)
    if query.plan in PAIRED:
        events = [query.text[start:end] for start, end, mark in query.spans if mark == "<"]
        supports = [fact for hop in query.hops for fact in hop]
        for event, answer, fact in zip(events, query.answer, supports, strict=False):
            part = replace(query, text=when_was(event), plan="when", answer=(answer,), hops=((fact,),))
            yield from _questions(part)
    elif not query.answer:
        yield asked
    elif query.plan not in ("agenda", "told"):
        is_word = query.plan == "yn" or query.answer in (("nothing",), ("told",), ("*",))
        kind: Kind = "word" if is_word else "list" if query.plan in GATHERED else "span"
        yield replace(asked, kind=kind, answer=query.answer, hops=query.hops, amounts=query.amounts)


def as_story(life: Life) -> Story:
    return Story(
        tuple(note.text for note in life.notes),
        tuple(question for query in life.queries for question in _questions(query)),
        tuple(note.told for note in life.notes),
        tuple(note.context for note in life.notes),
    )


def read_lives(folder: str, held_out: bool, pattern: str = "*") -> list[Life]:
    """Files whose number ends in 5 are kept out of training, for calibration and for measuring."""
    paths = sorted((TRAINING_TEXT / folder).glob(f"{pattern}.txt"))
    return [read_life(path) for path in paths if path.stem.endswith("5") == held_out]


def is_for_the_ranker(life: Life) -> bool:
    """The matcher is kept from these, so that the ranker learns how far to trust it on unseen text."""
    return life.name.endswith(("2", "8"))


if __name__ == "__main__":
    lives = [read_life(Path(name).resolve()) for name in sys.argv[1:]]
    plans = Counter(query.plan if query.answer else "?" for life in lives for query in life.queries)
    print(*(fault for life in lives for fault in life.faults), sep="\n")
    print(f"{sum(len(life.notes) for life in lives)} facts, {plans.total()} good questions: {dict(plans)}")
