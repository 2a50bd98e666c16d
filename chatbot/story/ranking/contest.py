"""How the shortlisted facts stand to the question and to each other: the features of the second stage."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from chatbot.memory.facts import SPACING
from chatbot.runtime.vectors import sigmoid
from chatbot.story.matcher import REVISES, match
from chatbot.story.ranking.pool import columns, holding
from chatbot.story.ranking.retrievers import Chain, Query
from chatbot.story.ranking.shortlist import WORTH_CHECKING, Shortlist
from chatbot.story.ranking.trees import Trees
from chatbot.story.revisions import confirm
from chatbot.story.view import View

_LEADERS = 8
_MATCHERS_SAY = 0.6  # in who leads; the first stage has the rest


def _places(scores: ArrayLike) -> ArrayLike:
    return np.argsort(np.argsort(np.negative(scores), kind="stable"))


class Contest:
    """`positions` run from old to new."""

    def __init__(self, view: View, query: Query, chain: Chain, reach: int, first: Trees) -> None:
        self._view, self._query, self._chain = view, query, chain
        self._list = Shortlist(view, query, chain, reach, first)
        self.positions = self._list.positions
        if not self.positions:
            return
        self._encodings = view.encodings(self.positions)
        self._matches = match(self._list.asked, self._encodings)
        self._first_odds = np.log(self._list.first + 1e-5) - np.log(1 + 1e-5 - self._list.first)
        self._odds = _MATCHERS_SAY * self._matches.log_odds + (1 - _MATCHERS_SAY) * self._first_odds
        self._chances = sigmoid(self._odds)
        parts = self._match_features(), self._leader_features(), self._end_features()
        own = (columns(len(self.positions), each) for each in parts)
        self.features = np.hstack([self._list.pool.features[self._list.rows], *own])

    def _match_features(self) -> Iterator[ArrayLike]:
        log_odds, *parts = self._matches
        for score in (log_odds, self._first_odds, self._odds):
            best, second = np.sort([*score, -20])[::-1][:2]
            yield from (score, best, _places(score), score - np.logaddexp.reduce(score))
            yield score - np.where(score == best, second, best)
        for part in parts:
            yield from (part, part - part[log_odds.argmax()])
        # Of the facts that match about as well, how many are newer, and how many older.
        rivals = sigmoid(log_odds - log_odds[:, None] + 1)
        yield from (np.triu(rivals, 1).sum(1), np.tril(rivals, -1).sum(1))
        # And how many lie between it and the chain.
        places = self._list.pool.places[self._list.rows]
        away = places - (max(self._chain[-1]) / SPACING if self._chain else np.inf)
        between = (np.sign(away) == np.sign(away[:, None])) & (np.abs(away) < np.abs(away[:, None]))
        yield from ((rivals * between).sum(1), between @ sigmoid(log_odds - log_odds.max() + 3))
        yield from (self._list.probe_places, self._chances.sum(), self._list.asked.wants_ended)
        yield from (self._query.plan.chance(kind) for kind in ("total", "diff", "since"))

    def _leader_features(self) -> Iterator[ArrayLike]:
        """A correction or a further item often shares little with the question, but much with these."""
        chances, encodings, pool, rows = self._chances, self._encodings, self._list.pool, self._list.rows
        leaders = np.argsort(-chances)[:_LEADERS]
        profiles = [pool.profiles[at] for at in rows]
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
        places, contexts = pool.places[rows], pool.contexts[rows]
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
        checked = (self._query.plan.chance("list", "count") > 0.2) & (self._chances > WORTH_CHECKING)
        ended = np.zeros(len(checked), np.float32)
        for at in np.flatnonzero(checked):
            ended[at] = max(confirm(self._view, self.positions[at], self._list.wide).values(), default=0)
        unwanted = ended * sigmoid(-self._list.asked.wants_ended)
        standing = self._chances * (1 - unwanted)
        yield from (checked, ended, unwanted, standing, standing / standing.max(initial=1e-6))
