"""Cuts a note's passages into the statements that become facts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from chatbot.text.cleaning import as_fact

if TYPE_CHECKING:
    from chatbot.segmenter.network import Segment
    from chatbot.sources.passages import Passage

Cut = Callable[[str], list["Segment"]]


class Statement(NamedTuple):
    """A fact as a file has it. Only some files give it a date, and only an export gives it an origin."""

    text: str
    told: datetime | None = None
    context: tuple[str, ...] = ()
    line: int | None = None
    origin: str | None = None


def statements_of(passage: Passage, cut: Cut) -> Iterator[Statement]:
    for text in [passage.text] if passage.whole else _sentences(passage.text, cut):
        yield Statement(as_fact(text), passage.told, passage.context, passage.line or None)


def _sentences(text: str, cut: Cut) -> Iterator[str]:
    """Every segment is kept, since nobody is there to keep a misjudged one. A question takes the next."""
    start, segments = 0, cut(text)
    for at, segment in enumerate(segments):
        following = segments[at + 1] if at + 1 < len(segments) else None
        if following and "?" in segment.text[-3:] and "?" not in following.text[-3:]:
            continue
        stop = following.start if following else len(text)
        if any(map(str.isalnum, sentence := text[start:stop])):
            yield sentence
        start = stop
    if not segments and any(map(str.isalnum, text)):
        yield text
