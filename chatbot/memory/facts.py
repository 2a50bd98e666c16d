"""Facts in the order told, and their index kept in step."""

import heapq
import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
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
BATCH = 20_000
_MOST_SEARCH_CHARACTERS = 1000


class NewFact(NamedTuple):
    text: str
    told: datetime
    context: tuple[str, ...] = ()
    line: int | None = None
    file_id: int | None = None


class Entry(NamedTuple):
    """A row of the table `entries`. It shares its rows of `texts` with no other fact."""

    position: Position
    number: int
    text_id: int
    told: str
    file_id: int | None
    context_id: int | None = None
    line: int | None = None
    wordings_id: int | None = None


def text_ids(entries: Iterable[Entry]) -> set[int]:
    return {row for each in entries for row in (each.text_id, each.context_id, each.wordings_id) if row}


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


def next_number(db: Connection) -> int:
    return int(db.execute("SELECT next_number FROM state").fetchone()[0])


def take_numbers(db: Connection, how_many: int) -> range:
    first = next_number(db)
    db.execute("UPDATE state SET next_number = next_number + ?", (how_many,))
    return range(first, first + how_many)


def _context_row(context: tuple[str, ...]) -> str:
    return texts.CONTEXT + "\n".join(context)


def add_context(db: Connection, context: tuple[str, ...]) -> int | None:
    return texts.add(db, _context_row(context)) if context else None


def new_entries(db: Connection, positions: Iterable[Position], new: Sequence[NewFact]) -> list[Entry]:
    """Stores the facts' words and numbers them; `replace` then puts them in the memory."""
    words = [
        row for fact in new for row in ((fact.text, _context_row(fact.context)) if fact.context else fact[:1])
    ]
    ids = iter(texts.add_all(db, words))
    return [
        Entry(at, number, next(ids), told.isoformat(), file_id, next(ids) if context else None, line)
        for at, number, (_, told, context, line, file_id) in zip(
            positions, take_numbers(db, len(new)), new, strict=True
        )
    ]


def append(db: Connection, new: Sequence[NewFact]) -> None:
    """Stores facts after all others."""
    replace(db, (), new_entries(db, take_positions(db, len(new)), new))


def insert(db: Connection, positions: Sequence[Position], new: Sequence[NewFact]) -> list[Fact]:
    """Stores facts that the user told, at positions that were taken earlier."""
    replace(db, (), made := new_entries(db, positions, new))
    return [
        Fact(each.number, fact.text, fact.told, None, fact.context)
        for each, fact in zip(made, new, strict=True)
    ]


def replace(db: Connection, old: Sequence[Entry], new: Sequence[Entry]) -> None:
    """The one way that facts change. Where a position in `new` is taken, later facts move up."""
    before = {each.number: each for each in old}
    relabelled = {each.number: each for each in new if _is_relabelled(before.get(each.number), each)}
    db.executemany(
        "UPDATE entries SET import_id = ?, line = ? WHERE number = ?",
        ((each.file_id, each.line, each.number) for each in relabelled.values()),
    )
    leaving = {each.position: each for each in old if each.number not in relabelled}
    coming = [each for each in new if each.number not in relabelled]
    derived.erase(db, [each.number for each in leaving.values()])
    derived.mark_stale(db, (each.number for each in coming))

    placed, moved = _make_room(db, leaving, coming)
    index = WordIndex(db)
    spans = list(_spans(index, sorted({*leaving, *(each.position for each in placed)})))
    for batch in _batches(db, spans):
        index.remove(*batch)
    db.executemany("DELETE FROM entries WHERE place = ?", ((at,) for at in (*leaving, *moved)))
    db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", placed)
    for batch in _batches(db, spans):
        index.add(*batch)
    if placed:
        db.execute("UPDATE state SET next_place = max(next_place, ? + 1)", (placed[-1].position,))


def _is_relabelled(old: Entry | None, new: Entry) -> bool:
    """Only its file or line differs, so its postings and its derived data still hold."""
    return old is not None and old._replace(file_id=new.file_id, line=new.line) == new


def _make_room(
    db: Connection, leaving: dict[Position, Entry], coming: Sequence[Entry]
) -> tuple[list[Entry], list[Position]]:
    """The entries to write, in order, and the positions from which other facts must move up."""
    (highest,) = db.execute("SELECT coalesce(max(place), 0) FROM entries").fetchone()
    queue = sorted((each.position, order, each) for order, each in enumerate(coming))
    placed: list[Entry] = []
    moved: list[Position] = []
    while queue:
        each = heapq.heappop(queue)[2]
        if placed and each.position <= placed[-1].position:
            each = each._replace(position=Position(placed[-1].position + 1))
        if each.position <= highest and each.position not in leaving:
            for crowded in entries(db, "place = ?", each.position):
                heapq.heappush(queue, (crowded.position, len(coming), crowded))
                moved.append(crowded.position)
        placed.append(each)
    return placed, moved


def _spans(index: WordIndex, changed: Sequence[Position]) -> Iterator[tuple[int, int]]:
    """The stretches of positions whose postings depend on the facts at the changed ones."""
    at = 0
    while at < len(changed):
        first = changed[at]
        while True:
            last = index.reach(changed[at])
            ahead = bisect_right(changed, min(index.following(last, 1), default=NEWEST)) - 1
            if ahead == at:
                break
            at = ahead
        yield first, last
        at += 1


def _batches(db: Connection, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    query = """SELECT min(place), max(place) FROM (
        SELECT place FROM entries WHERE place BETWEEN ? AND ? ORDER BY place LIMIT ?)"""
    for first, last in spans:
        while (batch := db.execute(query, (first, last, BATCH)).fetchone())[0] is not None:
            yield batch
            first = batch[1] + 1


def entries(db: Connection, condition: str, *arguments: int | str) -> list[Entry]:
    """In the order told."""
    return sorted(map(Entry._make, db.execute(f"SELECT * FROM entries WHERE {condition}", arguments)))


def of_entries(db: Connection, found: Sequence[Entry]) -> list[Fact]:
    """The facts that are in the memory under these entries' numbers, in the same order."""
    numbers = json.dumps([each.number for each in found])
    stored = rows.select(db, "number IN (SELECT value FROM json_each(?))", numbers)
    by_number = {fact.id: fact for fact in stored.values()}
    return [by_number[each.number] for each in found]


def entry(db: Connection, fact: int) -> Entry:
    query = "SELECT * FROM entries WHERE number = ?"
    if not 0 < fact < NEWEST or not (row := db.execute(query, (fact,)).fetchone()):
        raise ChatbotError(f"there is no fact {fact}")
    return Entry._make(row)


def between(db: Connection, first: int, last: int) -> dict[Position, Fact]:
    return rows.select(db, "id BETWEEN ? AND ? ORDER BY id", first, last)


def get(db: Connection, fact: int) -> Fact:
    position = entry(db, fact).position
    return between(db, position, position)[position]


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
    low = 0 if after is None else entry(db, after).position
    high = NEWEST if before is None else entry(db, before).position
    most = NEWEST if limit is None else min(limit, NEWEST)
    found = _matching(db, words, low, high, most, "DESC" if after is None else "ASC")
    return [found[place] for place in sorted(found)]


def each(database: Database, words: str) -> Iterator[Fact]:
    """Reads in short transactions: a pager that is left open must not hold up forgetting."""
    done = 0
    while True:
        with database.read() as db:
            found = _matching(db, words, done, NEWEST, BATCH, "ASC")
        yield from found.values()
        if len(found) < BATCH:
            return
        done = max(found)
