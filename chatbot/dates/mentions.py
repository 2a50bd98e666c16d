"""The dates that a fact mentions, fixed for good by the day on which it was told."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from chatbot.dates.calendar import resolve, resolve_routine
from chatbot.dates.periods import Period, Routine
from chatbot.results import Fact
from chatbot.segmenter.tagger import Span, Tag, shipped_tagger

_NEARNESS = 1.5
_YEAR = re.compile(r",? (?:19\d\d|20[0-4]\d)\b(?![.,:]\d)")


@dataclass(frozen=True)
class Mention:
    """`start` and `end` are offsets into the fact's text. `when` is None if the words name no certain day."""

    start: int
    end: int
    tag: Tag
    when: Period | Routine | None

    def first_day_in(self, period: Period) -> date | None:
        if isinstance(self.when, Routine):
            day = self.when.next(period.first)
            return day if day and day <= period.last else None
        holds = self.when and self.tag != "void" and self.when.overlaps(period)
        return max(self.when.first, period.first) if self.when and holds else None


def likelier(past: Period | None, coming: Period | None, today: date, pastness: float) -> Period | None:
    """Weighs the tagger's tense against distance: people mostly speak of days that are near."""
    if not past or not coming:
        return past or coming
    back, ahead = (2 + max((each.first - today).days, (today - each.last).days, 0) for each in (past, coming))
    return past if pastness + _NEARNESS * math.log(ahead / back) > 0 else coming


def _mention(fact: Fact, span: Span) -> Mention:
    if year := _YEAR.match(fact.text, span.end):  # the tagger reads every number of four digits alike
        span = span._replace(end=year.end())
    words, told = fact.text[span.start : span.end], fact.told.date()
    if span.tag == "routine":
        return Mention(span.start, span.end, span.tag, resolve_routine(words))
    past, coming = resolve(words, told, "past"), resolve(words, told, "coming")
    when = likelier(past, coming, told, span.pastness)
    tag = span.tag if span.tag == "void" or past == coming else "past" if when == past else "coming"
    return Mention(span.start, span.end, tag, when)


def mentions_of(facts: Sequence[Fact]) -> list[tuple[Mention, ...]]:
    spans = shipped_tagger().facts([fact.text for fact in facts])
    return [
        tuple(_mention(fact, span) for span in found if span.tag != "subject")
        for fact, found in zip(facts, spans, strict=True)
    ]


def falls_in(period: Period, fact: Fact, mentions: Sequence[Mention]) -> bool:
    """Whether the fact is about a day in the period, or was told in it and not about an earlier day."""
    if any(each.first_day_in(period) for each in mentions if each.tag != "routine"):
        return True
    return period.overlaps(Period.day(fact.told.date())) and not any(
        each.tag == "past" and each.when for each in mentions
    )
