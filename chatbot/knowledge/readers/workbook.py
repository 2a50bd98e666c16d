"""Reads each sheet of an Excel or OpenDocument file as a table."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path

from chatbot.errors import ChatbotError
from chatbot.knowledge.readers.layout import SAMPLE_ROWS, Row, layout_of, trimmed
from chatbot.knowledge.readers.rows import SheetReader
from chatbot.knowledge.skips import Skips
from chatbot.text.files import MOST_EXPANSION

# A sheet is read whole, as a rectangle.
MOST_CELLS = 20_000_000
_NUMBER = re.compile(r"-?[\d.]+")

Merged = dict[int, list[tuple[int, int]]]  # by its first line, each merged cell's column and last line


def read(path: Path, skips: Skips) -> dict[str, SheetReader]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    sheets, gives_merges = {}, path.suffix.lower() != ".ods"
    try:
        _check_expansion(path)
        with CalamineWorkbook.from_path(path) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ != SheetTypeEnum.WorkSheet:
                    continue
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=gives_merges)
                if sheet.start is None:
                    continue
                if sheet.height * sheet.width > MOST_CELLS:
                    raise ChatbotError(f"{path}: {about.name} has over {MOST_CELLS:,} cells; save it as CSV")
                rows = enumerate(([*map(_text, row)] for row in sheet.iter_rows()), 1)
                merged = _merged(sheet.merged_cell_ranges, sheet.start[1]) if gives_merges else {}
                if reader := _table(rows, merged, skips):
                    sheets[about.name] = reader
    except OSError as error:
        raise ChatbotError(f"Cannot read {path}: {error.strerror or error}") from error
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ChatbotError(
            f"{path} is damaged, locked with a password, or not a workbook: {error}"
        ) from error
    return sheets


def _check_expansion(path: Path) -> None:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > (32 << 20) + MOST_EXPANSION * size:
                raise ChatbotError(f"{path} unpacks to over {MOST_EXPANSION} times its size")


def _merged(ranges: Iterable[tuple[tuple[int, int], tuple[int, int]]], margin: int) -> Merged:
    merged: Merged = {}
    for (top, column), (bottom, _) in ranges:
        if column >= margin and bottom > top:
            merged.setdefault(top + 1, []).append((column - margin, bottom + 1))
    return merged


def _with_labels(rows: Iterable[tuple[int, Row]], merged: Merged) -> Iterator[tuple[int, Row]]:
    """A label that is merged over several rows is that of each. An amount is not, or it would count twice."""
    labels: list[tuple[int, int, str]] = []
    for line, row in rows:
        labels = [each for each in labels if each[1] >= line]
        for column, _, text in labels:
            row[column] = text
        starting = ((column, last, row[column]) for column, last in merged.get(line, ()) if column < len(row))
        labels += [each for each in starting if not _NUMBER.fullmatch(each[2])]
        yield line, row


def _table(rows: Iterator[tuple[int, Row]], merged: Merged, skips: Skips) -> SheetReader | None:
    first = list(islice(rows, SAMPLE_ROWS))
    if not (layout := layout_of("", [(line - 1, row) for line, row in first if trimmed(row)])):
        return None
    for line, row in first[: layout.preamble]:
        if any(row):
            skips.skip(line, "stands above the first full row")
    reader = SheetReader(layout, skips)
    reader.read(_with_labels(chain(first[layout.preamble + 1 :], rows), merged))
    return reader


def _text(cell: object) -> str:
    """A workbook holds values, not what its formats make of them."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return format(Decimal(f"{cell:.15g}"), "f")
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(cell, time):
        return cell.isoformat("seconds").removesuffix(":00")
    if isinstance(cell, timedelta):
        hours, seconds = divmod(round(cell.total_seconds()), 3600)
        return f"{hours}:{seconds // 60:02}:{seconds % 60:02}"
    return cell.isoformat() if isinstance(cell, date) else str(cell)
