"""Orders the nominated facts by the chance that the next hop needs them."""

import numpy as np

from chatbot.memory.rows import Position
from chatbot.runtime.vectors import Floats
from chatbot.story.profiles import profile_of
from chatbot.story.ranking.contest import Contest
from chatbot.story.ranking.pool import Pool
from chatbot.story.ranking.retrievers import MOST_GATHERED, Chain, Query
from chatbot.story.ranking.trees import shipped_trees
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
    return _best_first(pool.positions, shipped_trees("first")(pool.features))


def rank(view: View, query: Query, chain: Chain = (), reach: int | None = None) -> dict[Position, float]:
    """Best first. The chain's own facts are left out."""
    if not view.recent:
        return {}
    found = Contest(view, query, chain, reach or usual_reach(view, query), shipped_trees("first"))
    return _best_first(found.positions, shipped_trees("second")(found.features)) if found.positions else {}
