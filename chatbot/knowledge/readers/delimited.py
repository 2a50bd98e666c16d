"""Reads delimited text: three columns of triples, or a table under a header."""

import csv
from collections.abc import Iterator
from itertools import islice

from chatbot.errors import ChatbotError
from chatbot.knowledge.builder import PackBuilder
from chatbot.knowledge.readers.layout import Layout, Row, find_layout, trimmed
from chatbot.knowledge.readers.rows import SheetReader
from chatbot.knowledge.readers.source import Source
from chatbot.knowledge.skips import Skips


def recognise(source: Source) -> str:
    layout = _layout(source)
    first, line = layout.rows[0], layout.preamble + 1
    if layout.titles_triples:
        return "triples"
    if layout.width == len(first) == 3:
        recurs = layout.first_row_recurs(0) or layout.first_row_recurs(1)
        if layout.is_headed() and not recurs:
            return "table"
        worded = not layout.has_names_for_relations()
        # Relations are seldom capitalised, and titles mostly are.
        is_titled = (
            source.suffix != ".tsv" and not recurs and all(cell.istitle() or cell.isupper() for cell in first)
        )
        if is_titled and not layout.is_headless():
            return "table"
        if layout.has_relations() or (worded and (recurs or source.suffix == ".tsv")):
            return "triples"
        if source.suffix == ".tsv" or (first[1].islower() and not first[0].islower()):
            raise ChatbotError(
                f"{source.path} line {line} could be a fact or column titles; "
                "give --format triples or --format table"
            )
    if layout.is_headless() or (len(first) > 3 and layout.has_relations() and not layout.is_headed()):
        raise ChatbotError(
            f"{source.path} line {line} looks like data, not column titles; "
            "add a header row, or give --format table"
        )
    return "table"


def read_triples(source: Source, builder: PackBuilder) -> None:
    layout = _layout(source)
    header = [cell.strip('"') for cell in layout.rows[0]] if layout.titles_triples else None
    width = len(header) if header else 3
    add = builder.add
    literal_quotes = layout.delimiter == "\t" and not layout.all_quoted
    for line, row in _rows(source, layout, builder, literal_quotes):
        if len(row) == 3 and not header and not layout.margin:
            subject, relation, target = row[0].strip(), row[1].strip(), row[2].strip()
            if subject and relation and target:
                add(subject, relation, target)
                continue
        if not (cells := trimmed(row, layout.margin)) or cells == header:
            continue
        if not 3 <= len(cells) <= width:
            builder.skip(line, f"has {'fewer than 3' if len(cells) < 3 else f'more than {width}'} cells")
        elif all(cells[:3]):
            add(*cells[:3])
        else:
            builder.skip(line, "has an empty cell")


def read_table(source: Source, skips: Skips) -> SheetReader:
    layout = _layout(source)
    reader = SheetReader(layout, skips)
    reader.read(islice(_rows(source, layout, skips, literal_quotes=False), 1, None))
    return reader


def _layout(source: Source) -> Layout:
    if layout := find_layout(source):
        return layout
    if not source.head.strip():
        raise ChatbotError(f"{source.path} is empty")
    raise ChatbotError(f"{source.path} has no columns; separate them with tabs, commas or semicolons")


def _rows(source: Source, layout: Layout, skips: Skips, literal_quotes: bool) -> Iterator[tuple[int, Row]]:
    lines = source.lines()
    for line, text in enumerate(islice(lines, layout.preamble), 1):
        if text.replace(layout.delimiter, "").strip():
            skips.skip(line, "stands above the first full row")
    if literal_quotes:
        yield from enumerate((text.split("\t") for text in lines), layout.preamble + 1)
        return
    reader = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
    line = layout.preamble + 1
    try:
        for row in reader:
            yield line, row
            line = layout.preamble + reader.line_num + 1
    except csv.Error as error:
        raise ChatbotError(f"{source.path} line {line} has a stray quote or an overlong cell") from error
