"""One search of the memory: hop, read, and work out the answer of the kind that is asked for."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from chatbot.answering import computing, dating
from chatbot.answering.calibration import log_odds
from chatbot.answering.computing import Result
from chatbot.answering.dating import Dated
from chatbot.answering.plan import DATED, GATHERED, NUMERIC, Plan
from chatbot.answering.proposal import Proposal
from chatbot.story.encoder import Encoder
from chatbot.story.hops import Hopper, Trail
from chatbot.story.profiles import profile_of
from chatbot.story.ranking.retrievers import Query
from chatbot.story.reader import Reading, best_span, read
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
_MOST_FITTED = 6  # few of the fitted answers have more facts
_PLAN_DOUBT = 0.02  # the reader has seen the facts, and may overrule the plan


@dataclass(frozen=True)
class Finding:
    """`signals` are what the chance that the answer is right is a logistic function of."""

    proposal: Proposal
    signals: dict[str, float] = field(default_factory=dict)
    dated: Dated | None = None
    kind: str = "unknown"
    words: tuple[str, ...] = ()  # those of the facts that the answer was worked out from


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
        self._encoder, self._view, self._query = encoder, view, query
        self._dated: Dated | None = None
        self._words: tuple[str, ...] = ()
        self.trail: Trail = Hopper(encoder, view, query, choice).run()

    def finding(self) -> Finding:
        trail, proposal = self.trail, Proposal("story", hops=tuple(self.trail.hops))
        if not trail.facts:
            return Finding(proposal)
        reading = read(self._encoder, self._view, self._query, trail.facts, trail.spans)
        kinds = _kinds(reading, self._query.plan)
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
        return Finding(
            proposal, self._signals(kind, known, kinds[kind], result.chance), self._dated, kind, self._words
        )

    def _result(self, kind: str, reading: Reading) -> Result | None:
        items, chance = computing.marked(reading.items, 0.5)
        if chance > _CLEAR and len(items) > 1 and kind == "span" and self._query.plan.kind == "list":
            kind = "list"
        if chance > _CLEAR and items and kind == "nothing":
            kind = "list"
        if chance > _CLEAR and items and kind.isdigit() and int(kind):  # counting beats the reader's guess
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
            return self._timed(dating.day_told(self._view, latest), 1.0)
        return self._span(reading) if kind in ("span", "bridge") else Result(kind)

    def _numeric(self, kind: str, reading: Reading) -> Result | None:
        amounts, chance = computing.amounts_of(self._view, reading.items)
        self._words = tuple(item.text for item in amounts)
        if kind not in ("max", "min"):
            return computing.calculated(kind, [*amounts.values()], chance)
        if not (found := computing.extreme(kind, amounts)):
            return None
        spans = read(self._encoder, self._view, self._query, [found[0].fact], {}).spans
        return Result(best_span(spans)[0].text, found[1], chance) if spans else None

    def _span(self, reading: Reading) -> Result | None:
        if not reading.spans:
            return None
        plan, (span, chance) = self._query.plan, best_span(reading.spans)
        self._words = (span.text,)
        dated = dating.dated_by(self._view, span, must_be_a_date=plan.chance(*DATED) > 0.5)
        if dated and (plan.chance(*DATED) > 0.2 or not (dated.before + dated.after).strip()):
            return self._timed(dated, chance, span.text)
        return Result(span.text, None, chance)

    def _timed(self, dated: Dated, chance: float, typed: str = "") -> Result | None:
        plan, question, today = self._query.plan, self._query.text, self._view.today
        self._dated, kind = dated, plan.best_of(("get", *DATED))
        if kind == "since":
            result = dating.since(dated, question, today)
        elif kind == "age":
            result = dating.age(dated, question, plan.period.last if plan.period else today)
        else:
            result = dating.stated(dated, question, today) or Result(typed or dated.words)
        return result and replace(result, chance=chance)

    def _signals(self, kind: str, known: float, of_kind: float, of_words: float) -> dict[str, float]:
        trail, view = self.trail, self._view
        scores, chosen = [trail.scores[fact] for fact in trail.facts], set(trail.facts)
        passed_over = [score for fact, score in trail.scores.items() if fact not in chosen]
        asked = view.terms(profile_of(self._query.text)).items()
        held = {term for fact in trail.facts for term in view.profile(fact).terms}
        weight = sum(each.weight for _, each in asked) + 1e-6
        gathered = float(kind in GATHERED)
        return {
            "constant": 1.0,
            "known": log_odds(known),
            "kind": log_odds(of_kind),
            "words": log_odds(of_words),
            "plan": math.log(_PLAN_DOUBT + _planned(kind, self._query.plan)),
            "date lacking": self._query.plan.chance(*DATED) * (self._dated is None),
            "first support": log_odds(scores[0]),
            "weakest support": log_odds(min(scores)),
            "runner-up": max(passed_over, default=0.0),
            "passed over": math.log(sum(passed_over) + 0.01),
            "more": trail.more,
            "ranker": log_odds(trail.ranked[trail.facts[0]]),
            "words met": sum(each.weight for term, each in asked if term in held) / weight,
            "words elsewhere": sum(each.weight for term, each in asked if each.holders and term not in held)
            / weight,
            "length": math.log((view.profile(trail.facts[0]).length + 1) / 10),  # prose is harder than notes
            "hops": len(trail.chain) - 1,
            "gathered": gathered,
            "gathered facts": gathered * math.log(min(len(scores), _MOST_FITTED)),
            "gathered known": gathered * log_odds(known),
            "yes or no": float(kind in ("yes", "no")),
            "told": float(kind == "told"),
        }
