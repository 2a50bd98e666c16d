"""Reads the rows of a SQLite file page by page, without the trees that SQLite needs whole.

The format is that of https://www.sqlite.org/fileformat.html.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

Value = int | str | bytes | None
_PAGE_BYTES = 4096
_FILE_HEADER_BYTES, _LOG_HEADER_BYTES, _FRAME_HEADER_BYTES = 100, 32, 24
_TABLE_LEAF, _INDEX_LEAF, _INDEX_INTERIOR = 13, 10, 2
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}


def records(path: Path) -> Iterator[tuple[int | None, list[Value]]]:
    """Each readable record with its row id, which is None in an index."""
    pages = _pages(path)
    for number, page in pages.items():
        start = _FILE_HEADER_BYTES if number == 1 else 0
        if len(page) < _PAGE_BYTES or (kind := page[start]) not in (
            _TABLE_LEAF,
            _INDEX_LEAF,
            _INDEX_INTERIOR,
        ):
            continue
        pointers, child = (start + 12, 4) if kind == _INDEX_INTERIOR else (start + 8, 0)
        count = min(int.from_bytes(page[start + 3 : start + 5]), (_PAGE_BYTES - pointers) // 2)
        for at in struct.unpack_from(f">{count}H", page, pointers):
            with suppress(LookupError, ValueError):
                yield _cell(pages, page, at + child, kind == _TABLE_LEAF)


def _pages(path: Path) -> dict[int, memoryview]:
    """With the committed pages of the write-ahead log laid over them."""
    data = memoryview(path.read_bytes())
    pages = {at // _PAGE_BYTES + 1: data[at : at + _PAGE_BYTES] for at in range(0, len(data), _PAGE_BYTES)}
    log_path = Path(f"{path}-wal")
    log = memoryview(log_path.read_bytes() if log_path.exists() else b"")
    step, pending = _FRAME_HEADER_BYTES + _PAGE_BYTES, {}
    for at in range(_LOG_HEADER_BYTES, len(log) - step + 1, step):
        if log[at + 8 : at + 16] != log[16:24]:  # A frame with another salt is left from an earlier log.
            break
        number, size_after_commit = struct.unpack_from(">II", log, at)
        pending[number] = log[at + _FRAME_HEADER_BYTES : at + step]
        if size_after_commit:
            pages.update(pending)
            pending, size = {}, size_after_commit
            while len(pages) > size:
                pages.popitem()
    return pages


def _varint(data: bytes | memoryview, at: int) -> tuple[int, int]:
    value = 0
    for offset in range(at, at + 8):
        value = value << 7 | data[offset] & 0x7F
        if data[offset] < 0x80:
            return value, offset + 1
    return value << 8 | data[at + 8], at + 9


def _cell(
    pages: dict[int, memoryview], page: memoryview, at: int, has_id: bool
) -> tuple[int | None, list[Value]]:
    size, at = _varint(page, at)
    row_id, at = _varint(page, at) if has_id else (None, at)
    most, least = _PAGE_BYTES - 35, (_PAGE_BYTES - 12) * 32 // 255 - 23
    local = size if size <= most else least + (size - least) % (_PAGE_BYTES - 4)
    local = local if local <= most else least
    payload, following = bytearray(page[at : at + local]), page[at + local : at + local + 4]
    if size > len(pages) * _PAGE_BYTES:
        raise ValueError("the record is larger than the file")
    while len(payload) < size:
        overflow = pages[int.from_bytes(following)]
        if len(overflow) < _PAGE_BYTES:
            raise ValueError("the file ends inside the record")
        payload += overflow[4:]
        following = overflow[:4]
    return row_id, _values(bytes(payload[:size]))


def _values(record: bytes) -> list[Value]:
    header_end, at = _varint(record, 0)
    values: list[Value] = []
    start = header_end
    while at < header_end:
        kind, at = _varint(record, at)
        if kind in _CONSTANTS:
            values.append(_CONSTANTS[kind])
            continue
        length = _INTEGER_BYTES[kind] if kind < 12 else (kind - 12) // 2
        field, start = record[start : start + length], start + length
        values.append(
            int.from_bytes(field, signed=True) if kind < 12 else field.decode() if kind % 2 else field
        )
    if start != len(record):
        raise ValueError("the record's fields do not fill it")
    return values
