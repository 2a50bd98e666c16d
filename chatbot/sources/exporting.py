"""The two export formats, written and read: a dated line or a JSON object for each fact."""

import json
import os
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from chatbot.errors import ChatbotError
from chatbot.memory import facts
from chatbot.memory.database import Database
from chatbot.results import Fact, Progress
from chatbot.sources.notes import MARKDOWN, TABLES
from chatbot.text.cleaning import MOST_FACT_CHARACTERS, as_fact, check_length
from chatbot.text.files import format_of, is_gzipped, open_text, read_text

_DATE = r'"?(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-][\d:]{4,8}))"?'
_DATED = re.compile(rf"{_DATE}[\t ,;]\s*(.*)")
# A heading, a code fence, or a row whose fact was cleared in a spreadsheet.
_NO_FACT = re.compile(rf'(?:#|```).*|(?:{_DATE})?(?:[\t,;]"")?|{_DATE}[,;]|[,;]')
# A spreadsheet takes such a cell for a formula or a quotation unless an apostrophe stands before it.
_NEEDS_APOSTROPHE = re.compile(r"""'*[=+\-@"]""")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')
_AS_WRITTEN = re.compile(r'\d{4}-\d\d-\d\dT[\d:.]+[+-][\d:]+\t|\{"id": \d+, "text": ".*", "told": "')
_JSON_START = re.compile(r'\{\s*"(?:id|text|told|origin)"\s*:')
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
# JSON may spend twelve characters on one.
_LONGEST_LINE = 13 * MOST_FACT_CHARACTERS
FACTS_PER_REPORT = 5000


def fact_as_json(fact: Fact) -> dict[str, object]:
    return {"id": fact.id, "text": fact.text, "told": fact.told.isoformat(), "origin": fact.origin}


def line_of(fact: Fact, as_json: bool) -> str:
    if as_json:
        return _ENCODER.encode(fact_as_json(fact)) + "\n"
    apostrophe = "'" if _NEEDS_APOSTROPHE.match(fact.text) else ""
    return f"{fact.told.isoformat()}\t{apostrophe}{fact.text}\n"


def write(database: Database, path: Path, as_json: bool, overwrite: bool, progress: Progress) -> int:
    """The file is replaced only once the new one is whole."""
    import tempfile

    as_json = as_json or path.suffix.lower() in {".jsonl", ".json"}
    with database.read() as db:
        written, total = 0, facts.count(db)
    try:
        _check_name(path, database)
        if not overwrite and path.exists() and path.stat().st_size:
            _check_replaceable(path, total)
        target = path.resolve()
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with os.fdopen(handle, "w", encoding="utf-8", newline="\n") as file:
                for fact in facts.each(database, ""):
                    if written % FACTS_PER_REPORT == 0:
                        progress(written, total)
                    file.write(line_of(fact, as_json))
                    written += 1
                file.flush()
                os.fsync(handle)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise ChatbotError(f"cannot write {path}: {error.strerror}") from error
    return written


def _check_name(path: Path, database: Database) -> None:
    if path.exists() and not path.is_file():
        raise ChatbotError(f"{path} is not a plain file; name a file to export to")
    if is_gzipped(path) or format_of(path) in TABLES - {".tsv"}:
        raise ChatbotError(f"an export is no {path.suffix} file; end its name in .txt, .tsv or .jsonl")
    if database.path and path.resolve().parent == database.path.resolve().parent:
        raise ChatbotError(f"{path} is among the memories' own files; export to another folder")


def _check_replaceable(path: Path, total: int) -> None:
    with path.open(encoding="utf-8", errors="replace") as file:
        if not _AS_WRITTEN.match(file.readline(_LONGEST_LINE)):
            raise ChatbotError(f"{path} exists and is not an export; name another file, or pass --force")
    if not total:  # "export" typed for "import", on a new machine
        raise ChatbotError(f"the memory is empty and {path} is not; import it, or pass --force to empty it")


def is_export(path: Path) -> bool:
    """Whether to read it as one, even if it has been given a heading or saved by another program."""
    with open_text(path) as file:
        start = file.read(1000).lstrip()
    if format_of(path) in MARKDOWN:
        return bool(_AS_WRITTEN.match(start))
    is_json = format_of(path) == ".jsonl" or _JSON_START.match(start)
    return bool(is_json or any(map(_DATED.match, start.split("\n")[:5])))


def read(path: Path) -> Iterator[tuple[str, datetime | None, int]]:
    """Each fact with its date and the characters read so far. A line that was added by hand has no date."""
    done = 0
    as_json: bool | None = format_of(path) == ".jsonl" or None
    if is_gzipped(path):
        read_text(path)  # It refuses a file that unzips to more than the limit.
    with open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE + 1), ""), 1):
            done += len(line)
            try:
                check_length(line, _LONGEST_LINE, "the line")
                if (line := line.strip()) and not _NO_FACT.fullmatch(line):
                    as_json = line.startswith("{") if as_json is None else as_json
                    text, told = _parse_json(line) if as_json else _parse_text(line)
                    yield as_fact(text), _date(told) if told else None, done
            except ChatbotError as error:
                raise ChatbotError(f"{path}, line {number}: {error}") from None


def _parse_text(line: str) -> tuple[str, str | None]:
    if not (found := _DATED.match(line)):
        return line, None
    told, text = found.groups()
    if quoted := _QUOTED_CELL.fullmatch(text):  # as a spreadsheet saves it
        text = quoted[1].replace('""', '"')
    elif text.startswith('"') and text.count('"') % 2:
        raise ChatbotError("a quoted fact must end on its line; remove the line break in it")
    return text.removeprefix("'") if _NEEDS_APOSTROPHE.match(text) else text, told


def _parse_json(line: str) -> tuple[str, str | None]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise ChatbotError('expected one JSON object with a "text" on each line')
    return record["text"], record.get("told")


def _date(told: str) -> datetime:
    try:
        date = datetime.fromisoformat(told)
        return date if date.tzinfo else date.astimezone()
    except (ValueError, TypeError, OverflowError, OSError):
        raise ChatbotError(f"{told!r} is not a date like 2026-05-04T09:30:00+01:00") from None
