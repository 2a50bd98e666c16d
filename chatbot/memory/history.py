"""The input history. It lives in the memory's file, where forgetting reaches it."""

from collections.abc import Callable
from sqlite3 import Connection

from chatbot.memory import texts

MOST_ENTRIES = 500
_LONGEST_ENTRY = 10_000
_NEWEST_FIRST = "SELECT text_id, text FROM history JOIN texts ON texts.id = text_id ORDER BY text_id DESC"


def entries(db: Connection) -> list[str]:
    return [text for _, text in db.execute(_NEWEST_FIRST)][::-1]


def add(db: Connection, typed: str) -> None:
    latest = [text for _, text in db.execute(f"{_NEWEST_FIRST} LIMIT 1")]
    if typed.strip() and len(typed) <= _LONGEST_ENTRY and [typed] != latest:
        db.execute("INSERT INTO history VALUES (?)", (texts.add(db, typed),))
        _erase(db, [text_id for text_id, _ in db.execute(f"{_NEWEST_FIRST} LIMIT -1 OFFSET {MOST_ENTRIES}")])


def count_where(db: Connection, betrays: Callable[[str], bool]) -> int:
    return sum(map(betrays, entries(db)))


def erase_where(db: Connection, betrays: Callable[[str], bool]) -> None:
    _erase(db, [text_id for text_id, text in db.execute(_NEWEST_FIRST).fetchall() if betrays(text)])


def _erase(db: Connection, ids: list[int]) -> None:
    texts.erase(db, ids)
    db.executemany("DELETE FROM history WHERE text_id = ?", ((text_id,) for text_id in ids))
