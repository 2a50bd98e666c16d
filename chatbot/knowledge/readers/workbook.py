"""Reads each sheet of an Excel or OpenDocument file as a table."""

import zipfile
from collections.abc import Iterator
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


def read(path: Path, skips: Skips) -> dict[str, SheetReader]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    sheets = {}
    try:
        _check_expansion(path)
        with CalamineWorkbook.from_path(path) as workbook:
            for about in workbook.sheets_metadata:
                sheet = (
                    workbook.get_sheet_by_name(about.name) if about.typ == SheetTypeEnum.WorkSheet else None
                )
                if sheet is None or sheet.start is None:
                    continue
                if sheet.height * sheet.width > MOST_CELLS:
                    raise ChatbotError(f"{path}: {about.name} has over {MOST_CELLS:,} cells; save it as CSV")
                rows = enumerate(([*map(_text, row)] for row in sheet.iter_rows()), 1)
                if reader := _table(rows, skips):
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


def _table(rows: Iterator[tuple[int, Row]], skips: Skips) -> SheetReader | None:
    first = list(islice(rows, SAMPLE_ROWS))
    if not (layout := layout_of("", [(line - 1, row) for line, row in first if trimmed(row)])):
        return None
    for line, row in first[: layout.preamble]:
        if any(row):
            skips.skip(line, "stands above the first full row")
    reader = SheetReader(layout, skips)
    reader.read(chain(first[layout.preamble + 1 :], rows))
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
