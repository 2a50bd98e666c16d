"""The learned parts as the engine sees them, each loaded when it is first needed."""

from __future__ import annotations

import copy
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from chatbot.results import Fact
from chatbot.text.unwrapping import unwrap

if TYPE_CHECKING:
    from chatbot.answering.ensemble import Verdict
    from chatbot.answering.proposal import Exchange
    from chatbot.knowledge.library import Library
    from chatbot.memory.index import WordIndex
    from chatbot.segmenter.network import Segment

_READ_AHEAD = 8  # facts; more than that is a paste or an import, which must stay fast


class Cutter(Protocol):
    def cut(self, text: str) -> list[Segment]: ...


class Answerer(Protocol):
    def answer(self, question: str, memory: WordIndex, earlier: Sequence[Exchange] = ()) -> Verdict: ...


class _ShippedAnswerer:
    """Both shipped networks, over the packs that the user has at the time of each question."""

    def __init__(self, home: Path) -> None:
        from chatbot.answering.ensemble import Ensemble
        from chatbot.knowledge.library import Library
        from chatbot.knowledge.network import KnowledgeNetwork
        from chatbot.story.network import StoryNetwork

        self._ensemble = Ensemble(StoryNetwork(), KnowledgeNetwork(Library(home)))

    def answer(self, question: str, memory: WordIndex, earlier: Sequence[Exchange] = ()) -> Verdict:
        self._ensemble.knowledge.refresh()
        return self._ensemble.answer(question, memory, earlier)

    def read_ahead(self, facts: Sequence[Fact]) -> None:
        self._ensemble.story.read_ahead(facts)

    def over(self, library: Library) -> _ShippedAnswerer:
        other = copy.copy(self)
        other._ensemble = copy.copy(self._ensemble)
        other._ensemble.knowledge = self._ensemble.knowledge.over(library)
        return other


class Models:
    """Cutting and answering have a lock each, so that a preview never waits for an answer."""

    def __init__(self, home: Path, segmenter: Cutter | None, answerer: Answerer | None) -> None:
        self._home, self._segmenter, self._answerer = home, segmenter, answerer
        self._segmenter_lock, self._answerer_lock = threading.Lock(), threading.RLock()

    def segmenter(self) -> Cutter:
        with self._segmenter_lock:
            if self._segmenter is None:
                from chatbot.segmenter.network import Segmenter

                self._segmenter = Segmenter()
            return self._segmenter

    def answerer(self) -> Answerer:
        with self._answerer_lock:
            if self._answerer is None:
                self._answerer = _ShippedAnswerer(self._home)
            return self._answerer

    def over(self, library: Library) -> Models:
        """The same models, loaded now, answering from other packs. A custom answerer keeps its own."""
        self.segmenter()
        answerer, other = self.answerer(), copy.copy(self)
        other._answerer = answerer.over(library) if isinstance(answerer, _ShippedAnswerer) else answerer
        return other

    def cut(self, text: str) -> list[Segment]:
        """Cuts text as it was typed or pasted; the offsets are into `text`."""
        return [
            segment
            if segment.text == text[segment.start : segment.end]
            else replace(segment, text=" ".join(segment.text.split()))
            for segment in self.segmenter().cut(unwrap(text))
        ]

    def derive(self, facts: Sequence[Fact]) -> bytes:
        """A slot of `memory.derived` for each fact."""
        from chatbot.story.slots import derive

        if isinstance(self._answerer, _ShippedAnswerer) and len(facts) <= _READ_AHEAD:
            self._answerer.read_ahead(facts)
        return derive(facts)

    def is_reply(self, statement: str) -> bool:
        from chatbot.segmenter.tagger import shipped_tagger

        return shipped_tagger().is_reply(statement)

    def answer(self, question: str, memory: WordIndex, earlier: Sequence[Exchange]) -> Verdict:
        with self._answerer_lock:
            return self.answerer().answer(question, memory, earlier)
