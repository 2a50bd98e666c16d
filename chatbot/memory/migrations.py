"""The layout of a memory file. A released migration never changes: add the next one."""

from sqlite3 import Connection

from chatbot.memory.index import INDEX_SCHEMA

APPLICATION_ID = 0x4D654D4E  # "MeMN"

# Every segment of every message has a place in one sequence, with room between for the parts of a split.
# The index and the story network know a fact by its place, `facts.id`; users know it by its number.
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
)


def version(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: Connection) -> None:
    """Runs inside a write transaction, so a file is at one version or the next and never between."""
    for number in range(version(db), len(MIGRATIONS)):
        for statement in MIGRATIONS[number]:
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {number + 1}")
