"""Reads ReVerb's extractions: an id, the triple as found, the triple normalised, counts and addresses."""

from chatbot.knowledge.builder import PackBuilder
from chatbot.knowledge.readers.source import Source

_COLUMNS = 10


def read(source: Source, builder: PackBuilder) -> None:
    for line, text in enumerate(source.lines(), 1):
        cells = text.split("\t", _COLUMNS)
        triple = [cell.strip() for cell in cells[1:4]]
        if len(cells) == _COLUMNS and all(triple):
            builder.add(*triple)
        elif text.strip():
            builder.skip(line, f"is not an extraction of {_COLUMNS} cells")
