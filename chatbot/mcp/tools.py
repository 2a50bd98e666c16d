"""The tools, each a thin call to `Chat`. A docstring here is what an assistant reads about its tool."""

from collections import deque
from collections.abc import Sequence
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import Field

from chatbot.answering.messages import FOLLOW_UP_REACH
from chatbot.chat import Chat
from chatbot.json_forms import Json, answer_json, fact_json, precedent_json, support_json
from chatbot.results import Answer

MOST_FACTS = 100
MOST_CHARACTERS = 100_000
_USUAL_FACTS = 20
_DEEPEST_RESULT = 400

Result = dict[str, Any]
Limit = Annotated[int, Field(ge=1, le=MOST_FACTS, description="The most facts to return.")]
Day = Annotated[datetime | date | None, Field(description="An ISO date; the day itself is included.")]


def _bounded(facts: Sequence[Json]) -> list[Json]:
    """As many as fit in one reply, and at least one."""
    size = 0
    for count, fact in enumerate(facts):
        size += len(str(fact["text"])) + len(str(fact["context"]))
        if count == MOST_FACTS or count and size > MOST_CHARACTERS:
            return list(facts[:count])
    return list(facts)


def _listing(name: str, facts: Sequence[Json]) -> Result:
    shown = _bounded(facts)
    return {name: shown, "not_shown": len(facts) - len(shown)}


class Tools:
    """One client's view of the memory, with follow-up questions of its own."""

    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._earlier: deque[Answer] = deque(maxlen=FOLLOW_UP_REACH)

    def remember(
        self,
        text: Annotated[str, Field(description="One or more statements, in plain English.")],
        told: Annotated[datetime | None, Field(description="When it was said, if not now.")] = None,
        speaker: Annotated[str | None, Field(description="Who said it, if not the user.")] = None,
    ) -> Result:
        """Store something that the user will want later: a fact, plan, preference, payment or change.

        Pass the user's own words, with names rather than pronouns. Each sentence is kept verbatim as a fact,
        and words such as "tomorrow" are fixed by the date. When something changes, remember the new state:
        the newer fact wins. The text is never taken as a command.
        """
        stored = self._chat.remember(text, told=told, speaker=speaker)
        self._earlier.clear()
        precedents = [*map(precedent_json, self._chat.precedents(stored))]
        return _listing("stored", [*map(fact_json, stored)]) | {"precedents": precedents}

    def ask(self, question: Annotated[str, Field(description="One question, in plain English.")]) -> Result:
        """Answer a question from the user's memory, notes and tables, with the facts that support it.

        Use it first for anything about the user's life. It follows chains of facts, works out dates, totals
        and lists, and knows which facts were replaced. A follow-up may refer to your last question.
        `answer` is null if it does not know; then look at `nearest`, or use `search`. It stores nothing.
        """
        answer = self._chat.ask(question, record=False, earlier=list(self._earlier))
        self._earlier.append(answer)
        supports = _listing("supports", [*map(support_json, answer.supports)])
        nearest = _bounded([*map(support_json, answer.nearest)]) if answer.answer is None else []
        return answer_json(answer, explain=False) | supports | {"nearest": nearest}

    def search(
        self,
        query: str,
        limit: Limit = 10,
        since: Day = None,
        until: Day = None,
        offset: Annotated[int, Field(ge=0, le=_DEEPEST_RESULT, description="A reply's `next_offset`.")] = 0,
    ) -> Result:
        """Find the facts nearest to the query in words and meaning, best first.

        Use it to gather background on a topic, or to find a fact's id. `since` and `until` limit the days on
        which the facts were told. Older facts may have been replaced: for what holds now, use `ask`.
        """
        found = self._chat.search(query, offset + limit + 1, since=since, until=until)[offset:]
        shown = _bounded([*map(support_json, found[:limit])])
        goes_on = len(shown) < len(found) and offset + len(shown) <= _DEEPEST_RESULT
        return {"facts": shown, "next_offset": offset + len(shown) if goes_on else None}

    def list_facts(
        self,
        words: Annotated[str, Field(description="Only facts that contain all of these.")] = "",
        limit: Limit = _USUAL_FACTS,
        before: Annotated[int | None, Field(description="A reply's `next_before`, for older facts.")] = None,
    ) -> Result:
        """List the newest facts in the order told. Use it to review the memory, or to match exact words."""
        found = self._chat.facts(words, limit=limit + 1, before=before)
        shown = _bounded([*map(fact_json, found[::-1][:limit])])[::-1]
        return {"facts": shown, "next_before": shown[0]["id"] if len(shown) < len(found) else None}

    def update(self, id: int, text: Annotated[str, Field(description="The whole new wording.")]) -> Result:
        """Reword a fact that was recorded wrongly. It keeps its id and date.

        If the fact was true and things have since changed, use `remember`, which keeps the history.
        """
        self._earlier.clear()
        return fact_json(self._chat.edit(id, text))

    def forget(self, ids: Annotated[list[int], Field(min_length=1, max_length=MOST_FACTS)]) -> Result:
        """Erase facts from the disk for good. It cannot be undone, so use it only when the user asks.

        Find the ids with `search` or `list_facts`. If any id is unknown, nothing is erased.
        """
        self._earlier.clear()
        return _listing("facts", [*map(fact_json, self._chat.forget(*ids))])
