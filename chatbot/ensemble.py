"""Puts a question to both memory networks and keeps the answer that is likelier to be right."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from chatbot.errors import loading
from chatbot.knowledge.network import KnowledgeNetwork
from chatbot.locations import CHECKPOINTS
from chatbot.memory.index import WordIndex
from chatbot.proposal import Exchange, Proposal
from chatbot.story.network import StoryNetwork

LEAST_CONFIDENCE = 0.5
CALIBRATION = "calibration.json"
Weights = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Verdict:
    """The winning proposal, or None for "I don't know"; what each network proposed; and why."""

    winner: Proposal | None
    proposals: tuple[Proposal, ...]
    reason: str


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


class Ensemble:
    def __init__(self, story: StoryNetwork, knowledge: KnowledgeNetwork) -> None:
        self.story = story
        self.knowledge = knowledge
        with loading(CHECKPOINTS / "ensemble" / CALIBRATION) as path:
            found = json.loads(path.read_bytes())
            self._weights: Weights = {source: dict(found[source]) for source in ("story", "knowledge")}

    def answer(self, question: str, memory: WordIndex, earlier: Sequence[Exchange] = ()) -> Verdict:
        """`earlier` holds the questions asked since the last fact was told, oldest first."""
        told, known = self.story.propose(question, memory, earlier), self.knowledge.propose(question)
        story, knowledge = told, known
        if told.supports:
            story = _calibrated(told, story_signals(told, known), self._weights)
        if known.answer is not None:
            knowledge = _calibrated(known, knowledge_signals(told, known), self._weights)

        if story.confidence >= LEAST_CONFIDENCE and story.bridge:
            onward = self.knowledge.propose_about(question, story.bridge)
            if _is_sure(onward):
                joined = replace(
                    onward, confidence=story.confidence * onward.confidence, hops=story.hops + onward.hops
                )
                return Verdict(
                    joined, (story, onward), "Your facts led to a name, and a pack went on from it."
                )
        proposals = (story, knowledge)
        if _is_sure(story):
            reason = (
                "What you said comes before a pack."
                if _is_sure(knowledge)
                else "Only your facts gave a sure answer."
            )
            return Verdict(story, proposals, reason)
        if _is_sure(knowledge):
            return Verdict(knowledge, proposals, "Only a pack gave a sure answer.")
        return Verdict(None, proposals, "Neither memory was sure enough.")


def _is_sure(proposal: Proposal) -> bool:
    return proposal.answer is not None and proposal.confidence >= LEAST_CONFIDENCE
