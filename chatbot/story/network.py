"""The story MemNN at run time: hop over the memory until the model stops, then read the chosen facts."""

from collections.abc import Sequence
from pathlib import Path

from chatbot.answering.proposal import Exchange, Hop, Proposal, Support
from chatbot.locations import CHECKPOINTS
from chatbot.memory.index import WordIndex
from chatbot.memory.rows import Position
from chatbot.runtime.vectors import shipped_vectors
from chatbot.story.candidates import Finder
from chatbot.story.encoder import Encoder
from chatbot.story.follow_ups import earlier_text
from chatbot.story.reader import likely_spans, read

MOST_HOPS = 5
MOST_SUPPORTS = 10
# A hop takes every fact that is likelier than not; failing that, its best one if that is worth reading.
_LIKELY, _WORTH_READING = 0.5, 0.1
_WORTH_ANOTHER_HOP, _WORTH_ADDING = 0.15, 0.12


class StoryNetwork:
    def __init__(self, folder: Path = CHECKPOINTS / "story") -> None:
        self._encoder = Encoder(folder)
        self._finder = Finder(shipped_vectors(), self._encoder.layout.size)

    def propose(self, question: str, memory: WordIndex, earlier: Sequence[Exchange] = ()) -> Proposal:
        context = earlier_text(question, earlier)
        hops, facts, glimpsed = self._hops(question, context, memory)
        if not facts:
            return Proposal("story", hops=hops)
        passage = self._encoder.layout.passage(question, context, memory, facts, None)
        reading = read(passage, self._encoder.score(passage), self._encoder.kinds, glimpsed)
        confidence = reading.known * reading.chance
        if reading.kind == "bridge":
            return Proposal("story", None, confidence, hops, bridge=reading.text)
        return Proposal("story", reading.text or None, confidence, hops)

    def _hops(
        self, question: str, context: str, memory: WordIndex
    ) -> tuple[tuple[Hop, ...], dict[int, str], dict[str, float]]:
        """The hops, their facts by position, and the likely answers of the last hop that chose a fact."""
        hops: list[Hop] = []
        glimpsed: dict[str, float] = {}
        chain: list[list[int]] = []
        wanted = 1.0  # the chance that the chain lacks a fact
        while len(hops) < MOST_HOPS:
            taken = {fact for hop in chain for fact in hop}
            facts = self._finder.find(memory, f"{context} {question}", chain)
            if len(facts) == len(taken) or len(taken) == MOST_SUPPORTS:
                break
            passage = self._encoder.layout.passage(question, context, memory, facts, chain)
            scores = self._encoder.score(passage)
            found = memory.facts([Position(fact) for fact in passage.facts])
            positions = {fact.id: position for position, fact in found.items()}
            weighed = zip(passage.facts, scores.facts.tolist(), strict=True)
            ranked = sorted(
                (Support.of(found[Position(at)], score) for at, score in weighed if at not in taken),
                key=lambda each: -each.score,
            )
            room = MOST_SUPPORTS - len(taken)
            likely = [fact for fact in ranked if fact.score > _LIKELY][:room]
            chosen = likely or [fact for fact in ranked[:1] if fact.score > _WORTH_READING]
            # Later hops learned mostly where there was more to find, so doubt about that counts too.
            chosen = [fact for fact in chosen if not hops or fact.score * wanted > _WORTH_ADDING]
            hops.append(Hop(tuple(ranked), tuple(chosen)))
            chain.append([positions[fact.id] for fact in chosen])
            if chosen:
                glimpsed = likely_spans(passage, scores.edges, taken | {*chain[-1]})
            wanted = max([scores.more, *(fact.score for fact in ranked[len(chosen) :])])
            if not chosen or wanted < _WORTH_ANOTHER_HOP:
                break
        return tuple(hops), memory.texts([fact for hop in chain for fact in hop]), glimpsed
