"""Turns each network's scores into the chance that its answer is right."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from chatbot.answering.proposal import Proposal
from chatbot.errors import loading
from chatbot.knowledge.library import STARTER
from chatbot.locations import CHECKPOINTS
from chatbot.story.matcher import as_question, match, shipped_matcher

CALIBRATION = "calibration.json"
REGRESSIONS = ("choice", "story", "first reader", "second reader", "contested", "knowledge")


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-3), 1 - 1e-3)
    return math.log(chance / (1 - chance))


def logistic(weights: Mapping[str, float], signals: Mapping[str, float]) -> float:
    return (1 + math.tanh(sum(weights.get(name, 0) * value for name, value in signals.items()) / 2)) / 2


def contested_signals(story: Proposal, knowledge: Proposal) -> dict[str, float]:
    """A pack's answer counts against the story's only as far as the story is in doubt."""
    return {
        "own": log_odds(story.confidence),
        "knowledge": knowledge.confidence * (1 - story.confidence) ** 0.5,
    }


def knowledge_signals(question: str, story: Proposal, knowledge: Proposal) -> dict[str, float]:
    """A pack's answer is suspect when the question is about something in the memory.

    The built-in pack meets any question at all, so its own confidence says less than that of a pack
    which the user chose, and the matcher checks its facts against the question.
    """
    nearest = story.hops[0].candidates[0].score if story.hops and story.hops[0].candidates else 0.0
    signals, facts = {"nearest fact": nearest}, knowledge.supports
    if not facts or facts[0].pack != STARTER:
        return signals | {"added pack": log_odds(knowledge.confidence)}
    asked, told = shipped_matcher().encode_all(
        [as_question(question), " ".join(each.text for each in facts[:2])]
    )
    matches = match(asked, [told])
    return signals | {
        "constant": 1.0,
        "own": log_odds(knowledge.confidence),
        "matcher": float(matches.log_odds[0]) / 2,
        "matcher's gap": 3 * float(matches.gap[0]),
        "hops": len(knowledge.hops) - 1,
        "facts": math.log(len(facts)),
    }


class Calibration:
    def __init__(self, folder: Path = CHECKPOINTS / "ensemble") -> None:
        with loading(folder / CALIBRATION) as path:
            found = json.loads(path.read_bytes())
            self._weights: dict[str, dict[str, float]] = {name: dict(found[name]) for name in REGRESSIONS}
        self.choice = self._weights["choice"]

    def chance(self, regression: str, signals: Mapping[str, float]) -> float:
        return logistic(self._weights[regression], signals)

    def apply(self, question: str, told: Proposal, known: Proposal) -> tuple[Proposal, Proposal]:
        """Each network's proposal, in the light of the other's."""
        if known.answer is None:
            return told, known
        story = (
            logistic(self._weights["contested"], contested_signals(told, known))
            if told.supports
            else told.confidence
        )
        knowledge = logistic(
            {"added pack": 1, **self._weights["knowledge"]}, knowledge_signals(question, told, known)
        )
        return replace(told, confidence=story), replace(known, confidence=knowledge)


@cache
def shipped_calibration() -> Calibration:
    return Calibration()
