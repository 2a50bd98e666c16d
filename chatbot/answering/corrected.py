"""A corrected answer is stored as a fact, and stands until a newer fact bears on its question."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from chatbot.answering.plan import plan_of
from chatbot.answering.proposal import Hop, Proposal, Support
from chatbot.memory.index import WordIndex
from chatbot.results import Fact
from chatbot.text.words import refers_back, term_of, terms_of, words_of

if TYPE_CHECKING:
    from chatbot.answering.ensemble import Verdict

_LEAD, _ARROW = "Correction: ", " → "
_MOST_WEIGHED = 200
_CHANGING_PLANS = ("since", "age", "agenda", "today", "time")


def correction_text(question: str, answer: str) -> str:
    return f"{_LEAD}{question}{_ARROW}{answer}"


def _letters(text: str) -> str:
    return "".join(words_of(text))


def _latest_correction(memory: WordIndex, question: str) -> tuple[Fact, str] | None:
    lead = term_of("correction")
    found = memory.facts(memory.holding_both(lead, min(terms_of(question), default=lead), _MOST_WEIGHED))
    for _, fact in sorted(found.items(), reverse=True):
        asked, _, answer = fact.text.removeprefix(_LEAD).partition(_ARROW)
        if fact.text.startswith(_LEAD) and answer and _letters(asked) == _letters(question):
            return fact, answer
    return None


def _is_outdated(correction: Fact, question: str, memory: WordIndex, proposals: Sequence[Proposal]) -> bool:
    used = (fact for proposal in proposals for fact in proposal.supports if fact.source == "story")
    if any(fact.told and (fact.told, fact.id) > (correction.told, correction.id) for fact in used):
        return True
    plan, today = plan_of(question, memory.now.date()), memory.now.date()
    return correction.told.date() != today and bool(plan.period or plan.kind in _CHANGING_PLANS)


def with_correction(verdict: Verdict, question: str, memory: WordIndex, follows: bool) -> Verdict:
    """`follows`: other questions came just before, so the same words may now ask about something else."""
    if not (found := _latest_correction(memory, question)):
        return verdict
    fact, answer = found
    words = words_of(question)
    leans_back = follows and (refers_back(question) or words[:1] == ["and"] or words[1:2] == ["about"])
    if leans_back or _is_outdated(fact, question, memory, verdict.proposals):
        return verdict
    support = (Support.of(fact, 1.0),)
    winner = Proposal("story", answer, 1.0, (Hop(support, support),))
    return replace(verdict, winner=winner, reason="You corrected the answer to this.")
