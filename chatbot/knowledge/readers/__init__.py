"""Tells a source's format and hands it to that format's reader."""

import re
from pathlib import Path
from typing import NamedTuple

from chatbot.errors import ChatbotError
from chatbot.knowledge.builder import PackBuilder
from chatbot.knowledge.library import WORKBOOKS
from chatbot.knowledge.readers import conceptnet, delimited, ntriples, reverb, wordnet, workbook
from chatbot.knowledge.readers.rows import SheetReader
from chatbot.knowledge.readers.source import Source, opened
from chatbot.results import Progress
from chatbot.text.files import format_of

_READERS = {
    "triples": delimited.read_triples,
    "ntriples": ntriples.read,
    "conceptnet": conceptnet.read,
    "reverb": reverb.read,
    "wordnet": wordnet.read,
}
_FORMATS = ("table", *_READERS)
_NTRIPLE = re.compile(r"^\s*(<[^\s<>]+>|_:\S+)\s*<[^\s<>]+>\s*[<\"_].*\.\s*$", re.MULTILINE)
_REVERB_ROW = re.compile(r"\d+(\t[^\t\n]+){6}\t\d+\t[\d.E-]+\t[^\t\n]*\n")
_UNREAD = {".numbers", ".json", ".jsonl", ".ttl", ".zip", ".bz2", ".pdf", ".docx"}


class Read(NamedTuple):
    """The format that a source was read as. A table's rows are in `sheets`; facts go to the builder."""

    form: str
    sheets: dict[str, SheetReader]
    encoding: str | None = None


def read_source(
    path: Path, form: str | None, builder: PackBuilder, progress: Progress, encoding: str | None
) -> Read:
    if form is not None and form not in _FORMATS:
        raise ChatbotError(f"There is no format called {form!r}; the formats are: {', '.join(_FORMATS)}")
    if path.is_dir():
        wordnet.add_synsets(wordnet.read_folder(path), builder)
        return Read("wordnet", {})
    if format_of(path) in WORKBOOKS:
        return Read("table", workbook.read(path, builder))
    with opened(path, progress, encoding) as source:
        form, sheets = form or _recognise(source), {}
        if form == "table":
            sheets[""] = delimited.read_table(source, builder)
        else:
            _READERS[form](source, builder)
        return Read(form, sheets, None if form == "wordnet" else source.encoding)


def _recognise(source: Source) -> str:
    if source.suffix in _UNREAD:
        raise ChatbotError(f"{source.path}: {source.suffix} files are not read; save it as CSV or TSV")
    if source.suffix == ".xml" or wordnet.is_archive(source) or "<LexicalResource" in source.head:
        return "wordnet"
    if source.head.startswith("/a/[/r/"):
        return "conceptnet"
    if source.suffix == ".nt" or _NTRIPLE.search(source.head[:4096]):
        return "ntriples"
    if _REVERB_ROW.match(source.head):
        return "reverb"
    return delimited.recognise(source)
