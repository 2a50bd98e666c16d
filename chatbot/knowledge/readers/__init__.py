"""Tells a source's format and hands it to that format's reader."""

import re
from pathlib import Path

from chatbot.errors import ChatbotError
from chatbot.knowledge.builder import PackBuilder
from chatbot.knowledge.readers import conceptnet, delimited, ntriples, reverb, wordnet
from chatbot.knowledge.readers.source import Source, opened
from chatbot.results import Progress

_READERS = {
    "triples": delimited.read_triples,
    "table": delimited.read_table,
    "ntriples": ntriples.read,
    "conceptnet": conceptnet.read,
    "reverb": reverb.read,
    "wordnet": wordnet.read,
}
_NTRIPLE = re.compile(r"^\s*(<[^\s<>]+>|_:\S+)\s*<[^\s<>]+>\s*[<\"_].*\.\s*$", re.MULTILINE)
_REVERB_ROW = re.compile(r"\d+(\t[^\t\n]+){6}\t\d+\t[\d.E-]+\t[^\t\n]*\n")
_UNREAD = {".xlsx", ".xls", ".ods", ".numbers", ".json", ".jsonl", ".ttl", ".zip", ".bz2", ".pdf", ".docx"}


def read_source(
    path: Path, form: str | None, builder: PackBuilder, progress: Progress, encoding: str | None
) -> str:
    """Returns the name of the format that the source was read as."""
    if form is not None and form not in _READERS:
        raise ChatbotError(f"There is no format called {form!r}; the formats are: {', '.join(_READERS)}")
    if path.is_dir():
        wordnet.add_synsets(wordnet.read_folder(path), builder)
        return "wordnet"
    with opened(path, progress, encoding) as source:
        form = form or _recognise(source)
        _READERS[form](source, builder)
    return form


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
