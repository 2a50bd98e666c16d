"""Orders the nominated facts by the chance that the next hop needs them."""

import numpy as np

from chatbot.memory.rows import Position
from chatbot.runtime.vectors import Floats
from chatbot.story.profiles import profile_of
from chatbot.story.ranking.pool import Pool
from chatbot.story.ranking.retrievers import MOST_GATHERED, Chain, Query
from chatbot.story.ranking.scorer import shipped_scorer
from chatbot.story.ranking.shortlist import Shortlist
from chatbot.story.view import POSTINGS, View

REACH, GATHERING_REACH = 40, 64


def usual_reach(view: View, query: Query) -> int:
    """How many facts the longer lists nominate. A gathering reaches all that hold its weightiest word."""
    if not query.plan.gathers or not view.recent:
        return REACH
    terms = view.terms(profile_of(query.text)).values()
    holders = max((len(each.holders) for each in terms if each.weight > 0.6), default=0)
    return MOST_GATHERED if holders == POSTINGS else max(GATHERING_REACH, holders)


def _best_first(facts: list[Position], chances: Floats) -> dict[Position, float]:
    return {facts[at]: float(chances[at]) for at in np.argsort(chances, kind="stable")[::-1]}


def rank_quickly(
    view: View, query: Query, chain: Chain = (), reach: int | None = None
) -> dict[Position, float]:
    """By the first stage alone, which needs no transformer."""
    if not view.recent or not (pool := Pool(view, query, chain, reach or usual_reach(view, query))).positions:
        return {}
    return _best_first(pool.positions, shipped_scorer("first")(pool.features))


def rank(view: View, query: Query, chain: Chain = (), reach: int | None = None) -> dict[Position, float]:
    """Best first. The chain's own facts are left out."""
    if not view.recent:
        return {}
    best = Shortlist(view, query, chain, reach or usual_reach(view, query), shipped_scorer("first"))
    if not best.positions:
        return {}
    chances = shipped_scorer("second")(best.features)
    # Among many look-alikes, the second stage may overlook the one with the question's very words.
    asked = profile_of(query.text).terms
    has_all = np.array([len(asked) > 1 and asked <= view.profile(each).terms for each in best.positions])
    return _best_first(
        best.positions, chances if query.plan.gathers else np.maximum(chances, best.first * has_all)
    )
