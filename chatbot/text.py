"""Reads the user's text and readies it for the segmenter, for which every line break is a cut."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import TextIO

from chatbot.errors import ChatbotError

MOST_MESSAGE_CHARACTERS = 10_000_000
MOST_FILE_CHARACTERS = 50_000_000
MOST_FACT_CHARACTERS = 100_000

_LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
# Terminal escape sequences, other controls, no-break spaces, byte-order marks and direction overrides.
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-?]{0,40}[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"
    r"|[\x00-\x09\x0b-\x1f\x7f-\xa0\u202a-\u202e\u2066-\u2069\ufeff]"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_BULLET = re.compile(r" *[-*+•◦▪–] +(?=\S)")
_NUMBERED = re.compile(r" *\d{1,3}[.)] +(?=\S)")
_ENDS_SENTENCE = re.compile(r"[.!?…:;][\"'”’)\]_*]{0,3}$|[a-z]{3}[.!?][\"”]? +[\"“]?[A-Z]")
_DANGLING = re.compile(r"(?:,|(?<!\S)(?:a|an|the|and|or|but|of|my|our|your|their|its|Dr\.|Mrs?\.|Ms\.))$")
_NARROWEST_WRAP, _USUAL_WRAP, _WIDEST_WRAP = 20, 60, 130


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_of(path: Path) -> str:
    """The suffix that says what the file holds: ".md" for "Notes.MD.gz"."""
    return Path(path.stem if is_gzipped(path) else path).suffix.lower()


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """A UTF-8 file, gzipped or not, whose read errors name the file."""
    opener = gzip.open if is_gzipped(path) else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise ChatbotError(f"{path} is not UTF-8 text; save it with the encoding UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise ChatbotError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def read_text(path: Path) -> str:
    with open_text(path) as file:
        text = file.read(MOST_FILE_CHARACTERS + 1)
    check_length(text, MOST_FILE_CHARACTERS, str(path))
    if "\0" in text:
        raise ChatbotError(f"{path} is not UTF-8 text; save it with the encoding UTF-8")
    return text


def check_length(text: str, most: int, what: str) -> None:
    if len(text) > most:
        raise ChatbotError(f"{what} is longer than the limit of {most:,} characters; divide it")


def check_encoding(text: str) -> None:
    if _SURROGATE.search(text):
        raise ChatbotError("the text is not valid UTF-8")


def printable(text: str) -> str:
    """Blanks what could drive a terminal. Every other character keeps its offset."""
    text = _LINE_BREAK.sub(lambda found: "\n".rjust(len(found[0])), text)
    return _UNPRINTABLE.sub(lambda found: " " * len(found[0]), text)


def one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(printable(text).split())


def as_fact(text: str) -> str:
    """The text as one storable fact."""
    check_length(text, MOST_FACT_CHARACTERS, f"the fact that begins {text[:30]!r}")
    check_encoding(text)
    if not (fact := one_line(text).strip()):
        raise ChatbotError("the fact is empty")
    return fact


def unwrap(text: str) -> str:
    """Joins hard-wrapped lines and blanks list markers. Every other character keeps its offset."""
    lines = printable(text).split("\n")
    if len(lines) == 1:
        return lines[0]
    is_numbered = sum(bool(_NUMBERED.match(line)) for line in lines) > 1
    blocks: list[list[str]] = []
    in_item: list[bool] = []
    for line in lines:
        marker = _BULLET.match(line) or (_NUMBERED.match(line) if is_numbered else None)
        if marker or not blocks or not line.strip() or not blocks[-1][-1].strip():
            blocks.append([])
            in_item.append(bool(marker))
        blocks[-1].append(line[marker.end() :].rjust(len(line)) if marker else line)
    return "\n".join(map(_unwrap_block, blocks, in_item))


def _unwrap_block(block: list[str], in_item: bool) -> str:
    """Notes are often one to a line with no full stop, so a line is joined only on a sign of wrapping."""
    if len(block) == 1:
        return block[0]
    lines = [line.rstrip() for line in block]
    width = max(map(len, lines))
    # A wrapped line has no room left for the next word.
    needed = [len(line) + 1 + len(after.split(None, 1)[0]) for line, after in pairwise(lines)]
    is_full = [_NARROWEST_WRAP <= width <= _WIDEST_WRAP and room > 0.85 * width for room in needed]
    is_even = len(lines) > 3 and min(needed) > width >= _USUAL_WRAP
    joined = [block[-1]]
    in_prose = False
    for at in reversed(range(len(needed))):
        line, after = lines[at : at + 2]
        # Full lines are prose if they lead up to the end of a sentence.
        in_prose = is_full[at] and (in_prose or bool(_ENDS_SENTENCE.search(after)))
        fits_a_wrap = width >= _USUAL_WRAP or needed[at] > width >= 40 or after.lstrip()[0].islower()
        wraps = (
            is_even
            or (in_prose and fits_a_wrap)
            or (in_item and after.startswith(" "))
            or bool(_DANGLING.search(line[-8:]))
        )
        joined += [" " if wraps else "\n", block[at]]
    return "".join(reversed(joined))
