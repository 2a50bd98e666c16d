"""Labelled facts and questions for the tagger."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random

from chatbot.answering.plan import DATED, NUMERIC, PAIRED
from chatbot.dates.calendar import resolve_asked
from chatbot.dates.periods import Period
from chatbot.dates.spelling import MONTH, UNIT, WEEKDAY, plain
from chatbot.locations import TRAINING_TEXT
from chatbot.training.story.lives import DATE_MARK, FOLDERS, Life, Query, Span, as_story, read_lives, unmarked
from chatbot.training.story.noise import said_today
from chatbot.training.story.sources import written_conversations
from chatbot.training.story.stories import Question
from chatbot.training.story.written import CONVERSATIONS, PASSAGES
from chatbot.training.tagger.wordings import date_words, number_words

_TAGS = {"<": "past", ">": "coming", "*": "routine", "~": "void"}
EITHER_TENSE = "past coming"
_OPENERS = (
    "no ",
    "no, ",
    "actually ",
    "oh ",
    "sorry, ",
    "it's ",
    "its ",
    "that's ",
    "not ",
    "oops ",
    "make ",
)
_PERIOD_OR_SUBJECT = re.compile(r"(\[[<>]?|<)([^][<>]+)[]>]")
_LEADING_WORD = re.compile(
    r"(?:on|in(?! (?:a|\w+) (?:day|week|month|year|fortnight))|at|for|from) ", re.IGNORECASE
)
# These patterns only label training text that has no marks; the chat never runs them.
_MAY_BE_DATED = re.compile(
    rf"\b(?:{MONTH}|{WEEKDAY}|{UNIT}|today|tomorrow|yesterday|\d+th|(?:1\d|20)\d\d|\d+/\d+"
    r"|christmas|easter|spring|summer|autumn|fall|winter|morning|daily|weekday|recently)\b"
)
_PLANS_BY_WORDING = (
    (r"how old|\bage\b", ("get", "age")),
    (r"how long|how many (?:day|week|month|year)", ("get", "since")),
    (r"\bwhen|\b(?:day|date|year|month|birthday|deadline|due)\b", ("get", "when")),
    (r"how m|total", ("get", "count", "total")),
    (r"\b(?:first|last)\b.* or ", ("get", "first", "last")),
    (r"est\b|\b(?:most|least|more|less)\b", ("get", "max", "min")),
    ("", ("get",)),
)


@dataclass(frozen=True)
class Example:
    """Text in pieces, each with the tags that it may have: "" for none, and None for any."""

    pieces: tuple[tuple[str, str | None], ...]
    plans: tuple[str, ...] = ()  # those that a question may have; none for a fact
    is_reply: bool | None = False

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces)


def _pieces(text: str, spans: list[tuple[int, int, str]]) -> tuple[tuple[str, str], ...]:
    pieces, done = [], 0
    for start, end, tag in spans:
        if tag != "subject" and (leading := _LEADING_WORD.match(text, start, end)):
            start = leading.end()
        pieces += [(text[done:start], ""), (text[start:end], tag)]
        done = end
    return (*pieces, (text[done:], ""))


def _tense(query: Query, words: str) -> str:
    """The text does not mark a period's tense, so take the reading that lies nearer."""
    today = query.asked.date()
    past, coming = resolve_asked(words, today, "past"), resolve_asked(words, today, "coming")
    if query.plan in ("told", *NUMERIC):
        return "past"
    if not past or not coming or past.overlaps(Period.day(today)):
        return EITHER_TENSE
    if past == coming:
        return "past" if past.last < today else "coming"
    back, ahead = (today - past.last).days, (coming.first - today).days
    return EITHER_TENSE if back + ahead < 32 else "past" if back < ahead else "coming"


def _of_fact(text: str, dates: Iterable[Span]) -> Example:
    return Example(_pieces(text, [(start, end, _TAGS[mark]) for start, end, mark in dates]))


def _of_line(line: str) -> Example:
    """A line of `questions-*.txt`."""
    plan, _, marked = line.partition(" | ")
    text, spans = unmarked(marked, _PERIOD_OR_SUBJECT)
    tags = {"[<": "past", "[>": "coming", "[": EITHER_TENSE, "<": "subject"}
    return Example(_pieces(text, [(start, end, tags[mark]) for start, end, mark in spans]), (plan,))


def _lines(pattern: str) -> list[str]:
    paths = sorted((TRAINING_TEXT / "tagger").glob(pattern))
    return [line for path in paths for line in path.read_text(encoding="utf-8").splitlines() if line]


def _of_query(query: Query) -> Example:
    spans = [
        (start, end, "subject" if mark == "<" else _tense(query, query.text[start:end]))
        for start, end, mark in query.spans
    ]
    return Example(_pieces(query.text, spans), (query.plan,))


def _of_unmarked(question: Question) -> Example:
    text = question.text
    plans: tuple[str, ...] = next(
        plans for pattern, plans in _PLANS_BY_WORDING if re.search(pattern, text.lower())
    )
    if question.kind == "word":
        plans = {"yes": ("yn",), "no": ("yn",), "nothing": ("list",)}.get(question.answer[0], ("count", "yn"))
    elif question.kind != "span":
        plans = ("list",) if question.kind == "list" else (*plans, "yn", "list", *DATED)
    return Example(((text, None if _MAY_BE_DATED.search(plain(text)) else ""),), plans)


