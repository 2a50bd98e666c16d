"""Opens the user's notes, exports and scenarios, plain or gzipped."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from chatbot.errors import ChatbotError
from chatbot.text.cleaning import check_length
from chatbot.text.decoding import as_text, not_text

MOST_FILE_CHARACTERS = 50_000_000


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_of(path: Path) -> str:
    """The suffix that says what the file holds: ".md" for "Notes.MD.gz"."""
    return Path(path.stem if is_gzipped(path) else path).suffix.lower()


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Its read errors name the file."""
    try:
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as file:
            yield as_text(io.BufferedReader(file))
    except UnicodeError:
        raise not_text(path) from None
    except (OSError, EOFError, zlib.error) as error:
        raise ChatbotError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def read_text(path: Path) -> str:
    with open_text(path) as file:
        text = file.read(MOST_FILE_CHARACTERS + 1)
    check_length(text, MOST_FILE_CHARACTERS, str(path))
    if "\0" in text:
        raise not_text(path)
    return text
