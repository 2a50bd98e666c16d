"""Word hashing: for each hashed word stem, the facts that hold it, in the order told."""

import sqlite3
from collections.abc import Collection
from datetime import datetime

from chatbot.memory import derived, rows
from chatbot.memory.clock import system_clock
from chatbot.memory.rows import Position
from chatbot.results import Fact
from chatbot.text.words import refers_back, terms_of

INDEX_SCHEMA = """CREATE TABLE postings (
    term INTEGER NOT NULL, fact INTEGER NOT NULL, PRIMARY KEY (term, fact)
) WITHOUT ROWID"""

NEWEST = 1 << 62
# How many facts back a pronoun's referent is looked for, and how many postings a pair look-up may walk.
_REFERENT_REACH = 2
_PAIR_REACH = 3000


class WordIndex:
    """Works on a connection that has `facts` and `postings`, inside its owner's transactions.

    It knows facts by their positions. `now` is when the question is asked.
    """

    def __init__(self, connection: sqlite3.Connection, now: datetime | None = None) -> None:
        self._db = connection
        self.now = now or system_clock()

    def facts(self, positions: Collection[Position]) -> dict[Position, Fact]:
        return rows.select(self._db, f"id IN ({','.join('?' * len(positions))})", *positions)

    def add(self, first: int, last: int) -> None:
        """Indexes the stored facts with ids from `first` to `last`."""
        self._db.executemany("INSERT OR IGNORE INTO postings VALUES (?, ?)", self._postings(first, last))

    def remove(self, first: int, last: int) -> None:
        """Undoes `add`; call it while the facts, and those just before them, are still as they were."""
        self._db.executemany("DELETE FROM postings WHERE term = ? AND fact = ?", self._postings(first, last))

    def reach(self, fact: int) -> int:
        """The last id whose postings depend on this fact: re-index up to it when the fact changes."""
        return max([fact, *self.following(fact, _REFERENT_REACH)])

    def _postings(self, first: int, last: int) -> list[tuple[int, int]]:
        # "She moved to Norby" is also filed under the words before it, where her name is.
        start = min([first, *self.preceding(first, _REFERENT_REACH)])
        found = self._db.execute(
            "SELECT id, text, context FROM facts WHERE id BETWEEN ? AND ? ORDER BY id", (start, last)
        )
        postings: list[tuple[int, int]] = []
        before: list[tuple[set[int], bool]] = []
        for fact, text, context in found:
            own, refers = terms_of(f"{context or ''} {text}"), refers_back(text)
            if fact >= first:
                terms, reaching = own, refers
                for earlier, earlier_refers in reversed(before):
                    if reaching:
                        terms, reaching = terms | earlier, earlier_refers
                postings += [(term, fact) for term in terms]
            before = [*before, (own, refers)][-_REFERENT_REACH:]
        return sorted(postings)

    def _ids(self, query: str, *arguments: int) -> list[Position]:
        return [fact for (fact,) in self._db.execute(query, arguments)]

    def preceding(self, fact: int, limit: int) -> list[Position]:
        return self._ids("SELECT id FROM facts WHERE id < ? ORDER BY id DESC LIMIT ?", fact, limit)

    def following(self, fact: int, limit: int) -> list[Position]:
        return self._ids("SELECT id FROM facts WHERE id > ? ORDER BY id LIMIT ?", fact, limit)

    def holding(self, term: int, limit: int, before: int = NEWEST) -> list[Position]:
        """Newest first."""
        query = "SELECT fact FROM postings WHERE term = ? AND fact < ? ORDER BY fact DESC LIMIT ?"
        return self._ids(query, term, before, limit)

    def holding_after(self, term: int, limit: int, after: int = 0) -> list[Position]:
        """Oldest first."""
        query = "SELECT fact FROM postings WHERE term = ? AND fact > ? ORDER BY fact LIMIT ?"
        return self._ids(query, term, after, limit)

    def holding_both(self, rarer: int, other: int, limit: int) -> list[Position]:
        """Newest first, among the newest few thousand facts that hold the rarer term."""
        query = """SELECT fact FROM (SELECT fact FROM postings WHERE term = ? ORDER BY fact DESC LIMIT ?) AS a
            WHERE EXISTS (SELECT 1 FROM postings WHERE term = ? AND fact = a.fact) LIMIT ?"""
        return self._ids(query, rarer, _PAIR_REACH, other, limit)

    def positions(self, numbers: Collection[int]) -> list[Position]:
        """Of the facts with those ids, in the same order."""
        query = f"SELECT number, place FROM entries WHERE number IN ({','.join('?' * len(numbers))})"
        found = dict(self._db.execute(query, tuple(numbers)))
        return [found[number] for number in numbers if number in found]

    def slots(self, first_block: int) -> bytes:
        return derived.blocks(self._db, first_block)

    def slots_generation(self) -> int:
        return derived.generation(self._db)

    def texts(self, facts: Collection[Position]) -> dict[Position, str]:
        query = f"SELECT id, text FROM facts WHERE id IN ({','.join('?' * len(facts))})"
        return dict(self._db.execute(query, tuple(facts)))
