"""The published models behind the chat's two interfaces, for `chatbot --model NAME`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor

from chatbot.answering.ensemble import Verdict
from chatbot.answering.proposal import Exchange, Hop, Proposal, Support
from chatbot.knowledge.library import Library
from chatbot.knowledge.network import KnowledgeNetwork
from chatbot.locations import CHECKPOINTS
from chatbot.memory.index import NEWEST, WordIndex
from chatbot.memory.rows import Position
from chatbot.models import Answerer, Cutter
from chatbot.papers import checkpoints
from chatbot.papers.embedding_segmenter import EmbeddingSegmenter
from chatbot.papers.memn2n import Example, MemN2N
from chatbot.papers.memnn import MemNN
from chatbot.papers.words import WORD, words_and_marks, words_of
from chatbot.results import Fact
from chatbot.segmenter.features import TOKEN
from chatbot.segmenter.network import LONGEST_SEGMENT, Segment

MEMNN_SLOTS = 1000
_CANDIDATES_SHOWN = 12
_LEAST_SCORE = 0.5
_LEAST_ATTENTION = 0.1
_SHORTEST_STATEMENT = 3
_ENDS_SENTENCE = re.compile(r"[.?!][\"'”’)]*\s*$|\n")


def published_models(name: str, home: Path) -> tuple[Cutter | None, Answerer]:
    """MemN2N has no segmenter of its own, so it leaves that to the chat."""
    torch.set_num_threads(1)
    if name == "memn2n":
        return None, MemN2NAnswerer(checkpoints.load_memn2n(CHECKPOINTS / name))
    model, segmenter = checkpoints.load_memnn(CHECKPOINTS / name)
    return MemNNCutter(segmenter), MemNNAnswerer(model, KnowledgeNetwork(Library(home)))


class MemNNCutter:
    """The embedding segmenter fires only on nouns that it knows, so the end of a sentence is also a cut."""

    def __init__(self, segmenter: EmbeddingSegmenter) -> None:
        self._segmenter = segmenter

    def cut(self, text: str) -> list[Segment]:
        segments = []
        for sentence in _sentences(text):
            start = sentence[0].start()
            for last in self._last_tokens(sentence):
                piece = text[start : last.end()].rstrip()
                asks = "?" in last[0]
                segments.append(
                    Segment(piece, start, start + len(piece), "question" if asks else "statement")
                )
                start = last.end()
        return segments

    def _last_tokens(self, sentence: list[re.Match[str]]) -> Iterator[re.Match[str]]:
        """A word or two left over, such as "there", stay with the segment before."""
        words = [(word, place) for place, token in enumerate(sentence) for word in words_and_marks(token[0])]
        stops = self._segmenter.stops([word for word, _ in words])
        for place in dict.fromkeys(words[stop - 1][1] for stop in stops):
            if place + _SHORTEST_STATEMENT < len(sentence):
                yield sentence[place]
        yield sentence[-1]


def _sentences(text: str) -> Iterator[list[re.Match[str]]]:
    tokens: list[re.Match[str]] = []
    for token in TOKEN.finditer(text):
        tokens.append(token)
        if _ENDS_SENTENCE.search(token[0]) or token.end() == len(text) or len(tokens) == LONGEST_SEGMENT:
            yield tokens
            tokens = []


class MemNNAnswerer:
    """The paper's ensemble (section 5.3): a story MemNN and a knowledge one, and the higher score wins."""

    def __init__(self, model: MemNN, knowledge: KnowledgeNetwork) -> None:
        self._model, self._knowledge = model, knowledge

    def answer(self, question: str, memory: WordIndex, earlier: Sequence[Exchange] = ()) -> Verdict:
        proposals = (self._propose(question, _newest(memory, MEMNN_SLOTS)), self._knowledge.propose(question))
        best = max(proposals, key=lambda proposal: proposal.confidence)
        if best.answer is None or best.confidence < _LEAST_SCORE:
            return Verdict(None, proposals, "Neither memory scored high enough.")
        return Verdict(best, proposals, f"The {best.source} memory had the higher score.")

    @torch.inference_mode()
    def _propose(self, question: str, facts: list[Fact]) -> Proposal:
        model, asked = self._model, words_of(question)[:LONGEST_SEGMENT]
        if not facts or not asked:
            return Proposal("story")
        statements = [words_of(fact.text)[:LONGEST_SEGMENT] for fact in facts]
        text = model.read(statements, [asked], [len(facts)])
        chain, slots = model.recall(text), torch.arange(len(facts))[None]
        shares = []
        for hop, chosen in enumerate(chain.T):
            leads = model.lead_over(text, chain[:, :hop], chosen, slots)[0].clamp(min=0)
            shares.append(self._shares(-leads.index_fill(0, chosen, 0)))
        chance, best = self._shares(model.respond(text, chain)[0]).max(0)
        # The scores say nothing about a question from another world, so its strange words count against it.
        met = {*model.vocabulary, *(word for statement in statements for word in statement)}
        confidence = float(chance) * (sum(word in met for word in asked) / len(asked)) ** 2
        hops = _hops(facts, shares, chain[0].tolist())
        return Proposal("story", _as_typed([*text.words][int(best)], facts), confidence, hops)

    def _shares(self, scores: Tensor) -> Tensor:
        """Scores as shares of 1 for the inspector. A lead of one margin counts as 55 to 1."""
        return (4 * scores / self._model.settings.margin).softmax(0)


class MemN2NAnswerer:
    def __init__(self, model: MemN2N) -> None:
        self._model = model

    def answer(self, question: str, memory: WordIndex, earlier: Sequence[Exchange] = ()) -> Verdict:
        model = self._model
        if not (facts := _newest(memory, model.settings.slots)):
            return Verdict(None, (Proposal("story"),), "The memory is empty.")
        chances, attention = model.answer(
            model.encode([Example([words_of(fact.text) for fact in facts], words_of(question))])
        )
        shares = attention[0, :, : len(facts)].flip(1).unbind()
        chosen = [int(hop.argmax()) if hop.max() >= _LEAST_ATTENTION else None for hop in shares]
        word = _as_typed([*model.vocabulary][int(chances.argmax())], facts)
        proposal = Proposal("story", word, float(chances.max()), _hops(facts, shares, chosen))
        return Verdict(proposal, (proposal,), "MemN2N always gives its likeliest word.")


def _newest(memory: WordIndex, limit: int) -> list[Fact]:
    """Oldest first."""
    found = memory.facts([Position(fact) for fact in memory.preceding(NEWEST, limit)])
    return [found[position] for position in sorted(found)]


def _hops(facts: list[Fact], shares: Sequence[Tensor], chosen: Sequence[int | None]) -> tuple[Hop, ...]:
    """A hop that comes back to an earlier hop's fact adds no support."""
    hops = []
    for number, (scores, slot) in enumerate(zip(shares, chosen, strict=True)):
        weighed = [Support.of(fact, score) for fact, score in zip(facts, scores.tolist(), strict=True)]
        added = () if slot is None or slot in chosen[:number] else (weighed[slot],)
        best_first = sorted(weighed, key=lambda fact: (fact not in added, -fact.score, -fact.id))
        hops.append(Hop(tuple(best_first[:_CANDIDATES_SHOWN]), added))
    return tuple(hops)


def _as_typed(word: str, facts: Iterable[Fact]) -> str:
    """With the capitals of its latest use."""
    typed = {each.lower(): each for fact in facts for each in WORD.findall(fact.text)}
    return str(typed.get(word, word))
