"""Facts in the order told, and their index kept in step."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from sqlite3 import Connection
from typing import NamedTuple, cast

from chatbot.errors import ChatbotError
from chatbot.memory import derived, rows, texts
from chatbot.memory.database import Database
from chatbot.memory.index import NEWEST, WordIndex
from chatbot.memory.rows import Position
from chatbot.results import Fact
from chatbot.text.cleaning import as_fact, check_encoding, check_length

# Neighbours stand this many positions apart, which leaves room to split a fact.
SPACING = 1024
_BATCH = 20_000
_MOST_SEARCH_CHARACTERS = 1000
_INSERT = "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)"


class NewFact(NamedTuple):
    text: str
    told: datetime
    context: tuple[str, ...] = ()
    line: int | None = None


class Entry(NamedTuple):
    """A row of the table `entries`. It shares its rows of `texts` with no other fact."""

    place: Position
    number: int
    text_id: int
    told: str
    import_id: int | None
    context_id: int | None = None
    line: int | None = None

    @property
    def text_ids(self) -> list[int]:
        return [self.text_id, self.context_id] if self.context_id else [self.text_id]


def speaker_context(speaker: str | None) -> tuple[str, ...]:
    """The speaker "Me" is the user, whose facts need no context."""
    if speaker is None or speaker.strip().casefold() in {"", "me"}:
        return ()
    return (as_fact(speaker),)


def next_position(db: Connection) -> Position:
    return Position(db.execute("SELECT next_place FROM state").fetchone()[0])


def take_positions(db: Connection, how_many: int) -> Sequence[Position]:
    first = next_position(db)
    db.execute("UPDATE state SET next_place = next_place + ?", (how_many * SPACING,))
    return cast(Sequence[Position], range(first, first + how_many * SPACING, SPACING))


def take_numbers(db: Connection, how_many: int) -> range:
    (first,) = db.execute("SELECT next_number FROM state").fetchone()
    db.execute("UPDATE state SET next_number = next_number + ?", (how_many,))
    return range(first, first + how_many)


def add_context(db: Connection, context: tuple[str, ...]) -> int | None:
    return texts.add(db, "\n".join(context)) if context else None


def _new_entries(db: Connection, new: Mapping[Position, NewFact], import_id: int | None) -> list[Entry]:
    numbers, text_ids = take_numbers(db, len(new)), texts.add_all(db, [fact.text for fact in new.values()])
    contexts = iter(texts.add_all(db, ["\n".join(fact.context) for fact in new.values() if fact.context]))
    return [
        Entry(at, number, text_id, told.isoformat(), import_id, next(contexts) if context else None, line)
        for (at, (_, told, context, line)), number, text_id in zip(
            new.items(), numbers, text_ids, strict=True
        )
    ]


def append(db: Connection, new: Sequence[NewFact], import_id: int | None = None) -> list[int]:
    """Stores facts after all others and returns their ids."""
    made = _new_entries(db, dict(zip(take_positions(db, len(new)), new, strict=True)), import_id)
    if made:
        replace(db, made[0].place, made[-1].place, made)
    return [each.number for each in made]


def insert(db: Connection, new: Mapping[Position, NewFact]) -> list[Fact]:
    """Stores facts at ascending positions that were taken earlier, and between which no fact stands."""
    if not (made := _new_entries(db, new, None)):
        return []
    replace(db, made[0].place, made[0].place - 1, made)
    return [
        Fact(each.number, *fact[:2], None, *fact[2:]) for each, fact in zip(made, new.values(), strict=True)
    ]


def replace(db: Connection, first: int, last: int, new: Sequence[Entry]) -> None:
    """Puts `new` where the facts from position `first` to `last` are; later facts move up if they must."""
    index = WordIndex(db)
    derived.erase(db, [each.number for each in entries(db, first, last)])
    derived.mark_stale(db, (each.number for each in new))
    placed: list[Entry] = []
    for each in new:
        least = Position(placed[-1].place + 1 if placed else first)
        placed.append(each if placed and each.place >= least else each._replace(place=least))
    while placed and (crowded := entries(db, last + 1, placed[-1].place)):
        last = crowded[0].place
        placed.append(crowded[0]._replace(place=Position(placed[-1].place + 1)))
    reach = index.reach(last)
    for batch in _batches([each.place for each in entries(db, first, reach)]):
        index.remove(*batch)
    db.execute("DELETE FROM entries WHERE place BETWEEN ? AND ?", (first, last))
    db.executemany(_INSERT, placed)
    reach = max([reach, *(each.place for each in placed)])
    query = "SELECT place FROM entries WHERE place BETWEEN ? AND ? ORDER BY place"
    for batch in _batches([place for (place,) in db.execute(query, (first, reach))]):
        index.add(*batch)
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


def between(db: Connection, first: int, last: int) -> dict[Position, Fact]:
    return rows.select(db, "id BETWEEN ? AND ? ORDER BY id", first, last)


def at_position(db: Connection, position: Position) -> Fact:
    return between(db, position, position)[position]


def get(db: Connection, fact: int) -> Fact:
    return at_position(db, entry(db, fact).place)


def count(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM entries").fetchone()[0])


def _matching(
    db: Connection, words: str, low: int, high: int, limit: int, order: str
) -> dict[Position, Fact]:
    check_length(words, _MOST_SEARCH_CHARACTERS, "the search")
    check_encoding(words)
    wanted = sorted(set(texts.fold(words).split()), key=len, reverse=True)
    patterns = ["%" + re.sub(r"[%_\\]", r"\\\g<0>", word) + "%" for word in wanted]
    holds_words = "".join(
        f" AND (coalesce(folded, text) LIKE ?{n} ESCAPE '\\' OR folded_context LIKE ?{n} ESCAPE '\\')"
        for n in range(4, 4 + len(patterns))
    )
    condition = f"id > ?1 AND id < ?2{holds_words} ORDER BY id {order} LIMIT ?3"
    return rows.select(db, condition, low, high, limit, *patterns)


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
