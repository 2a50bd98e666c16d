"""The story MemNN at run time. It plans a question, and answers it from the user's facts or by the clock."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from chatbot.answering import agenda, dating
from chatbot.answering.arithmetic import calculate
from chatbot.answering.calibration import shipped_calibration
from chatbot.answering.lookup import Finding, Lookup
from chatbot.answering.phrasing import counted
from chatbot.answering.plan import GATHERED, OF_A_PERIOD, PAIRED, PLANS, Plan, when_was
from chatbot.answering.proposal import Exchange, Hop, Proposal, Support
from chatbot.answering.second_opinion import is_in_doubt, second_opinion
from chatbot.dates.periods import Period
from chatbot.locations import CHECKPOINTS
from chatbot.memory.index import WordIndex
from chatbot.results import Fact
from chatbot.story.encoder import Encoder
from chatbot.story.follow_ups import query_of
from chatbot.story.matcher import shipped_matcher
from chatbot.story.ranking.retrievers import Query
from chatbot.story.second_reader import shipped_second_reader
from chatbot.story.slots import with_context
from chatbot.story.view import View

_SURE, _CLEAR = 0.5, 0.75
_FEW_FACTS = 40
_ASKS_WHEN = Plan({kind: float(kind == "when") for kind in PLANS})


class StoryNetwork:
    def __init__(self, folder: Path = CHECKPOINTS / "story") -> None:
        with ThreadPoolExecutor(1) as beside:
            matcher = beside.submit(shipped_matcher)
            self.encoder = Encoder(folder)
            matcher.result()

    def read_ahead(self, facts: Sequence[Fact]) -> None:
        """The matcher remembers what it has read, so the next question need not wait for it."""
        shipped_matcher().encode_all([*map(with_context, facts)])

    def propose(self, question: str, memory: WordIndex, earlier: Sequence[Exchange] = ()) -> Proposal:
        view = View(memory)
        query = query_of(question, earlier, view.today)
        plan, proposal = query.plan, None
        if plan.kind == "arithmetic" and (sum_ := calculate(question)):
            proposal = Proposal("built-in", sum_[0], plan.chance(plan.kind), working=sum_[1])
        elif plan.chance(*PAIRED) > 0.3 and len(plan.subjects) == 2:
            proposal = self._compare(view, query)
        elif plan.kind in OF_A_PERIOD and plan.period:
            proposal = self._of_period(view, query, plan.period)
        elif plan.chance("about") > _CLEAR and plan.subjects:
            proposal = self._about(view, query)
        return proposal or self._or_by_the_clock(view, query, self._find(view, query).proposal)

    def _look_up(self, view: View, query: Query) -> Lookup:
        return Lookup(self.encoder, view, query, shipped_calibration().choice)

    def _find(self, view: View, query: Query) -> Finding:
        lookup, calibration = self._look_up(view, query), shipped_calibration()
        found = lookup.finding()
        found = found.with_confidence(calibration.chance("story", found.signals) if found.signals else 0)
        if is_in_doubt(lookup, found) and (both := second_opinion(shipped_second_reader(), lookup, found)):
            return both.likelier(calibration)
        return found

    def _compare(self, view: View, query: Query) -> Proposal | None:
        """Dates each of two events on its own."""
        found = [self._find(view, Query(when_was(event), _ASKS_WHEN)) for event in query.plan.subjects]
        periods = [each.dated and each.dated.period(view.today) for each in found]
        hops = tuple(hop for each in found for hop in each.proposal.hops)
        one, other = periods
        kind = query.plan.best_of(PAIRED)
        if not one or not other or one.overlaps(other) and kind != "between":
            # "From the office to the garden" only looks like two events. Its answer is no fact's words.
            whole = self._find(view, query)
            return (
                Proposal("story", hops=hops)
                if whole.words or whole.dated or whole.kind in GATHERED
                else whole.proposal
            )
        if kind == "between":
            result = dating.time_between(one, other, query.text, "")
            answer, working = result.answer, result.working
        else:
            answer = query.plan.subjects[(one.first > other.first) == (kind == "first")]
            working = f"{one.text()}, against {other.text()}"
        confidence = min(each.proposal.confidence for each in found) * (one != other)
        return Proposal("story", answer, confidence, hops, working=working)

    def _of_period(self, view: View, query: Query, period: Period) -> Proposal | None:
        plan = query.plan
        looks_back = plan.looks_back and period.first <= view.today or period.last < view.today
        facts = (
            agenda.told_in(view, period)
            if plan.kind == "told"
            else agenda.in_period(view, period, looks_back, plan.kind != "events")
        )
        if len(facts) < 2:  # what one fact says is better than a count of one
            found = self._find(view, query).proposal
            shown = {each.id for each in found.supports}
            if found.answer and found.confidence >= _SURE and shown == {each.id for each in facts}:
                return found
            if not facts and abs(period.first - view.today).days > 366:
                return found
        return _set_of(
            facts,
            plan.chance(*OF_A_PERIOD),
            f"{'told' if plan.kind == 'told' else 'dated'} {period.text()}",
        )

    def _about(self, view: View, query: Query) -> Proposal | None:
        facts = agenda.naming(view, query.plan.subjects[0])
        if len(facts) < _FEW_FACTS:  # the hop adds those that do not name the subject
            trail = self._look_up(view, query).trail
            facts += [fact for fact in trail.facts if trail.scores[fact] > _SURE]
        return _set_of(agenda.history(view, facts), query.plan.chance("about"), None) if facts else None

    def _or_by_the_clock(self, view: View, query: Query, found: Proposal) -> Proposal:
        """What the user said today comes before the clock."""
        plan, today = query.plan, Period.day(view.today)
        is_sure = found.answer is not None and found.confidence >= _SURE
        if (
            is_sure
            and all(each.told and each.told.date() == view.today for each in found.supports)
            and not (plan.kind == "today" and found.working)
        ):
            return found
        if plan.kind in ("today", "time"):
            answer = (
                (plan.period or today).text(with_weekday=True)
                if plan.kind == "today"
                else f"{view.index.now:%H:%M}"
            )
            return Proposal("built-in", answer, plan.chance(plan.kind))
        if (
            plan.kind == "since"
            and plan.period
            and not is_sure
            and query.text.rstrip(" ?.").endswith(plan.period_words)
        ):
            result = dating.time_between(today, plan.period, query.text, "")
            return Proposal("built-in", result.answer, plan.chance("since"), working=result.working)
        return found


def _set_of(facts: list[Support], confidence: float, working: str | None) -> Proposal:
    shown = tuple(facts[: agenda.MOST_SHOWN])
    heading = counted(len(shown), "fact") + ", and more that are not shown" * (len(facts) > len(shown))
    return Proposal(
        "story", heading if shown else "nothing", confidence, (Hop(shown, shown),), working=working
    )
