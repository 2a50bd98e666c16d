"""Turns a story's questions into labelled passes of the hops and of the reader."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from chatbot.answering.amounts import amounts_in
from chatbot.answering.plan import GATHERED
from chatbot.memory.rows import Position
from chatbot.story.candidates import Window, in_period, windows
from chatbot.story.passage import Layout, Passage
from chatbot.story.profiles import profile_of
from chatbot.story.ranking.ranker import rank_quickly
from chatbot.story.ranking.retrievers import Chain
from chatbot.story.slots import with_context
from chatbot.training.story.asking import Asked, position_of
from chatbot.training.story.stories import Question, occurrences

IGNORED = -1


@dataclass(frozen=True)
class Example:
    """Labels that do not apply are IGNORED, or empty for `edges`."""

    topic: str
    passage: Passage
    facts: list[int]
    more: int
    kind: int
    edges: NDArray[np.bool_]  # (tokens, 4), as the model's


def _mentions(words: str, question: Question, passage: Passage) -> Iterator[tuple[int, int]]:
    """The first and last token of each place where a support holds the words."""
    for support in (position_of(fact) for hop in question.hops for fact in hop):
        if support in passage.facts:
            place = passage.facts.index(support)
            tokens = np.flatnonzero(passage.owner == place).tolist()
            for start, end in occurrences(words, passage.texts[place]):
                if inside := [
                    t for t in tokens if passage.offsets[t][1] > start and passage.offsets[t][0] < end
                ]:
                    yield inside[0], inside[-1]


def _edges(question: Question, passage: Passage) -> NDArray[np.bool_]:
    """Any mention of a span will do. Each item of a list takes one, in a fact of its own if it can."""
    edges = np.zeros((len(passage.ids), 4), bool)
    if question.kind in ("span", "bridge"):
        for first, last in _mentions(question.answer[0], question, passage):
            edges[first, 0] = edges[last, 1] = True
    elif question.kind == "list":
        used: set[int] = set()
        for item in question.amounts or question.answer:
            free = [each for each in _mentions(item, question, passage) if not edges[each[0], 2]]
            if free:
                first, last = min(
                    free if question.plan else free[-1:], key=lambda at: passage.owner[at[0]] in used
                )
                edges[first, 2] = edges[last, 3] = True
                used.add(int(passage.owner[first]))
    return edges


def _kind(asked: Asked, question: Question) -> str:
    """The reader's label, or "" where it has nothing to learn."""
    if question.kind != "word":
        return question.plan if question.kind == "list" and question.plan in GATHERED else question.kind
    # Elsewhere, a count is the length of a list, which these questions do not give.
    is_counted = question.answer[0].isdigit() and not asked.topic.startswith("babi")
    return "" if is_counted else question.answer[0]


