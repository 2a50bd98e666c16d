"""A table's file: the sheets of one source, in the mapped arrays of a pack's file."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from chatbot.errors import ChatbotError
from chatbot.knowledge.packfile import map_arrays, write_arrays
from chatbot.knowledge.tables.cells import DateOrder
from chatbot.knowledge.tables.table import Table
from chatbot.text.cleaning import one_line

if TYPE_CHECKING:
    from chatbot.knowledge.tables.builder import Sheet

_VERSION = 1


class TableFile:
    """`origin` stands for the path that it was read from. `order` is what the user said about its dates."""

    def __init__(self, path: Path, check: bool = False) -> None:
        header, arrays = map_arrays(path, check)
        if header.get("table") != _VERSION:
            raise ChatbotError(f"The table {path} is from another version of the chatbot; add it again")
        self.source: str = header["source"]
        self.origin: str = header["origin"]
        self.order: DateOrder | None = header["order"]
        self.content: int = header["content"]
        self.added = datetime.fromisoformat(header["added"])
        self.tables: list[Table] = []
        sheets, starts = json.loads(arrays["sheets"].tobytes()), dict.fromkeys(arrays, 0)
        for sheet in sheets:
            own = {key: arrays[key][starts[key] : starts[key] + size] for key, size in sheet["sizes"].items()}
            starts = {key: starts[key] + size for key, size in sheet["sizes"].items()}
            name = f"{path.stem}/{sheet['sheet']}" if len(sheets) > 1 else path.stem
            self.tables.append(Table.of(name, sheet, own, self.added))

    @property
    def rows(self) -> int:
        return sum(map(len, self.tables))

    @property
    def facts(self) -> int:
        return sum(
            int(np.count_nonzero(table.columns[n].filled)) for table in self.tables for n in table.shown
        )

    def date_question(self) -> str | None:
        unsure = (column for table in self.tables for column in table.columns if column.unsure)
        return next((column.date_question() for column in unsure), None)


def write_tables(
    path: Path,
    sheets: Mapping[str, Sheet],
    source: str,
    origin: str,
    now: datetime,
    order: DateOrder | None,
    earlier: TableFile | None,
) -> None:
    """If the cells are as in `earlier`, so is the date: what was told since then still overrules them."""
    first, *others = (sheet.arrays for sheet in sheets.values())
    arrays = {
        key: np.concatenate([first[key], *(each[key] for each in others)]) if others else first[key]
        for key in first
    }
    content = zlib.crc32(arrays["codes"].data, zlib.crc32(arrays["texts.bytes"].data))
    added = (
        earlier.added if earlier and earlier.content == content else now.astimezone().replace(microsecond=0)
    )
    described = [
        sheet.about
        | {"sheet": one_line(name), "sizes": {key: len(array) for key, array in sheet.arrays.items()}}
        for name, sheet in sheets.items()
    ]
    # The header has little room, so what grows with the source is an array too.
    arrays["sheets"] = np.frombuffer(json.dumps(described).encode(), np.uint8)
    header = {"table": _VERSION, "source": one_line(source)[-100:], "origin": origin, "order": order}
    write_arrays(path, header | {"content": content, "added": added.isoformat()}, arrays)
