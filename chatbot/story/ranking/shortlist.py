"""The most promising facts of a pool, read by the matcher, with the features of the ranker's second stage."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from chatbot.memory.rows import Position
from chatbot.runtime.vectors import shipped_vectors
from chatbot.story.matcher import REVISES, as_question, match, shipped_matcher
from chatbot.story.ranking.pool import Pool, columns, holding
from chatbot.story.ranking.retrievers import Chain, Query
from chatbot.story.ranking.scorer import Scorer, sigmoid
from chatbot.story.revisions import confirm
from chatbot.story.slots import with_context
from chatbot.story.view import View

_LEADERS = 8
_WIDE, _NARROW = 256, 12
_MOST_ALIKE = 6
_NO_MATCH = -5.0
_WORTH_CHECKING = 0.02  # for a later fact that has ended an item


def _places(scores: ArrayLike) -> ArrayLike:
    """0 for the best, and a little more for each that is ahead."""
    return np.log1p(np.argsort(np.argsort(np.negative(scores), kind="stable"))) / 3


def _varied(pool: Pool, best_first: Iterable[int]) -> Iterator[int]:
    """Facts that differ only in their numbers must not crowd out the rest."""
    seen: Counter[tuple[str, ...]] = Counter()
    for at in best_first:
        profile = pool.profiles[at]
        seen[profile.form] += profile.has_digit
        if seen[profile.form] <= _MOST_ALIKE:
            yield at


class Shortlist:
    """`positions` run from old to new: the best by `first`, and the nearest to the matcher's probe."""

    def __init__(self, view: View, query: Query, chain: Chain, reach: int, first: Scorer) -> None:
        self._view, self._query = view, query
        so_far = [with_context(view.fact(fact)) for hop in chain for fact in sorted(hop)][-2:]
        self._asked = shipped_matcher().encode(text := as_question(query.whole, so_far))
        probe, count = self._asked.probe + shipped_vectors().embed(text), reach // 2
        nearest = view.index.positions(view.slots.nearest(probe, max(count, _WIDE)))
        self._wide = [] if chain else self._widely_read(nearest)
        probed, matched = nearest[:count], self._best_matched(count // 2) if self._wide else []
        pool = Pool(view, query, chain, reach, also=[*probed, *matched])
        self.positions = pool.positions
        if not pool.positions:
            return
        chances = first(pool.features)
        probe_places = np.array([probed.index(each) if each in probed else count for each in pool.positions])
        best = np.argsort(-chances, kind="stable")[: max(count, (chances > _WORTH_CHECKING).sum())]
        kept = np.union1d(best, np.flatnonzero(np.isin(pool.positions, [*probed, *matched])))
        kept = kept if query.plan.gathers else np.sort([*_varied(pool, kept[np.argsort(-chances[kept])])])
        self.positions = [pool.positions[at] for at in kept]
        self._pool, self._kept, self.first = pool, kept, chances[kept]
        self._encodings = view.encodings(self.positions)
        self._matches = match(self._asked, self._encodings)
        first_odds = np.log(self.first + 1e-5) - np.log(1 + 1e-5 - self.first)
        self._chances = sigmoid(0.6 * self._matches.log_odds + 0.4 * first_odds)
        parts = (
            self._match_features(1 / (1 + probe_places[kept])),
            self._leader_features(),
            self._end_features(),
        )
        self.features = np.hstack([pool.features[kept], *(columns(len(kept), each) for each in parts)])

    def _widely_read(self, nearest: list[Position]) -> list[Position]:
        """Static vectors miss some paraphrases and items of a list, and then the matcher reads many more."""
        view, few = self._view, self._view.load(nearest[:_NARROW])
        is_gathering = self._query.plan.chance("list", "count", "total") > 0.3
        is_found = not is_gathering and few and match(self._asked, view.encodings(few)).log_odds.max() > 0
        return [] if is_found else view.load(nearest)

    def _best_matched(self, count: int) -> list[Position]:
        log_odds = match(self._asked, self._view.encodings(self._wide)).log_odds
        return [self._wide[at] for at in np.argsort(-log_odds)[:count] if log_odds[at] > _NO_MATCH]

    def _match_features(self, probe_places: ArrayLike) -> Iterator[ArrayLike]:
        log_odds, *parts = self._matches
        for score in (log_odds / 5, np.log(self.first + 1e-4) / 5, np.log(self._chances + 1e-4) / 5):
            yield from (score, score.max(), _places(score))
            yield score - np.logaddexp.reduce(5 * score) / 5
        for part in parts:
            yield from (3 * part, 3 * (part - part[log_odds.argmax()]))
        yield from (probe_places, self._chances, np.log1p(self._chances.sum()))
        yield sigmoid(self._asked.wants_ended)

    def _leader_features(self) -> Iterator[ArrayLike]:
        """A correction or a further item often shares little with the question, but much with these."""
        chances, encodings, pool = self._chances, self._encodings, self._pool
        leaders = np.argsort(-chances)[:_LEADERS]
        profiles = [pool.profiles[at] for at in self._kept]
        held = holding(profiles, [*{term: None for each in leaders for term in profiles[each].terms}])
        shared = held @ (held[leaders] / np.maximum(held.sum(0) - 1, 1)).T
        vectors = np.array([each.vector for each in encodings])
        order = np.sign(np.arange(len(chances))[:, None] - leaders)
        openings = np.array([hash(each.words[:1]) for each in profiles])
        for likeness in (
            np.minimum(shared, 2),
            vectors @ vectors[leaders].T,
            openings[:, None] == openings[leaders],
        ):
            yield from ((likeness * (order == side) * chances[leaders]).max(1) for side in (1, -1))
            yield likeness * (order != 0) @ chances[leaders] / (chances[leaders].sum() + 0.1)
        places, contexts = pool.places[self._kept], pool.contexts[self._kept]
        gap = places[:, None] - places[leaders]
        same_context = (contexts[:, None] == contexts[leaders]) & (contexts[leaders] != 0)
        for beside in ((gap > 0) & (gap <= 1), (gap < 0) & (gap >= -1), (np.abs(gap) <= 4), same_context):
            yield (beside * (order != 0) * chances[leaders]).max(1)

        revising, revised = np.zeros((2, len(chances)), np.float32)
        for leader in (each for each in leaders[:4] if each + 1 < len(chances)):
            later = sigmoid(match(encodings[leader], encodings[leader + 1 :], REVISES).log_odds)
            revising[leader + 1 :] = np.maximum(revising[leader + 1 :], later * chances[leader])
            revised[leader] = (later * chances[leader + 1 :] ** 0.5).max()
        yield from (revising, revised)

    def _end_features(self) -> Iterator[ArrayLike]:
        """What ends an item of a list seldom has any of the question's words, and so is not in the pool."""
        checked = (self._query.plan.chance("list", "count") > 0.2) & (self._chances > _WORTH_CHECKING)
        ended = np.zeros(len(checked), np.float32)
        for at in np.flatnonzero(checked):
            ended[at] = max(confirm(self._view, self.positions[at], self._wide).values(), default=0)
        yield from (
            checked,
            ended,
            checked * np.log(ended + 0.01) / 3,
            ended * sigmoid(-self._asked.wants_ended),
        )
