"""Proposes the few facts that a hop weighs, at a cost that does not grow with the memory.

Several short lists nominate facts: by shared words (the paper's word hashing), by meaning (its cluster
hashing) and by nearness in time. A fact's priority is its best place on any list.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from chatbot.memory.index import NEWEST, WordIndex
from chatbot.runtime.vectors import Floats, Vectors
from chatbot.story.passage import MOST_FACT_TOKENS
from chatbot.text.words import informative, refers_back, term_of, terms_of, words_of

MOST_CANDIDATES = 16
TOKEN_BUDGET = 300
_POSTINGS = 200
_RECENT = 96
_WEIGHED_BY_MEANING = 600
_MOST_TERMS = 12
_LEAST_WEIGHT = 0.1
_LEAST_FOR_OLD_PROSE = 0.21  # a low place on a list does not earn an old, long fact its tokens
_LONGEST_NOTE = 80  # characters; a longer fact counts as prose


def _varied(facts: Mapping[int, set[int]]) -> Iterator[int]:
    """Passes over a fact whose terms mostly repeat those of the facts before it."""
    seen: set[int] = set()
    for fact, terms in facts.items():
        if 2 * len(terms & seen) <= len(terms):
            yield fact
        seen |= terms


def _stale_prose(memory: WordIndex, texts: Mapping[int, str], landmark: int) -> set[int]:
    """The long facts that were told far before the landmark."""
    horizon = min(memory.preceding(landmark, _RECENT), default=0)
    return {fact for fact, text in texts.items() if fact < horizon and len(text) > _LONGEST_NOTE}


class Finder:
    def __init__(self, vectors: Vectors, size: Callable[[str], int]) -> None:
        self._vectors, self._size = vectors, size
        self._embed = lru_cache(maxsize=4096)(vectors.embed)
        self._salience = lru_cache(maxsize=4096)(self._salience_of)
        self._terms = lru_cache(maxsize=4096)(terms_of)
        self._kin = lru_cache(maxsize=1024)(self._kin_of)

    def find(
        self,
        memory: WordIndex,
        question: str,
        chain: Sequence[Sequence[int]] = (),
        most: int = MOST_CANDIDATES,
        budget: int = TOKEN_BUDGET,
    ) -> dict[int, str]:
        """The chain's facts and then the candidates, best first."""
        found = memory.texts([fact for hop in chain for fact in hop])
        priority = self._nominate(memory, question, chain, found)
        ranked = sorted(priority.keys() - found.keys(), key=lambda fact: (-priority[fact], -fact))[: 3 * most]
        texts = memory.texts(ranked)
        ranked.sort(key=lambda fact: -priority[fact] / (1 + min(len(texts[fact]) / 250, 1)))
        stale = _stale_prose(memory, texts, min(found, default=NEWEST))
        ranked = [fact for fact in ranked if fact not in stale or priority[fact] >= _LEAST_FOR_OLD_PROSE]
        if not chain:
            ranked = self._without_stale_prose(memory, question, ranked, texts)
        most += len(found)
        budget -= sum(map(self._size, found.values())) // 2
        for fact in ranked:
            if len(found) >= most:
                break
            if min(len(texts[fact].split()), MOST_FACT_TOKENS) > budget:  # saves tokenising it
                continue
            # A pronoun means nothing without the sentence before it.
            before = memory.texts(memory.preceding(fact, 1)) if refers_back(texts[fact]) else {}
            for each, text in {fact: texts[fact], **before}.items():
                if each not in found and (size := self._size(text)) <= budget:
                    found[each], budget = text, budget - size
                if fact not in found:
                    break
        return found

    def _without_stale_prose(
        self, memory: WordIndex, question: str, ranked: list[int], texts: dict[int, str]
    ) -> list[int]:
        """Once a fact has all the question's words, far older prose with only some is not worth reading."""
        asked = self._terms(question)
        whole = [fact for fact in ranked if asked <= self._terms(texts[fact])]
        if len(asked) < 2 or not whole:
            return ranked
        stale = _stale_prose(memory, texts, min(whole))
        return [fact for fact in ranked if fact not in stale]

    def _nominate(
        self, memory: WordIndex, question: str, chain: Sequence[Sequence[int]], chained: dict[int, str]
    ) -> dict[int, float]:
        priority: dict[int, float] = {}

        def nominate(facts: Iterable[int], weight: float) -> None:
            for place, fact in enumerate(fact for fact in facts if fact not in chained):
                priority[fact] = max(priority.get(fact, 0), weight / (place + 2))

        def nominate_holders(term: int, facts: list[int], weight: float) -> None:
            """Those that hold the word only through a pronoun must not crowd out the rest."""
            if weight > _LEAST_WEIGHT:
                held = {fact: self._terms(text) for fact, text in memory.texts(facts).items()}
                own = [fact for fact in facts if term in held[fact]]
                nominate(own, 0.8 * weight if chain else weight)
                nominate(_varied({fact: held[fact] - {term} for fact in own}) if chain else (), weight)
                nominate((fact for fact in facts if fact not in own), (0.35 if chain else 0.5) * weight)

        recent = memory.preceding(NEWEST, _RECENT)
        if not recent:
            return {}
        asked = self._look_up(memory, question, recent)
        by_overlap = self._by_overlap(memory, asked)
        nominate(by_overlap, 0.4 if chain else 0.9)
        by_own_words = self._by_own_words(memory, by_overlap, asked)
        nominate(by_own_words, 0.6 if chain else 1.3)
        nominate(recent[:4], 0.2 if chain else 0.3)
        for place, fact in enumerate(by_own_words[:3]):  # a correction often names nothing
            nominate(memory.following(fact, 1), (0.4 if chain else 0.8) / (place + 2))
        for term, (weight, holders) in asked.items():
            nominate_holders(term, holders[:16], (0.5 if chain else 0.8) * weight)
            nominate(memory.holding_after(term, 1), 0.25 * weight)

        anchors = sorted(chain[-1])[-3:] if chain else []
        met = {term for text in chained.values() for term in self._terms(text)}
        for anchor in anchors:
            nominate(memory.following(anchor, 2), 0.5)
            nominate(memory.preceding(anchor, 2), 0.35)
            linked = self._look_up(memory, chained[anchor], recent)
            nominate(self._by_own_words(memory, self._by_overlap(memory, linked), linked)[:4], 0.4)
            # The rest of the question, said of what the chain has reached.
            for new in [term for term in linked if term not in asked][:2]:
                for unmet in [term for term in asked if term not in met][:2]:
                    rarer, other = sorted((new, unmet), key=lambda term: len((asked | linked)[term][1]))
                    nominate_holders(new, memory.holding_both(rarer, other, 4), 0.9 * linked[new][0])
            for term, (weight, holders) in linked.items():
                share = weight * (0.4 if term in asked else 1.3)  # the new words lead on
                nominate_holders(term, holders[:16], share)
                nominate_holders(term, memory.holding(term, 20, anchor), share)
                nominate_holders(term, memory.holding_after(term, 4, anchor), 0.5 * share)

        near = self._by_meaning(memory, question, [chained[anchor] for anchor in anchors], by_overlap)
        nominate(near, 0.4 if chain else 1.4)
        return priority

    def _by_meaning(
        self, memory: WordIndex, question: str, anchors: list[str], by_overlap: list[int]
    ) -> list[int]:
        """The nearest of the newest facts, and of older ones that hold a word akin to the question's."""
        reach = _RECENT if anchors else _WEIGHED_BY_MEANING
        pool = memory.preceding(NEWEST, reach)
        if len(pool) == reach:
            words = sorted(informative(words_of(question)), key=self._salience, reverse=True)[:3]
            pool += [fact for word in words for kin in self._kin(word) for fact in memory.holding(kin, 2)]
        texts = memory.texts({*pool, *by_overlap})
        meaning = self._embed(question) + sum(0.5 * self._embed(anchor) for anchor in anchors)
        nearness = np.stack([self._embed(text) for text in texts.values()]) @ meaning
        nearest: list[int] = np.array([*texts])[np.argsort(-nearness)[:24]].tolist()
        return nearest

    def _look_up(self, memory: WordIndex, text: str, recent: list[int]) -> dict[int, tuple[float, list[int]]]:
        """For each informative term: a weight of at most 1, and the newest facts that hold it."""
        found = {}
        spacing = (recent[0] - recent[-1] + 1) / len(recent)  # ids have gaps
        for word in sorted(informative(words_of(text)), key=self._salience, reverse=True)[:_MOST_TERMS]:
            if holders := memory.holding(term_of(word), _POSTINGS):
                stretch = (recent[0] - (holders[-1] if len(holders) == _POSTINGS else 0)) / spacing
                found[term_of(word)] = self._salience(word) * math.log(8 + stretch / len(holders)), holders
        top = max((weight for weight, _ in found.values()), default=1)
        return {term: ((weight / top) ** 2, holders) for term, (weight, holders) in found.items()}

    @staticmethod
    def _by_overlap(memory: WordIndex, terms: dict[int, tuple[float, list[int]]]) -> list[int]:
        holding = {term: set(holders) for term, (_, holders) in terms.items()}
        # A common word may meet another only in facts older than its own list.
        weightiest = sorted(terms, key=lambda term: -terms[term][0])[:4]
        rarest_first = sorted(weightiest, key=lambda term: (len(terms[term][1]), terms[term][1][-1]))
        for rarer, other in combinations(rarest_first, 2):
            if len(terms[other][1]) == _POSTINGS:
                both = memory.holding_both(rarer, other, 8)
                holding[rarer].update(both)
                holding[other].update(both)
        overlap: dict[int, float] = defaultdict(float)
        for term, holders in holding.items():
            for fact in holders:
                overlap[fact] += terms[term][0]
        return sorted(overlap, key=lambda fact: (-overlap[fact], -fact))[:32]

    def _by_own_words(
        self, memory: WordIndex, facts: list[int], terms: dict[int, tuple[float, list[int]]]
    ) -> list[int]:
        """The same facts, ranked without the words that they hold only through a pronoun."""
        own = {fact: self._terms(text) for fact, text in memory.texts(facts).items()}
        return sorted(facts, key=lambda fact: (-sum(terms[t][0] for t in terms if t in own[fact]), -fact))

    def _salience_of(self, word: str) -> float:
        length = float(np.linalg.norm(self._vectors.rows(self._vectors.pieces(word)).sum(axis=0)))
        return math.sqrt(min(max(length, 0.2), 1.0))

    @cached_property
    def _directions(self) -> Floats:
        rows = self._vectors.rows()
        rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
        return rows

    def _kin_of(self, word: str) -> list[int]:
        """The terms of the words nearest in meaning."""
        nearest = np.argpartition(-(self._directions @ self._embed(word)), 12)[:12]
        pieces = (self._vectors.tokenizer.id_to_token(piece) for piece in nearest.tolist())
        return [term_of(piece) for piece in pieces if piece and piece.isalpha()]
