"""Lays text out in wrapped columns. The user's words enter only as literal `Content`, never as markup."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from textual.content import Content

from chatbot.answering.proposal import Support
from chatbot.results import Answer, Fact
from chatbot.text.cleaning import one_line
from chatbot.ui.themes import MUTED, RULE

NOTHING = Content("")
_LONGEST_SHOWN = 500
_NARROWEST_FOR_COLUMNS = 60


@dataclass(frozen=True, eq=False)
class Target:
    """Something that the cursor can rest on, and what an action finds there."""

    text: str
    fact: int | None = None
    line: int | None = None
    answer: Answer | None = None
    has_note: bool = False


def target_of(fact: Fact | Support, answer: Answer | None = None) -> Target:
    is_own = isinstance(fact, Fact) or fact.source == "story"
    return Target(
        fact.text, fact.id if is_own else None, answer=answer, has_note=is_own and bool(fact.origin)
    )


@dataclass(frozen=True)
class Cell:
    """A paragraph that hangs from its `lead`, then a line of `details`. The `note` ends the last line."""

    text: Content = NOTHING
    lead: Content = NOTHING
    note: Content = NOTHING
    target: Target | None = None
    details: Content = NOTHING


class CellLine(NamedTuple):
    """A cell's part of one line. Its first column is left free for the cursor."""

    content: Content
    target: Target | None


@dataclass
class Block:
    """The lines of one item of a list, and its targets in reading order."""

    width: int
    lines: list[list[CellLine]] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)

    def add(self, *cells: Cell) -> None:
        self.lines += ([part] for part in self._column(cells, self.width))

    def add_beside(self, left: Sequence[Cell], right: Sequence[Cell]) -> None:
        if self.width < _NARROWEST_FOR_COLUMNS:
            self.add(*left, *right)
            return
        width = self.width * 42 // 100
        rule, blank = CellLine(Content.styled("│", RULE), None), CellLine(Content(" " * width), None)
        columns = self._column(left, width), self._column(right, self.width - width - 1)
        self.lines += ([first, rule, second] for first, second in zip_longest(*columns, fillvalue=blank))

    def _column(self, cells: Iterable[Cell], width: int) -> list[CellLine]:
        parts: list[CellLine] = []
        for cell in cells:
            self.targets += [cell.target] if cell.target else []
            parts += (CellLine(line.pad(1, 1), cell.target) for line in _wrapped(cell, width - 2))
        return parts


def _wrapped(cell: Cell, width: int) -> list[Content]:
    indent, note = cell.lead.cell_length, cell.note
    room = max(width - indent, 2)
    lines = [
        line
        for text in ([cell.text, cell.details] if cell.details else [cell.text])
        for line in ([text] if text.cell_length <= room else map(Content.rstrip, text.wrap(room)))
    ]
    if note:
        if lines[-1].cell_length + 2 + note.cell_length > room:
            lines.append(NOTHING)
        lines[-1] += " " * (room - lines[-1].cell_length - note.cell_length) + note
    leads = [cell.lead, *[Content(" " * indent)] * len(lines)]
    return [(lead + line).truncate(max(width, 1), pad=True) for lead, line in zip(leads, lines, strict=False)]


def literal(text: str, style: str = "", most: int = _LONGEST_SHOWN) -> Content:
    """Any text as one literal, printable paragraph of bounded length."""
    shown = one_line(text[:most]) + ("…" if len(text) > most else "")
    return Content(shown).stylize(style)


def muted(text: str) -> Content:
    return Content(text).stylize(MUTED)


def bar(share: float, cells: int, colour: str) -> Content:
    full = round(cells * min(max(share, 0), 1))
    return Content.assemble(("━" * full, colour), ("─" * (cells - full), RULE))
