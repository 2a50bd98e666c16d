"""Puts a question to the story memory, the tables and the packs, and keeps the likeliest answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from chatbot.answering.calibration import shipped_calibration
from chatbot.answering.proposal import Exchange, Proposal
from chatbot.knowledge.network import KnowledgeNetwork
from chatbot.memory.index import WordIndex
from chatbot.story.network import StoryNetwork

if TYPE_CHECKING:
    from chatbot.knowledge.tables.told import TableAnswer

LEAST_CONFIDENCE = 0.5
# From here on, a table's answer comes before a surer one from older or unrelated facts.
_CLEARLY_OF_A_TABLE = 0.8
# From here on, no pack answers in the place of a table that cannot.
_PERHAPS_OF_A_TABLE = 0.3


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
        self._calibration = shipped_calibration()

    def answer(self, question: str, memory: WordIndex, earlier: Sequence[Exchange] = ()) -> Verdict:
        """`earlier` holds the questions asked since the last fact was told, oldest first."""
        told, known = self.story.propose(question, memory, earlier), self.knowledge.propose(question)
        story, knowledge = self._calibration.apply(question, told, known)
        if story.source == "built-in" and _is_sure(story):
            return Verdict(story, (story, knowledge), "It needs no memory.")
        if tabled := self._from_tables(question, memory, story):
            if verdict := _table_verdict(tabled, story):
                return verdict
            knowledge = tabled.proposal if tabled.relevance >= _PERHAPS_OF_A_TABLE else knowledge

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
        if tabled and tabled.date_question:
            return Verdict(None, proposals, f"{tabled.date_question} Add the table again with --dates.")
        return Verdict(None, proposals, "Neither memory was sure enough.")

    def _from_tables(self, question: str, memory: WordIndex, story: Proposal) -> TableAnswer | None:
        if not (tables := self.knowledge.tables()):
            return None
        from chatbot.knowledge.tables.network import shipped_network
        from chatbot.knowledge.tables.told import TableAnswerer

        def ask_story(own: str) -> Proposal | None:
            found = self._calibration.apply(own, self.story.propose(own, memory), Proposal("knowledge"))[0]
            return found if _is_sure(found) else None

        answerer = TableAnswerer(shipped_network(), tables, memory, ask_story)
        return answerer.answer(question, story if _is_sure(story) else None, LEAST_CONFIDENCE)


def _table_verdict(tabled: TableAnswer, story: Proposal) -> Verdict | None:
    table = tabled.proposal
    if not _is_sure(table):
        return None
    if tabled.uses_story:
        return Verdict(table, (story, table), "Your table was read together with what you told since.")
    if _is_sure(story) and table.confidence < min(story.confidence, _CLEARLY_OF_A_TABLE):
        return None
    return Verdict(table, (story, table), "The question is about your table.")


def _is_sure(proposal: Proposal) -> bool:
    return proposal.answer is not None and proposal.confidence >= LEAST_CONFIDENCE
