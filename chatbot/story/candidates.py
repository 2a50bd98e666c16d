"""Deals the ranked facts into windows: the few that the encoder reads at once."""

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
_FEW_ALONG_A_CHAIN = 10  # every hop must be right, and the ranker is less able there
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


def for_hop(view: View, query: Query, chain: Chain, reach: int | None = None) -> Window:
    """The facts ranked for the next hop."""
    ranked = rank(view, query, chain, reach)
    return ranked if chain else in_period(view, query, ranked)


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
    few = _FEW_ALONG_A_CHAIN if chain else _FEW
    chained = {fact: 1.0 for hop in chain for fact in hop}
    waiting = dict(ranked)
    while waiting:
        window: Window = {}
        room, rest = budget - sum(map(tokens, chained)) // 2, sum(waiting.values())
        for fact, chance in waiting.items():
            little = _NEXT_TO_NOTHING if sum(map(tokens, window)) < _CHEAP_TOKENS else _NEGLIGIBLE
            if len(window) >= most or len(window) >= few and rest < little:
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
