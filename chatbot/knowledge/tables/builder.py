"""Collects a sheet's rows, and lays them out as typed columns with an index of their words."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import compress, filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatbot.knowledge.numbering import Numbering
from chatbot.knowledge.packfile import Arrays
from chatbot.knowledge.tables.cells import BLANKS, WORD, DateOrder, folded
from chatbot.knowledge.tables.column_types import Typed, date_order, has_decimal_comma, sample_of, typed
from chatbot.knowledge.tables.table import SPARE_CELLS, Indexes, Kind, Table, word_entries
from chatbot.knowledge.words import relation_words
from chatbot.text.cleaning import one_line
from chatbot.text.words import stem_hashes

_WORD_OR_END = re.compile(rf"{WORD}|\n")
_TOTAL = re.compile(r"(?:[\w']+ ){0,2}?(?:sub-?)?(?:totals?|sum)(?: [\w() ]{1,24})?:?|average", re.IGNORECASE)
_BARE_TOTAL = re.compile(r"(?:grand |sub[- ]?)?totals?:?", re.IGNORECASE)
_FIRST_NAMES = {"first", "first name", "firstname", "forename", "given name", "fname", "given", "name"}
_SURNAMES = {"last", "last name", "lastname", "surname", "family name", "lname", "family", "second name"}
_CHUNK = 20_000


@dataclass
class _Draft:
    title: str
    texts: list[str]
    codes: NDArray[np.uint32]

    def blanks(self) -> list[int]:
        return [self.texts.index(text) for text in sorted(BLANKS.intersection(self.texts))]

    def keep(self, rows: NDArray[np.bool_]) -> None:
        self.codes = self.codes[rows]
        used = np.bincount(self.codes, minlength=len(self.texts)) > 0
        self.texts = list(compress(self.texts, used.tolist()))
        self.codes = (np.cumsum(used, dtype=np.uint32) - np.uint32(1))[self.codes]


@dataclass
class Sheet:
    """A built table, as it is stored. `left_out` says why, for each of the given rows that it lacks."""

    about: dict[str, Any]
    arrays: Arrays
    left_out: dict[int, str]

    def table(
        self,
        name: str,
    ) -> Table:
        return Table.of(name, self.about, self.arrays, datetime.now(UTC))


class TableBuilder:
    def __init__(self, titles: Sequence[str]) -> None:
        self._titles = [" ".join(one_line(title).split()) for title in titles]
        self._numberings = [Numbering() for _ in titles]
        self._codes: list[list[NDArray[np.uint32]]] = [[] for _ in titles]
        self.rows = 0

    def add(self, cells: Sequence[str]) -> None:
        """Takes whole rows, one after another."""
        width = len(self._titles)
        for number, (numbering, codes) in enumerate(zip(self._numberings, self._codes, strict=True)):
            codes.append(numbering.add(cells[number::width]))
        self.rows += len(cells) // width

    def build(self, order: DateOrder | None = None, decimal_comma: bool = False) -> Sheet:
        """`order` and `decimal_comma` hold where no cell shows otherwise. The builder is spent afterwards."""
        drafts = self._drafts()
        orders = {date_order(draft.texts) for draft in drafts} - {None}
        order = order or (orders.pop() if len(orders) == 1 else None)
        shown_by_cells = has_decimal_comma([text for draft in drafts for text in sample_of(draft.texts)[:20]])
        decimal_comma = decimal_comma if shown_by_cells is None else shown_by_cells
        types = [typed(draft.texts, decimal_comma, order) for draft in drafts]
        left_out = dict.fromkeys(_totals_rows(drafts, types), "is a total of other rows")
        left_out |= dict.fromkeys(_footnotes(drafts), "is a note below the table")
        left_out |= {0: "gives the columns' units"} if _has_units_row(drafts, types) else {}
        if left_out:
            kept = np.ones(self.rows, bool)
            kept[list(left_out)] = False
            for draft in drafts:
                draft.keep(kept)
            types = [typed(draft.texts, decimal_comma, order) for draft in drafts]
        shown = list(range(len(drafts)))
        if parts := _name_parts(drafts, types):
            shown = [
                len(drafts) if number == min(parts) else number for number in shown if number != max(parts)
            ]
            drafts.append(_joined(*(drafts[number] for number in parts)))
            types.append(Typed(Kind.TEXT, np.empty(0)))
            for number in parts:
                types[number].settings["is_name_part"] = True
        columns = [
            {
                "title": draft.title,
                "kind": own.kind.value,
                "distinct": len(draft.texts),
                "blanks": draft.blanks(),
            }
            | own.settings
            for draft, own in zip(drafts, types, strict=True)
        ]
        about = {"rows": self.rows - len(left_out), "columns": columns, "shown": shown}
        return Sheet(about, _arrays(drafts, types), left_out)

    def _drafts(self) -> list[_Draft]:
        drafts = []
        for number, title in enumerate(self._titles, 1):
            typed_texts, codes = self._numberings.pop(0).texts, np.concatenate(self._codes.pop(0))
            texts = list(map(str.strip, typed_texts))
            if not "".join(texts).isprintable():
                texts = list(map(one_line, texts))
            if texts != typed_texts:
                codes = (numbering := Numbering()).add(texts)[codes]
                texts = numbering.texts
            # Data frames are saved with an untitled first column of row numbers.
            if title or (any(texts) and not (number == 1 and "".join(texts).isdigit())):
                drafts.append(_Draft(title or f"Column {number}", texts, codes))
        return drafts


def table_of(name: str, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """A table that is not stored."""
    builder = TableBuilder(titles)
    builder.add([cell for row in rows for cell in row])
    return builder.build("day-first").table(name)


def _has_units_row(drafts: Sequence[_Draft], types: Sequence[Typed]) -> bool:
    """Whether the first row has words or signs over numbers, and nothing else."""
    firsts = [(draft.texts[draft.codes[0]], own.kind) for draft, own in zip(drafts, types, strict=True)]
    filled = [(text, kind) for text, kind in firsts if text]
    return len(drafts[0].codes) > 2 and all(
        kind is Kind.NUMBER and not any(map(str.isdigit, text)) for text, kind in filled
    )


def _footnotes(drafts: Sequence[_Draft]) -> list[int]:
    """The last rows, where each is only a remark in the first column, longer than any cell above."""
    first, *others = drafts
    row, found = len(first.codes) - 1, []
    while len(others) > 1 and row > 1 and not any(each.texts[each.codes[row]] for each in others):
        text, above = first.texts[first.codes[row]], first.codes[max(0, row - 50) : row].tolist()
        usual = sorted(first.texts[code].count(" ") for code in above)[len(above) // 2]
        if text.count(" ") <= usual + 1 and ":" not in text and any(map(str.isalnum, text)):
            break
        found.append(row)
        row -= 1
    return found


def _totals_rows(drafts: Sequence[_Draft], types: Sequence[Typed]) -> list[int]:
    """A label alone does not make one, since Total is also a shop and Total Recall a film."""
    amounts = [
        own.values[draft.codes] for draft, own in zip(drafts, types, strict=True) if own.kind is Kind.NUMBER
    ]
    others = [draft for draft, own in zip(drafts, types, strict=True) if own.kind is not Kind.NUMBER]
    last, labels = len(drafts[0].codes) - 1 - len(_footnotes(drafts)), {}
    if not amounts or last < 2:
        return []
    for draft in drafts:
        if any(map("\n".join(draft.texts).lower().__contains__, ("total", "sum", "average"))):
            codes = [code for code, text in enumerate(draft.texts) if _TOTAL.fullmatch(text)]
            for row in np.flatnonzero(np.isin(draft.codes, codes)).tolist():
                labels[row] = draft.texts[draft.codes[row]]
    running = [np.concatenate([[0], np.nancumsum(values)]) for values in amounts]
    found: list[int] = []
    counted_twice = [0.0] * len(amounts)
    for row in sorted({*labels, last}):
        said = {draft.texts[draft.codes[row]] for draft in others} - BLANKS - {labels.get(row)}
        start = found[-1] + 1 if found else 0
        adds_up = [
            row > 1 and values[row] != 0 and abs(values[row] - total) < 0.011
            for values, sums, twice in zip(amounts, running, counted_twice, strict=True)
            for total in (sums[row] - twice, sums[row] - sums[start])
        ]
        if row in labels:
            is_bare = bool(_BARE_TOTAL.fullmatch(labels[row]))
            is_total = not said and (is_bare or any(adds_up) or len(others) > 1) or (is_bare and any(adds_up))
        else:
            is_total = not said and bool(others) and any(adds_up)
        if is_total:
            found.append(row)
            counted_twice = [
                twice + np.nan_to_num(values[row])
                for twice, values in zip(counted_twice, amounts, strict=True)
            ]
    return found if len(found) <= last else []


def _name_parts(drafts: Sequence[_Draft], types: Sequence[Typed]) -> tuple[int, int] | None:
    titles = {
        " ".join(relation_words(draft.title)): number
        for number, draft in enumerate(drafts)
        if types[number].kind is Kind.TEXT
    }

    def titled(names: set[str]) -> list[int]:
        return [n for title, n in titles.items() if title in names or " ".join(title.split()[-2:]) in names]

    firsts = titled(_FIRST_NAMES - {"name"}) or titled({"name"})
    lasts = titled(_SURNAMES - {"family"}) or (titled({"family"}) if "given" in titles else [])
    return (firsts[0], lasts[0]) if firsts and lasts and abs(firsts[0] - lasts[0]) <= 2 else None


def _joined(first: _Draft, last: _Draft) -> _Draft:
    pairs, codes = np.unique(first.codes.astype(np.int64) * len(last.texts) + last.codes, return_inverse=True)
    firsts, lasts = (part.tolist() for part in np.divmod(pairs, len(last.texts)))
    texts = [f"{first.texts[a]} {last.texts[b]}".strip() for a, b in zip(firsts, lasts, strict=True)]
    return _Draft("Name", texts, codes.astype(np.uint32))


def _arrays(drafts: Sequence[_Draft], types: Sequence[Typed]) -> Arrays:
    entries, values, first_cell = [np.empty(0, np.uint64)], [np.empty(0)], 0
    for draft, own in zip(drafts, types, strict=True):
        worded = np.arange(len(draft.texts))
        if own.kind:
            values.append(own.values[draft.codes])
            worded = worded[np.isnan(own.values)]
        if not own.settings.get("is_name_part"):
            entries += _entries(draft.texts, worded, first_cell)
        first_cell += len(draft.texts) + SPARE_CELLS
    words = np.concatenate(entries)
    words.sort()
    lines = b"".join("\n".join([*draft.texts, ""]).encode() for draft in drafts)
    ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
    return {
        "codes": np.concatenate([draft.codes for draft in drafts]),
        "values": np.concatenate(values),
        "texts.bytes": np.frombuffer(lines.replace(b"\n", b""), np.uint8),
        "texts.starts": np.concatenate([[0], ends - np.arange(len(ends))]).astype(np.int64),
        "words": words[np.append(True, words[1:] != words[:-1])[: len(words)]],
    }


def _entries(texts: Sequence[str], codes: Indexes, first_cell: int) -> Iterable[NDArray[np.uint64]]:
    end = zlib.crc32(b"\n")
    for start in range(0, len(codes), _CHUNK):
        own = codes[start : start + _CHUNK]
        words = _WORD_OR_END.findall(folded("\n".join(map(texts.__getitem__, own.tolist()))))
        # Numbers are their own stems, and are seldom repeated.
        is_number = np.fromiter(map(str.isdecimal, words), bool, len(words))
        others = list(filterfalse(str.isdecimal, words))
        hashes = dict(zip(distinct := set(others), stem_hashes(distinct), strict=True))
        terms = np.empty(len(words), np.uint32)
        terms[is_number] = np.fromiter(
            map(zlib.crc32, map(str.encode, filter(str.isdecimal, words))), np.uint32
        )
        terms[~is_number] = np.fromiter(map(hashes.__getitem__, others), np.uint32, len(others))
        is_end = terms == end
        yield word_entries(terms[~is_end], first_cell + own[np.cumsum(is_end)[~is_end]])
