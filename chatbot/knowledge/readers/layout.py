"""Works out how a delimited file is laid out: its delimiter, where its rows begin, and what they are."""

import contextlib
import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from chatbot.knowledge.readers.source import Source
from chatbot.knowledge.words import relation_words

Row = list[str]

_DELIMITERS = "\t;,|"
SAMPLE_ROWS = 2000
_QUOTED_BREAK = re.compile(r'(?:^|\t)"[^"\t]*\n[^"\t]*"[\t\n]', re.MULTILINE)
_VALUE = re.compile(r"[^\w]{0,3}\d[\d\W]*\w{0,3}\W?|\S+@\S+\.\w+|https?://\S+")
_RELATION = re.compile(
    r"\b(is|are|was|has|have|can|of|in|by|for|to|at|on|with|from|[a-z]{3,}ed|wrote|"
    r"(eat|like|love|make|own|speak|play|need|use|know|cause|contain|border|export|produce|sell|cost)s)\b"
)
_SUBJECT_TITLES = {"subject", "subj", "head", "entity", "source", "s", "from"}
_RELATION_TITLES = {"relation", "predicate", "rel", "pred", "property", "attribute", "relationship", "p", "r"}
_TITLES = frozenset(
    re.findall(
        r"\w+",
        """name id title item product person employee staff customer client member student contact user
        country city town place state region planet element animal pet plant species breed fruit food dish
        recipe book film movie song album artist author director game team player company supplier vendor
        project task course subject event room device host server model part tool word term thing code sku
        capital currency language population continent symbol colour color size weight height age price
        cost amount quantity date year birthday phone email address location department role job manager
        owner status type kind category genre description notes value number sound office extension
        order buyer seller invoice payee total qty first last surname guest balance dept day month time
        creature habitat diet region origin material brand make source topic position rank score grade""",
    )
)