class ExampleMaker:
    def __init__(self, layout: Layout, kinds: Sequence[str], rng: random.Random) -> None:
        self._layout, self._kinds, self._rng = layout, list(kinds), rng
        self._first_ranking: tuple[Asked | None, Window] = None, {}

    def _ranked(self, asked: Asked, chain: Chain) -> Window:
        """The ranker's second stage has learned these same questions, and the encoder would lean on it."""
        if chain:
            return rank_quickly(asked.view, asked.query, chain)
        if self._first_ranking[0] is not asked:
            self._first_ranking = (
                asked,
                in_period(asked.view, asked.query, rank_quickly(asked.view, asked.query)),
            )
        return self._first_ranking[1]

    def is_easy(self, asked: Asked) -> bool:
        """Whether the ranker alone is sure of its one support."""
        supports = asked.supports
        return (
            asked.question.kind == "span"
            and len(supports) == 1
            and self._ranked(asked, ()).get(supports[0], 0) > 0.7
        )

    def hop(self, asked: Asked, depth: int) -> Example:
        """The hop that follows `depth` right ones. One past the last, it must choose nothing."""
        rng, hops = self._rng, asked.hops
        chain, wanted = hops[:depth], hops[depth] if depth < len(hops) else []
        if len(wanted) > 1 and rng.random() < 0.12:  # the hop before found only some of them
            wanted = rng.sample(wanted, len(wanted))
            cut = rng.randrange(1, len(wanted))
            chain, wanted = [*chain, wanted[:cut]], wanted[cut:]
        ranked, chained = self._ranked(asked, chain), {fact: 1.0 for hop in chain for fact in hop}
        # Short passes teach more for their cost; full ones keep the model used to what it will meet.
        best = dict(islice(ranked.items(), rng.choice([3, 4, 6, 8, 12]) + len(wanted)))
        window = next(windows(asked.view, asked.query, best, chain, self._layout.size), chained)
        window |= {fact: ranked.get(fact, 0.0) for fact in wanted}
        window = window or dict.fromkeys(asked.view.recent, 0.0)
        passage = self._layout.passage(asked.view, asked.query, window, chain)
        labels = [1 if fact in wanted else IGNORED if fact in asked.supports else 0 for fact in passage.facts]
        # The last hop has every support before it, and learns to answer too.
        is_last = depth == len(hops) - 1
        edges = _edges(asked.question, passage) if is_last else np.zeros((len(passage.ids), 4), bool)
        kind = _kind(asked, asked.question) if depth == len(hops) - (asked.question.kind != "unknown") else ""
        label = self._kinds.index(kind) if kind in self._kinds else IGNORED
        return Example(f"{asked.topic}/hop", passage, labels, int(depth < len(hops) - 1), label, edges)

    def readings(self, asked: Asked) -> Iterator[Example]:
        """The reader's pass over the supports, at times with facts that a hop might add by mistake."""
        question, facts = asked.question, asked.supports
        if not facts or self._rng.random() < (0.6 if question.kind == "unknown" else 0.3):
            near = self._ranked(asked, self._rng.choice([asked.hops, (), ()]))
            facts = facts + self._some(asked, [fact for fact in near if fact not in facts])
        yield from self._read(asked, facts, question, _kind(asked, question))
        if question.amounts:
            yield from self._winner(asked)

    def _winner(self, asked: Asked) -> Iterator[Example]:
        """Once the amounts are compared, the answer is read from the fact with the most or the least."""
        question = replace(asked.question, kind="span", amounts=())
        values = {words: found[0].value for words in asked.question.amounts if (found := amounts_in(words))}
        best = (max if question.plan == "max" else min)(values, key=values.__getitem__, default="")
        holders = [fact for fact in asked.supports if occurrences(best, asked.view.fact(fact).text)]
        return self._read(asked, holders[:1], question, None)

    def refusal(self, asked: Asked) -> Iterator[Example]:
        """The reader's pass over facts that share words with the question and do not answer it.

        They are all newer than the supports: an older one might hold a value that has since changed.
        """
        question, view = asked.question, asked.view
        wanted = view.terms(profile_of(question.text)).keys()
        near = [
            fact
            for fact in islice(self._ranked(asked, ()), 8)
            if fact > max(asked.supports, default=0)
            and wanted & view.profile(fact).terms
            and not any(occurrences(item, with_context(view.fact(fact))) for item in question.answer)
        ]
        return self._read(asked, self._some(asked, near), Question(question.text, question.told), "unknown")

    def _some(self, asked: Asked, ranked: list[Position]) -> list[Position]:
        # Alone, a fact with a pronoun might be about anyone.
        best = [fact for fact in ranked[:8] if not asked.view.profile(fact).refers_back][:3]
        return self._rng.choices(best, [4, 2, 1][: len(best)], k=self._rng.choice([1, 1, 2])) if best else []

    def _read(
        self, asked: Asked, facts: list[Position], question: Question, kind: str | None
    ) -> Iterator[Example]:
        """With no `kind`, only the answer's edges are learned."""
        if facts and (kind is None or kind in self._kinds):
            passage = self._layout.passage(asked.view, asked.query, dict.fromkeys(facts, 1.0), None)
            edges = _edges(question, passage)
            if question.kind in ("unknown", "word") or edges.any():
                label = IGNORED if kind is None else self._kinds.index(kind)
                yield Example(
                    f"{asked.topic}/read", passage, [IGNORED] * len(passage.facts), IGNORED, label, edges
                )
