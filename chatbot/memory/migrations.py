"""The layout of a memory file. A released migration never changes: add the next one."""

import json
from collections.abc import Callable
from sqlite3 import Connection, DataError

from chatbot.memory import rows, texts, wordings
from chatbot.memory.fingerprints import Fingerprints
from chatbot.memory.index import INDEX_SCHEMA

APPLICATION_ID = 0x4D654D4E  # "MeMN"


def _keep_earlier_wordings(db: Connection) -> None:
    """Version 1 has them only on its undo stack."""
    fingerprint = Fingerprints(db).of_text
    known: dict[int, int] = {}
    query = "SELECT first, last, replaced FROM changes WHERE replaced != '[]' ORDER BY id"
    for first, last, replaced in db.execute(query).fetchall():
        old = [
            wordings.load(db, number, fingerprint(texts.get(db, text_id)), known.get(number))
            for _, number, text_id, *_ in json.loads(replaced)
        ]
        spent = [known.pop(row[1]) for row in json.loads(replaced) if row[1] in known]
        known |= {number: wordings.add(db, old) for number in {first, last}}
        texts.erase(db, spent)
    db.executemany(
        "UPDATE entries SET wordings_id = ? WHERE number = ?", ((row, n) for n, row in known.items())
    )


# Every segment of every message has a position in one sequence, with room between for the parts of a split.
# The index knows a fact by its position (`entries.place`, `facts.id`); users know it by its number.
MIGRATIONS: tuple[tuple[str | Callable[[Connection], None], ...], ...] = (
    (
        f"PRAGMA application_id = {APPLICATION_ID}",
        """CREATE TABLE state (
            next_place INTEGER NOT NULL, next_number INTEGER NOT NULL, to_wipe INTEGER NOT NULL)""",
        "INSERT INTO state VALUES (1, 1, 0)",
        "CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL, folded TEXT)",
        """CREATE TABLE entries (
            place INTEGER PRIMARY KEY, number INTEGER NOT NULL UNIQUE, text_id INTEGER NOT NULL,
            told TEXT NOT NULL, import_id INTEGER)""",
        "CREATE INDEX entries_by_date ON entries (told)",
        """CREATE VIEW facts AS SELECT place AS id, text, folded, number, told, import_id
            FROM entries LEFT JOIN texts ON texts.id = text_id""",
        INDEX_SCHEMA,
        """CREATE TABLE imports (
            id INTEGER PRIMARY KEY, path TEXT NOT NULL, digest BLOB NOT NULL,
            start INTEGER NOT NULL, stop INTEGER NOT NULL, fingerprints BLOB NOT NULL)""",
        "CREATE INDEX imports_by_path ON imports (path)",
        "CREATE INDEX imports_by_digest ON imports (digest)",
        "CREATE TABLE turns (start INTEGER PRIMARY KEY, stop INTEGER NOT NULL, at TEXT NOT NULL)",
        "CREATE TABLE lines (place INTEGER PRIMARY KEY, text_id INTEGER NOT NULL, answer_id INTEGER)",
        """CREATE TABLE citations (
            number INTEGER NOT NULL, line INTEGER NOT NULL, PRIMARY KEY (line, number)) WITHOUT ROWID""",
        "CREATE TABLE history (text_id INTEGER PRIMARY KEY)",
        """CREATE TABLE changes (
            id INTEGER PRIMARY KEY, action TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,
            replaced TEXT NOT NULL)""",
    ),
    (
        "ALTER TABLE entries ADD COLUMN context_id INTEGER",
        "ALTER TABLE entries ADD COLUMN line INTEGER",
        "ALTER TABLE entries ADD COLUMN wordings_id INTEGER",
        "CREATE INDEX entries_by_file ON entries (import_id) WHERE import_id NOT NULL",
        """CREATE TABLE sources (
            id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL UNIQUE, is_folder INTEGER NOT NULL,
            encoding TEXT)""",
        """CREATE TABLE files (
            id INTEGER PRIMARY KEY AUTOINCREMENT, source_id INTEGER NOT NULL, key INTEGER NOT NULL, path TEXT,
            kind TEXT NOT NULL, stamp TEXT, digest INTEGER, encoding TEXT)""",
        "CREATE INDEX files_by_source ON files (source_id)",
        "CREATE UNIQUE INDEX files_by_key ON files (key) WHERE kind != 'quoted'",
        # `entries.import_id` names a row of `files`, or one of `imports`, which takes no more rows.
        "INSERT INTO sqlite_sequence SELECT 'files', coalesce(max(id), 0) FROM imports",
        """CREATE TABLE forgotten (
            id INTEGER PRIMARY KEY AUTOINCREMENT, source_id INTEGER NOT NULL, file_id INTEGER, words INTEGER,
            dated INTEGER NOT NULL)""",
        "CREATE TABLE exports (key INTEGER PRIMARY KEY, stamp TEXT NOT NULL)",
        "DROP VIEW facts",
        """CREATE VIEW facts AS SELECT place AS id, text, folded, number, told, import_id, line,
            (SELECT substr(text, 2) FROM texts WHERE id = context_id) AS context,
            (SELECT coalesce(folded, text) FROM texts WHERE id = context_id) AS folded_context,
            coalesce(
                (SELECT path FROM files WHERE id = import_id), (SELECT path FROM imports WHERE id = import_id)
            ) AS origin
            FROM entries LEFT JOIN texts ON texts.id = text_id""",
        "CREATE TABLE slots (block INTEGER PRIMARY KEY, data BLOB NOT NULL)",
        "CREATE TABLE stale (number INTEGER PRIMARY KEY)",
        "INSERT INTO stale SELECT number FROM entries",
        "ALTER TABLE state ADD COLUMN last_filled INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE state ADD COLUMN generation INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE state ADD COLUMN salt BLOB",
        "UPDATE state SET generation = random(), salt = randomblob(16)",
        _keep_earlier_wordings,
        "ALTER TABLE changes RENAME TO old_changes",
        """CREATE TABLE changes (
            id INTEGER PRIMARY KEY AUTOINCREMENT, action TEXT NOT NULL, added TEXT NOT NULL,
            replaced TEXT NOT NULL, shared TEXT NOT NULL, images TEXT NOT NULL, source_ids TEXT NOT NULL)""",
        """INSERT INTO changes SELECT id, action,
            CASE WHEN action IN ('edit', 'join') THEN '[]'
                ELSE json_array(json_array(CASE action WHEN 'split' THEN last ELSE first END, last)) END,
            replaced, '[]', '[]', '[]' FROM old_changes""",
        "DROP TABLE old_changes",
    ),
)


def version(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: Connection) -> None:
    """Runs inside a write transaction, so a file is at one version or the next and never between."""
    is_new = not version(db)
    for number in range(version(db), len(MIGRATIONS)):
        for step in MIGRATIONS[number]:
            if callable(step):
                step(db)
            else:
                db.execute(step)
        db.execute(f"PRAGMA user_version = {number + 1}")
    if not is_new:
        _check(db)


def _check(db: Connection) -> None:
    """A damaged file must stay as it is, so it fails its migration."""
    # Not `quick_check`: that of SQLite 3.40 finds a NULL in a sound table `citations`.
    if db.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        raise DataError("the file is damaged")
    done = 0
    while found := rows.select(db, "id > ? ORDER BY id LIMIT 20000", done):
        done = max(found)
