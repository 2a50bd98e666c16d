"""The nominated facts, with the features of the ranker's first stage."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chatbot.answering.plan import DATED, NUMERIC
from chatbot.memory.facts import SPACING
from chatbot.memory.rows import Position
from chatbot.results import DONE, TO_DO
from chatbot.runtime.vectors import Floats
from chatbot.story.profiles import Profile, profile_of, word_meaning
from chatbot.story.ranking.retrievers import Chain, Nominations, Query, anchors_of
from chatbot.story.slots import FIRST, LAST, RECURS, TOLD
from chatbot.story.view import Term, View

_LONGEST_FITTED = 60  # words
_PLAN_GROUPS = (("get",), ("yn",), ("list",), ("count",), NUMERIC, DATED, ("about",))


def holding(profiles: Sequence[Profile], terms: Sequence[int]) -> NDArray[np.bool_]:
    """(profiles, terms)"""
    held = [term in each.terms for each in profiles for term in terms]
    return np.array(held, bool).reshape(len(profiles), len(terms))


def word_similarity(profiles: Sequence[Profile], words: Sequence[str]) -> Floats:
    """(profiles, words): the cosine with each profile's nearest word; 0.8 for an abbreviation."""
    own = [each.words or ("",) for each in profiles]
    distinct = {word: at for at, word in enumerate({word: None for each in own for word in each})}
    meanings = [np.array([word_meaning(word)[0] for word in each]) for each in (distinct, [*words, ""])]
    cosines = meanings[0] @ meanings[1][:-1].T
    starts = {word[:3] for word in words}
    for word in (word for word in distinct if word[:3] in starts and len(word) > 2):
        for column, other in enumerate(words):
            if len(other) > 2 and (word.startswith(other) or other.startswith(word)):
                cosines[distinct[word], column] = max(cosines[distinct[word], column], 0.8)
    rows = cosines[[distinct[word] for each in own for word in each]]
    nearest: Floats = np.maximum.reduceat(rows, [0, *accumulate(map(len, own[:-1]))])
    return nearest


def share(matches: NDArray[np.bool_] | Floats, weights: ArrayLike) -> Floats:
    scale = np.asarray(weights, np.float32)
    shares: Floats = matches @ scale / (scale.sum() + 1e-6)
    return shares


def columns(rows: int, features: Iterator[ArrayLike]) -> Floats:
    """Each feature is one value for every row, or a value each."""
    found = list(features)
    table = np.empty((len(found), rows), np.float32)
    for column, feature in zip(table, found, strict=True):
        column[:] = feature
    return table.T


