"""Deals the ranked facts into windows: the few that the encoder reads at once."""

import math
from collections.abc import Callable, Iterator, Mapping

from chatbot.answering.plan import NUMERIC
from chatbot.dates.mentions import falls_in
from chatbot.memory.rows import Position
from chatbot.story.ranking.ranker import rank
from chatbot.story.ranking.retrievers import Chain, Query
from chatbot.story.revisions import successor
from chatbot.story.slots import with_context
from chatbot.story.view import View

Window = dict[Position, float]  # each fact with the ranker's chance

MOST_CANDIDATES, TOKEN_BUDGET = 14, 170
_MOST_GATHERED_AT_ONCE, _GATHERING_BUDGET = 20, 280
# A window closes once it has a few facts, if those left out of it have less than this chance between them.
_FEW, _NEGLIGIBLE = 3, 0.04
_CHEAP_TOKENS, _NEXT_TO_NOTHING = 56, 0.003  # a window as small as this closes later
_WORTH_ITS_LENGTH = 0.05
_MORE_ALONG_A_CHAIN = 60
_MAY_REVISE = 0.12


def in_period(view: View, query: Query, ranked: Mapping[Position, float]) -> Window:
    """A sum or a count over a period that has begun takes only that period's facts."""
    period = query.plan.period
    if not period or period.first > view.today or query.plan.chance("count", *NUMERIC) < 0.5:
        return dict(ranked)
    mentions = view.mentions([*ranked])
    return {
        fact: chance
        for (fact, chance), own in zip(ranked.items(), mentions, strict=True)
        if falls_in(period, view.fact(fact), own)
    }


def for_hop(view: View, query: Query, chain: Chain, more: float, reach: int | None = None) -> Window:
    """The facts ranked for the next hop. `more` is the encoder's chance that the chain lacks one.

    The ranker is too sure of itself along a chain, so its chances are flattened, and made to add up to that.
    """
    ranked = rank(view, query, chain, reach)
    if not chain:
        return in_period(view, query, ranked)
    total = sum(map(math.sqrt, ranked.values())) + 1e-9
    return {fact: max(chance, more * math.sqrt(chance) / total) for fact, chance in ranked.items()}


def _companions(view: View, query: Query, fact: Position, chance: float) -> Iterator[Position]:
    """The facts without which this one would be misread."""
    if view.profile(fact).refers_back:
        yield from view.load(view.index.preceding(fact, 1))
    if query.plan.gathers and chance > 0.03 and (later := successor(view, fact, _MAY_REVISE)):
        yield later


def windows(
    view: View, query: Query, ranked: Mapping[Position, float], chain: Chain, size: Callable[[str], int]
) -> Iterator[Window]:
    """The best facts first. Each window holds the chain's facts too."""
    gathers = query.plan.gathers
    most, budget = (_MOST_GATHERED_AT_ONCE, _GATHERING_BUDGET) if gathers else (MOST_CANDIDATES, TOKEN_BUDGET)

    def tokens(fact: Position) -> int:
        return size(with_context(view.fact(fact)))

    budget += _MORE_ALONG_A_CHAIN * bool(chain)
    chained = {fact: 1.0 for hop in chain for fact in hop}
    waiting = dict(ranked)
    while waiting:
        window: Window = {}
        room, rest = budget - sum(map(tokens, chained)) // 2, sum(waiting.values())
        for fact, chance in waiting.items():
            is_cheap = sum(map(tokens, window)) < _CHEAP_TOKENS
            if (
                len(window) >= most
                or len(window) >= _FEW
                and rest < (_NEXT_TO_NOTHING if is_cheap else _NEGLIGIBLE)
            ):
                break
            rest -= chance
            if (
                fact in window
                or not window
                or tokens(fact) <= room
                or chance > _WORTH_ITS_LENGTH
                and room > 0
            ):
                for each in (fact, *_companions(view, query, fact, chance)):
                    if each not in window and each not in chained:
                        window[each], room = ranked.get(each, 0.0), room - tokens(each)
        yield chained | window
        waiting = {fact: chance for fact, chance in waiting.items() if fact not in window}
