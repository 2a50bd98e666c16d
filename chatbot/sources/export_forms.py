"""The two export formats, written and read: a dated line or a JSON object for each fact."""

import csv
import json
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from chatbot.errors import ChatbotError
from chatbot.json_forms import fact_json
from chatbot.results import Fact
from chatbot.sources.statements import Statement
from chatbot.text.cleaning import MOST_FACT_CHARACTERS, as_fact, check_length, printable_cells
from chatbot.text.files import OnRead, format_of, is_gzipped, open_text, read_text

_DATE = r'"?(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-][\d:]{4,8}))"?'
_DATED = re.compile(rf"{_DATE}([\t ,;])\s*(.*)")
# A heading, a code fence, or a row whose fact was cleared in a spreadsheet.
_NO_FACT = re.compile(rf'#+(?:\s.*)?|```.*|(?:{_DATE})?(?:[\t,;](?:"")?)*')
# A spreadsheet takes such a cell for a formula or a quotation unless an apostrophe stands before it.
_NEEDS_APOSTROPHE = re.compile(r"""'*[=+\-@"]""")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')
_AS_WRITTEN = re.compile(r'\d{4}-\d\d-\d\dT[\d:.]+[+-][\d:]+\t|\{"id": \d+, "text": ".*", "told": "')
_JSON_START = re.compile(r'\{\s*"(?:id|text|told|origin|line|context)"\s*:')
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
# JSON may spend twelve characters on one.
_LONGEST_LINE = 13 * MOST_FACT_CHARACTERS
# In the text form, each further cell says what it holds.
_FILE, _CONTEXT = "file: ", "context: "
_FILE_CELL = re.compile(rf"{_FILE}(.+?)(?::(\d{{1,9}}))?")
_LINE_NUMBER = re.compile(r"([1-9]\d{0,8})(?:\.0)?")


def line_of(fact: Fact, as_json: bool) -> str:
    if as_json:
        return _ENCODER.encode(fact_json(fact)) + "\n"
    apostrophe = "'" if _NEEDS_APOSTROPHE.match(fact.text) else ""
    cells = [fact.told.isoformat(), apostrophe + fact.text]
    if fact.origin and (fact.line or fact.context):
        cells.append(f"{_FILE}{fact.origin}:{fact.line or 0}")
    return "\t".join([*cells, *(_CONTEXT + part for part in fact.context)]) + "\n"


def is_as_written(path: Path) -> bool:
    """Whether it starts as an export does that no other program has touched."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return bool(_AS_WRITTEN.match(file.readline(_LONGEST_LINE)))


def is_export(path: Path, encoding: str | None = None) -> bool:
    """Whether to read it as one, even if it has been given a heading or saved by another program."""
    if (suffix := format_of(path)) in {
        ".pdf",
        ".docx",
        ".htm",
        ".html",
        ".xlsx",
        ".xlsm",
        ".xlsb",
        ".xls",
        ".ods",
    }:
        return False
    with open_text(path, encoding) as file:
        start = printable_cells(file.read(1000)).lstrip()
    if suffix in {".md", ".markdown"}:
        return bool(_AS_WRITTEN.match(start))
    # A table may have a column of dates too, but under a title.
    first_lines = start.split("\n")[: 1 if suffix in {".csv", ".tsv"} and start[:1] != "#" else 5]
    return bool(suffix == ".jsonl" or _JSON_START.match(start) or any(map(_DATED.match, first_lines)))


def read(path: Path, encoding: str | None = None, progress: OnRead | None = None) -> Iterator[Statement]:
    """A line that was added by hand has no date."""
    as_json: bool | None = format_of(path) == ".jsonl" or None
    if is_gzipped(path):
        read_text(path, encoding)  # It refuses a file that unzips to more than the limit.
    with open_text(path, encoding, progress) as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE + 1), ""), 1):
            try:
                check_length(line, _LONGEST_LINE, "the line")
                if (
                    line := (printable_cells(line) if "\x1b" in line else line).strip()
                ) and not _NO_FACT.fullmatch(line):
                    as_json = line.startswith("{") if as_json is None else as_json
                    if statement := _parse_json(line) if as_json else _parse_text(line):
                        yield statement
            except ChatbotError as error:
                raise ChatbotError(f"{path}, line {number}: {error}") from None


def _parse_text(line: str) -> Statement | None:
    if not (found := _DATED.match(line)):
        return Statement(as_fact(line))
    told, delimiter, rest = found.groups()
    text, *more = _cells(line, delimiter) or [_unquoted(rest)]
    if not text.strip():
        return None
    context = tuple(as_fact(cell.removeprefix(_CONTEXT)) for cell in more if cell.startswith(_CONTEXT))
    file = next(filter(None, map(_FILE_CELL.fullmatch, more)), None)
    origin, number = (as_fact(file[1]), int(file[2] or 0) or None) if file else (None, None)
    text = text.removeprefix("'") if _NEEDS_APOSTROPHE.match(text) else text
    return Statement(as_fact(text), _date(told), context, number, origin)


def _cells(line: str, delimiter: str) -> list[str]:
    """The fact and the cells after it, if there are some and they are labelled or empty."""
    if delimiter == " " or line.count(delimiter) < 2:
        return []
    try:
        cells = next(csv.reader([line], delimiter=delimiter, strict=True))[1:]
    except csv.Error:
        return []
    is_labelled = all(not cell or cell.startswith((_FILE, _CONTEXT)) for cell in cells[1:])
    return cells if cells[1:] and is_labelled else []


def _unquoted(text: str) -> str:
    if quoted := _QUOTED_CELL.fullmatch(text):  # as a spreadsheet saves it
        return quoted[1].replace('""', '"')
    if text.startswith('"') and text.count('"') % 2:
        raise ChatbotError("a quoted fact must end on its line; remove the line break in it")
    return text


def _parse_json(line: str) -> Statement:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise ChatbotError('expected one JSON object with a "text" on each line')
    text, told = as_fact(record["text"]), _date(record["told"]) if record.get("told") else None
    parts, origin, number = record.get("context"), record.get("origin"), record.get("line")
    if not parts and not number:
        return Statement(text, told)
    parts = [parts] if isinstance(parts, str) else parts or []
    if not isinstance(parts, list) or not all(isinstance(part, str) for part in parts):
        raise ChatbotError('"context" must be a list of strings')
    context = tuple(as_fact(part) for part in parts if part.strip())
    if not isinstance(origin, str) or not origin.strip():
        return Statement(text, told, context)
    digits = _LINE_NUMBER.fullmatch(str(number))
    return Statement(text, told, context, int(digits[1]) if digits else None, as_fact(origin))


def _date(told: str) -> datetime:
    try:
        date = datetime.fromisoformat(told)
        return date if date.tzinfo else date.astimezone()
    except (ValueError, TypeError, OverflowError, OSError):
        raise ChatbotError(f"{told!r} is not a date like 2026-05-04T09:30:00+01:00") from None
