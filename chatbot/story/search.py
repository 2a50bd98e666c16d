"""Ranks facts by their words and meaning, without a transformer."""

from dataclasses import replace
from datetime import date, datetime

from chatbot.answering.plan import plan_of
from chatbot.answering.proposal import Support
from chatbot.dates.periods import Period
from chatbot.memory.index import WordIndex
from chatbot.story.ranking.ranker import REACH, rank_quickly
from chatbot.story.ranking.retrievers import MOST_GATHERED, Query
from chatbot.story.view import View


def search(
    memory: WordIndex, text: str, limit: int, since: date | None = None, until: date | None = None
) -> list[Support]:
    """The best facts first, of those told from the day `since` to the day `until`."""
    view, plan = View(memory), plan_of(text, memory.now.date())
    first, last = (each.date() if isinstance(each, datetime) else each for each in (since, until))
    period, reach = Period(first or date.min, last or date.max), max(REACH, min(limit, MOST_GATHERED))
    if since or until:
        plan, reach = replace(plan, period=period), max(reach, MOST_GATHERED // 4)
    ranked = rank_quickly(view, Query(text, plan), reach=reach)
    found = (Support.of(view.fact(position), chance) for position, chance in ranked.items())
    return [each for each in found if each.told and period.first <= each.told.date() <= period.last][:limit]
