"""Turns each network's scores into the chance that its answer is right."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace

from chatbot.answering.proposal import Proposal
from chatbot.errors import loading
from chatbot.locations import CHECKPOINTS

CALIBRATION = "calibration.json"
Weights = Mapping[str, Mapping[str, float]]


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-3), 1 - 1e-3)
    return math.log(chance / (1 - chance))


def story_signals(story: Proposal, knowledge: Proposal) -> dict[str, float]:
    """What the chance that the story's answer is right is a logistic function of."""
    passed_over = (fact.score for fact in story.hops[-1].candidates if fact not in story.supports)
    return {
        "constant": 1.0,
        "reader": _log_odds(story.confidence),
        "first support": _log_odds(story.supports[0].score),
        "weakest support": _log_odds(min(fact.score for fact in story.supports)),
        "runner-up": max(passed_over, default=0.0),
        "length": math.log(len(story.supports[0].text.split()) / 10),  # prose is harder than notes
        # A pack's answer counts against the story's only as far as the story is in doubt.
        "knowledge": knowledge.confidence * (1 - story.confidence * story.supports[0].score),
    }


def knowledge_signals(story: Proposal, knowledge: Proposal) -> dict[str, float]:
    """The same for a pack's answer, which is suspect when the question is about something in the memory."""
    nearest = story.hops[0].candidates[0].score if story.hops else 0.0
    return {"own": _log_odds(knowledge.confidence), "nearest fact": nearest}


def _calibrated(proposal: Proposal, signals: Mapping[str, float], weights: Weights) -> Proposal:
    odds = sum(weights[proposal.source][name] * value for name, value in signals.items())
    return replace(proposal, confidence=1 / (1 + math.exp(-odds)))


class Calibration:
    def __init__(self) -> None:
        with loading(CHECKPOINTS / "ensemble" / CALIBRATION) as path:
            found = json.loads(path.read_bytes())
            self._weights: Weights = {source: dict(found[source]) for source in ("story", "knowledge")}

    def apply(self, told: Proposal, known: Proposal) -> tuple[Proposal, Proposal]:
        story, knowledge = told, known
        if told.supports:
            story = _calibrated(told, story_signals(told, known), self._weights)
        if known.answer is not None:
            knowledge = _calibrated(known, knowledge_signals(told, known), self._weights)
        return story, knowledge
