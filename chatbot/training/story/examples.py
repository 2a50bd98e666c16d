"""Turns a story's questions into labelled passes of the hops and of the reader."""

import random
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chatbot.answering.proposal import Exchange
from chatbot.memory.index import INDEX_SCHEMA, WordIndex
from chatbot.story.candidates import MOST_CANDIDATES, TOKEN_BUDGET, Finder
from chatbot.story.follow_ups import earlier_text
from chatbot.story.passage import Layout, Passage
from chatbot.text.words import refers_back, terms_of
from chatbot.training.story.stories import Question, Story, occurrences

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


def questions_in_turn(story: Story) -> Iterator[tuple[Question, WordIndex, list[Exchange]]]:
    """Each question, with the memory as it then stands and the exchanges since the last fact.

    A fact's id is its index plus one.
    """
    connection = sqlite3.connect(":memory:")
    try:
        connection.execute("""CREATE TABLE facts (id INTEGER PRIMARY KEY, text TEXT, number AS (id),
            told DEFAULT '2026-01-01T00:00:00+00:00', origin, context, line)""")
        connection.execute(INDEX_SCHEMA)
        memory, told = WordIndex(connection), 0
        earlier: list[Exchange] = []
        for question in story.questions:
            if question.told > told:
                rows = enumerate(story.facts[told : question.told], told + 1)
                connection.executemany("INSERT INTO facts (id, text) VALUES (?, ?)", rows)
                memory.add(told + 1, question.told)
                told, earlier = question.told, []
            yield question, memory, earlier
            earlier = [*earlier, Exchange(question.text, ", ".join(question.answer) or None)]
    finally:
        connection.close()


def _edges(question: Question, passage: Passage) -> NDArray[np.bool_]:
    """Any mention of a span will do; a list takes each item's newest."""
    edges = np.zeros((len(passage.ids), 4), bool)
    if question.kind not in ("span", "list", "bridge"):
        return edges
    for item in question.answer:
        mentions = []
        for place, fact in enumerate(passage.facts):
            if fact - 1 in question.supports:
                tokens = np.flatnonzero(passage.owner == place).tolist()
                for start, end in occurrences(item, passage.texts[place]):
                    inside = [
                        t for t in tokens if passage.offsets[t][1] > start and passage.offsets[t][0] < end
                    ]
                    mentions += [(inside[0], inside[-1])] if inside else []
        column = 2 if question.kind == "list" else 0
        for first, last in mentions[-1:] if column else mentions:
            edges[first, column] = edges[last, column + 1] = True
    return edges


@dataclass(frozen=True)
class Asked:
    """One question at the moment of asking, ready to give examples."""

    question: Question
    memory: WordIndex
    earlier: str
    topic: str

    @property
    def hops(self) -> list[list[int]]:
        return [[fact + 1 for fact in hop] for hop in self.question.hops]

    @classmethod
    def all_of(cls, story: Story, topic: str) -> Iterator["Asked"]:
        for question, memory, earlier in questions_in_turn(story):
            yield cls(question, memory, earlier_text(question.text, earlier), topic)


class ExampleMaker:
    def __init__(self, layout: Layout, finder: Finder, kinds: Sequence[str], rng: random.Random) -> None:
        self._layout, self._finder, self._kinds, self._rng = layout, finder, list(kinds), rng

    def _candidates(self, asked: Asked, chain: Sequence[Sequence[int]], share: float) -> dict[int, str]:
        text = f"{asked.earlier} {asked.question.text}"
        return self._finder.find(
            asked.memory, text, chain, round(MOST_CANDIDATES * share), round(TOKEN_BUDGET * share)
        )

    def hop(self, asked: Asked, depth: int) -> Example:
        """The hop that follows `depth` right ones. One past the last, it must choose nothing."""
        rng, hops = self._rng, asked.hops
        chain, wanted = hops[:depth], hops[depth] if depth < len(hops) else []
        if len(wanted) > 1 and rng.random() < 0.2:  # the hop before found only some of them
            wanted = rng.sample(wanted, len(wanted))
            cut = rng.randrange(1, len(wanted))
            chain, wanted = [*chain, wanted[:cut]], wanted[cut:]
        # Short passes teach more for their cost; full ones keep the model used to what it will meet.
        facts = self._candidates(
            asked, chain, rng.choice([0.35, 0.45, 0.6, 0.6, 0.8, 1.0])
        ) | asked.memory.texts(wanted)
        passage = self._layout.passage(asked.question.text, asked.earlier, asked.memory, facts, chain)
        supports = {fact for hop in hops for fact in hop}
        labels = [1 if fact in wanted else IGNORED if fact in supports else 0 for fact in passage.facts]
        last = depth == len(hops) - 1 and asked.question.kind != "list"
        edges = _edges(asked.question, passage) if last else np.zeros((len(passage.ids), 4), bool)
        return Example(f"{asked.topic}/hop", passage, labels, int(depth < len(hops) - 1), IGNORED, edges)

    def reading(self, asked: Asked) -> Example | None:
        """The reader's pass over the supports, at times with facts that a hop might add by mistake."""
        question = asked.question
        facts = asked.memory.texts([fact for hop in asked.hops for fact in hop])
        if not facts or self._rng.random() < (0.6 if question.kind == "unknown" else 0.35):
            near = self._candidates(asked, self._rng.choice([asked.hops, ()]), 0.4)
            facts |= self._some({fact: text for fact, text in near.items() if fact not in facts})
        return self._read(asked, facts, question)

    def refusal(self, asked: Asked) -> Example | None:
        """The reader's pass over facts that share words with the question and do not answer it.

        They are all newer than the supports: an older one might hold a value that has since changed.
        """
        question, wanted = asked.question, terms_of(asked.question.text)
        near = {
            fact: text
            for fact, text in self._candidates(asked, (), 0.6).items()
            if fact > max(question.supports, default=0) + 1
            and wanted & terms_of(text)
            and not any(occurrences(item, text) for item in question.answer)
        }
        return self._read(asked, self._some(near), Question(question.text, question.told))

    def _some(self, ranked: dict[int, str]) -> dict[int, str]:
        # Alone, a fact with a pronoun might be about anyone.
        best = [fact for fact, text in ranked.items() if not refers_back(text)][:3]
        drawn = self._rng.choices(best, [4, 2, 1][: len(best)], k=self._rng.choice([1, 1, 2])) if best else []
        return {fact: ranked[fact] for fact in drawn}

    def _read(self, asked: Asked, facts: dict[int, str], question: Question) -> Example | None:
        kind = question.answer[0] if question.kind == "word" else question.kind
        if not facts or kind not in self._kinds:
            return None
        passage = self._layout.passage(question.text, asked.earlier, asked.memory, facts, None)
        edges = _edges(question, passage)
        if kind in ("span", "list", "bridge") and not edges.any():
            return None
        labels = [IGNORED] * len(facts)
        return Example(f"{asked.topic}/read", passage, labels, IGNORED, self._kinds.index(kind), edges)
