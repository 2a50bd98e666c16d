"""Reads the files of an import. It needs no transaction, so the segmenter holds up no writer."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from chatbot.errors import ChatbotError
from chatbot.memory.origins import FileRow, Kind, shown
from chatbot.results import Progress
from chatbot.sources import export_forms, notes
from chatbot.sources.statements import Cut, Statement, statements_of
from chatbot.sources.surveying import Candidate, Survey
from chatbot.text.decoding import UTF_8, is_unicode
from chatbot.text.files import encoding_of, format_of

if TYPE_CHECKING:
    from chatbot.knowledge.library import Added, Library

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
# Windows cannot give the local time of the first hours of 1970.
_EARLIEST_S = 86_400


class Cancelled(Exception):
    """Carries an error that is no file's fault past the handlers of those that are."""

    def __init__(self, cause: Exception) -> None:
        self.cause = cause


@dataclass(frozen=True)
class Content:
    kind: Kind
    encoding: str
    statements: tuple[Statement, ...] = ()
    """Empty for a table, and for an export, which may be too large to hold."""


@dataclass(frozen=True, eq=False)
class ReadFile:
    candidate: Candidate
    row: FileRow
    """As it is to be stored, but for the id of a source that is new."""
    sha256: bytes = field(repr=False)
    content: Content | None
    """None if only its stamp differs."""

    @property
    def is_new(self) -> bool:
        return self.content is not None or self.row != self.candidate.row


def _cancelling(call: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    def guarded(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return call(*arguments, **options)
        except Exception as error:
            raise Cancelled(error) from error

    return guarded


class Reader:
    def __init__(
        self,
        cut: Cut,
        library: Callable[[], Library],
        progress: Progress,
        encoding: str | None,
        now: datetime,
    ) -> None:
        self._cut, self._progress, self._library = _cancelling(cut), _cancelling(progress), library
        self.encoding, self.now = encoding, now
        self._read: dict[tuple[str, bytes], Content] = {}
        self._new_tables: list[Path] = []
        self._done = self._total = self._reported = 0
        self.tables: list[Added] = []

    def read_all(self, found: Survey) -> list[ReadFile]:
        """Adds the files that cannot be read to the survey's problems."""
        self._done, self._total = 0, sum(each.file.status.st_size for each in found.candidates)
        files = []
        for candidate in found.candidates:
            try:
                files.append(self._read_file(candidate, found))
            except ChatbotError as error:
                found.problems.append(shown(str(error)))
                found.failed += found.problems[-1:] if candidate.is_named else []
            # Storing an export takes most of its time.
            is_export = bool(files) and files[-1].candidate is candidate and files[-1].row.kind == "export"
            self._done += 0 if is_export else candidate.file.status.st_size
            self._report(0)
        return files

    def statements(self, file: ReadFile) -> Iterator[Statement]:
        if file.content and file.content.kind == "export":
            size = file.candidate.file.status.st_size
            path, encoding = file.candidate.file.path, file.content.encoding
            yield from export_forms.read(path, encoding, lambda done, _: self._report(min(done, size)))
            self._done += size
        elif file.content:
            yield from file.content.statements

    def date_of(self, file: ReadFile) -> datetime:
        """For the lines that have none of their own: when the note was written, but never the future."""
        seconds = max(int(file.candidate.file.status.st_mtime), _EARLIEST_S)
        if file.row.kind == "export" or seconds >= self.now.timestamp():
            return self.now
        return datetime.fromtimestamp(seconds).astimezone()

    def finish(self) -> None:
        self._progress(self._total, self._total)

    def remove_new_tables(self) -> None:
        for path in self._new_tables:
            self._library().remove_source(path)

    def _report(self, in_this_file: float) -> None:
        self._reported = min(max(self._reported, self._done + int(in_this_file)), self._total)
        self._progress(self._reported, self._total)

    def _read_file(self, candidate: Candidate, found: Survey) -> ReadFile:
        file, old, source = candidate.file, candidate.row, found.record.sources.get(candidate.source)
        try:
            with file.path.open("rb") as raw:
                sha256 = hashlib.file_digest(raw, "sha256").digest()
        except OSError as error:
            raise ChatbotError(f"cannot read {file.path}: {error.strerror}") from error
        digest = found.record.fingerprints.of_bytes(sha256)
        if old and old.digest == digest and not candidate.must_read:
            return ReadFile(candidate, old._replace(stamp=candidate.stamp), sha256, None)
        code_page = self.encoding or (old and old.encoding) or (source and source.encoding) or None
        if (content := self._read.get((file.real_path, sha256))) is None:
            content = self._read[file.real_path, sha256] = self._content(candidate, code_page)
        # A log that has been emptied or spoilt is still a log, and loses no facts.
        kind = old.kind if old and old.kind in ("log", "export") and content.kind == "note" else content.kind
        row_id, source_id = old[:2] if old else (0, 0)
        path = shown(file.real_path)
        row = FileRow(row_id, source_id, candidate.key, path, kind, candidate.stamp, digest, code_page)
        return ReadFile(candidate, row, sha256, content)

    def _content(self, candidate: Candidate, encoding: str | None) -> Content:
        path, size = candidate.file.path, candidate.file.status.st_size
        # A folder's code page is not forced on those of its files that are Unicode.
        if encoding and not (candidate.is_named and self.encoding):
            is_binary = format_of(path) in {".pdf", ".docx"}
            encoding = None if is_binary or is_unicode(encoding_of(path) or UTF_8) else encoding
        if export_forms.is_export(path, encoding):
            encoding = encoding or encoding_of(path) or UTF_8
            for _ in export_forms.read(path, encoding, lambda *_: self._report(0)):
                pass  # A bad line must show now, while the file can still be left out.
            return Content("export", encoding)
        if not notes.is_note(path) and _is_table(path):
            return self._add_table(candidate, encoding)
        note = notes.read_note(path, encoding)
        statements: list[Statement] = []
        for done, passage in enumerate(note.passages):
            self._report(size * done / len(note.passages))
            try:
                statements += statements_of(passage, self._cut)
            except ChatbotError as error:
                raise ChatbotError(f"{path}, line {passage.line}: {error}") from None
        return Content("log" if note.is_log else "note", note.encoding, tuple(statements))

    def _add_table(self, candidate: Candidate, encoding: str | None) -> Content:
        path, size = Path(candidate.file.real_path), candidate.file.status.st_size

        def progress(done: int, total: int) -> None:
            self._report(min(done, size))

        self.tables.append(self._library().sync(path, progress, encoding=encoding, now=self.now))
        self._new_tables += [] if candidate.row else [path]
        return Content("table", UTF_8)


def _is_table(path: Path) -> bool:
    from chatbot.knowledge.library import is_table

    return is_table(path)