class Examples:
    """An endless mixture, with dates swapped for others so that their context must decide."""

    def __init__(self, shares: dict[str, float], rng: Random) -> None:
        self._shares, self._rng = shares, rng
        lives = [life for folder in FOLDERS for life in read_lives(folder, held_out=False)]
        stories = [
            each.story
            for folder in (CONVERSATIONS, PASSAGES)
            for each in written_conversations(folder, False)
        ]
        self._pools = {
            "facts": [
                replace(
                    _of_fact(note.text, note.dates), is_reply=None if place - 1 in note.replaces else False
                )
                for life in lives
                for place, note in enumerate(life.notes)
            ],
            "dated lines": [_of_fact(*unmarked(line, DATE_MARK)) for line in _lines("facts-*.txt")],
            "question lines": [*map(_of_line, _lines("questions-*.txt"))],
            "questions": [_of_query(query) for life in lives for query in life.queries],
            "today": [
                Example(_pieces(fact, [(*found.span(), "past")]))
                for life in lives
                for note, fact in zip(life.notes, said_today(as_story(life), rng).facts, strict=True)
                if not note.dates and (found := re.search("today|this morning", fact))
            ],
            "undated": [
                Example(((fact, ""),))
                for story in stories
                for fact in story.facts
                if not _MAY_BE_DATED.search(plain(fact))
            ],
            "unmarked": [_of_unmarked(question) for story in stories for question in story.questions],
        }
        self._pools["dated"] = [each for each in self._pools["facts"] if len(each.pieces) > 1]
        self._subjects = _subjects(lives)
        self._values = [
            each.answer[0]
            for life in lives
            for each in life.queries
            if each.plan in ("get", "when") and each.answer
        ]
        self._replies = _lines("replies.txt")
        self._templates = _lines("templates.txt")

    def __iter__(self) -> Iterator[Example]:
        rng = self._rng
        while True:
            (source,) = rng.choices(list(self._shares), list(self._shares.values()))
            make = {"templates": self._filled, "replies": self._reply}.get(source)
            example = make() if make else self._varied(rng.choice(self._pools[source]))
            yield self._retyped(example)

    def _varied(self, example: Example) -> Example:
        def other(text: str, tags: str | None) -> str:
            if tags in ("past", "coming", "void") and self._rng.random() < 0.5:
                return date_words("past" if tags == "past" else "coming", self._rng, bool(example.plans))
            return text

        return replace(example, pieces=tuple((other(*piece), piece[1]) for piece in example.pieces))

    def _filled(self) -> Example:
        rng = self._rng
        plan, template = rng.choice(self._templates).split(" | ")
        line = " ".join(
            rng.choice(word.split("/")) for word in re.sub(r"\[(\w+/\w+)\]", _either, template).split()
        )
        pieces: list[tuple[str, str]] = []
        for part in re.split(r"(\[[^]]+\]|<\w>)", line):
            if part in ("[P]", "[C]"):
                tense = "past" if part == "[P]" else "coming"
                pieces += [
                    (rng.choice(("", "", "", "on ", "for ", "in ")), ""),
                    (date_words(tense, rng, True), tense),
                ]
            elif part.startswith("["):
                pieces.append((part[1:-1].replace("_", " "), "coming"))
            elif part.startswith("<"):
                pieces.append((rng.choice(self._subjects[part.upper()]), "" if part.islower() else "subject"))
            else:
                pieces.append((re.sub("N", lambda _: number_words(rng), part.replace("_", " ")), ""))
        opener = rng.choice(("",) * 12 + ("so ", "ok ", "hey ", "and ", "quick one, ", "okay so "))
        return Example(((opener, ""), *pieces, (rng.choice(("?", "?", "", ".")), "")), (plan,))

    def _reply(self) -> Example:
        """Or a whole fact that only opens like one."""
        rng = self._rng
        if rng.random() < 0.4:
            fact = rng.choice(self._pools["facts"])
            return replace(fact, pieces=((rng.choice(_OPENERS), ""), *fact.pieces))
        words = (rng.choice(word.split("/")).replace("_", " ") for word in rng.choice(self._replies).split())
        text = re.sub(r"\b[XY]\b", lambda _: rng.choice(self._values), " ".join(words))
        return Example(((text, None if _MAY_BE_DATED.search(plain(text)) else ""),), is_reply=True)

    def _retyped(self, example: Example) -> Example:
        texts = [text for text, _ in example.pieces]
        if (roll := self._rng.random()) < 0.25:
            texts = [text.lower() for text in texts]
        elif roll < 0.5:
            first = next((place for place, text in enumerate(texts) if text), 0)
            texts[first] = texts[first][:1].upper() + texts[first][1:]
        if self._rng.random() < 0.3:
            texts[-1] = texts[-1].rstrip(".?") + self._rng.choice(("", "?" if example.plans else "."))
        return replace(example, pieces=tuple(zip(texts, (tags for _, tags in example.pieces), strict=True)))


def _either(found: re.Match[str]) -> str:
    return "/".join(f"[{each}]" for each in found[1].split("/"))


def _subjects(lives: list[Life]) -> dict[str, list[str]]:
    subjects = defaultdict(list)
    for query in (query for life in lives for query in life.queries):
        for start, end, mark in query.spans:
            if mark == "<":
                subjects["<E>" if query.plan in PAIRED else "<S>"].append(query.text[start:end])
    return subjects
