"""Puts a question to both memory networks and keeps the answer that is likelier to be right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from chatbot.answering.calibration import Calibration
from chatbot.answering.proposal import Exchange, Proposal
from chatbot.knowledge.network import KnowledgeNetwork
from chatbot.memory.index import WordIndex
from chatbot.story.network import StoryNetwork

LEAST_CONFIDENCE = 0.5


@dataclass(frozen=True)
class Verdict:
    """The winning proposal, or None for "I don't know"; what each network proposed; and why."""

    winner: Proposal | None
    proposals: tuple[Proposal, ...]
    reason: str


class Ensemble:
    def __init__(self, story: StoryNetwork, knowledge: KnowledgeNetwork) -> None:
        self.story = story
        self.knowledge = knowledge
        self._calibration = Calibration()

    def answer(self, question: str, memory: WordIndex, earlier: Sequence[Exchange] = ()) -> Verdict:
        """`earlier` holds the questions asked since the last fact was told, oldest first."""
        told, known = self.story.propose(question, memory, earlier), self.knowledge.propose(question)
        story, knowledge = self._calibration.apply(told, known)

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
