"""Streams a file, plain or gzipped, within the limits on a line and on a gzip's expansion."""

import contextlib
import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from chatbot.errors import ChatbotError
from chatbot.text.decoding import as_text, not_text

# Told how many bytes of the file are read, and how many it has.
Report = Callable[[int, int], None]

LONGEST_LINE = 4 << 20
MOST_EXPANSION = 200
_FREE_EXPANSION = 32 << 20
_BLOCK = 1 << 18


class _Metered(io.RawIOBase):
    def __init__(self, path: Path, file: io.BufferedReader, report: Report) -> None:
        self._path, self._file, self._report = path, file, report
        self._content: BinaryIO | gzip.GzipFile = file
        if file.peek(2).startswith(b"\x1f\x8b"):
            self._content = gzip.GzipFile(fileobj=file)
        self._size = os.fstat(file.fileno()).st_size
        self._given = self._in_line = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._content.read(min(len(buffer), _BLOCK))
        buffer[: len(block)] = block
        self._given += len(block)
        line_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
        self._in_line = self._in_line + len(block) if line_end < 0 else len(block) - line_end
        if self._in_line > LONGEST_LINE:
            raise ChatbotError(f"{self._path} has a line of over {LONGEST_LINE >> 20} MB")
        taken = self._file.tell() if self._file.seekable() else self._given
        if self._given > _FREE_EXPANSION + MOST_EXPANSION * taken:
            raise ChatbotError(f"{self._path} unpacks to over {MOST_EXPANSION} times its size")
        self._report(taken, self._size)
        return len(block)


class Source:
    """`head` is the first block, for telling the format, and is in UTF-8 if the file is text at all.

    Reading still starts from the first byte.
    """

    def __init__(self, path: Path, stream: io.BufferedReader) -> None:
        self.path, self.bytes = path, stream
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self._start = stream.peek(_BLOCK)
        self.head = self._start.decode(self._start_as_text().encoding, "replace").encode()

    def _start_as_text(self) -> io.TextIOWrapper:
        return as_text(io.BufferedReader(io.BytesIO(self._start)))

    def lines(self) -> io.TextIOWrapper:
        return as_text(self.bytes)

    def head_lines(self) -> list[str]:
        is_cut = len(self._start) == _BLOCK
        lines = (
            io.StringIO(self.head.decode(), newline=None).readlines() if is_cut else [*self._start_as_text()]
        )
        if b"\0" in self.head:
            raise not_text(self.path)
        return lines[:-1] if is_cut else lines


@contextlib.contextmanager
def opened(path: Path, report: Report = lambda done, total: None) -> Iterator[Source]:
    try:
        with path.open("rb") as file:
            yield Source(path, io.BufferedReader(_Metered(path, file, report), _BLOCK))
    except UnicodeError as error:
        raise not_text(path) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ChatbotError(f"{path} is a damaged or unfinished gzip file") from error
    except OSError as error:
        raise ChatbotError(f"Cannot read {path}: {error.strerror}") from error
