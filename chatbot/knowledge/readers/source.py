"""A file of knowledge that is being read, with its first block at hand for telling its format."""

import contextlib
import io
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from chatbot.results import Progress
from chatbot.text.decoding import BLOCK_BYTES, as_text, not_text
from chatbot.text.files import encoding_of, format_of, open_bytes

LONGEST_LINE = 4 << 20


class Source:
    """Looking at `start` or `head_lines` consumes nothing: reading still begins at the first byte."""

    def __init__(self, path: Path, stream: io.BufferedReader, encoding: str | None) -> None:
        self.path, self.bytes, self._encoding = path, stream, encoding
        self.suffix = format_of(path)
        self.start = stream.peek(BLOCK_BYTES)

    @cached_property
    def encoding(self) -> str:
        return self._encoding or encoding_of(self.path, LONGEST_LINE) or self._start_as_text(None).encoding

    @cached_property
    def head(self) -> str:
        """The first block as text, whose last character may be cut."""
        text = self._start_as_text(self.encoding)
        text.reconfigure(errors="replace")
        return text.read()

    def lines(self) -> io.TextIOWrapper:
        return as_text(self.bytes, self.encoding)

    def head_lines(self) -> list[str]:
        if "\0" in self.head:
            raise not_text(self.path)
        lines = io.StringIO(self.head).readlines()
        return lines[:-1] if len(self.start) == BLOCK_BYTES else lines

    def _start_as_text(self, encoding: str | None) -> io.TextIOWrapper:
        return as_text(io.BufferedReader(io.BytesIO(self.start), BLOCK_BYTES), encoding)


@contextlib.contextmanager
def opened(path: Path, progress: Progress | None = None, encoding: str | None = None) -> Iterator[Source]:
    with open_bytes(path, progress, LONGEST_LINE) as stream:
        yield Source(path, stream, encoding)
