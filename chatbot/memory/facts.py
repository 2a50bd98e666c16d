"""Facts in the order told, and their index kept in step."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from sqlite3 import Connection, DataError
from typing import NamedTuple

from chatbot.errors import ChatbotError
from chatbot.memory import texts
from chatbot.memory.database import Database
from chatbot.memory.index import NEWEST, WordIndex
from chatbot.results import Fact
from chatbot.text.cleaning import check_encoding, check_length

# Neighbours stand this many places apart, which leaves room to split a fact.
SPACING = 1024
_BATCH = 20_000
_MOST_SEARCH_CHARACTERS = 1000
_SELECT = """SELECT facts.id, number, text, told, (SELECT path FROM imports WHERE imports.id = import_id)
    FROM facts"""


class Entry(NamedTuple):
    """A row of the table `entries`."""

    place: int
    number: int
    text_id: int
    told: str
    import_id: int | None


def now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


@lru_cache(maxsize=256)  # The facts of one message or import share their date.
def stored_date(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except (ValueError, TypeError) as error:
        raise DataError("a stored date is damaged") from error


def next_place(db: Connection) -> int:
    return int(db.execute("SELECT next_place FROM state").fetchone()[0])


def take_places(db: Connection, how_many: int) -> range:
    first = next_place(db)
    db.execute("UPDATE state SET next_place = next_place + ?", (how_many * SPACING,))
    return range(first, first + how_many * SPACING, SPACING)


def take_numbers(db: Connection, how_many: int) -> range:
    (first,) = db.execute("SELECT next_number FROM state").fetchone()
    db.execute("UPDATE state SET next_number = next_number + ?", (how_many,))
    return range(first, first + how_many)


def append(db: Connection, dated: Sequence[tuple[str, datetime]], import_id: int | None = None) -> range:
    """Stores facts after all others and returns their ids."""
    places, numbers = take_places(db, len(dated)), take_numbers(db, len(dated))
    text_ids = texts.add_all(db, [text for text, _ in dated])
    rows = zip(places, numbers, text_ids, (told.isoformat() for _, told in dated), strict=True)
    db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", ((*row, import_id) for row in rows))
    for first, last in _batches(places):
        WordIndex(db).add(first, last)
    return numbers


def replace(db: Connection, first: int, last: int, new: Sequence[Entry]) -> None:
    """Puts `new` where the facts from place `first` to `last` are; later facts move up if they must."""
    index = WordIndex(db)
    placed: list[Entry] = []
    for each in new:
        placed.append(each._replace(place=max(each.place, placed[-1].place + 1) if placed else first))
    while placed and (crowded := entries(db, last + 1, placed[-1].place)):
        last = crowded[0].place
        placed.append(crowded[0]._replace(place=placed[-1].place + 1))
    reach = index.reach(last)
    for batch in _batches([each.place for each in entries(db, first, reach)]):
        index.remove(*batch)
    db.execute("DELETE FROM entries WHERE place BETWEEN ? AND ?", (first, last))
    db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", placed)
    reach = max([reach, *(each.place for each in placed)])
    index.add(first, reach)
    db.execute("UPDATE state SET next_place = max(next_place, ? + 1)", (reach,))


def _batches(places: Sequence[int]) -> Iterator[tuple[int, int]]:
    for start in range(0, len(places), _BATCH):
        yield places[start], places[start : start + _BATCH][-1]


def entries(db: Connection, first: int, last: int) -> list[Entry]:
    query = "SELECT * FROM entries WHERE place BETWEEN ? AND ? ORDER BY place"
    return list(map(Entry._make, db.execute(query, (first, last))))


def entry(db: Connection, fact: int) -> Entry:
    query = "SELECT * FROM entries WHERE number = ?"
    if not 0 < fact < NEWEST or not (row := db.execute(query, (fact,)).fetchone()):
        raise ChatbotError(f"there is no fact {fact}")
    return Entry._make(row)


def _select(db: Connection, condition: str, *arguments: int | str) -> dict[int, Fact]:
    return {
        place: Fact(number, texts.intact(text), stored_date(told), origin)
        for place, number, text, told, origin in db.execute(f"{_SELECT} WHERE {condition}", arguments)
    }


def between(db: Connection, first: int, last: int) -> dict[int, Fact]:
    """By place."""
    return _select(db, "facts.id BETWEEN ? AND ? ORDER BY facts.id", first, last)


def at_place(db: Connection, place: int) -> Fact:
    return between(db, place, place)[place]


def get(db: Connection, fact: int) -> Fact:
    return at_place(db, entry(db, fact).place)


def count(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM entries").fetchone()[0])


def _matching(db: Connection, words: str, low: int, high: int, limit: int, order: str) -> dict[int, Fact]:
    check_length(words, _MOST_SEARCH_CHARACTERS, "the search")
    check_encoding(words)
    wanted = sorted(set(texts.fold(words).split()), key=len, reverse=True)
    patterns = ["%" + re.sub(r"[%_\\]", r"\\\g<0>", word) + "%" for word in wanted]
    holds_words = " AND coalesce(folded, text) LIKE ? ESCAPE '\\'" * len(patterns)
    condition = f"facts.id > ? AND facts.id < ?{holds_words} ORDER BY facts.id {order} LIMIT ?"
    return _select(db, condition, low, high, *patterns, limit)


def find(db: Connection, words: str, limit: int | None, before: int | None, after: int | None) -> list[Fact]:
    low = 0 if after is None else entry(db, after).place
    high = NEWEST if before is None else entry(db, before).place
    most = NEWEST if limit is None else min(limit, NEWEST)
    found = _matching(db, words, low, high, most, "DESC" if after is None else "ASC")
    return [found[place] for place in sorted(found)]


def each(database: Database, words: str) -> Iterator[Fact]:
    """Reads in short transactions: a pager that is left open must not hold up forgetting."""
    done = 0
    while True:
        with database.read() as db:
            found = _matching(db, words, done, NEWEST, _BATCH, "ASC")
        yield from found.values()
        if len(found) < _BATCH:
            return
        done = max(found)
