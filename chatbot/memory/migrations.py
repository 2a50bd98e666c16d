"""The layout of a memory file. A released migration never changes: add the next one."""

from sqlite3 import Connection, DataError

from chatbot.memory import rows
from chatbot.memory.index import INDEX_SCHEMA

APPLICATION_ID = 0x4D654D4E  # "MeMN"

# Every segment of every message has a position in one sequence, with room between for the parts of a split.
# The index knows a fact by its position (`entries.place`, `facts.id`); users know it by its number.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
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
        "DROP VIEW facts",
        """CREATE VIEW facts AS SELECT place AS id, text, folded, number, told, import_id, line,
            (SELECT text FROM texts WHERE id = context_id) AS context,
            (SELECT coalesce(folded, text) FROM texts WHERE id = context_id) AS folded_context,
            (SELECT path FROM imports WHERE id = import_id) AS origin
            FROM entries LEFT JOIN texts ON texts.id = text_id""",
        "CREATE TABLE slots (block INTEGER PRIMARY KEY, data BLOB NOT NULL)",
        "CREATE TABLE stale (number INTEGER PRIMARY KEY)",
        "INSERT INTO stale SELECT number FROM entries",
        "ALTER TABLE state ADD COLUMN last_filled INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE state ADD COLUMN generation INTEGER NOT NULL DEFAULT 0",
        "UPDATE state SET generation = random()",
    ),
)


def version(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: Connection) -> None:
    """Runs inside a write transaction, so a file is at one version or the next and never between."""
    is_new = not version(db)
    for number in range(version(db), len(MIGRATIONS)):
        for statement in MIGRATIONS[number]:
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {number + 1}")
    if not is_new:
        _check(db)


def _check(db: Connection) -> None:
    """A damaged file must stay as it is, so it fails its migration."""
    if db.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise DataError("the file is damaged")
    done = 0
    while found := rows.select(db, "id > ? ORDER BY id LIMIT 20000", done):
        done = max(found)
