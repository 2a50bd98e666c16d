"""The stack of changes that can be undone."""

import json
from collections.abc import Iterator, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from chatbot.memory import facts, texts
from chatbot.memory.facts import Entry
from chatbot.memory.origins import Image, Journal
from chatbot.results import Action

MOST_CHANGES = 100


class Change(NamedTuple):
    action: Action
    added: Sequence[tuple[int, int]] = ()
    """The first and last number of each run of new facts."""
    replaced: Sequence[Entry] = ()
    """The facts that it changed or removed, as they were. Their words stay until it leaves the stack."""
    shared: Sequence[int] = ()
    """The rows of `texts` that the changed facts went on using."""
    images: Sequence[Image] = ()
    source_ids: Sequence[int] = ()

    def has_added(self, number: int) -> bool:
        return any(first <= number <= last for first, last in self.added)


def apply(
    db: Connection,
    action: Action,
    old: Sequence[Entry],
    new: Sequence[Entry],
    added: Sequence[tuple[int, int]] = (),
    journal: Journal | None = None,
) -> int:
    """Puts `new` in the place of `old`, as a change, and returns the change's id."""
    facts.replace(db, old, new)
    return push(db, describe(action, old, new, added, journal))


def describe(
    action: Action,
    old: Sequence[Entry],
    new: Sequence[Entry],
    added: Sequence[tuple[int, int]],
    journal: Journal | None,
) -> Change:
    shared = list(facts.text_ids(old) & facts.text_ids(new)) if old else []
    images, source_ids = (journal.images, list(journal.source_ids)) if journal else ((), [])
    return Change(action, added, old, shared, images, source_ids)


def push(db: Connection, change: Change) -> int:
    row = (change.action, *map(json.dumps, change[1:]))
    change_id = db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
    trim(db, MOST_CHANGES)
    return change_id or 0


def extend(db: Connection, change_id: int | None, first: int, last: int) -> int:
    """Adds facts to a message's change, or starts one."""
    query = "UPDATE changes SET added = json_insert(added, '$[#]', json_array(?, ?)) WHERE id = ?"
    if change_id and db.execute(query, (first, last, change_id)).rowcount:
        return change_id
    return push(db, Change("tell", [(first, last)]))


def latest_id(db: Connection) -> int:
    """0 if there is none. An id is never used again."""
    return int(db.execute("SELECT coalesce(max(id), 0) FROM changes").fetchone()[0])


def since(db: Connection, change_id: int) -> Iterator[tuple[int, Change]]:
    """That change and those after it, oldest first."""
    found = db.execute("SELECT * FROM changes WHERE id >= ? ORDER BY id", (change_id,)).fetchall()
    for each_id, action, *columns in found:
        added, replaced, *rest = map(json.loads, columns)
        yield each_id, Change(action, added, [Entry(*row) for row in replaced], *rest)


def drop(db: Connection, change_id: int) -> None:
    db.execute("DELETE FROM changes WHERE id = ?", (change_id,))


def trim(db: Connection, kept: int) -> None:
    """Drops all but the newest changes, and erases the earlier wordings that they held."""
    query = "SELECT id, replaced, shared FROM changes ORDER BY id DESC LIMIT -1 OFFSET ?"
    for change_id, replaced, shared in db.execute(query, (kept,)).fetchall():
        texts.erase(db, facts.text_ids(Entry(*row) for row in json.loads(replaced)) - {*json.loads(shared)})
        drop(db, change_id)
