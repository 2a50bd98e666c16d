"""Compares the sources on disk with the memory's record of them, and says what an import must read."""

import os
import time
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection

from chatbot.errors import ChatbotError
from chatbot.memory import origins
from chatbot.memory.fingerprints import Fingerprints
from chatbot.memory.origins import FileRow, is_within, shown, stamp_of
from chatbot.sources.holdings import Unsynced
from chatbot.sources.notes import is_left_out, is_note
from chatbot.sources.walking import Found, Walk, walk

# A file system may give two writes within this time the same stamp.
_STAMP_RESOLUTION_S = 2


class Record:
    """What the memory knows of its sources at one moment."""

    def __init__(self, db: Connection) -> None:
        self.fingerprints = Fingerprints(db)
        self.sources = {str(row.path): row for row in origins.sources(db)}
        self.files = {row.key: row for row in origins.files(db, "kind != 'quoted'")}
        self.unsynced = set(Unsynced(db).paths)
        self.own_exports = set(db.execute("SELECT key, stamp FROM exports"))

    def is_like(self, other: "Record") -> bool:
        return (self.sources, self.files, self.unsynced) == (other.sources, other.files, other.unsynced)


@dataclass(frozen=True)
class Candidate:
    """A file that may have changed."""

    file: Found
    key: int
    row: FileRow | None
    source: str
    is_named: bool
    must_read: bool
    stamp: str | None
    """None if it was written just before it was seen: only its digest will show the next change."""


@dataclass
class Survey:
    record: Record
    candidates: list[Candidate] = field(default_factory=list)
    unchanged: list[FileRow] = field(default_factory=list)
    deleted: list[FileRow] = field(default_factory=list)
    deleted_unsynced: list[str] = field(default_factory=list)
    absorbed: dict[str, str] = field(default_factory=dict)
    """The sources that lie inside another, and that other."""
    keys: set[int] = field(default_factory=set)
    others: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    """The problems of the paths that were named themselves."""

    def missing(self) -> list[FileRow]:
        """The notes that were not looked for and are not where they were."""
        lost = {row.id for path, row in self.record.sources.items() if not origins.exists(path)}
        seen = self.keys | {row.key for row in self.deleted}
        return [
            row
            for key, row in self.record.files.items()
            if key not in seen and (row.source_id in lost or (row.path and not origins.exists(row.path)))
        ]


def survey(record: Record, paths: Sequence[Path] | None, *, reread: bool, automatic: bool) -> Survey:
    """`paths` are those that the user named; None stands for every source."""
    result, walks = Survey(record), {}
    for path in map(Path, record.sources) if paths is None else paths:
        root = str(path) if paths is None else os.path.realpath(path)
        try:
            found = walk(path)
            if not found.files and not _may_be_empty(record, root, automatic):
                raise ChatbotError(next(iter(found.unreadable.values()), f"{path} holds no notes"))
            walks[root] = found
        except ChatbotError as error:
            result.failed += [] if paths is None else [str(error)]
            result.problems.append(f"{error}; its facts stay" if paths is None else str(error))
    every = {*record.sources, *walks}
    if folders := {root for root, found in walks.items() if root in found.folders}:
        owners = {source: _owner(source, every) for source in record.sources}
        result.absorbed = {
            inner: outer for inner, outer in owners.items() if inner != outer and outer in folders
        }
    for root, found in walks.items():
        _compare(result, found, root, _owner(root, every), paths is not None, reread)
    for root in sorted(folders):
        _find_deleted(result, walks[root], root, _owner(root, every), paths is not None)
    return result


def _owner(path: str, sources: Container[str]) -> str:
    """The outermost of the sources whose reading reaches the path, or else the path itself."""
    owner, inner = path, Path(path)
    if is_note(inner) or os.path.isdir(path):  # noqa: PTH112
        for folder in inner.parents:
            if is_left_out(inner):
                break
            owner, inner = str(folder) if str(folder) in sources else owner, folder
    return owner


def _may_be_empty(record: Record, folder: str, automatic: bool) -> bool:
    """Whether its notes count as deleted. If many vanish at once, their disk may have been unmounted."""
    if not (source := record.sources.get(_owner(folder, record.sources))):
        return any(is_within(each, shown(folder)) for each in record.unsynced)
    return not automatic or sum(row.source_id == source.id for row in record.files.values()) <= 1


def _compare(result: Survey, found: Walk, root: str, source: str, by_user: bool, reread: bool) -> None:
    record, now = result.record, time.time()
    result.others += found.others
    result.problems += found.unreadable.values()
    for file in found.files:
        key, stamp = record.fingerprints.of_path(file.real_path), stamp_of(file.status)
        if key in result.keys:
            continue
        result.keys.add(key)
        row, is_named = record.files.get(key), by_user and file.real_path == root
        if not is_named and (key, stamp) in record.own_exports:
            continue  # It has nothing new, only what may have been forgotten since.
        must_read = (
            reread
            or (is_named and (not row or row.kind in ("export", "table")))
            or (by_user and bool(record.unsynced) and shown(file.real_path) in record.unsynced)
        )
        if row and row.stamp == stamp and not must_read:
            result.unchanged.append(row)
        else:
            settled = stamp if abs(now - file.status.st_mtime) > _STAMP_RESOLUTION_S else None
            result.candidates.append(Candidate(file, key, row, source, is_named, must_read, settled))


def _find_deleted(result: Survey, found: Walk, root: str, source: str, by_user: bool) -> None:
    record, folder = result.record, shown(root)
    inner = [each for each in result.absorbed if is_within(each, root)]
    whole = {record.sources[each].id for each in (root, *inner) if each in record.sources}
    outer = record.sources[source].id if source in record.sources else None
    seen = result.keys | {row.key for row in result.deleted}

    def is_unreadable(path: str | None) -> bool:
        return any(path is None or is_within(path, each) for each in found.unreadable)

    result.deleted += [
        row
        for key, row in record.files.items()
        if key not in seen and row.kind == "note" and not is_unreadable(row.path)
        if row.source_id in whole or (row.source_id == outer and is_within(row.path or "", folder))
    ]
    result.deleted_unsynced += [
        path
        for path in (sorted(record.unsynced - {*result.deleted_unsynced}) if by_user else ())
        if is_within(path, folder) and record.fingerprints.of_path(path) not in result.keys
        if not is_unreadable(path) and (is_note(Path(path)) or not origins.exists(path))
    ]
