"""Rows of the view `facts`, as `Fact`s."""

from datetime import datetime
from functools import lru_cache
from sqlite3 import Connection, DataError
from typing import NewType

from chatbot.memory.texts import intact
from chatbot.results import Fact

# Where a fact stands in the order told. Users never see it: they know a fact by its number, `Fact.id`.
Position = NewType("Position", int)


@lru_cache(maxsize=256)  # The facts of one message or note share their date.
def stored_date(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except (ValueError, TypeError) as error:
        raise DataError("a stored date is damaged") from error


def stored_context(joined: object) -> tuple[str, ...]:
    return () if joined is None else tuple(intact(joined).split("\n"))


def select(db: Connection, condition: str, *arguments: int | str) -> dict[Position, Fact]:
    query = f"SELECT id, number, text, told, origin, context, line FROM facts WHERE {condition}"
    return {
        position: Fact(number, intact(text), stored_date(told), origin, stored_context(context), line)
        for position, number, text, told, origin, context, line in db.execute(query, arguments)
    }
