"""One search of the memory: hop, read, and work out the answer of the kind that is asked for."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from chatbot.answering import computing, dating
from chatbot.answering.calibration import log_odds
from chatbot.answering.computing import Result
from chatbot.answering.dating import Dated
from chatbot.answering.plan import DATED, GATHERED, NUMERIC, Plan
from chatbot.answering.proposal import Hop, Proposal
from chatbot.answering.signals import answer_signals
from chatbot.story.encoder import Encoder
from chatbot.story.hops import Hopper, Trail
from chatbot.story.ranking.retrievers import Query
from chatbot.story.reader import FirstReader, Reading, best_span
from chatbot.story.view import View

_PLANS_OF_KIND = {
    "span": ("get", *DATED),
    "told": DATED,
    "yes": ("yn",),
    "no": ("yn",),
    "maybe": ("yn",),
    "nothing": ("list", "get"),
}
_CLEAR = 0.88
_BEYOND_DOUBT = 0.8
_PLAN_DOUBT = 0.005  # the reader has seen the facts, and may overrule the plan


@dataclass(frozen=True)
class Finding:
    """`signals` are what the chance that the answer is right is a logistic function of."""

    proposal: Proposal
    signals: dict[str, float] = field(default_factory=dict)
    dated: Dated | None = None
    kind: str = "unknown"
    words: tuple[str, ...] = ()  # those of the facts that the answer was worked out from

    def with_confidence(self, confidence: float) -> Self:
        return replace(self, proposal=replace(self.proposal, confidence=confidence))


def _planned(kind: str, plan: Plan) -> float:
    """The chance that the plan calls for this kind of answer."""
    default = ("count",) if kind.isdigit() else (kind,) if kind in GATHERED else ("get",)
    return plan.chance(*_PLANS_OF_KIND.get(kind, default))


def _kinds(reading: Reading, plan: Plan) -> dict[str, float]:
    """The chance of each kind of answer, if there is one, by the reader and the plan together."""
    weights = {
        kind: chance * (_PLAN_DOUBT + _planned(kind, plan))
        for kind, chance in reading.kinds.items()
        if kind != "unknown"
    }
    total = sum(weights.values()) + 1e-12
    return {kind: weight / total for kind, weight in weights.items()}


class Lookup:
    def __init__(self, encoder: Encoder, view: View, query: Query, choice: Mapping[str, float]) -> None:
        self._encoder, self.view, self.query = encoder, view, query
        self._dated: Dated | None = None
        self._words: tuple[str, ...] = ()
        self.trail: Trail = Hopper(encoder, view, query, choice).run()

    def finding(self) -> Finding:
        trail, proposal = self.trail, Proposal("story", hops=tuple(self.trail.hops))
        if not trail.facts:
            return Finding(proposal)
        reading = self._reading()
        kinds = _kinds(reading, self.query.plan)
        kind = max(kinds, key=kinds.__getitem__)
        if not (result := self._result(kind, reading)):
            return Finding(proposal)
        answer = f"at least {result.answer}" if trail.is_cut_short else result.answer
        working = (
            f"only the newest {len(trail.facts):,} such facts were read"
            if trail.is_cut_short
            else result.working
        )
        known = 1 - reading.kinds["unknown"]
        proposal = replace(proposal, confidence=known * kinds[kind] * result.chance, working=working)
        proposal = replace(proposal, bridge=answer) if kind == "bridge" else replace(proposal, answer=answer)
        signals = self._signals(kind, reading, kinds[kind], result.chance)
        return Finding(proposal, signals, self._dated, kind, self._words)

    def of_spans(self, reading: Reading, hops: tuple[Hop, ...]) -> Finding:
        """The answer that another reader's words give."""
        self._dated = None
        if result := self._span(reading):
            proposal = Proposal("story", result.answer, result.chance, hops, working=result.working)
            return Finding(proposal, {}, self._dated, "span", self._words)
        return Finding(Proposal("story", hops=hops))

    def _reading(self) -> Reading:
        """The reader's own pass is saved where the last hop is sure of its one fact and of the words."""
        trail, seen = self.trail, self.trail.reading
        if len(trail.facts) == 1 and seen.spans and not self.query.plan.gathers:
            chances = trail.scores[trail.facts[0]], seen.kinds["span"], max(seen.spans.values())
            if min(chances) > _BEYOND_DOUBT:
                return seen
        return FirstReader(self._encoder, seen).read(self.view, self.query, trail.facts)

    def _result(self, kind: str, reading: Reading) -> Result | None:
        if self.query.plan.chance("between") > _CLEAR and len(self.trail.facts) == 2:
            return self._between(*(dating.day_told(self.view, fact) for fact in self.trail.facts))
        items, chance = computing.marked(reading.items, 0.5)
        if chance > _CLEAR and len(items) > 1 and kind == "span" and self.query.plan.kind == "list":
            kind = "list"
        if chance > _CLEAR and items and kind == "nothing":
            kind = "list"
        if chance > _CLEAR and items and kind.isdigit() and int(kind):  # counting beats the reader's guess
            kind = "count"
        if kind == "list" and self.query.plan.kind == "count":
            kind = "count"
        if kind == "list":
            # In a story, the facts that ended an item are chosen too; a note has been chosen for its item.
            return computing.listed(reading.items, 0.3) or self._span(reading)
        if kind == "count":
            return computing.counted(reading.items)
        if kind in NUMERIC:
            return self._numeric(kind, reading)
        if kind == "told":
            latest = max(self.trail.chain[-1], key=self.trail.scores.__getitem__)
            return self._timed(dating.day_told(self.view, latest), 1.0)
        return self._span(reading) if kind in ("span", "bridge") else Result(kind)

    def _between(self, one: Dated, other: Dated) -> Result | None:
        """For a question that does not name its two events apart, as in "How long did it take?"."""
        first, last = one.period(self.view.today), other.period(self.view.today)
        self._dated = one
        return (
            dating.time_between(first, last, self.query.text, "")
            if first and last and first != last
            else None
        )

    def _numeric(self, kind: str, reading: Reading) -> Result | None:
        amounts, chance = computing.amounts_of(self.view, reading.items)
        self._words = tuple(item.text for item in amounts)
        if kind not in ("max", "min"):
            return computing.calculated(kind, [*amounts.values()], chance)
        if not (found := computing.extreme(kind, amounts)):
            return None
        spans = FirstReader(self._encoder).read(self.view, self.query, [found[0].fact]).spans
        return Result(best_span(spans)[0].text, found[1], chance) if spans else None

    def _span(self, reading: Reading) -> Result | None:
        if not reading.spans:
            return None
        plan, (span, chance) = self.query.plan, best_span(reading.spans)
        self._words = (span.text,)
        dated = dating.dated_by(self.view, span, must_be_a_date=plan.chance(*DATED) > 0.5)
        if dated and (plan.chance(*DATED) > 0.2 or not (dated.before + dated.after).strip()):
            return self._timed(dated, chance, span.text)
        return Result(span.text, None, chance)

    def _timed(self, dated: Dated, chance: float, typed: str = "") -> Result | None:
        plan, question, today = self.query.plan, self.query.text, self.view.today
        self._dated, kind = dated, plan.best_of(("get", *DATED))
        if kind == "since":
            result = dating.since(dated, question, today)
        elif kind == "age":
            result = dating.age(dated, question, today, plan.period)
        else:
            result = dating.stated(dated, question, today) or Result(typed or dated.words)
        return result and replace(result, chance=chance)

    def _signals(self, kind: str, reading: Reading, of_kind: float, of_words: float) -> dict[str, float]:
        plan, in_hop = self.query.plan, self.trail.reading.kinds
        of_the_reading = {
            "known": log_odds(1 - reading.kinds["unknown"]),
            "kind": log_odds(of_kind),
            "kind in the hop": log_odds(in_hop.get(kind, 0)),
            "words": log_odds(of_words),
            "plan": math.log(_PLAN_DOUBT + _planned(kind, plan)),
            "date lacking": plan.chance(*DATED) * (self._dated is None),
        }
        return answer_signals(self.view, self.query, self.trail, kind, of_the_reading)
