"""A table by columns: each holds its distinct texts, a code for each row and, if typed, a value."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatbot.knowledge.pack import Texts
from chatbot.knowledge.packfile import Arrays
from chatbot.knowledge.tables.cells import (
    BLANKS,
    FLAGS,
    DateOrder,
    cell_words,
    date_of,
    day_from,
    number_of,
    time_of,
)
from chatbot.text.words import stem_hashes

Mask = NDArray[np.bool_]
Indexes = NDArray[np.intp]
Values = NDArray[np.float64]

# Each column's range of cell numbers ends in so many free ones, for the texts that told facts bring.
SPARE_CELLS = 256
_MOST_COMPARED = 50_000
_CELL_BITS = np.uint64(32)


class Kind(IntEnum):
    TEXT = 0
    NUMBER = 1
    DATE = 2
    TIME = 3
    FLAG = 4


@dataclass(eq=False)
class Column:
    """`values` is NaN for a cell that is not of the column's kind, and empty for a column of text."""

    title: str
    kind: Kind
    stored: Texts
    codes: NDArray[np.uint32]
    values: Values
    # The codes of the texts that say nothing, such as "" and "n/a".
    blanks: Sequence[int] = ()
    unit: str = ""
    places: int = 0
    mixed_units: bool = False
    decimal_comma: bool = False
    order: DateOrder = "day-first"
    # The dates could be read in either order, and nobody has said which.
    unsure: bool = False
    # A first name or a surname: it can be asked for, but rows are found by the column that joins the two.
    is_name_part: bool = False
    added_texts: tuple[str, ...] = ()

    @property
    def distinct(self) -> int:
        return len(self.stored) + len(self.added_texts)

    def text(self, code: int) -> str:
        past = code - len(self.stored)
        return self.stored[code] if past < 0 else self.added_texts[past]

    def cell(self, row: int) -> str:
        return self.text(int(self.codes[row]))

    def shortest(self, codes: Indexes, most: int) -> Indexes:
        stored = codes[codes < len(self.stored)]
        kept = np.argsort(self.stored.sizes(stored).clip(max=255).astype(np.uint8), kind="stable")[:most]
        return np.concatenate([stored[kept], codes[len(stored) :]])

    def rows_with(self, codes: Sequence[int] | Indexes) -> Mask:
        if len(codes) == 1:
            same: Mask = self.codes == int(codes[0])
            return same
        wanted = np.zeros(self.distinct, bool)
        wanted[np.asarray(codes, np.intp)] = True
        return wanted[self.codes]

    @cached_property
    def filled(self) -> Mask:
        return ~self.rows_with(self.blanks) if self.blanks else np.ones(len(self.codes), bool)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    @cached_property
    def distinct_share(self) -> float:
        return (self.distinct - len(self.blanks)) / max(1, int(np.count_nonzero(self.filled)))

    @cached_property
    def is_mostly_negative(self) -> bool:
        return self.bounds[0] < 0 and bool((self.values < 0).sum() > 1.5 * (self.values > 0).sum())

    @cached_property
    def unread(self) -> Mask | None:
        """The rows, if any, whose cell holds some figure that could not be read. "TBC" holds none."""
        codes = np.unique(self.codes[np.isnan(self.values)]).tolist() if self.kind is not Kind.DATE else []
        with_figures = [code for code in codes if any(map(str.isdigit, self.text(code)))]
        return self.rows_with(with_figures) if with_figures else None

    @cached_property
    def is_code(self) -> bool:
        """Whether its numbers could name the rows, as an order's number does."""
        return self.kind is Kind.NUMBER and not (self.unit or self.places) and self.distinct_share == 1

    @cached_property
    def groups(self) -> Indexes:
        """For each code, the first whose text differs at most in its capitals or a full stop."""
        if self.distinct > _MOST_COMPARED:
            return np.arange(self.distinct)
        firsts: dict[str, int] = {}
        return np.array(
            [firsts.setdefault(self.text(code).casefold().rstrip("."), code) for code in range(self.distinct)]
        )

    def date_question(self) -> str:
        """For a column that is `unsure`."""
        for text in map(self.text, range(self.distinct)):
            one, other = date_of(text, "day-first"), date_of(text, "month-first")
            if one is not None and other is not None and one != other:
                first, second = (f"{day.day} {day:%B}" for day in map(day_from, (one, other)))
                return f"Is {text} under {self.title} {first} (day-first) or {second} (month-first)?"
        return f"Are the dates under {self.title} day-first or month-first?"

    def value_of(self, text: str) -> float:
        value: float | None = None
        if self.kind is Kind.NUMBER:
            value = number[0] if (number := number_of(text, self.decimal_comma)) else None
        elif self.kind is Kind.DATE:
            value = date_of(text, self.order)
        elif self.kind is Kind.TIME:
            value = time_of(text)
        elif self.kind is Kind.FLAG:
            value = FLAGS.get(text.lower())
        return np.nan if value is None else value


