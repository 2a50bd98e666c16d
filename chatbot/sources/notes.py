"""Finds the user's notes and reads them as plain text."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from chatbot.errors import ChatbotError
from chatbot.text.files import format_of, read_text
from chatbot.text.unwrapping import unwrap

if TYPE_CHECKING:
    from markdown_it.token import Token

MARKDOWN = {".md", ".markdown"}
_NOTES = MARKDOWN | {".txt", ".text"}
TABLES = {".csv", ".tsv", ".xlsx", ".ods"}
_DOCUMENTS = {".doc", ".docx", ".odt", ".pdf", ".rtf", ".htm", ".html", ".xml", ".json"}
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n((?:[\w -][^\n]*\n){1,100}?)---[ \t]*\n")
_PASSAGE_CHARACTERS = 100_000


def gather(paths: Sequence[Path]) -> tuple[list[Path], int]:
    """The files named and the notes in the folders named, and how many other files those folders hold."""
    files: list[Path] = []
    others = 0
    for path in paths:
        if path.is_dir():
            inside = list(_visible_files(path))
            notes = [file for file in inside if file.suffix.lower() in _NOTES]
            if not notes:
                raise ChatbotError(f"{path} holds no .txt or .md file")
            files += sorted(notes, key=_natural_order)
            others += len(inside) - len(notes)
        elif path.is_file():
            files.append(path)
        else:
            raise ChatbotError(f"{path} is not a plain file" if path.exists() else f"{path} does not exist")
    return files, others


def _visible_files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from filter(Path.is_file, (Path(parent, name) for name in names if not name.startswith(".")))


def _natural_order(path: Path) -> list[str]:
    """Later files count as told later, so "day 2" must come before "day 10"."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part.casefold()) for part in path.parts]


def passages(path: Path) -> list[str]:
    """A file's text in pieces of whole paragraphs."""
    suffix = format_of(path)
    if suffix in TABLES:
        raise ChatbotError(f"{path} is a table, not notes; add it with `chatbot knowledge add`")
    if suffix in _DOCUMENTS:
        raise ChatbotError(f"{path} is not text, Markdown or an export; save it as plain text")
    text = read_text(path)
    if suffix in MARKDOWN:
        text = "\n\n".join(_markdown_blocks(text.replace("\xa0", " ")))
    pieces, start = [], 0
    while start < len(text):
        least = start + _PASSAGE_CHARACTERS
        breaks = (text.find("\n\n", least, least + _PASSAGE_CHARACTERS), text.find("\n", least), len(text))
        stop = next(found for found in breaks if found >= 0)
        pieces.append(text[start:stop])
        start = stop
    return pieces


def _markdown_blocks(text: str) -> Iterator[str]:
    """Headings, paragraphs, list items, table rows and lines of code, without their markup."""
    from markdown_it import MarkdownIt

    blocks = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).enable("table").disable("inline")
    spans = MarkdownIt("commonmark", {"html": False})
    references: dict[str, object] = {}

    def plain(source: str) -> str:
        # Wrapping shows in the lengths of the lines as they were typed, markup and all.
        return _plain(spans.parseInline(unwrap(source), references)[0].children or [])

    headers: list[str] = []
    row: list[str] | None = None
    for token in blocks.parse(_FRONT_MATTER.sub(r"\1\n", text), references):
        if token.type == "inline" and row is not None:
            row.append(plain(token.content))
        elif token.type == "inline":
            yield plain(token.content)
        elif token.type in {"fence", "code_block"}:
            yield from token.content.splitlines()
        elif token.type == "table_open":
            headers = []
        elif token.type == "tr_open":
            row = []
        elif token.type == "tr_close" and row is not None:
            if headers:
                cells = zip(headers, row, strict=False)
                yield ", ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
            headers, row = headers or row, None


def _plain(inline: Sequence["Token"]) -> str:
    pieces, address = [], ""
    for token in inline:
        if token.type == "link_open":
            address = "" if token.info == "auto" else f" ({token.attrs['href']})"
        elif token.type == "link_close":
            pieces.append(address)
        else:
            pieces.append("\n\n" if token.type.endswith("break") else token.content)
    return "".join(pieces)
