"""Writes an export, without ever replacing a file that holds something else."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from sqlite3 import Connection
from typing import TextIO

from chatbot.errors import ChatbotError
from chatbot.memory import facts, recovery
from chatbot.memory.database import Database
from chatbot.memory.fingerprints import Fingerprints
from chatbot.memory.origins import stamp_of
from chatbot.results import Fact, Progress, Recovered
from chatbot.sources import export_forms
from chatbot.sources.known_facts import KnownFacts
from chatbot.text.files import format_of, is_gzipped

_FACTS_PER_REPORT = 5000
_OTHER_FORMATS = {".csv", ".xlsx", ".ods"}
_UNFINISHED = ".unfinished-"


def export(database: Database, path: Path, as_json: bool, overwrite: bool, progress: Progress) -> int:
    with database.read() as db:
        total = facts.count(db)
    with _explained(path):
        _check_name(path, database.path)
        if not overwrite and _holds_something(path):
            _check_replaceable(database, path, total)
        written = _write(facts.each(database, ""), path, as_json, lambda done: progress(done, total))
        # The export is whole even if the memory cannot take a note of it.
        with suppress(ChatbotError), database.write() as db:
            row = Fingerprints(db).of_path(path.resolve()), stamp_of(path.stat())
            db.execute("INSERT OR REPLACE INTO exports VALUES (?, ?)", row)
    return written


def recover(memory: Path, path: Path, as_json: bool, overwrite: bool, now: datetime) -> Recovered:
    with _explained(path):
        _check_name(path, memory)
        if not overwrite and _holds_something(path):
            raise ChatbotError(f"{path} exists; name another file, or pass --force")
        salvage = recovery.salvage(memory, now)
        if not salvage.facts:
            raise ChatbotError(f"no fact can be read from {memory}")
        return Recovered(_write(salvage.facts, path, as_json, lambda _: None), salvage.lost, salvage.redated)


def is_own_export(db: Connection, key: int, stamp: str) -> bool:
    """Whether this memory wrote the file as it now stands."""
    return bool(db.execute("SELECT 1 FROM exports WHERE key = ? AND stamp = ?", (key, stamp)).fetchone())


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ChatbotError(f"cannot write {path}: {error.strerror}") from error


def _holds_something(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _check_name(path: Path, memory: Path | None) -> None:
    if path.exists() and not path.is_file():
        raise ChatbotError(f"{path} is not a plain file; name a file to export to")
    if is_gzipped(path) or format_of(path) in _OTHER_FORMATS:
        raise ChatbotError(f"an export is no {path.suffix} file; end its name in .txt, .tsv or .jsonl")
    if memory and path.resolve().parent == memory.resolve().parent:
        raise ChatbotError(f"{path} is among the memories' own files; export to another folder")


def _check_replaceable(database: Database, path: Path, total: int) -> None:
    if not export_forms.is_as_written(path):
        raise ChatbotError(f"{path} exists and is not an export; name another file, or pass --force")
    if not total:  # "export" typed for "import", on a new machine
        raise ChatbotError(f"the memory is empty and {path} is not; import it, or pass --force to empty it")
    with database.long_read() as db:
        if is_own_export(db, Fingerprints(db).of_path(path.resolve()), stamp_of(path.stat())):
            return
        known = KnownFacts(db)
        if not all(
            record.told and known.take(record.text, record.told) for record in export_forms.read(path)
        ):
            raise ChatbotError(
                f"{path} holds facts that this memory lacks; name another file, or pass --force"
            )


def _write(every: Iterable[Fact], path: Path, as_json: bool, progress: Callable[[int], None]) -> int:
    as_json, written = as_json or path.suffix.lower() in {".jsonl", ".json"}, 0
    with _replacing(path.resolve()) as file:
        for fact in every:
            if written % _FACTS_PER_REPORT == 0:
                progress(written)
            file.write(export_forms.line_of(fact, as_json))
            written += 1
    return written


@contextmanager
def _replacing(target: Path) -> Iterator[TextIO]:
    """Replaces the target only once the new file is whole.

    On Linux the draft has no name until then, so a kill leaves nothing. Elsewhere it leaves a visible file,
    which the next export of that name removes.
    """
    _remove_drafts(target)
    draft = target.with_name(f"{target.name}{_UNFINISHED}{os.getpid()}")
    unnamed = _open_unnamed(target.parent)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    handle = os.open(draft, flags, 0o600) if unnamed is None else unnamed
    try:
        with os.fdopen(handle, "w", encoding="utf-8", newline="\n") as file:
            yield file
            file.flush()
            os.fsync(handle)
            if unnamed is not None:  # Only with a descriptor does `os.link` follow the link in /proc.
                os.link(f"/proc/self/fd/{handle}", draft, src_dir_fd=handle)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _open_unnamed(folder: Path) -> int | None:
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):  # Not every file system can.
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o600)
    return None


def _remove_drafts(target: Path) -> None:
    """The first release hid its drafts, under the target's name and eight random characters."""
    name = re.escape(target.name)
    is_draft = re.compile(rf"{name}{re.escape(_UNFINISHED)}\d+|\.{name}\.[a-z\d_]{{8}}").fullmatch
    with suppress(OSError):
        for file in target.parent.iterdir():
            if is_draft(file.name) and (not file.stat().st_size or export_forms.is_as_written(file)):
                file.unlink()
