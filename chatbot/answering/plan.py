"""What a question asks for, as the tagger reads it. data/FORMAT.md describes each plan."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from chatbot.dates.calendar import resolve_asked
from chatbot.dates.periods import Period
from chatbot.segmenter.tagger import shipped_tagger

NUMERIC = ("total", "mean", "diff", "max", "min")
GATHERED = ("list", "count", *NUMERIC)
DATED = ("when", "since", "age")
PAIRED = ("between", "first", "last")
PLANS = ("get", "yn", *GATHERED, *DATED, *PAIRED, "agenda", "told", "about", "arithmetic", "today", "time")


@dataclass(frozen=True)
class Plan:
    chances: Mapping[str, float]
    period: Period | None = None
    looks_back: bool = False
    subjects: tuple[str, ...] = ()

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


def plan_of(question: str, today: date) -> Plan:
    spans, chances = shipped_tagger().question(question)
    periods = [
        (period, tag == "past")
        for start, end, tag in spans
        if tag != "subject"
        and (period := resolve_asked(question[start:end], today, "past" if tag == "past" else "coming"))
    ]
    # "In March than in April" names two; the facts of both are wanted.
    whole = periods[0][0] if periods else None
    if len(periods) > 1:
        whole = Period(min(each.first for each, _ in periods), max(each.last for each, _ in periods))
    subjects = tuple(question[start:end] for start, end, tag in spans if tag == "subject")
    return Plan(
        dict(zip(PLANS, chances.tolist(), strict=True)), whole, any(back for _, back in periods), subjects
    )
