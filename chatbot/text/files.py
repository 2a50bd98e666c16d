"""Opens the user's files, plain or gzipped, to be read whole or as a stream."""

import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from chatbot.errors import ChatbotError
from chatbot.text.cleaning import check_length
from chatbot.text.decoding import BLOCK_BYTES, UTF_8, as_text, guess_encoding, not_text

MOST_FILE_CHARACTERS = 50_000_000
MOST_EXPANSION = 200
_FREE_EXPANSION = 32 << 20
_GZIP_START = b"\x1f\x8b"

# Told how many bytes of the file are read, and how many it has.
OnRead = Callable[[int, int], None]


class Decoded(NamedTuple):
    text: str
    encoding: str


def is_gzipped(path: Path) -> bool:
    """By its name. Opening goes by the first bytes."""
    return path.suffix.lower() == ".gz"


def format_of(path: Path) -> str:
    """The suffix that says what the file holds: ".md" for "Notes.MD.gz"."""
    return Path(path.stem if is_gzipped(path) else path).suffix.lower()


class _Unpacked(io.RawIOBase):
    """A file's content, within the limits on a line and on a gzip's expansion."""

    def __init__(
        self, path: Path, file: io.BufferedReader, progress: OnRead | None, longest_line: int | None
    ) -> None:
        self._path, self._file, self._progress, self._longest_line = path, file, progress, longest_line
        self._content = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_START) else file
        self._size = os.fstat(file.fileno()).st_size
        self._given = self._in_line = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._content.read(min(len(buffer), BLOCK_BYTES))
        buffer[: len(block)] = block
        self._given += len(block)
        if self._longest_line:
            line_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
            self._in_line = self._in_line + len(block) if line_end < 0 else len(block) - line_end
            if self._in_line > self._longest_line:
                raise ChatbotError(f"{self._path} has a line of over {self._longest_line >> 20} MB")
        taken = self._file.tell() if self._file.seekable() else self._given
        if self._given > _FREE_EXPANSION + MOST_EXPANSION * taken:
            raise ChatbotError(f"{self._path} unpacks to over {MOST_EXPANSION} times its size")
        if self._progress:
            self._progress(taken, self._size)
        return len(block)


@contextmanager
def open_bytes(
    path: Path, progress: OnRead | None = None, longest_line: int | None = None
) -> Iterator[io.BufferedReader]:
    """`peek` gives a whole block. Errors in reading or decoding name the file."""
    try:
        with path.open("rb") as file:
            yield io.BufferedReader(_Unpacked(path, file, progress, longest_line), BLOCK_BYTES)
    except UnicodeError:
        raise not_text(path) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ChatbotError(f"{path} is a damaged or unfinished gzip file") from None
    except OSError as error:
        raise ChatbotError(f"cannot read {path}: {error.strerror or error}") from None


def encoding_of(path: Path, longest_line: int | None = None) -> str | None:
    """None for a pipe, which can be read only once: `as_text` then guesses from its first block."""
    if not path.is_file():
        return None
    with open_bytes(path, longest_line=longest_line) as stream:
        return guess_encoding(stream)


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, progress: OnRead | None = None, longest_line: int | None = None
) -> Iterator[io.TextIOWrapper]:
    """The stream's `encoding` is the one given, or else the one guessed."""
    with open_bytes(path, progress, longest_line) as stream:
        try:
            yield as_text(stream, encoding or encoding_of(path, longest_line))
        except UnicodeError:
            raise not_text(path, encoding) from None


def decode_file(path: Path, encoding: str | None = None) -> Decoded:
    with open_text(path, encoding) as file:
        text = file.read(MOST_FILE_CHARACTERS + 1)
    check_length(text, MOST_FILE_CHARACTERS, str(path))
    if "\0" in text:
        raise not_text(path)
    return Decoded(text, UTF_8 if file.encoding == "utf-8-sig" else file.encoding)


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode_file(path, encoding).text
