"""Reads a note, a document or a chat log into passages, and says which files are notes."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from chatbot.errors import ChatbotError
from chatbot.sources.chat_logs import read_chat_log
from chatbot.sources.note_dates import file_date, find_date
from chatbot.sources.passages import Note, Outline, Passage, shorten, tidy
from chatbot.sources.plain_text import read_plain_text
from chatbot.text.decoding import UTF_8
from chatbot.text.files import decode_file, format_of, is_gzipped, read_text
from chatbot.text.unwrapping import unwrap

if TYPE_CHECKING:
    from markdown_it.token import Token

MARKDOWN = {".md", ".markdown"}
TABLES = {".csv", ".tsv", ".xlsx", ".ods"}
_HTML = {".htm", ".html"}
DOCUMENTS = _HTML | {".docx", ".pdf"}
_NOTES = MARKDOWN | DOCUMENTS | {".txt", ".text"}
_UNREAD = {".doc", ".odt", ".rtf", ".xml", ".json"}
_LEFT_OUT = re.compile(
    r"\.(?!\.?$).*|~\$.*|[\d_ .-]*templates?|_?trash|recently deleted"
    r"|\$recycle\.bin|__macosx|node_modules|@eadir",
    re.IGNORECASE,
)
# Notion ends a name with the page's id.
_NAME_ENDING = re.compile(r"(?: [\da-f]{32}|\.excalidraw)$")
_DATE_KEYS = ("date", "created", "date created", "date_created", "created_at")


def is_note(path: Path) -> bool:
    """Whether a file in a folder is read."""
    return path.suffix.lower() in _NOTES


def is_left_out(path: Path) -> bool:
    """Whether it is hidden, holds templates or is an app's own. The folders above it are not judged."""
    if path.name == "logseq":
        return any((path / name).exists() for name in ("config.edn", "bak", "version-files"))
    return bool(_LEFT_OUT.fullmatch(path.name))


def read_note(path: Path, encoding: str | None = None) -> Note:
    """Raises a `ChatbotError` that names the file if it cannot be read."""
    suffix = format_of(path)
    if suffix in TABLES:
        raise ChatbotError(f"{path} is a table, not notes; add it with `chatbot knowledge add`")
    if suffix in _UNREAD:
        raise ChatbotError(f"{path} is in a format that is not read; save it as .docx or plain text")
    text, encoding = ("", UTF_8) if suffix in DOCUMENTS - _HTML else decode_file(path, encoding)
    try:
        if suffix in DOCUMENTS:
            passages = [replace(passage, line=0) for passage in _read_document(path, text)]
        elif (messages := read_chat_log(text, file_date(path))) is not None:
            return Note(encoding, tuple(messages), is_log=True)
        else:
            passages = _read_markdown(path, text) if suffix in MARKDOWN else _read_text(path, text)
    except ChatbotError as error:
        raise error if str(path) in str(error) else ChatbotError(f"{path}: {error}") from None
    return Note(encoding, tuple(passages))


def _read_document(path: Path, html: str) -> list[Passage]:
    from chatbot.sources import documents

    if format_of(path) == ".pdf":
        return _read_text(path, documents.pdf_as_text(path))
    if format_of(path) == ".docx":
        return _read_markdown(path, documents.word_as_markdown(path))
    return _read_markdown(path, *documents.html_as_markdown(html))


def _read_text(path: Path, text: str) -> list[Passage]:
    outline = Outline(shorten(_file_name(path)), file_date(path))
    read_plain_text(text, outline)
    return outline.finish()


def _read_markdown(path: Path, text: str, title: str = "") -> list[Passage]:
    from chatbot.sources.markdown import Markdown

    note = Markdown(text)
    properties = note.properties()
    name = _joined(_file_name(path), tidy(title) or properties.get("title", ""))
    heading, is_top = note.first_heading()
    if is_top and _words(name) <= _words(heading):
        name = heading
    name = shorten(name)
    repeats_name = bool(heading) and _words(heading) <= _words(name)
    aliases = properties.get("aliases") or properties.get("alias", "")
    has_aliases = not _words(aliases) <= _words(name)
    outline = Outline(f"{name} ({shorten(aliases)})" if has_aliases else name, _date(path, name, properties))
    note.read(outline, name, repeats_name)
    return outline.finish()


def _file_name(path: Path) -> str:
    stem = Path(path.stem).stem if is_gzipped(path) else path.stem
    stem = path.absolute().parent.name if stem.lower() in {"index", "_index"} else stem
    # A name on disk need not be valid Unicode.
    stem = _NAME_ENDING.sub("", stem.encode(errors="replace").decode())
    return tidy(re.sub(r"(?<=\d)_(?=\d)", "-", stem).replace("_", " "))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub("['’]", "", text.casefold())))


def _joined(file_name: str, title: str) -> str:
    if _words(file_name) <= _words(title):
        return title
    return file_name if _words(title) <= _words(file_name) else f"{file_name} {title}"


def _date(path: Path, name: str, properties: dict[str, str]) -> datetime | None:
    texts = (name, *(properties.get(key, "") for key in _DATE_KEYS))
    return file_date(path) or next(filter(None, map(find_date, texts)), None)


_DOCUMENTS = DOCUMENTS | _UNREAD
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n((?:[\w -][^\n]*\n){1,100}?)---[ \t]*\n")
_PASSAGE_CHARACTERS = 100_000


def gather(paths: Sequence[Path]) -> tuple[list[Path], int]:
    """The files named and the notes in the folders named, and how many other files those folders hold."""
    files: list[Path] = []
    others = 0
    for path in paths:
        if path.is_dir():
            inside = list(_visible_files(path))
            notes = [file for file in inside if file.suffix.lower() in _NOTES - DOCUMENTS]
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
