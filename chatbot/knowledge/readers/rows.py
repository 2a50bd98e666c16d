"""Takes a table's rows as a file gives them: ragged, with gaps, and with the header repeated."""

from collections.abc import Iterable
from itertools import islice
from operator import itemgetter

import numpy as np

from chatbot.knowledge.readers.layout import Layout, Row, trimmed
from chatbot.knowledge.skips import Skips
from chatbot.knowledge.tables.builder import Sheet, TableBuilder
from chatbot.knowledge.tables.cells import DateOrder

# Batches this small stay in the processor's cache.
_BATCH = 2000


class SheetReader:
    def __init__(self, layout: Layout, skips: Skips) -> None:
        self._layout, self._skips = layout, skips
        self._header = layout.rows[0] + [""] * (layout.table_width - len(layout.rows[0]))
        self._builder = TableBuilder(self._header)
        self._lines = [np.zeros(0, np.uint32)]

    @property
    def rows(self) -> int:
        return self._builder.rows

    def read(self, numbered: Iterable[tuple[int, Row]]) -> None:
        """Takes the rows below the header, each with its line."""
        numbered, width = iter(numbered), len(self._header)
        while batch := list(islice(numbered, _BATCH)):
            lines, rows = zip(*batch, strict=True)
            firsts = set(map(str.strip, map(itemgetter(0), rows))) if set(map(len, rows)) == {width} else {""}
            if self._layout.margin or not firsts.isdisjoint(("", self._header[0])):
                if not (batch := [(line, cells) for line, row in batch if (cells := self._cells(line, row))]):
                    continue
                lines, rows = zip(*batch, strict=True)
            self._builder.add(rows)
            self._lines.append(np.array(lines, np.uint32))

    def _cells(self, line: int, row: Row) -> Row | None:
        cells = trimmed(row, self._layout.margin)
        if not cells or cells == self._layout.rows[0]:
            return None
        if len(cells) > len(self._header):
            self._skips.skip(line, "has more cells than the header")
            return None
        return cells + [""] * (len(self._header) - len(cells))

    def build(self, order: DateOrder | None) -> Sheet:
        # Where a comma is the decimal mark, spreadsheets separate cells with semicolons.
        sheet = self._builder.build(order, decimal_comma=self._layout.delimiter == ";")
        lines = np.concatenate(self._lines)
        for row, reason in sheet.left_out.items():
            self._skips.skip(int(lines[row]), reason)
        return sheet
