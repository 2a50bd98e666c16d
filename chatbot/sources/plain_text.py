"""Reads a text file's headings, labels, lists and indentation. Nothing inside a line is markup."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from chatbot.sources.note_dates import is_date
from chatbot.sources.passages import LONGEST_PART, NoteLine, Outline, split_task, tidy, with_answers
from chatbot.text.unwrapping import unwrap

_HEADING = re.compile(r"(#{1,6}) +(?=[A-Z\d])([^:]*)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_DATE_LEVEL = 7
_DEEPEST = 20


class _Typed(NamedTuple):
    line: NoteLine
    indent: int
    is_item: bool

    @property
    def depth(self) -> float:
        """A bullet is under a plain line of the same indent."""
        return self.indent + self.is_item / 2


def read_plain_text(text: str, outline: Outline) -> None:
    label: _Typed | None = None
    for is_blank, lines in groupby(_lines(text), key=lambda typed: not typed.line.text):
        if is_blank:
            continue
        block = list(lines)
        if label and (block[0].depth > label.depth):
            block.insert(0, label)
        elif label:
            outline.add(label.line)
        # A blank line may stand between a label and its list.
        label = block.pop() if block[-1].line.text.endswith(":") and not _heading(block[-1:], 0) else None
        _read_block(block, outline)
    if label:
        outline.add(label.line)


def _lines(text: str) -> Iterator[_Typed]:
    start, number = 0, 1
    for unwrapped in unwrap(text).split("\n"):
        typed = text[start : start + len(unwrapped)]
        margin = len(typed) - len(typed.lstrip())
        is_item = len(unwrapped) - len(unwrapped.lstrip()) > margin and typed[margin].isprintable()
        words, state = split_task(tidy(unwrapped))
        indent = len(typed[:margin].expandtabs(4))
        yield _Typed(NoteLine(words, number, state=state), indent, is_item or bool(state))
        start += len(unwrapped) + 1
        number += typed.count("\n") + 1


def _heading(block: list[_Typed], at: int) -> tuple[NoteLine, int] | None:
    line = block[at].line
    if block[at].is_item or len(line.text) > LONGEST_PART:
        return None
    if found := _HEADING.fullmatch(line.text):
        return replace(line, text=found[2]), len(found[1])
    after = block[at + 1].line.text if at + 1 < len(block) else ""
    if at == 0 and _UNDERLINE.fullmatch(after) and not line.text.endswith("."):
        return line, 1 if after[0] == "=" else 2
    return (line, _DATE_LEVEL) if at == 0 and is_date(line.text) else None


def _read_block(block: list[_Typed], outline: Outline) -> None:
    if not any(typed.is_item or _heading(block, at) for at, typed in enumerate(block)):
        by_number = {typed.line.number: typed for typed in block}
        lines = with_answers([typed.line for typed in block])
        block = [by_number[line.number]._replace(line=line) for line in lines]
    # For each open parent, the least depth of the lines under it.
    depths: list[float] = []
    for at, typed in enumerate(block):
        heading = _heading(block, at)
        after = block[at + 1] if at + 1 < len(block) else None
        is_label = typed.line.text.endswith(":") and not typed.is_item
        while depths and (heading or typed.depth < depths[-1] or (is_label and typed.depth == depths[-1])):
            depths.pop()
            outline.close_parent()
        if heading:
            outline.heading(*heading)
        elif after and len(depths) < _DEEPEST and _is_parent(typed, after):
            depths.append(typed.depth + (after.depth > typed.depth) / 2)
            outline.open_parent(typed.line, typed.is_item)
        else:
            outline.add(typed.line, typed.is_item)
    for _ in depths:
        outline.close_parent()


def _is_parent(typed: _Typed, after: _Typed) -> bool:
    if typed.line.text.endswith(":") and not typed.is_item:
        return after.depth >= typed.depth
    return after.depth > typed.depth and (typed.is_item or not typed.line.text.endswith((".", "!")))
