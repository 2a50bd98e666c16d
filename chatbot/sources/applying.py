"""Brings the files that an import has read into the memory, as one change."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from sqlite3 import Connection

from chatbot.memory import changes, facts, origins, rows, transcript
from chatbot.memory.origins import FileRow, ForgottenRow, Journal, SourceRow, shown
from chatbot.results import Action, Fact, Imported
from chatbot.sources.adding import Addition
from chatbot.sources.holdings import Unsynced
from chatbot.sources.reading import Reader, ReadFile
from chatbot.sources.surveying import Survey
from chatbot.sources.syncing import ChangedNote, Sync, Synced
from chatbot.text.decoding import is_unicode

_MOST_SHOWN = 20


class NeedsConsent(Exception):
    """Rolls the transaction back, so that no writer waits while the user thinks."""

    def __init__(self, outdated: Sequence[Fact]) -> None:
        self.facts = outdated


def apply(
    db: Connection,
    found: Survey,
    files: Sequence[ReadFile],
    reader: Reader,
    action: Action,
    consent: bool | None,
) -> tuple[Imported, int | None]:
    """`consent` is whether facts that were never kept in step may be removed; None before the question."""
    journal, first = Journal(db), facts.next_number(db)
    known = _count_facts(db, [*found.unchanged, *(file.row for file in files if not file.content)])
    stored = _with_sources(db, journal, found, files, reader.encoding)
    for file in files:
        if file.is_new and not file.content:
            db.execute("UPDATE files SET stamp = ? WHERE id = ?", (file.row.stamp, file.row.id))
    missing = found.missing() if any(not row.id for row in stored.values()) else []

    unsynced = Unsynced(db)
    lost = {file: unsynced.holding(row.path or "").lost for file, row in stored.items() if row.kind == "log"}
    synced = _sync_notes(db, journal, found, stored, missing, reader, bool(consent))
    if synced.outdated and consent is None:
        raise NeedsConsent(synced.outdated)
    known, forgotten = known + synced.known, synced.forgotten
    moved = {row.digest: row for row in missing if row.kind in ("log", "export")}
    for file, row in stored.items():
        if row.kind != "note":
            if not row.id and row.digest in moved:
                row = row._replace(id=moved.pop(row.digest).id)
            row = row._replace(id=journal.save(row))
            addition = Addition(
                db, journal, row, file.sha256, reader.date_of(file), lost.get(file, Counter())
            )
            addition.add(reader.statements(file))
            known, forgotten = known + addition.known, forgotten + addition.forgotten
    _drop_emptied_sources(db, journal, missing)

    added = range(first, facts.next_number(db))
    change_id = None
    if added or synced.removed or synced.moved or any(table == "sources" for table, _, _ in journal.images):
        runs = [(added[0], added[-1])] if added else []
        change_id = changes.push(db, changes.describe(action, synced.old, synced.new, runs, journal))
    if synced.removed:
        transcript.erase_lines(db, transcript.citing(db, {fact.id for fact in synced.removed}))
        transcript.drop_empty_turns(db)
    reader.finish()
    imported = Imported(
        files=len(files) + len(found.unchanged),
        added=len(added),
        known=known,
        removed=len(synced.removed),
        moved=synced.moved,
        forgotten=forgotten,
        outdated=0 if consent else len(synced.outdated),
        first_added=tuple(
            rows.select(db, "number >= ? ORDER BY number LIMIT ?", first, _MOST_SHOWN).values()
        ),
        first_removed=tuple(synced.removed[:_MOST_SHOWN]),
        tables=tuple(reader.tables),
        encodings=tuple(
            (row.path or "", file.content.encoding)
            for file, row in stored.items()
            if file.content and not is_unicode(file.content.encoding)
        ),
        other_files=tuple(map(shown, found.others)),
        problems=tuple(found.problems),
        failed=tuple(found.failed),
    )
    return imported, change_id


def _count_facts(db: Connection, files: Sequence[FileRow]) -> int:
    query = "SELECT count(*) FROM entries WHERE import_id IN (SELECT value FROM json_each(?))"
    return int(db.execute(query, (json.dumps([row.id for row in files]),)).fetchone()[0])


def _with_sources(
    db: Connection, journal: Journal, found: Survey, files: Sequence[ReadFile], encoding: str | None
) -> dict[ReadFile, FileRow]:
    """Records new sources and folds inner ones into outer ones. Returns the rows of the files read."""
    sources, read = found.record.sources, [file for file in files if file.content]
    ids = {path: row.id for path, row in sources.items()}
    for path in dict.fromkeys([*(file.candidate.source for file in read), *found.absorbed.values()]):
        if path not in ids:
            ids[path] = journal.save(SourceRow(0, origins.encode_path(path), Path(path).is_dir(), encoding))
    merged = {ids[inner]: ids[outer] for inner, outer in found.absorbed.items() if inner in sources}
    if merged:
        owned: list[FileRow | ForgottenRow] = [*origins.files(db), *origins.forgotten(db)]
        for row in owned:
            if row.source_id in merged:
                journal.save(row._replace(source_id=merged[row.source_id]))
        for source in sources.values():
            if source.id in merged:
                journal.delete(source)
    owners = {file: file.row.source_id or ids[file.candidate.source] for file in read}
    return {file: file.row._replace(source_id=merged.get(owner, owner)) for file, owner in owners.items()}


def _sync_notes(
    db: Connection,
    journal: Journal,
    found: Survey,
    stored: dict[ReadFile, FileRow],
    missing: Sequence[FileRow],
    reader: Reader,
    consent: bool,
) -> Synced:
    notes = [
        ChangedNote(row, tuple(reader.statements(file)), reader.date_of(file))
        for file, row in stored.items()
        if row.kind == "note"
    ]
    # What was taken from a log while it was read as a note is replaced by its messages.
    others = [(file.candidate.row, row) for file, row in stored.items() if row.kind != "note"]
    notes += [ChangedNote(row, (), reader.now) for old, row in others if old and old.kind == "note"]
    logs = [row.path for _, row in others if row.kind == "log" and row.path in found.record.unsynced]
    unsynced = [*found.deleted_unsynced, *filter(None, logs)]
    if not (notes or found.deleted or unsynced):
        return Synced()
    return Sync(db, journal, notes).run(
        found.deleted, [row for row in missing if row.kind == "note"], unsynced, consent
    )


def _drop_emptied_sources(db: Connection, journal: Journal, missing: Sequence[FileRow]) -> None:
    """A source that is gone, and whose facts have all moved to another, is no longer listed."""
    is_needed = """SELECT 1 FROM files WHERE source_id = ?1
        AND (kind = 'table' OR EXISTS (SELECT 1 FROM entries WHERE import_id = files.id))
        UNION ALL SELECT 1 FROM forgotten WHERE source_id = ?1"""
    left = {row.source_id for row in missing} & journal.source_ids
    for source in origins.sources(db) if left else ():
        if (
            source.id in left
            and not origins.exists(source.path)
            and not db.execute(is_needed, (source.id,)).fetchone()
        ):
            for row in origins.files(db, "source_id = ?", source.id):
                journal.delete(row)
            journal.delete(source)
