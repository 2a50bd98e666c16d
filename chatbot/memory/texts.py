"""The one table that holds the user's words.

When SQLite moves a row between pages it can leave a copy behind, even with `secure_delete`. So rows here
are only appended, and erased by zeros of the same length: they never move, and no second copy exists.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from sqlite3 import Connection, DataError

from chatbot.text.words import ACCENT

ALWAYS_REBUILT_BYTES = 8 << 20
# No fact starts with these, so `recover` can tell other rows from a fact that has lost its entry.
CONTEXT, NO_FACT = "\n", "\t"


def fold(text: str) -> str:
    """The form in which text is searched: no case, no accents, plain apostrophes."""
    return ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()).replace("’", "'")


def _folded_if_needed(text: str) -> str | None:
    # LIKE ignores the case of ASCII letters by itself.
    if text.isascii() or (folded := fold(text)).encode() == text.encode().lower():
        return None
    return folded


def intact(text: object) -> str:
    """What was read as a fact's words; in a damaged file they may be lost, or another row's zeros."""
    if not isinstance(text, str):
        raise DataError("a stored text is damaged")
    return text


def get(db: Connection, text_id: int) -> str:
    return intact(db.execute("SELECT (SELECT text FROM texts WHERE id = ?)", (text_id,)).fetchone()[0])


def add_all(db: Connection, texts: Sequence[str]) -> range:
    (first,) = db.execute("SELECT coalesce(max(id), 0) + 1 FROM texts").fetchone()
    rows = ((text_id, text, _folded_if_needed(text)) for text_id, text in enumerate(texts, first))
    db.executemany("INSERT INTO texts VALUES (?, ?, ?)", rows)
    return range(first, first + len(texts))


def add(db: Connection, text: str) -> int:
    return add_all(db, [text])[0]


def erase(db: Connection, ids: Iterable[int]) -> None:
    db.executemany(
        """UPDATE texts SET text = zeroblob(length(CAST(text AS BLOB))),
            folded = CASE WHEN folded NOT NULL THEN zeroblob(length(CAST(folded AS BLOB))) END
            WHERE id = ?""",
        ((text_id,) for text_id in ids),
    )


def wipe_after_commit(db: Connection, must_rebuild: bool) -> None:
    """Has `Database` empty the log and, by a negative mark, rebuild the file first. A small one always is.

    The mark is unique, so that one process cannot clear another's.
    """
    (size,) = db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
    db.execute(
        "UPDATE state SET to_wipe = (abs(random() >> 1) | 1) * CASE WHEN ? OR to_wipe < 0 THEN -1 ELSE 1 END",
        (must_rebuild or size <= ALWAYS_REBUILT_BYTES,),
    )
