"""Reads a note, a document or a chat log into passages, and says which files are notes."""

import re
import unicodedata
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
from chatbot.text.files import decode_file, format_of, is_gzipped

if TYPE_CHECKING:
    pass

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
    stem = unicodedata.normalize("NFC", stem)  # macOS stores an accent as a separate mark.
    return tidy(re.sub(r"(?<=\d)_(?=\d)", "-", stem).replace("_", " "))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub("['’]", "", unicodedata.normalize("NFC", text).casefold())))


def _joined(file_name: str, title: str) -> str:
    if _words(file_name) <= _words(title):
        return title
    return file_name if _words(title) <= _words(file_name) else f"{file_name} {title}"


def _date(path: Path, name: str, properties: dict[str, str]) -> datetime | None:
    texts = (name, *(properties.get(key, "") for key in _DATE_KEYS))
    return file_date(path) or next(filter(None, map(find_date, texts)), None)
