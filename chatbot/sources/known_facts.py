"""Whether a memory already has a dated fact, in its present words or in earlier ones."""

from collections import Counter
from datetime import datetime
from sqlite3 import Connection
from typing import TypeVar

from chatbot.memory import facts, texts, wordings
from chatbot.memory.fingerprints import Fingerprints
from chatbot.memory.rows import stored_context

Key = TypeVar("Key")


def take_one(counts: Counter[Key], key: Key) -> bool:
    if found := counts[key] > 0:
        counts[key] -= 1
    return found


class KnownFacts:
    """Counts copies, because a sentence that a file has twice was told twice. It sees no fact added after it.

    With `by_speaker`, as for a chat log, the context must agree too, and the time zone need not.
    """

    def __init__(self, db: Connection, by_speaker: bool = False) -> None:
        self._db, self._by_speaker = db, by_speaker
        self._fingerprint = Fingerprints(db).of_text
        self._first_new = facts.next_number(db)
        self._by_date: dict[str, Counter[tuple[int, tuple[str, ...]]]] = {}

    def take(self, text: str, told: datetime, context: tuple[str, ...] = ()) -> bool:
        date = (told.replace(tzinfo=None) if self._by_speaker else told).isoformat()
        if (stored := self._by_date.get(date)) is None:
            stored = self._told_at(date)
            if stored or len(self._by_date) < facts.BATCH:
                self._by_date[date] = stored
        return bool(stored) and take_one(
            stored, (self._fingerprint(text), context if self._by_speaker else ())
        )

    def _told_at(self, date: str) -> Counter[tuple[int, tuple[str, ...]]]:
        query = """SELECT entries.number, text, context, wordings_id FROM entries JOIN facts ON id = place
            WHERE entries.told BETWEEN ?1 AND ?1 || '~' AND +entries.number < ?2"""
        return Counter(
            (words, stored_context(context) if self._by_speaker else ())
            for number, text, context, wordings_id in self._db.execute(query, (date, self._first_new))
            for words in wordings.load(
                self._db, number, self._fingerprint(texts.intact(text)), wordings_id
            ).every
        )
