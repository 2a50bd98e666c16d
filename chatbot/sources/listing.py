"""Lists the imported paths, and removes one with its facts."""

import os
from pathlib import Path
from sqlite3 import Connection

from chatbot.errors import ChatbotError
from chatbot.memory import facts, forgetting, origins, texts
from chatbot.memory.origins import is_within, shown
from chatbot.results import Fact, ImportedPath


def imported_paths(db: Connection) -> list[ImportedPath]:
    from chatbot.sources import first_release

    query = "SELECT import_id, count(*) FROM entries WHERE import_id NOT NULL GROUP BY import_id"
    counts: dict[int, int] = dict(db.execute(query))
    listed = []
    for source in origins.sources(db):
        files = origins.files(db, "source_id = ?", source.id)
        read = [row for row in files if row.kind != "quoted"]
        total = sum(counts.get(row.id, 0) for row in files)
        kind = "folder" if source.is_folder else read[0].kind if read else "note"
        listed.append(
            ImportedPath(shown(source.path), kind, len(read), total, not origins.exists(source.path))
        )
    for path, ids in first_release.imports(db).items():
        if not any(is_within(path, each.path) for each in listed):
            listed.append(
                ImportedPath(
                    path, "not synced", 1, sum(map(counts.__getitem__, ids)), not origins.exists(path)
                )
            )
    return listed


def tables(db: Connection) -> set[Path]:
    owners = {row.source_id for row in origins.files(db, "kind = 'table'")}
    return {source.path for source in origins.sources(db) if source.id in owners}


def encoding_of(db: Connection, path: Path) -> str | None:
    return next((source.encoding for source in origins.sources(db) if source.path == path), None)


def remove(db: Connection, path: Path) -> list[Fact]:
    """Erases for good the facts of the sources at or under the path, and their fingerprints."""
    root, every = os.path.realpath(path), origins.sources(db)
    sources = [source for source in every if is_within(str(source.path), root)]
    outer = next((source for source in every if is_within(root, str(source.path))), None)
    if outer and not sources:
        raise ChatbotError(f"{path} is read as part of {outer.path}; remove that, or forget its facts")
    imports = [row for row in db.execute("SELECT id, path FROM imports") if is_within(row[1], shown(root))]
    if not sources and not imports:
        raise ChatbotError(f"{path} was not imported; `chatbot sources` lists the paths that were")
    files = [row.id for source in sources for row in origins.files(db, "source_id = ?", source.id)]
    ids = [*files, *(import_id for import_id, _ in imports)]
    entries = sorted(entry for file_id in ids for entry in facts.entries(db, "import_id = ?", file_id))
    gone = forgetting.erase(db, entries)
    for table, column in (("files", "source_id"), ("forgotten", "source_id"), ("sources", "id")):
        db.executemany(f"DELETE FROM {table} WHERE {column} = ?", ((source.id,) for source in sources))
    texts.wipe_after_commit(db, must_rebuild=True)
    return gone
