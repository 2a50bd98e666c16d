"""The stack of changes that can be undone."""

import json
from sqlite3 import Connection
from typing import NamedTuple

from chatbot.errors import ChatbotError
from chatbot.memory import texts
from chatbot.memory.facts import Entry
from chatbot.results import Action

MOST_CHANGES = 100


class Change(NamedTuple):
    """It made the run of facts from id `first` to id `last`, in the place of `replaced`."""

    action: Action
    first: int
    last: int
    replaced: tuple[Entry, ...] = ()


def push(db: Connection, change: Change) -> int:
    row = (*change[:3], json.dumps(change.replaced))
    change_id = db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
    trim(db, MOST_CHANGES)
    return change_id or 0


def extend(db: Connection, change_id: int | None, first: int, last: int) -> int:
    """Adds facts to a message's change, or starts one."""
    if change_id and db.execute("UPDATE changes SET last = ? WHERE id = ?", (last, change_id)).rowcount:
        return change_id
    return push(db, Change("tell", first, last))


def pop(db: Connection) -> Change:
    if not (row := db.execute("SELECT * FROM changes ORDER BY id DESC LIMIT 1").fetchone()):
        raise ChatbotError("there is nothing to undo; forgetting is final, as is what came before it")
    change_id, action, first, last, replaced = row
    db.execute("DELETE FROM changes WHERE id = ?", (change_id,))
    return Change(action, first, last, _entries(replaced))


def trim(db: Connection, kept: int) -> None:
    """Drops all but the newest changes, and erases the earlier wordings that they held."""
    old = db.execute(
        "SELECT id, replaced FROM changes ORDER BY id DESC LIMIT -1 OFFSET ?", (kept,)
    ).fetchall()
    for change_id, replaced in old:
        texts.erase(db, (text_id for entry in _entries(replaced) for text_id in entry.text_ids))
        db.execute("DELETE FROM changes WHERE id = ?", (change_id,))


def _entries(replaced: str) -> tuple[Entry, ...]:
    return tuple(Entry(*row) for row in json.loads(replaced))
