"""A fact as every page shows it: its context, its words, and its file and date."""

from datetime import date
from pathlib import PurePath

from textual.content import Content

from chatbot.answering.proposal import Support
from chatbot.results import Fact
from chatbot.ui.layout import NOTHING, literal, muted
from chatbot.ui.themes import MUTED, SOURCE_COLOURS

_LONGEST_FILE_NAME = 28


def with_context(fact: Fact | Support, style: str = "") -> Content:
    context = literal(" › ".join(fact.context), MUTED) + muted(": ") if fact.context else NOTHING
    is_superseded = isinstance(fact, Support) and fact.superseded
    return context + literal(fact.text, f"strike {MUTED}" if is_superseded else style)


def file_and_line(fact: Fact | Support) -> Content:
    if not fact.origin:
        return NOTHING
    name = literal(PurePath(fact.origin).name, MUTED, _LONGEST_FILE_NAME)
    return name + muted(f":{fact.line}" if fact.line else "")


def details_of(support: Support, asked_on: date | None = None) -> Content:
    """The date is left out of what was typed on the day of the question."""
    parts = [Content.styled("superseded", "$warning")] if support.superseded else []
    if (told := support.told) and (support.origin or told.date() != asked_on):
        parts.append(muted(f"{told.day} {told:%b %Y}"))
    return muted(" · ").join(filter(None, [*parts, file_and_line(support)]))


def origin_of(support: Support) -> Content:
    """The fact's number or pack, and its memory."""
    where = f"#{support.id}" if support.source == "story" else support.pack
    source = Content.styled(support.source, SOURCE_COLOURS[support.source])
    return literal(where, MUTED, 20) + " " + source if where else source
