"""An import, or a sync of every source: reads the files that changed, then changes the memory in one go."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from chatbot.errors import ChatbotError
from chatbot.memory.database import Database
from chatbot.results import Fact, Imported, Progress
from chatbot.sources.applying import NeedsConsent, apply
from chatbot.sources.reading import Cancelled, Reader
from chatbot.sources.statements import Cut
from chatbot.sources.surveying import Record, survey
from chatbot.text.decoding import check_known

if TYPE_CHECKING:
    from chatbot.knowledge.library import Library

Confirm = Callable[[Sequence[Fact]], bool]


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path] | None
    """None for every source."""
    now: datetime
    progress: Progress
    encoding: str | None = None
    confirm: Confirm | None = None
    automatic: bool = False


def run(
    database: Database, request: Request, cut: Cut, library: Callable[[], Library]
) -> tuple[Imported, int | None]:
    """Returns what was done, and the id of the change if it made one."""
    if request.encoding:
        check_known(request.encoding)
    reader = Reader(cut, library, request.progress, request.encoding, request.now)
    try:
        return _run(database, request, reader)
    except BaseException as error:
        with suppress(ChatbotError):
            reader.remove_new_tables()
        if isinstance(error, Cancelled):
            raise error.cause from None
        raise


def _run(database: Database, request: Request, reader: Reader) -> tuple[Imported, int | None]:
    """It starts again, with the files that it has read, after a question or another process's import."""
    consent = None if request.confirm else False
    while True:
        with database.read() as db:
            record, version = Record(db), database.version()
        found = survey(record, request.paths, reread=bool(request.encoding), automatic=request.automatic)
        files = reader.read_all(found)
        if request.paths and found.problems and not (files or found.unchanged or found.deleted):
            raise ChatbotError(found.problems[0])
        has_work = (
            found.deleted or found.deleted_unsynced or found.absorbed or any(each.is_new for each in files)
        )
        try:
            with database.write() if has_work else database.long_read() as db:
                if not has_work or database.version() == version or Record(db).is_like(record):
                    return apply(
                        db, found, files, reader, "sync" if request.paths is None else "import", consent
                    )
        except NeedsConsent as question:
            consent = bool(request.confirm and request.confirm(question.facts))
