"""Room for data that is computed from a fact, can be rebuilt, and is erased with it.

Fact number `n` has slot `n`, counting from the start of block 0. A slot with no fact, or a stale one, is all
zeros. Blocks are only appended and slots are written in place, so SQLite leaves no copy of one behind.
"""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby
from sqlite3 import Connection

from chatbot.memory import rows
from chatbot.results import Fact

SLOT_BYTES = 48
BLOCK_SLOTS = 512


def stale(db: Connection, limit: int) -> list[Fact]:
    """The facts whose slots must be computed, lowest number first."""
    condition = "number IN (SELECT number FROM stale ORDER BY number LIMIT ?) ORDER BY number"
    return list(rows.select(db, condition, limit).values())


def fill(db: Connection, facts: Sequence[Fact], slots: bytes) -> None:
    """Writes a slot for each fact, but skips those that have changed since they were read."""
    if len(slots) != len(facts) * SLOT_BYTES:
        raise ValueError(f"expected {SLOT_BYTES} bytes for each fact")
    condition = "number IN (SELECT number FROM json_each(?) CROSS JOIN stale ON number = value)"
    current = set(rows.select(db, condition, json.dumps([fact.id for fact in facts])).values())
    new = {
        fact.id: slots[at * SLOT_BYTES : (at + 1) * SLOT_BYTES]
        for at, fact in enumerate(facts)
        if fact in current
    }
    if not new:
        return
    if min(new) <= _last_filled(db):
        _next_generation(db)
    (count,) = db.execute("SELECT coalesce(max(block) + 1, 0) FROM slots").fetchone()
    missing = ((block, BLOCK_SLOTS * SLOT_BYTES) for block in range(count, max(new) // BLOCK_SLOTS + 1))
    db.executemany("INSERT INTO slots VALUES (?, zeroblob(?))", missing)
    _write(db, new)
    db.executemany("DELETE FROM stale WHERE number = ?", ((number,) for number in new))
    db.execute("UPDATE state SET last_filled = max(last_filled, ?)", (max(new),))


def blocks(db: Connection, first_block: int = 0) -> bytes:
    """The slots from that block on. They end with the block of the highest number ever filled."""
    query = "SELECT data FROM slots WHERE block >= ? ORDER BY block"
    return b"".join(data for (data,) in db.execute(query, (first_block,)))


def generation(db: Connection) -> int:
    """While it stays the same, slots are only filled past the last filled one. No two memories share one."""
    return int(db.execute("SELECT generation FROM state").fetchone()[0])


def mark_stale(db: Connection, numbers: Iterable[int]) -> None:
    """For facts that are new, or whose slots have just been erased."""
    db.executemany("INSERT OR IGNORE INTO stale VALUES (?)", ((number,) for number in numbers))


def erase(db: Connection, numbers: Sequence[int]) -> None:
    db.executemany("DELETE FROM stale WHERE number = ?", ((number,) for number in numbers))
    last = _last_filled(db)
    if filled := [number for number in numbers if number <= last]:
        _write(db, dict.fromkeys(filled, bytes(SLOT_BYTES)))
        _next_generation(db)


def _write(db: Connection, slots: dict[int, bytes]) -> None:
    for block, numbers in groupby(sorted(slots), lambda number: number // BLOCK_SLOTS):
        with db.blobopen("slots", "data", block) as blob:
            for number in numbers:
                blob.seek(number % BLOCK_SLOTS * SLOT_BYTES)
                blob.write(slots[number])


def _last_filled(db: Connection) -> int:
    return int(db.execute("SELECT last_filled FROM state").fetchone()[0])


def _next_generation(db: Connection) -> None:
    db.execute("UPDATE state SET generation = random()")
