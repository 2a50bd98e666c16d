"""Dates, ages and spans of time, worked out from the words that the reader marked."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from chatbot.answering.computing import Result
from chatbot.answering.phrasing import counted
from chatbot.dates.calendar import resolve
from chatbot.dates.periods import Period, Routine, written
from chatbot.dates.spelling import MONTH, UNIT, WEEKDAY, plain
from chatbot.memory.rows import Position
from chatbot.story.reader import Span
from chatbot.story.slots import with_context
from chatbot.story.view import View

_NAMES_A_DAY = re.compile(rf"\b(?:{MONTH}|\d+th|\d{{4}}|\d+[/.]\d+|christmas|easter)\b")
_AHEAD = re.compile(rf"(\d+ {UNIT}) (?:from|after)$")
_NEXT_BIRTHDAY = re.compile(r"\b(?:will\b.*\bbirthday|next birthday|turn|turning)\b", re.IGNORECASE)
_LEADING_WORD = re.compile(r"^(?:on|in|at|for) ", re.IGNORECASE)


@dataclass(frozen=True)
class Dated:
    """`words` named the date, if any did; `before` and `after` are the rest of the marked span."""

    when: Period | Routine
    told: date
    words: str = ""
    before: str = ""
    after: str = ""

    @property
    def working(self) -> str:
        return (
            f'"{self.words}", told on {written(self.told)}' if self.words else f"told on {written(self.told)}"
        )

    def period(self, today: date) -> Period | None:
        if isinstance(self.when, Period):
            return self.when
        day = self.when.next(today)
        return Period.day(day) if day else None


def day_told(view: View, fact: Position) -> Dated:
    """The day of the fact, unless it names one past day of its own."""
    text, told = view.fact(fact).text, view.fact(fact).told.date()
    past = [each for each in view.mentions([fact])[0] if each.tag == "past"]
    if len(past) == 1 and past[0].when:
        return Dated(past[0].when, told, text[past[0].start : past[0].end])
    return Dated(Period.day(told), told)


def dated_by(view: View, span: Span, must_be_a_date: bool) -> Dated | None:
    """The date that the span names. If it must be one, it is resolved even where the tagger marked none."""
    fact = view.fact(span.fact)
    text, told = with_context(fact), fact.told.date()
    shift = len(text) - len(fact.text)
    for each in view.mentions([span.fact])[0]:
        start, end = each.start + shift, each.end + shift
        if span.start < end and (start < span.end or _AHEAD.search(plain(text[span.start : start]))):
            around = text[span.start : start], text[end : span.end].rstrip('.,;"”')
            return Dated(each.when, told, text[start:end], *around) if each.when else None
    when = (
        resolve(span.text, told, "past") if must_be_a_date and _NAMES_A_DAY.search(plain(span.text)) else None
    )
    return Dated(when, told, span.text) if when else None


def stated(dated: Dated, question: str, today: date) -> Result | None:
    """The date in full; None where the words as they were typed say it as well."""
    words = plain(dated.words)
    asks_weekday = bool(re.search(r"\b(?:what|which) day\b", question, re.IGNORECASE))
    if isinstance(dated.when, Routine):
        period = dated.period(today) if re.search(r"\bnext\b", question, re.IGNORECASE) else None
    else:
        is_plain = _NAMES_A_DAY.search(words) and (dated.told == today or re.search(r"\d{4}", words))
        period = None if is_plain and not (asks_weekday and dated.told != today) else dated.when
    if not period:
        return None
    if period.days == 1 and (ahead := _AHEAD.search(plain(dated.before))):  # "six weeks from" today
        later, working = resolve(ahead[1], period.first, "coming"), f"{dated.before.strip()} {dated.working}"
        return Result(later.text(asks_weekday), working) if later else None
    full = period.text(asks_weekday or bool(re.search(rf"\b{WEEKDAY}\b", words)))
    return Result(f"{_LEADING_WORD.sub('', dated.before)}{full}{dated.after}", dated.working)


def _length(first: date, last: date, unit: str) -> str:
    if unit == "day":
        return counted((last - first).days, unit)
    if unit == "week":
        return "about " * bool((last - first).days % 7) + counted(round((last - first).days / 7), unit)
    gap = relativedelta(last, first)
    months = 12 * gap.years + gap.months + (gap.days > 20)
    return counted(months, unit) if unit == "month" or months < 12 else counted(gap.years or 1, unit)


def time_between(one: Period, other: Period, question: str, working: str) -> Result:
    """In days, unless the question names a unit or a date is known only by its month or year."""
    first, last = sorted((one.first, other.first))
    vaguest = max((each.days for each in (one, other) if each.name), default=1)
    named = re.search(
        r"\b(?:many|in) (day|week|month|year)s\b|^\W*(day|week|month|year)s\b", question.lower()
    )
    unit = named[1] or named[2] if named else "year" if vaguest > 200 else "month" if vaguest > 20 else "day"
    length = _length(first, last, unit)
    rough = "about " * (vaguest > 2 and not length.startswith("about"))
    return Result(rough + length, f"{written(first)} to {written(last)}{working}")


def since(dated: Dated, question: str, today: date) -> Result | None:
    period = dated.period(today)
    return time_between(period, Period.day(today), question, f"; {dated.working}") if period else None


def age(dated: Dated, question: str, today: date, period: Period | None) -> Result | None:
    on = period.last if period else today
    if not isinstance(dated.when, Period) or dated.when.first > on:
        return None
    if not period and _NEXT_BIRTHDAY.search(question) and dated.when.days == 1:
        born = dated.when.first
        on = born + relativedelta(years=relativedelta(on - timedelta(1), born).years + 1)
    is_young = relativedelta(on, dated.when.first).years < 1
    gap = relativedelta(on, dated.when.first)
    if is_young or re.search(r"\b(?:day|week|month)s\b", question.lower()):
        return time_between(dated.when, Period.day(on), f"{question} in months" * bool(gap.months), "")
    rough = "about " * (dated.when.days > 31)
    return Result(rough + counted(gap.years, "year"), f"{dated.when.text()} to {written(on)}")
