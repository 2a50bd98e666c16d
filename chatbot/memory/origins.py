"""The tables that say where imported facts came from: `sources`, `files` and `forgotten`."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Literal, NamedTuple

from chatbot.text.cleaning import one_line

# Notes are kept in step. A "quoted" file is known only as the origin that an export gave for its facts.
Kind = Literal["note", "log", "export", "table", "quoted"]
# A table's name, a row's id, and the row, or None where there is none.
Image = tuple[str, int, list[Any] | None]


class SourceRow(NamedTuple):
    id: int
    encoded_path: str
    is_folder: bool
    encoding: str | None

    @property
    def path(self) -> Path:
        return Path(json.loads(self.encoded_path))


class FileRow(NamedTuple):
    id: int
    source_id: int
    key: int
    """The fingerprint of its path."""
    path: str | None
    """Dropped with its last fact, since a note's name is part of its facts' context."""
    kind: Kind
    stamp: str | None = None
    digest: int | None = None
    encoding: str | None = None


class ForgottenRow(NamedTuple):
    id: int
    source_id: int
    file_id: int | None
    """The file that has its line; None once the line has left that file."""
    words: int | None
    dated: int


_TABLES = {SourceRow: "sources", FileRow: "files", ForgottenRow: "forgotten"}
Row = SourceRow | FileRow | ForgottenRow


def encode_path(path: str) -> str:
    """JSON can hold a name that is not valid Unicode."""
    return json.dumps(path)


def shown(path: str | Path) -> str:
    """A path as `Fact.origin` has it."""
    return one_line(str(path).encode(errors="replace").decode())


def exists(path: str | Path) -> bool:
    """Unlike `Path.exists`, it never raises."""
    return os.path.exists(path)  # noqa: PTH110


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def stamp_of(status: os.stat_result) -> str:
    """It differs after any write to the file."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def sources(db: Connection) -> list[SourceRow]:
    return list(map(SourceRow._make, db.execute("SELECT * FROM sources ORDER BY id")))


def files(db: Connection, condition: str = "true", *arguments: int) -> list[FileRow]:
    return list(
        map(FileRow._make, db.execute(f"SELECT * FROM files WHERE {condition} ORDER BY id", arguments))
    )


def forgotten(db: Connection) -> list[ForgottenRow]:
    return list(map(ForgottenRow._make, db.execute("SELECT * FROM forgotten ORDER BY id")))


def drop_unneeded_paths(db: Connection) -> bool:
    """Erases the names of the files that have no fact left. Call it only when nothing can be undone."""
    before = db.total_changes
    db.execute(
        """UPDATE files SET path = NULL WHERE path NOT NULL AND kind != 'table'
            AND NOT EXISTS (SELECT 1 FROM entries WHERE import_id = files.id)"""
    )
    db.execute(
        """DELETE FROM imports WHERE path NOT IN (
            SELECT path FROM imports WHERE EXISTS (SELECT 1 FROM entries WHERE import_id = imports.id))"""
    )
    return db.total_changes > before


class Journal:
    """Changes rows, and keeps what each was before, for undo."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._before: dict[tuple[str, int], list[Any] | None] = {}
        self.source_ids: set[int] = set()

    @property
    def images(self) -> tuple[Image, ...]:
        return tuple((*key, row) for key, row in self._before.items())

    def save(self, row: Row) -> int:
        """A row whose id is 0 is new. Returns its id."""
        table = _TABLES[type(row)]
        if row.id:
            self.restore([(table, row.id, list(row))])
            return row.id
        row_id = self._write(table, [None, *row[1:]])
        self._before[table, row_id] = None
        self._note_source(table, [row_id, *row[1:]])
        return row_id

    def delete(self, row: Row) -> None:
        self.restore([(_TABLES[type(row)], row.id, None)])

    def restore(self, images: Iterable[Image]) -> None:
        for table, row_id, row in images:
            present = self.present(table, row_id)
            self._before.setdefault((table, row_id), present)
            for each in filter(None, (present, row)):
                self._note_source(table, each)
            if row:
                self._write(table, row)
            else:
                self._db.execute(f"DELETE FROM {table} WHERE id = ?", (row_id,))

    def present(self, table: str, row_id: int) -> list[Any] | None:
        if table not in _TABLES.values():
            raise LookupError(table)
        row = self._db.execute(f"SELECT * FROM {table} WHERE id = ?", (row_id,)).fetchone()
        return list(row) if row else None

    def _write(self, table: str, row: list[Any]) -> int:
        marks = ", ".join("?" * len(row))
        return self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", row).lastrowid or 0

    def _note_source(self, table: str, row: list[Any]) -> None:
        self.source_ids.add(row[0] if table == "sources" else row[1])