@dataclass(frozen=True)
class Layout:
    """`rows` is a sample that begins after `preamble` lines, without the `margin` of empty columns."""

    delimiter: str
    preamble: int
    margin: int
    rows: list[Row]
    # With any empty cells at its end.
    header_width: int = 0

    @property
    def width(self) -> int:
        return _usual([len(row) for row in self.rows[:1] if len(row) > 3] or [len(r) for r in self.rows])

    @property
    def table_width(self) -> int:
        """The header's, or more where columns with no title recur. One long row has a stray delimiter."""
        widths = sorted((len(row) for row in self.rows[1:]), reverse=True)
        is_untitled_column = widths and (self.header_width >= widths[0])
        return max(
            len(self.rows[0]), widths[0] if is_untitled_column else widths[len(widths) // 3] if widths else 0
        )

    @property
    def titles_triples(self) -> bool:
        first = [cell.lower().strip('"') for cell in self.rows[0]]
        return len(first) > 2 and first[0] in _SUBJECT_TITLES and first[1] in _RELATION_TITLES

    @property
    def body(self) -> list[Row]:
        return [row for row in self.rows[1:] if row != self.rows[0]]

    def column(self, number: int) -> list[str]:
        return [row[number] for row in self.body if len(row) > number and row[number]]

    def first_row_recurs(self, number: int) -> bool:
        return self.rows[0][number] in self.column(number)

    def is_headed(self) -> bool:
        """Whether anything shows that the first row holds the columns' titles."""
        first = self.rows[0]
        if any(map(is_value, first)) and not _is_title(first[0]):
            return False
        over_values = [
            len(cells := self.column(number)) > 1 and all(map(is_value, cells)) and not is_value(title)
            for number, title in enumerate(first)
        ]
        titled = _is_title(first[0]) and any(map(_is_title, first[1:]))
        return titled or any(over_values[:2]) or (any(over_values) and not self.has_relations())

    def is_headless(self) -> bool:
        """Whether anything shows that the first row is data."""
        first = self.rows[0]
        recurs = any(self.first_row_recurs(number) for number in range(1, len(first)))
        is_titled = first[0] == "#" or _is_title(first[0])
        return not self.is_headed() and not is_titled and (recurs or any(map(is_value, first)))

    def has_relations(self) -> bool:
        """Whether most of the second column reads like "capital", "directed_by" or "eats"."""
        cells = [" ".join(relation_words(cell)) for cell in (self.rows[0][1], *self.column(1))]
        likely = [_is_title(cell) or bool(_RELATION.search(cell)) for cell in cells]
        return 2 * sum(likely[1:] or likely) > len(likely[1:] or likely)

    def has_names_for_relations(self) -> bool:
        """Whether it could well be a table: one row to a subject, and capitalised names in column two."""
        subjects, cells = self.column(0), self.column(1)
        named = len(cells) > 1 and all(cell.istitle() for cell in (self.rows[0][1], *cells))
        return named and len(set(subjects)) == len(subjects)

    @property
    def all_quoted(self) -> bool:
        return all(cell[:1] == cell[-1:] == '"' for row in self.rows[:20] for cell in row[:2])


def is_value(cell: str) -> bool:
    return len(cell) < 200 and _VALUE.fullmatch(cell) is not None


def trimmed(row: Sequence[str], margin: int = 0) -> Row:
    cells = [cell.strip() for cell in row[margin:]]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def find_layout(source: Source) -> Layout | None:
    """None if no row has two cells."""
    lines = source.head_lines()
    delimiters = "\t" if source.suffix == ".tsv" and any("\t" in line for line in lines) else _DELIMITERS
    samples = {delimiter: _sample(lines, delimiter) for delimiter in delimiters}
    delimiter = max(samples, key=lambda each: _regularity([trimmed(row) for _, row in samples[each]]))
    return layout_of(delimiter, samples[delimiter])


def layout_of(delimiter: str, numbered: Sequence[tuple[int, Row]]) -> Layout | None:
    """`numbered` holds the first rows that hold anything, each with the number of lines before it."""
    widths = {before: len(row) for before, row in numbered}
    numbered = [(before, trimmed(row)) for before, row in numbered]
    usual = _usual([count for _, row in numbered if (count := _filled(row)) > 1])
    if not usual:
        return None
    margin = min(next(n for n, cell in enumerate(row) if cell) for _, row in numbered if _filled(row) > 1)
    rows = [row[margin:] for _, row in numbered]
    start = next(
        number for number, row in enumerate(rows) if _could_be_header(row, rows[number + 1 :], usual)
    )
    before = numbered[start][0]
    return Layout(delimiter, before, margin, rows[start:], widths[before] - margin)


def _could_be_header(row: Row, below: Sequence[Row], usual: int) -> bool:
    """Notes above a table fill fewer cells than its rows do, but so does a header that lacks a title."""
    if len(row) < 2 or _filled(row) + (not row[0]) >= usual:
        return len(row) > 1
    if 2 * _filled(row) <= usual - (usual > 3) or _filled(row) < 2 or any(map(is_value, row)) or not below:
        return False
    # It is the header unless the next row is a better one.
    following = below[0]
    recurs = any(
        cell and cell in later[at : at + 1] for at, cell in enumerate(following) for later in below[1:50]
    )
    return (
        recurs or any(map(is_value, following)) or sum(map(_is_title, row)) > sum(map(_is_title, following))
    )


def _sample(lines: Sequence[str], delimiter: str) -> list[tuple[int, Row]]:
    # Quotes in tab-separated triples are literal, but a spreadsheet quotes a title with a line break.
    is_literal = delimiter == "\t" and not _QUOTED_BREAK.search("".join(lines[:8]))
    quoting = csv.QUOTE_NONE if is_literal else csv.QUOTE_MINIMAL
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quoting=quoting)  # type: ignore[arg-type]
    rows, before = [], 0
    with contextlib.suppress(csv.Error):
        for row in islice(reader, SAMPLE_ROWS):
            if trimmed(row):
                rows.append((before, row))
            before = reader.line_num
    return rows


def _regularity(rows: Sequence[Row]) -> float:
    """The share of rows that the delimiter cuts at all, and of those that it cuts alike."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return (2 * widths.total() + max(widths.values(), default=0)) / max(1, len(rows))


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _usual(counts: Sequence[int]) -> int:
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count), default=0)


def _is_title(cell: str) -> bool:
    words = relation_words(cell)
    return 0 < len(words) < 4 and (words[-1] in _TITLES or words[-1].removesuffix("s") in _TITLES)
