"""What a question asks for, as the tagger reads it. data/FORMAT.md describes each plan."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from chatbot.dates.calendar import resolve_asked
from chatbot.dates.mentions import likelier
from chatbot.dates.periods import Period
from chatbot.runtime.vectors import Floats
from chatbot.segmenter.tagger import shipped_tagger

NUMERIC = ("total", "mean", "diff", "max", "min")
GATHERED = ("list", "count", *NUMERIC)
DATED = ("when", "since", "age")
PAIRED = ("between", "first", "last")
OF_A_PERIOD = ("agenda", "events", "told")
PLANS = ("get", "yn", *GATHERED, *DATED, *PAIRED, *OF_A_PERIOD, "about", "arithmetic", "today", "time")
_SECOND_SAY = 0.7


@dataclass(frozen=True)
class Plan:
    chances: Mapping[str, float]
    period: Period | None = None
    looks_back: bool = False
    subjects: tuple[str, ...] = ()
    period_words: str = ""

    @property
    def kind(self) -> str:
        return self.best_of(PLANS)

    def best_of(self, kinds: Iterable[str]) -> str:
        return max(kinds, key=self.chances.__getitem__)

    def chance(self, *kinds: str) -> float:
        return sum(self.chances[kind] for kind in kinds)

    @property
    def gathers(self) -> bool:
        """Whether any number of facts may be needed."""
        return self.chance(*GATHERED, "about") > 0.3


def when_was(event: str) -> str:
    """The question that dates one of two events."""
    return f"When was {event}?"


def plan_of(question: str, today: date, second_opinion: Floats | None = None) -> Plan:
    """`second_opinion` has another model's log chance for each plan."""
    spans, chances = shipped_tagger().question(question)
    if second_opinion is not None:
        chances = np.sqrt(chances) * np.exp(_SECOND_SAY * second_opinion) + 1e-12
        chances /= chances.sum()
    subjects = tuple(question[span.start : span.end] for span in spans if span.tag == "subject")
    plan = Plan(dict(zip(PLANS, chances.tolist(), strict=True)), subjects=subjects)
    for span in (span for span in spans if span.tag != "subject"):
        words = question[span.start : span.end]
        past, coming = resolve_asked(words, today, "past"), resolve_asked(words, today, "coming")
        if period := likelier(past, coming, today, span.pastness):
            # "In March than in April" names two; the facts of both are wanted.
            if other := plan.period:
                period = Period(min(period.first, other.first), max(period.last, other.last))
            plan = replace(plan, period=period, looks_back=span.pastness > 0, period_words=words)
    return plan