@dataclass(eq=False)
class Table:
    """`words` is sorted, and each entry is a word's hash above the number of a cell that holds the word."""

    name: str
    columns: list[Column]
    words: tuple[NDArray[np.uint64], ...]
    first_cells: Indexes
    added: datetime
    # The columns of the file, in its order, with first name and surname as one.
    shown: list[int] = field(default_factory=list)
    # What others have worked out from the table, kept here so that it goes when the table does.
    derived: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.columns[0].codes)

    @classmethod
    def of(cls, name: str, about: Mapping[str, Any], arrays: Arrays, added: datetime) -> "Table":
        rows, columns, cell, typed = about["rows"], [], 0, 0
        for number, described in enumerate(about["columns"]):
            settings = dict(described)
            kind, distinct = Kind(settings.pop("kind")), settings.pop("distinct")
            starts = arrays["texts.starts"][cell : cell + distinct + 1]
            texts = Texts({"texts.bytes": arrays["texts.bytes"], "texts.starts": starts}, "texts")
            codes = arrays["codes"][number * rows : (number + 1) * rows]
            values = arrays["values"][typed * rows : (typed + bool(kind)) * rows]
            columns.append(Column(kind=kind, stored=texts, codes=codes, values=values, **settings))
            cell, typed = cell + distinct, typed + bool(kind)
        first_cells = np.cumsum([0, *(column.distinct + SPARE_CELLS for column in columns)])
        return cls(name, columns, (arrays["words"],), first_cells, added, about["shown"])

    def cells_holding(self, terms: Sequence[int]) -> list[NDArray[np.uint64]]:
        """For each term its entries of `words`, which `cell_numbers` turns into cells."""
        lowest = np.array(terms, np.uint64) << _CELL_BITS
        highest = lowest | np.uint64(0xFFFFFFFF)
        found = []
        for words in self.words:
            ends = zip(words.searchsorted(lowest).tolist(), words.searchsorted(highest).tolist(), strict=True)
            found.append([words[start:stop] for start, stop in ends])
        if len(found) == 1:
            return found[0]
        return [
            np.sort(np.concatenate(each)) if len(each[1]) else each[0] for each in zip(*found, strict=True)
        ]

    def has_code(self, number: float) -> bool:
        return any(each.is_code and each.bounds[0] <= number <= each.bounds[1] for each in self.columns)

    def row_text(self, row: int) -> str:
        cells = ((self.columns[number].title, self.columns[number].cell(row)) for number in self.shown)
        return "; ".join(f"{title}: {cell}" for title, cell in cells if cell)

    def edited(self, changes: Mapping[tuple[int, int], str]) -> "Table":
        """A copy with new texts in some cells, each given by its row and column."""
        columns, entries = list(self.columns), []
        for number in {number for _, number in changes}:
            old = columns[number]
            column = columns[number] = replace(old, codes=old.codes.copy(), values=old.values.copy())
            for row, text in ((row, text) for (row, own), text in changes.items() if own == number):
                code = self.code_of(old, text)
                if text in column.added_texts:
                    code = len(column.stored) + column.added_texts.index(text)
                if code is None and len(column.added_texts) < SPARE_CELLS:
                    code, column.added_texts = column.distinct, (*column.added_texts, text)
                    column.blanks = [*column.blanks, code] if text in BLANKS else column.blanks
                    cell = int(self.first_cells[number]) + code
                    entries += [term << 32 | cell for term in set(stem_hashes(cell_words(text)))]
                if code is not None:
                    column.codes[row] = code
                    if column.kind:
                        column.values[row] = column.value_of(text)
        return replace(self, columns=columns, words=(self.words[0], np.array(sorted(entries), np.uint64)))

    def code_of(self, column: Column, text: str) -> int | None:
        """The code of a text that the column's index holds."""
        number = self.columns.index(column)
        first = int(self.first_cells[number])
        held = min(self.cells_holding(stem_hashes(cell_words(text))), key=len, default=self.words[0][:0])
        codes = cell_numbers(held) - first
        codes = codes[(codes >= 0) & (codes < column.distinct)]
        return next((code for code in [*codes.tolist(), *column.blanks] if column.text(code) == text), None)

    def first_held(self, terms: Sequence[int]) -> int | None:
        wanted, words = np.array(terms, np.uint64), self.words[0]
        if not len(words):
            return None
        held = wanted[
            words.take(words.searchsorted(wanted << _CELL_BITS), mode="clip") >> _CELL_BITS == wanted
        ]
        return int(held[0]) if len(held) else None


def cell_numbers(entries: NDArray[np.uint64]) -> Indexes:
    return entries.astype(np.uint32).astype(np.intp)


def word_entries(terms: NDArray[np.uint32], cells: Indexes) -> NDArray[np.uint64]:
    entries: NDArray[np.uint64] = terms.astype(np.uint64) << _CELL_BITS | cells.astype(np.uint64)
    return entries
