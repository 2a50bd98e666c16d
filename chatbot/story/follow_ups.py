"""Chooses which earlier questions the encoder is shown beside a new one."""

import re
from collections.abc import Sequence

from chatbot.answering.proposal import Exchange
from chatbot.text.words import refers_back, words_of

_ELLIPTICAL = re.compile(
    r"^\W*(?:(?:ok|okay|so)\W+)?(?:and|what about|how about)\b"
    r"|\b(?:that|there|those|then|one|else|before)\W*$",
    re.IGNORECASE,
)


def _may_lean_back(question: str) -> bool:
    return refers_back(question) or len(words_of(question)) < 3 or bool(_ELLIPTICAL.search(question))


def earlier_text(question: str, earlier: Sequence[Exchange]) -> str:
    """The last exchange or two if the question may lean on them; whether it does is the model's to judge."""
    if not earlier or not _may_lean_back(question):
        return ""
    shown = earlier[-2:] if _may_lean_back(earlier[-1].question) else earlier[-1:]
    return " ".join(f"{each.question.rstrip(' ?.!')}? {each.answer or ''}".strip() for each in shown)