class Pool:
    """`positions` run from old to new."""

    def __init__(
        self, view: View, query: Query, chain: Chain, reach: int, also: Sequence[Position] = ()
    ) -> None:
        nominated = Nominations(view, query, chain, reach)
        nominated.admit(also)
        self.positions = sorted(view.load(nominated.places), key=view.age)
        self.question = profile_of(query.text)
        self.profiles = [view.profile(each) for each in self.positions]
        if not self.positions:
            return
        self.places = np.array(self.positions) / SPACING
        self.contexts = np.array([hash(view.fact(each).context) for each in self.positions])
        self.contexts[self.contexts == hash(())] = 0
        vectors = np.array([each.vector for each in self.profiles])
        parts = (
            self._word_features(view, query, nominated.asked, vectors),
            self._fact_features(view, query),
            self._chain_features(view, chain, nominated.asked, nominated.linked, vectors),
        )
        lists = np.array([nominated.places[each] for each in self.positions], np.float32)
        self.features = np.hstack([lists, *(columns(len(lists), each) for each in parts)])

    def _word_features(
        self, view: View, query: Query, asked: Mapping[int, Term], vectors: Floats
    ) -> Iterator[ArrayLike]:
        terms, weights = [*asked], np.array([each.weight for each in asked.values()])
        held = holding(self.profiles, terms)
        near = np.maximum(held, word_similarity(self.profiles, [each.word for each in asked.values()]))
        is_own = np.array([term in self.question.terms for term in terms], bool)
        is_known = np.array([bool(each.holders) for each in asked.values()], bool)
        for score in (
            share(held, weights),
            share(held, [each.rarity for each in asked.values()]),
            share(near, weights),
            share(near**3, weights),
            share(near, weights * is_own),
            vectors @ self.question.vector,
        ):
            yield from (score, score - score.max())
        yield vectors @ profile_of(query.whole).vector
        yield from (share(held, weights * ~is_own), share(near, weights * ~is_known))
        yield from (held.sum(1) / 4, (~held[:, is_own]).sum(1) / 4, near[:, is_own].min(1, initial=1))
        yield held.sum(1) / [len(each.terms) + 1 for each in self.profiles]
        yield [len(each.pairs & self.question.pairs) for each in self.profiles]
        contexts = [profile_of(" ".join(view.fact(each).context)) for each in self.positions]
        yield share(holding(contexts, terms), weights)
        # Which other facts hold all of this one's words of the question.
        masks = held @ (1 << np.arange(len(terms)))
        covers = masks[:, None] & masks == masks[:, None]
        yield from (np.log1p(np.triu(covers, 1).sum(1)), np.log1p(np.tril(covers, -1).sum(1)))
        yield np.log1p((covers & (masks[:, None] != masks)).sum(1))
        yield from (len(terms) / 6, share(is_known[None], weights), bool(query.earlier))
        yield from (query.plan.chance(*kinds) for kinds in _PLAN_GROUPS)

    def _fact_features(self, view: View, query: Query) -> Iterator[ArrayLike]:
        facts, period, today = [*map(view.fact, self.positions)], query.plan.period, view.today.toordinal()
        days = view.slots.days([fact.id for fact in facts])
        first, last = (period.first.toordinal(), period.last.toordinal()) if period else (1, 0)
        yield from (period is not None, (days[TOLD] >= first) & (days[TOLD] <= last))
        yield (days[LAST] >= first) & (days[FIRST] <= last) & (period is not None)
        yield from (days[LAST] > 0, days[LAST] >= today, days[RECURS])
        yield np.log1p(np.arange(len(facts))[::-1]) / 3
        yield np.log1p(np.minimum(view.recent[0] / SPACING - self.places, 500)) / 4
        yield np.log1p([min(each.length, _LONGEST_FITTED) for each in self.profiles]) / 3
        yield [each.has_digit for each in self.profiles]
        yield [each.refers_back for each in self.profiles]
        yield self.contexts != 0
        yield from ([fact.context[-1:] == (state,) for fact in facts] for state in (TO_DO, DONE))

    def _chain_features(
        self, view: View, chain: Chain, asked: Mapping[int, Term], linked: Mapping[int, Term], vectors: Floats
    ) -> Iterator[ArrayLike]:
        if not chain:
            yield from [0] * 14
            return
        anchors = anchors_of(chain)
        met = {term for hop in chain for fact in hop for term in view.profile(fact).terms}
        new = {term: each for term, each in linked.items() if term not in asked}
        unmet = {term: each for term, each in asked.items() if term not in met}
        held, weights = holding(self.profiles, [*new]), np.array([each.weight for each in new.values()])
        yield from (1, len(chain) / 3, len(chain[-1]) > 1, len(unmet) / 3)
        yield from (share(held, weights), (held * weights).max(1, initial=0))
        near = word_similarity(self.profiles, [each.word for each in unmet.values()])
        yield from (share(near**power, [each.weight for each in unmet.values()]) for power in (1, 4))
        yield (vectors @ np.array([view.profile(each).vector for each in anchors]).T).max(1)
        later = np.array([view.age(each) > view.age(anchors[-1]) for each in self.positions])
        yield from (later, np.log1p(np.minimum(np.abs(self.places - anchors[-1] / SPACING), 500)) / 4)
        # A link counts for less with each fact that holds it too and is newer, or nearer to the chain.
        newer = held[::-1].cumsum(0)[::-1]
        between = np.where(
            later[:, None], (held & later[:, None]).cumsum(0), newer - (held & later[:, None]).sum(0)
        )
        yield from ((held * weights / np.maximum(rivals, 1)).max(1, initial=0) for rivals in (newer, between))
        yield (self.contexts == hash(view.fact(anchors[-1]).context)) & (self.contexts != 0)
