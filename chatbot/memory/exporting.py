"""The two export formats, written and read: a dated line or a JSON object for each fact."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from chatbot.errors import ChatbotError
from chatbot.results import Fact
from chatbot.text import MOST_FACT_CHARACTERS, as_fact, check_length, open_text

_DATED = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-][\d:]{4,8}))[\t ,;]\s*(.*)")
_AS_WRITTEN = re.compile(r'\d{4}-\d\d-\d\dT[\d:.]+[+-][\d:]+\t|\{"id": \d+, "text": ".*", "told": "')
_JSON_START = re.compile(r'\{\s*"(?:id|text|told|origin)"\s*:')
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
# JSON may spend twelve characters on one.
_LONGEST_LINE = 13 * MOST_FACT_CHARACTERS


def fact_as_json(fact: Fact) -> dict[str, object]:
    return {"id": fact.id, "text": fact.text, "told": fact.told.isoformat(), "origin": fact.origin}


def line_of(fact: Fact, as_json: bool) -> str:
    # The date comes first, so that a spreadsheet does not take the line for a formula.
    if as_json:
        return _ENCODER.encode(fact_as_json(fact)) + "\n"
    return f"{fact.told.isoformat()}\t{fact.text}\n"


def write(facts: Iterable[Fact], path: Path, as_json: bool, overwrite: bool) -> int:
    """The file is replaced only once the new one is whole."""
    import tempfile

    as_json = as_json or path.suffix.lower() in {".jsonl", ".json"}
    written = 0
    try:
        if path.exists() and not path.is_file():
            raise ChatbotError(f"{path} is not a plain file; name a file to export to")
        if not overwrite and not _may_replace(path):
            raise ChatbotError(f"{path} exists and is not an export; name another file, or pass --force")
        target = path.resolve()
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with os.fdopen(handle, "w", encoding="utf-8", newline="\n") as file:
                for fact in facts:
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


def _may_replace(path: Path) -> bool:
    if not path.exists() or not path.stat().st_size:
        return True
    with path.open(encoding="utf-8", errors="replace") as file:
        return bool(_AS_WRITTEN.match(file.readline(_LONGEST_LINE)))


def is_export(path: Path) -> bool:
    """Whether to read it as one, even if it has been given a heading or saved by another program."""
    with open_text(path) as file:
        start = file.read(1000).lstrip()
    if path.suffix.lower() in {".md", ".markdown"}:
        return bool(_AS_WRITTEN.match(start))
    is_json = path.suffix.lower() == ".jsonl" or _JSON_START.match(start)
    return bool(is_json or any(map(_DATED.match, start.split("\n")[:5])))


def read(path: Path) -> Iterator[tuple[str, datetime | None, int]]:
    """Each fact with its date and the characters read so far. A line that was added by hand has no date."""
    done = 0
    as_json: bool | None = None
    with open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE + 1), ""), 1):
            done += len(line)
            try:
                check_length(line, _LONGEST_LINE, "the line")
                if (line := line.strip()) and not line.startswith(("#", "```")):
                    as_json = line.startswith("{") if as_json is None else as_json
                    text, told = _parse_json(line) if as_json else _parse_text(line)
                    yield as_fact(text), _date(told) if told else None, done
            except ChatbotError as error:
                raise ChatbotError(f"{path}, line {number}: {error}") from None


def _parse_text(line: str) -> tuple[str, str | None]:
    found = _DATED.match(line)
    return (found[2], found[1]) if found else (line, None)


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
