"""The facts that the matcher reads: the first stage's best, and the nearest to the matcher's own probe."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from chatbot.memory.rows import Position
from chatbot.runtime.vectors import shipped_vectors
from chatbot.story.matcher import as_question, match, shipped_matcher
from chatbot.story.ranking.pool import Pool
from chatbot.story.ranking.retrievers import Chain, Query
from chatbot.story.ranking.trees import Trees
from chatbot.story.slots import with_context
from chatbot.story.view import View

WORTH_CHECKING = 0.02
_WIDE, _NARROW = 256, 12
_MOST_ALIKE = 6
_NO_MATCH = -5.0


def _varied(pool: Pool, best_first: Iterable[int]) -> Iterator[int]:
    """Facts that differ only in their numbers must not crowd out the rest."""
    seen: Counter[tuple[str, ...]] = Counter()
    for at in best_first:
        profile = pool.profiles[at]
        seen[profile.form] += profile.has_digit
        if seen[profile.form] <= _MOST_ALIKE:
            yield at


class Shortlist:
    """`positions` run from old to new, and `rows` are their places in `pool`."""

    def __init__(self, view: View, query: Query, chain: Chain, reach: int, first: Trees) -> None:
        self._view, self._query = view, query
        so_far = [with_context(view.fact(fact)) for hop in chain for fact in sorted(hop)][-2:]
        self.asked = shipped_matcher().encode(text := as_question(query.whole, so_far))
        probe, count = self.asked.probe + shipped_vectors().embed(text), reach // 2
        nearest = view.index.positions(view.slots.nearest(probe, max(count, _WIDE)))
        self.wide = [] if chain else self._widely_read(nearest)
        probed, matched = nearest[:count], self._best_matched(count // 2) if self.wide else []
        self.pool = pool = Pool(view, query, chain, reach, also=[*probed, *matched])
        self.positions = pool.positions
        if not pool.positions:
            return
        chances = first(pool.features)
        best = np.argsort(-chances, kind="stable")[: max(count, (chances > WORTH_CHECKING).sum())]
        rows = np.union1d(best, np.flatnonzero(np.isin(pool.positions, [*probed, *matched])))
        best_first = rows[np.argsort(-chances[rows])]
        self.rows = rows if query.plan.gathers else np.sort([*_varied(pool, best_first)])
        self.positions, self.first = [pool.positions[at] for at in self.rows], chances[self.rows]
        self.probe_places = [probed.index(each) if each in probed else count for each in self.positions]

    def _widely_read(self, nearest: list[Position]) -> list[Position]:
        """Static vectors miss some paraphrases and items of a list, and then the matcher reads many more."""
        view, few = self._view, self._view.load(nearest[:_NARROW])
        is_gathering = self._query.plan.chance("list", "count", "total") > 0.3
        is_found = not is_gathering and few and match(self.asked, view.encodings(few)).log_odds.max() > 0
        return [] if is_found else view.load(nearest)

    def _best_matched(self, count: int) -> list[Position]:
        log_odds = match(self.asked, self._view.encodings(self.wide)).log_odds
        return [self.wide[at] for at in np.argsort(-log_odds)[:count] if log_odds[at] > _NO_MATCH]
