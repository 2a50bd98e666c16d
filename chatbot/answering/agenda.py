"""Sets of facts: those of a period, as things now stand, and all those about someone."""

from collections.abc import Iterable, Iterator
from datetime import date

from chatbot.answering.proposal import Support
from chatbot.dates.mentions import Mention, falls_in
from chatbot.dates.periods import Period, Routine
from chatbot.memory.index import WordIndex
from chatbot.memory.rows import Position
from chatbot.results import DONE
from chatbot.story.profiles import profile_of
from chatbot.story.revisions import confirmed_successor
from chatbot.story.view import View

MOST_SHOWN = 200
_MOST_WEIGHED = 2000
_FORTNIGHT = 14


def _belongs(mention: Mention, period: Period, looks_back: bool, routines: bool) -> bool:
    if isinstance(mention.when, Routine):
        return not looks_back and (not mention.when.is_weekly or routines and period.days <= _FORTNIGHT)
    # Something "in June" is not on any one of its days.
    return not (mention.when and mention.when.name and mention.when.days > max(2 * period.days, _FORTNIGHT))


def _dated_in(
    view: View, period: Period, looks_back: bool, routines: bool
) -> Iterator[tuple[date, Position]]:
    numbers = view.slots.during(period, told=looks_back, mentioned=True, recurring=not looks_back)
    facts = view.load(view.index.positions(numbers[:_MOST_WEIGHED]))
    for position, mentions in zip(facts, view.mentions(facts), strict=True):
        fact = view.fact(position)
        shown = (each for each in mentions if _belongs(each, period, looks_back, routines))
        days = [day for each in shown if (day := each.first_day_in(period))]
        if days and (looks_back or fact.context[-1:] != (DONE,)):
            yield min(days), position
        elif looks_back and not mentions and falls_in(period, fact, mentions):
            yield fact.told.date(), position


def _recurs(view: View, fact: Position) -> bool:
    return any(isinstance(each.when, Routine) for each in view.mentions([fact])[0])


def in_period(view: View, period: Period, looks_back: bool = False, routines: bool = True) -> list[Support]:
    """In the order of their days. A fact that was moved or called off gives way to the one that says so."""
    found: dict[Position, bool] = {}
    for day, fact in sorted(_dated_in(view, period, looks_back, routines))[: MOST_SHOWN + 1]:
        later = confirmed_successor(view, fact)
        if later is None or looks_back and view.fact(later).told.date() > day:
            found.setdefault(fact, False)
        elif _recurs(view, fact) and not _recurs(view, later):
            # "At ten from now on" leaves the day as it was.
            found |= {fact: True, later: False}
        elif not any(each.when for each in view.mentions([later])[0]):
            # "Make that four o'clock" means nothing alone.
            if not view.profile(later).terms & view.profile(fact).terms:
                found[fact] = True
            found.setdefault(later, False)
    return [Support.of(view.fact(fact), 1.0, superseded) for fact, superseded in found.items()]


def agenda(memory: WordIndex, period: Period) -> list[Support]:
    return in_period(View(memory), period)


def told_in(view: View, period: Period) -> list[Support]:
    numbers = view.slots.during(period, told=True, mentioned=False)[: MOST_SHOWN + 1]
    return history(view, view.index.positions(numbers))


def naming(view: View, subject: str) -> list[Position]:
    """The facts that hold all of the subject's words, newest first."""
    terms = profile_of(subject).terms
    rarest = min(terms, key=lambda term: len(view.holders(term)), default=None)
    holders = view.load(view.index.holding(rarest, _MOST_WEIGHED)) if rarest else []
    return [fact for fact in holders if terms <= view.profile(fact).terms][: MOST_SHOWN + 1]


def history(view: View, facts: Iterable[Position]) -> list[Support]:
    """From old to new, with those marked that a later fact has replaced."""
    order = sorted(view.load(facts), key=view.age)
    return [Support.of(view.fact(fact), 1.0, confirmed_successor(view, fact) is not None) for fact in order]
