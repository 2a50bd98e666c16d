"""Cuts a question into tokens, and finds the numbers, times and periods that it mentions."""

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from chatbot.dates.calendar import resolve_asked
from chatbot.knowledge.lexicon import Lexicon
from chatbot.knowledge.tables.cells import (
    CURRENCIES,
    MONTH_NUMBERS,
    NO_YEAR,
    WORD,
    DateOrder,
    date_of,
    day_from,
    number_of,
    time_of,
)
from chatbot.text.numbers import with_digits
from chatbot.text.words import unaccented

_TOKEN = re.compile(rf"{WORD}|[,%<>=&{CURRENCIES}]")
_NUMBER = re.compile(
    rf"(?:(?<![\w-])-|minus )?[{CURRENCIES}]?-?(?<![^\W_])\d+(?:[.,]\d+)*"
    r"(?:(?:k|st|nd|rd|th| million| billion)\b|%)?",
    re.IGNORECASE,
)
_LONGEST_SPELT_NUMBER = 5
_TIME = re.compile(r"\b\d\d?(?::\d\d){0,2} ?[ap]\.?m\b|\b\d\d?(?::\d\d){1,2}\b", re.IGNORECASE)
_MONTH = "|".join(sorted(MONTH_NUMBERS, key=len, reverse=True))
_DAY = r"\d\d?(?!\d)(?:st|nd|rd|th)?"
_PERIOD = re.compile(
    rf"""\b(?: (?P<digits>\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}})
      | (?P<relative>today|yesterday|tomorrow|(?:this|last|next)\ (?:weekend|week|month|year)
                    |(?:last|past|next)\ \w+\ (?:days|weeks|months|years))
      | (?:(?P<before>{_DAY})\ (?:of\ )?)?(?P<month>{_MONTH})\b\.?(?:\ (?:the\ )?(?P<after>{_DAY}))?
        (?:,?\ (?:of\ )?(?P<of>\d{{4}}))?
      | (?P<decade>(?:1[89]|20)?\d0)'?s
      | (?P<year>(?:1[5-9]|20)\d\d) )(?!\w)""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Number:
    span: range
    text: str
    value: float
    unit: str = ""
    is_ordinal: bool = False
    is_time: bool = False


@dataclass(frozen=True)
class Days:
    """From `first` to `last`, both included. With the year `NO_YEAR`, those days in any year."""

    span: range
    text: str
    first: date
    last: date

    def as_written_in(self, order: DateOrder) -> "Days":
        """03/04/2026 in a question is read as the column's own dates are."""
        day = date_of(self.text, order) if self.first == self.last and self.text[-1].isdigit() else None
        return self if day is None else Days(self.span, self.text, day_from(day), day_from(day))


class Question:
    """A statement, which may change a cell, is read in the same way."""

    def __init__(self, lexicon: Lexicon, text: str, today: date, is_statement: bool = False) -> None:
        self.text, self.today, self.is_statement = text, today, is_statement
        plain = text.replace("−", "-")
        # Letter by letter, so that each keeps its offset.
        plain = plain if plain.isascii() else "".join(unaccented(letter)[:1] or "\0" for letter in plain)
        found = list(_TOKEN.finditer(plain))
        self.offsets = [each.span() for each in found]
        self.typed = [each[0] for each in found]
        self.lower = [token.casefold() for token in self.typed]
        self.words = [lexicon.word(token) for token in self.lower]
        self.terms = [word.term for word in self.words]
        self.periods = list(self._periods(plain))
        self.numbers = [*self._numbers(plain), *self._spelt_numbers()]

    def __len__(self) -> int:
        return len(self.words)

    def text_of(self, span: range) -> str:
        return self.text[self.offsets[span[0]][0] : self.offsets[span[-1]][1]]

    def span_of(self, start: int, end: int) -> range:
        """The tokens that lie between two offsets."""
        inside = [at for at, (first, last) in enumerate(self.offsets) if first < end and last > start]
        return range(inside[0], inside[-1] + 1) if inside else range(0)

    def _numbers(self, text: str) -> Iterator[Number]:
        taken = {at for days in self.periods if len(days.span) > 1 for at in days.span}
        for found in _TIME.finditer(text):
            if (minutes := time_of(found[0])) is not None:
                yield Number(span := self.span_of(*found.span()), found[0], minutes, is_time=True)
                taken.update(span)
        for found in _NUMBER.finditer(text):
            written = found[0].lower().replace("minus ", "-")
            span = self.span_of(*found.span())
            if (number := number_of(written) or number_of(written, True)) and taken.isdisjoint(span):
                yield Number(span, found[0], number[0], number[1], written[-2:] in ("st", "nd", "rd", "th"))

    def _spelt_numbers(self) -> Iterator[Number]:
        start = 0
        while start < len(self) and with_digits(rest := " ".join(self.lower[start:])) != rest:
            for stop in range(min(len(self), start + _LONGEST_SPELT_NUMBER), start, -1):
                words = " ".join(self.lower[start:stop])
                if words[0].isalpha() and (found := re.fullmatch(r"(\d+)(th)?", with_digits(words))):
                    yield Number(range(start, stop), found[1], float(found[1]), is_ordinal=bool(found[2]))
                    break
            start = stop

    def _periods(self, text: str) -> Iterator[Days]:
        for found in _PERIOD.finditer(text):
            try:
                first, last = self._bounds(found)
            except ValueError:
                continue
            yield Days(self.span_of(*found.span()), found[0], first, last)

    def _bounds(self, found: re.Match[str]) -> tuple[date, date]:
        if found["digits"]:
            day = date_of(found[0], "day-first") or date_of(found[0], "month-first")
            if day is None:
                raise ValueError("no such day")
            return day_from(day), day_from(day)
        if found["relative"]:
            if not (period := resolve_asked(found[0], self.today, "past")):
                raise ValueError("no such period")
            return period.first, period.last
        if found["month"]:
            year, month = int(found["of"] or NO_YEAR), MONTH_NUMBERS[found["month"].lower()]
            if written := found["before"] or found["after"]:
                return (only := date(year, month, int(written.lower().rstrip("stndrh")))), only
            return date(year, month, 1), date(year, month, monthrange(year, month)[1])
        year = int(found["year"] or found["decade"])
        year += 1900 * (year < 100)
        return date(year, 1, 1), date(year + 9 * bool(found["decade"]), 12, 31)
