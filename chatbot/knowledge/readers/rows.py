"""Takes a table's rows as a file gives them: ragged, with gaps, and with the header repeated."""

from array import array
from collections.abc import Iterable

from chatbot.knowledge.readers.layout import Layout, Row, trimmed
from chatbot.knowledge.skips import Skips
from chatbot.knowledge.tables.builder import Sheet, TableBuilder
from chatbot.knowledge.tables.cells import DateOrder

# Batches this small stay in the processor's cache.
_BATCH = 24_000


class SheetReader:
    def __init__(self, layout: Layout, skips: Skips) -> None:
        self._layout, self._skips = layout, skips
        self._header = layout.rows[0] + [""] * (layout.table_width - len(layout.rows[0]))
        self._builder = TableBuilder(self._header)
        self._lines = array("I")

    @property
    def rows(self) -> int:
        return self._builder.rows

    def read(self, numbered: Iterable[tuple[int, Row]]) -> None:
        """Takes the rows below the header, each with its line."""
        width, doubtful = -1 if self._layout.margin else len(self._header), ("", self._header[0])
        # A list kept for each row would set off the cycle collector, which then walks all the texts.
        cells: list[str] = []
        for line, row in numbered:
            is_plain = len(row) == width and row[0].strip() not in doubtful
            if kept := row if is_plain else self._cells(line, row):
                cells += kept
                self._lines.append(line)
                if len(cells) >= _BATCH:
                    self._builder.add(cells)
                    cells = []
        self._builder.add(cells)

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
        for row, reason in sheet.left_out.items():
            self._skips.skip(self._lines[row], reason)
        return sheet
