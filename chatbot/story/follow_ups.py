"""Chooses which earlier questions the encoder is shown beside a new one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from chatbot.answering.plan import Plan, plan_of
from chatbot.answering.proposal import Exchange
from chatbot.story.matcher import as_question, shipped_matcher
from chatbot.story.ranking.retrievers import Query
from chatbot.text.words import refers_back, words_of

_OPENING = re.compile(r"^\W*(?:(?:ok|okay|so)\W+)?(?:(?:and )?(?:what|how) about|and)\b", re.IGNORECASE)
_ELLIPTICAL = re.compile(
    rf"{_OPENING.pattern}|\b(?:that|there|those|then|one|else|before)\W*$", re.IGNORECASE
)
_OWN_QUESTION = re.compile(r"\b(?:wh\w+|how)\b", re.IGNORECASE)


def _is_bare(question: str) -> bool:
    opening = _OPENING.match(question)
    return bool(
        opening
        and len(words_of(question[opening.end() :])) <= 3
        and not _OWN_QUESTION.search(question, opening.end())
    )


def _may_lean_back(question: str) -> bool:
    return refers_back(question) or len(words_of(question)) < 3 or bool(_ELLIPTICAL.search(question))


def _plan(question: str, today: date) -> Plan:
    return plan_of(question, today, shipped_matcher().encode(as_question(question)).plans)


def query_of(question: str, earlier: Sequence[Exchange], today: date) -> Query:
    """A bare "and in April?" asks for what the last whole question did, of another period or subject."""
    plan = _plan(question, today)
    whole = [each.question for each in earlier if not _is_bare(each.question)]
    if whole and _is_bare(question):
        before = _plan(whole[-1], today)
        plan = replace(plan if plan.period else before, chances=before.chances, subjects=plan.subjects)
    return Query(question, plan, earlier_text(question, earlier))


def earlier_text(question: str, earlier: Sequence[Exchange]) -> str:
    """The last exchange or two if the question may lean on them; whether it does is the model's to judge."""
    if not earlier or not _may_lean_back(question):
        return ""
    shown = earlier[-2:] if _may_lean_back(earlier[-1].question) else earlier[-1:]
    return " ".join(f"{each.question.rstrip(' ?.!')}? {each.answer or ''}".strip() for each in shown)
