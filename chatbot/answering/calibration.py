"""Turns each network's scores into the chance that its answer is right."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from chatbot.answering.proposal import Proposal
from chatbot.errors import loading
from chatbot.locations import CHECKPOINTS

CALIBRATION = "calibration.json"
REGRESSIONS = ("choice", "story", "contested", "knowledge")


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


def knowledge_signals(story: Proposal, knowledge: Proposal) -> dict[str, float]:
    """A pack's answer is suspect when the question is about something in the memory."""
    nearest = story.hops[0].candidates[0].score if story.hops and story.hops[0].candidates else 0.0
    return {"own": log_odds(knowledge.confidence), "nearest fact": nearest}


class Calibration:
    def __init__(self, folder: Path = CHECKPOINTS / "ensemble") -> None:
        with loading(folder / CALIBRATION) as path:
            found = json.loads(path.read_bytes())
            self._weights: dict[str, dict[str, float]] = {name: dict(found[name]) for name in REGRESSIONS}
        self.choice = self._weights["choice"]

    def story(self, signals: Mapping[str, float]) -> float:
        return logistic(self._weights["story"], signals)

    def apply(self, told: Proposal, known: Proposal) -> tuple[Proposal, Proposal]:
        """Each network's proposal, in the light of the other's."""
        if known.answer is None:
            return told, known
        story = (
            logistic(self._weights["contested"], contested_signals(told, known))
            if told.supports
            else told.confidence
        )
        knowledge = logistic(self._weights["knowledge"], knowledge_signals(told, known))
        return replace(told, confidence=story), replace(known, confidence=knowledge)


@cache
def shipped_calibration() -> Calibration:
    return Calibration()
