"""Gathers the facts of a damaged memory from whichever pages can still be read. It only reads."""

import json
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from chatbot.errors import ChatbotError
from chatbot.memory import pages, texts
from chatbot.memory.facts import Entry
from chatbot.memory.rows import Position, stored_context
from chatbot.results import Fact
from chatbot.text.cleaning import one_line


class Salvage(NamedTuple):
    facts: list[Fact]
    lost: int
    """How many more facts the memory is known to have had."""
    redated: int
    """How many lost their own date, and have a neighbour's."""


@dataclass
class _Rows:
    """The rows that were found. A page does not name its table, so they are told apart by their shape."""

    texts: dict[int, str] = field(default_factory=dict)
    entries: dict[int, Entry] = field(default_factory=dict)
    dates: dict[int, datetime] = field(default_factory=dict)
    paths: dict[int, str] = field(default_factory=dict)
    not_facts: set[int] = field(default_factory=set)

    def take(self, row_id: int | None, values: list[pages.Value]) -> None:
        match row_id, values:
            case None, [str(told), int(position)]:
                self.dates[position] = datetime.fromisoformat(told)
            case int(), [None, str(text), str() | None] if "\0" not in text:
                self.texts[row_id] = text
            case int(), [None, int(number), int(text_id), str(told), int() | None, *_] if told[:1].isdigit():
                self.dates[row_id] = datetime.fromisoformat(told)
                rest = (each if isinstance(each, int) else None for each in values[4:8])
                self.entries[row_id] = Entry(Position(row_id), number, text_id, told, *rest)
            case int(), [None, str(path), bytes(), int(), int(), bytes()] | [
                None,
                int(),
                int(),
                str(path),
                str(),
                _,
                _,
                _,
            ]:
                self.paths[row_id] = path
            case int(), [None, int(said), int() | None as answer]:
                self.not_facts |= {said, answer or said}
            case int(), [None]:
                self.not_facts.add(row_id)
            case int(), [None, str(), int(), int(), str(replaced)] | [
                None,
                str(),
                str(),
                str(replaced),
                _,
                _,
                _,
            ]:
                self.not_facts.update(row[2] for row in json.loads(replaced))


def salvage(path: Path, now: datetime) -> Salvage:
    rows = _Rows()
    try:
        for row_id, values in pages.records(path):
            with suppress(ValueError, LookupError, TypeError):
                rows.take(row_id, values)
    except OSError as error:
        raise ChatbotError(f"cannot read {path}: {error.strerror}") from error
    found = {
        (position, 0): _fact(rows, entry)
        for position, entry in rows.entries.items()
        if entry.text_id in rows.texts
    }
    redated = _place_strays(rows, found, now)
    return Salvage([found[key] for key in sorted(found)], max(len(rows.dates) - len(found), 0), redated)


def _place_strays(rows: _Rows, found: dict[tuple[int, int], Fact], now: datetime) -> int:
    """Adds the facts whose entries are lost, and returns how many of them had to take a neighbour's date.

    The index of dates still knows their positions. A run of texts is matched to the positions that follow
    the same surviving entry, if there are as many.
    """
    lost = sorted(rows.dates.keys() - rows.entries.keys())
    if rows.dates and not lost:
        return 0
    positions = [0, *sorted(rows.entries)]
    by_text = [(0, 0), *sorted((entry.text_id, entry.position) for entry in rows.entries.values())]
    gaps = {
        after: list(run) for after, run in groupby(lost, lambda at: positions[bisect_left(positions, at) - 1])
    }
    redated = 0
    for after, run in groupby(
        _strays(rows), lambda text_id: by_text[bisect_left(by_text, (text_id, 0)) - 1][1]
    ):
        strays, gap = list(run), gaps.get(after, [])
        if len(strays) == len(gap):
            found |= {
                (at, 0): _stray_fact(rows, row, rows.dates[at]) for at, row in zip(gap, strays, strict=True)
            }
        else:
            told = rows.dates.get(gap[0] if gap else after, now)
            found |= {(after, row): _stray_fact(rows, row, told) for row in strays}
            redated += len(strays)
    return redated


def _strays(rows: _Rows) -> list[int]:
    """The texts that nothing refers to: those of the facts whose entries are lost."""
    used = rows.not_facts | {entry.text_id for entry in rows.entries.values()}
    return sorted(
        text_id
        for text_id, text in rows.texts.items()
        if text_id not in used and not text.startswith((texts.CONTEXT, texts.NO_FACT))
    )


def _context(rows: _Rows, context_id: int | None) -> tuple[str, ...]:
    text = rows.texts.get(context_id or 0, "")
    return tuple(map(one_line, stored_context(text[1:]))) if text.startswith(texts.CONTEXT) else ()


def _fact(rows: _Rows, entry: Entry) -> Fact:
    text, origin = one_line(rows.texts[entry.text_id]), rows.paths.get(entry.file_id or 0)
    return Fact(
        entry.number, text, rows.dates[entry.position], origin, _context(rows, entry.context_id), entry.line
    )


def _stray_fact(rows: _Rows, text_id: int, told: datetime) -> Fact:
    """Its number is lost. A context is stored right after its fact."""
    return Fact(0, one_line(rows.texts[text_id]), told, None, _context(rows, text_id + 1))
