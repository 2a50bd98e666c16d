"""The knowledge memory network: links the question to entities, hops from them, and keeps the best path."""

import copy
import json
import math
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from chatbot.answering.proposal import Hop, Proposal
from chatbot.errors import ChatbotError
from chatbot.knowledge.answers import MOST_LISTED, answer_of, entities_of, hops_of
from chatbot.knowledge.features import Reply, encode, possible_replies
from chatbot.knowledge.lexicon import Lexicon, Question
from chatbot.knowledge.linking import Link, find_links
from chatbot.knowledge.pack import Pack
from chatbot.knowledge.prefilter import Screen
from chatbot.knowledge.steps import MOST_HOPS, Step, Stepper
from chatbot.locations import CHECKPOINTS
from chatbot.runtime.graphs import open_graph
from chatbot.runtime.vectors import shipped_vectors

if TYPE_CHECKING:
    from chatbot.knowledge.tables.table import Table

LONGEST_QUESTION = 48
_BEAM = 3
_LEAST_GO_ON = math.log(0.1)
_WIDEST_MARGIN = 4.0
_HOPELESS = 0.1
_REPLIES = tuple(Reply)
_OUTPUTS = ["scores", "go_on", "every"]


class Shelf(Protocol):
    def active(self) -> Sequence[Pack]:
        """The packs to answer from, as they are now."""

    def tables(self) -> Sequence["Table"]: ...


class Reading(NamedTuple):
    """One use of one path. The score is its log odds against "no path answers this"."""

    step: Step
    reply: Reply
    score: float
    # The log odds that the question asks for all the objects, rather than for the typical one.
    every: float


def evidence(best: float, rival: float) -> tuple[float, float, float]:
    """What the learned confidence is a logistic function of."""
    return best, min(best - rival, _WIDEST_MARGIN), 1.0


class KnowledgeNetwork:
    def __init__(self, library: Shelf, checkpoint: Path = CHECKPOINTS / "knowledge") -> None:
        self._library = library
        self._graph = open_graph(checkpoint / "paths.onnx")
        settings = self._graph.get_modelmeta().custom_metadata_map
        self._calibration = json.loads(settings["calibration"])
        self._lexicon = Lexicon(shipped_vectors(), settings["vocabulary"].split())
        self._screen = Screen(checkpoint, self._lexicon)

    def over(self, library: Shelf) -> "KnowledgeNetwork":
        """The same loaded models, answering from another library."""
        other = copy.copy(self)
        other._library = library
        return other

    def tables(self) -> Sequence["Table"]:
        """The user's tables, which the table network answers from."""
        return self._library.tables()

    def refresh(self) -> None:
        """Opens the packs added or switched on, and lets go of the rest. Every question does this too."""
        self._library.active()

    def propose(self, question: str) -> Proposal:
        return self._propose(question, "")

    def propose_about(self, question: str, entity: str) -> Proposal:
        """Answers from an entity that the question only points to, such as the town where someone lives."""
        return self._propose(question, entity) if entity.strip() else Proposal("knowledge")

    def rank(self, question: str, entity: str = "") -> list[Reading]:
        """The best use of each path that was weighed, best first."""
        if len(question) + len(entity) > 20 * LONGEST_QUESTION:
            return []
        read = Question(self._lexicon, question, entity)
        if len(read.words) > LONGEST_QUESTION:
            return []
        packs = self._library.active()
        stepper = Stepper(read, find_links(self._lexicon, read, packs), packs)
        readings: list[Reading] = []
        ancestors: list[Step] = []
        starts = self._screen.links(read, stepper.starts)
        steps = stepper.first_steps(starts)
        chances: dict[Link | Step, float] = dict(starts.items())
        for hop in range(1, MOST_HOPS + 1):
            if not steps:
                break
            steps = stepper.checked(self._screen.steps(read, steps, chances))
            outputs = self._graph.run(_OUTPUTS, encode(self._lexicon, read, ancestors + steps))
            scores, go_on, every = (output[len(ancestors) :] for output in outputs)
            scores = np.where(possible_replies(steps), scores, -np.inf)
            replies = [_REPLIES[reply] for reply in scores.argmax(axis=1).tolist()]
            readings += map(Reading, steps, replies, scores.max(axis=1).tolist(), every.tolist())
            if hop == MOST_HOPS or go_on.max() <= _LEAST_GO_ON:
                break
            rows = [row for row in np.argsort(-go_on)[:_BEAM] if go_on[row] > _LEAST_GO_ON]
            beam = [steps[row] for row in rows]
            chances.update(zip(beam, go_on[rows].tolist(), strict=True))
            ancestors += beam
            steps = [step for parent in beam for step in stepper.next_steps(parent)]
        return sorted(readings, key=attrgetter("score"), reverse=True)

    def _propose(self, question: str, entity: str) -> Proposal:
        try:
            return self._proposal(self.rank(question, entity))
        except (IndexError, UnicodeDecodeError) as error:
            # Only small packs are checked on opening; damage in a large one shows as a stray offset.
            for pack in self._library.active():
                Pack(pack.path, check=True)
            raise ChatbotError(f"The knowledge memory failed on this question: {error}") from error

    def _proposal(self, readings: Sequence[Reading]) -> Proposal:
        if not readings:
            return Proposal("knowledge")
        best = readings[0]
        rival = next((other.score for other in readings[1:] if _disputes(other, best)), -math.inf)
        confidence = _sigmoid(float(np.dot(self._calibration, evidence(best.score, rival))))
        chances = {
            reading.step: _sigmoid(reading.score - np.logaddexp(0, best.score)) for reading in readings
        }
        chances = {step: min(chance, confidence) for step, chance in chances.items()}
        chances |= dict.fromkeys(best.step.path, confidence)
        if confidence < _HOPELESS:
            weighed = hops_of(best.step.path[0], Reply.NAMES, chances)[0].candidates
            return Proposal("knowledge", hops=(Hop(weighed, ()),))
        step = best.step.typical() if best.reply is Reply.NAMES and best.every < 0 else best.step
        chances[step] = chances.pop(best.step)
        return Proposal(
            "knowledge", answer_of(step, best.reply), confidence, hops_of(step, best.reply, chances)
        )


def _disputes(other: Reading, best: Reading) -> bool:
    """Two packs may word one answer differently, so only a path of the same pack casts doubt."""
    if other.step.pack is not best.step.pack:
        return False
    if {best.reply, other.reply} <= {Reply.NAMES, Reply.WHICH}:
        own, others = (entities_of(each.step, each.reply) for each in (best, other))
        # Two senses of "small" are one answer.
        shown = ({best.step.pack.names[entity] for entity in each[:MOST_LISTED]} for each in (own, others))
        return set(own).isdisjoint(others) and not set.intersection(*shown)
    return other.reply is not best.reply


def _sigmoid(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2
