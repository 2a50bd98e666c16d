"""Reads the blocks of a Markdown note, with the additions of Obsidian and Logseq, into an outline."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import zip_longest
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.tree import SyntaxTreeNode as Node

from chatbot.errors import ChatbotError
from chatbot.sources.front_matter import Property, split_front_matter
from chatbot.sources.hidden_text import without_hidden_text
from chatbot.sources.inline_markup import Parser, visible, visible_lines
from chatbot.sources.note_dates import is_date
from chatbot.sources.passages import LONGEST_PART, NoteLine, Outline, split_task, tidy, with_answers
from chatbot.text.unwrapping import USUAL_WRAP, unwrap

_DEEPEST = 50
_FIELD = re.compile(r"([^\W\d][\w /-]{0,40})::(?: +|$)")
_CALLOUT = re.compile(r"\[!([\w-]+)\][+-]? *")
_BOLD_LINE = re.compile(r"\*\*[^*\n]+(?<![.!])\*\*:?")
_TITLE = re.compile(r"(?:[^\s:]+ ){0,5}[^\s:]+(?<![.!])")
_CELL = re.compile(r"((?:\\.|\[\[[^\[\]]*\]\]|`[^`]*`|[^|])*+)\|")
_LISTS = {"bullet_list", "ordered_list"}
_BOLD_LEVEL = 7
# Apps show a drawing or search results in place of these.
_UNSHOWN_CODE = {"compressed-json", "dataview", "dataviewjs", "query", "tasks"}
_APP_SETTINGS = re.compile(
    r"css-?class(?:es)?:.*|(?:excalidraw|kanban)-[\w-]+:.*|collapsed: (?:true|false)"
    r"|id: [\da-f-]{36}|logseq\..*"
)


@cache
def _parser() -> MarkdownIt:
    # Indentation in notes is rarely code, and HTML is handled within the line.
    options = {"maxNesting": 2 * _DEEPEST + 2, "inline_definitions": True}
    parser = Parser("commonmark", options).enable("table").disable(["inline", "code", "html_block"])
    parser.block.ruler.before("paragraph", "end_of_list", _ends_list, {"alt": ["paragraph"]})
    return parser


def _ends_list(state: StateBlock, line: int, end: int, is_probe: bool) -> bool:
    """CommonMark takes an unindented line for more of the bullet above. In notes it is mostly a new note."""
    if not is_probe or not state.blkIndent or state.sCount[line]:
        return False
    above = state.eMarks[line - 1] - state.bMarks[line - 1]
    return above < USUAL_WRAP or not state.src[state.bMarks[line]].islower()


class Markdown:
    """A parsed note. Its properties and first heading are known before it is read, since they name it."""

    def __init__(self, text: str) -> None:
        self._front_matter, text = split_front_matter(text)
        text = without_hidden_text(text.replace("\xa0", " "))
        self._source = text.split("\n")
        self._env: dict[str, Any] = {}
        tokens = _parser().parse(text, self._env)
        if any(token.level > 2 * _DEEPEST for token in tokens):
            raise ChatbotError(f"lists or quotations are nested over {_DEEPEST} deep")
        # "[Mara]: Thursday" is a note, not the address of a link.
        references = self._env.get("references", {}).items()
        self._env["references"] = {name: link for name, link in references if "/" in link["href"]}
        self._blocks = Node(tokens).children

    def properties(self) -> dict[str, str]:
        """The front matter and the `key:: value` lines at the top, by lower-case key."""
        properties = {key.lower(): value for key, value, _ in self._front_matter}
        if self._blocks and self._blocks[0].type == "paragraph":
            for line in _content(self._blocks[0]).split("\n"):
                if found := _FIELD.match(line):
                    properties[found[1].lower()] = visible(line[found.end() :], self._env)[0]
        return properties

    def first_heading(self) -> tuple[str, bool]:
        """The heading that the note starts with, and whether all the others are below it."""
        if not self._blocks or not _is_heading(first := self._blocks[0]):
            return "", False
        is_top = all(block.tag > first.tag for block in self._blocks[1:] if _is_heading(block))
        return self._one_line(first).text, is_top

    def read(self, outline: Outline, name: str, heading_repeats_name: bool) -> None:
        has_more = bool(self._blocks) or len(self._front_matter) > 1
        for each in self._front_matter:
            if not (each.key.lower() == "title" and each.value in name and has_more):
                _add_property(outline, each)
        blocks = self._blocks
        if heading_repeats_name:
            outline.heading(self._one_line(blocks[0]), int(blocks[0].tag[1]), repeats_name=True)
        self._read_blocks(blocks[heading_repeats_name:], outline, is_top=True)

    def _read_blocks(self, blocks: Sequence[Node], outline: Outline, is_top: bool = False) -> None:
        lead_in: NoteLine | None = None
        for block, after in zip_longest(blocks, blocks[1:]):
            if is_top and not lead_in and (level := self._heading_level(block, after)):
                outline.heading(self._one_line(block), level)
                continue
            parent, lead_in = lead_in, None
            with outline.under(parent):
                if block.type in {"paragraph", "heading"}:
                    lines = self._lines(block)
                    if not parent and lines and after and _leads_in(lines, block, after):
                        lead_in = lines.pop()
                    _add_lines(outline, lines)
                else:
                    self._read_block(block, outline)

    def _heading_level(self, block: Node, after: Node | None) -> int | None:
        if _is_heading(block):
            return int(block.tag[1])
        # People also head a section with a line in bold, or with a date alone.
        content = _content(block) if block.type == "paragraph" and after else ""
        is_bold = _BOLD_LINE.fullmatch(content) and ": " not in content
        return _BOLD_LEVEL if len(content) <= LONGEST_PART and (is_bold or is_date(content)) else None

    def _read_block(self, block: Node, outline: Outline) -> None:
        if block.type in _LISTS:
            self._read_list(block, outline)
        elif block.type == "blockquote":
            self._read_quotation(block.children, outline)
        elif block.type == "table":
            self._read_table(block, outline)
        elif block.type == "fence" and block.info.strip() not in _UNSHOWN_CODE:
            for number, code in enumerate([block.info, *block.content.split("\n")], _start(block)):
                if number > _start(block) or " " in code.strip():
                    outline.add(NoteLine(tidy(code), number, whole=True))
        elif block.type == "definition" and block.meta["url"] not in {"#", "<>", ""}:
            typed = " ".join(self._source[_start(block) - 1 : _end(block)])
            outline.add(NoteLine(tidy(typed), _start(block), whole=True))

    def _read_list(self, block: Node, outline: Outline) -> None:
        for count, item in enumerate(block.children, 1):
            blocks = item.children
            has_text = bool(blocks) and blocks[0].type in {"paragraph", "heading"}
            lines = self._lines(blocks[0], is_item=True) if has_text else []
            # The number in "2019. Moved to Leeds." does not count the items.
            if item.info and int(item.info) not in {1, count}:
                first = lines.pop(0) if lines else NoteLine("", _start(item))
                lines.insert(0, replace(first, text=f"{item.info}{item.markup} {first.text}".strip()))
            with outline.under(lines[0] if lines else None, is_item=True):
                _add_lines(outline, lines[1:])
                self._read_blocks(blocks[has_text:], outline)

    def _read_quotation(self, blocks: Sequence[Node], outline: Outline) -> None:
        found = _CALLOUT.match(_content(blocks[0])) if blocks and blocks[0].type == "paragraph" else None
        if not found:
            return self._read_blocks(blocks, outline)
        title, _, body = found.string[found.end() :].partition("\n")
        text, struck = visible(title or f"{found[1].capitalize()}:", self._env)
        with outline.under(NoteLine(text, _start(blocks[0]), struck)):
            _add_lines(outline, self._lines_of(body, _start(blocks[0]) + 1))
            return self._read_blocks(blocks[1:], outline)

    def _read_table(self, table: Node, outline: Outline) -> None:
        # The rows are split here, since the parser drops the cells past the last title.
        lines = self._source[_start(table) - 1 : _end(table)]
        header, _, *rows = map(self._cells, lines)
        titles = [text or struck for text, struck in header]
        if not any(any(map(any, row)) for row in rows):
            outline.add(NoteLine("; ".join(filter(None, titles)), _start(table), whole=True))
        between = ": " if len(titles) == 2 and not any(titles) else "; "
        for number, row in enumerate(rows, _start(table) + 2):
            # A line typed straight under the table is no row of it.
            is_row = "|" in lines[number - _start(table)]
            text, struck = (
                between.join(
                    f"{title.rstrip(':')}: {cell}" if title else cell
                    for title, cell in zip_longest(titles * is_row, cells)
                    if cell
                )
                for cells in ([cell[0] for cell in row], [cell[1] for cell in row])
            )
            outline.add(NoteLine(text, number, struck, whole=is_row))

    def _cells(self, line: str) -> list[tuple[str, str]]:
        line = line.lstrip("> \t").rstrip().removeprefix("|")
        cells = _CELL.findall(line + " |")
        return [visible(cell, self._env) for cell in (cells if cells[-1].strip() else cells[:-1])]

    def _one_line(self, block: Node) -> NoteLine:
        text, struck = visible(_content(block), self._env)
        return NoteLine(text, _start(block), struck)

    def _lines(self, block: Node, is_item: bool = False) -> list[NoteLine]:
        content = _content(block)
        if is_item and "\n" in content:
            # An indented line that starts in lower case carries on its bullet.
            content = re.sub(r"\n[ \t]*(?=[a-z])(?![\w /-]{1,40}::? )", "\r", content)
        return self._lines_of(content, _start(block))

    def _lines_of(self, content: str, number: int) -> list[NoteLine]:
        """A carriage return in `content` is a line's end that is known to be a wrap."""
        # Wrapping shows in the lengths of the lines as they were typed, markup and all.
        unwrapped = unwrap(content.replace("\r", " "), markers=False)
        numbers, start = [], 0
        for line in unwrapped.split("\n"):
            numbers.append(number)
            number += len(re.findall("[\r\n]", content[start : start + len(line) + 1]))
            start += len(line) + 1
        lines = []
        for at, (text, struck) in enumerate(visible_lines(unwrapped, self._env)):
            words, state = split_task(f"{text} ." if struck else text)
            text = words.removesuffix(".").rstrip() if struck else words
            if field := _FIELD.match(text):
                text = _property_text(field[1], text[field.end() :])
            if text or struck:
                lines.append(NoteLine(text, numbers[min(at, len(numbers) - 1)], struck, state, bool(field)))
        return with_answers(lines)


def _content(block: Node) -> str:
    return block.children[0].content


def _start(block: Node) -> int:
    return block.map[0] + 1 if block.map else 0


def _end(block: Node) -> int:
    return block.map[1] if block.map else 0


def _is_heading(block: Node) -> bool:
    """A rule typed straight under sentences does not make them a heading."""
    if block.type != "heading":
        return False
    return block.markup[0] == "#" or not re.search(r"\n|\.$", _content(block))


def _leads_in(lines: Sequence[NoteLine], block: Node, after: Node) -> bool:
    """Whether a paragraph's last line introduces the next block."""
    last = lines[-1]
    if _is_heading(after) or after.type == "hr" or last.state or last.whole:
        return False
    if after.type == "paragraph":
        return len(lines) == 1 and last.is_question and not _content(after).endswith("?")
    is_title = last.is_question or bool(_TITLE.fullmatch(last.text))
    is_close = len(lines) == 1 or _end(block) + 1 == _start(after)
    return last.text.endswith(":") or (after.type in _LISTS and is_title and is_close)


def _add_lines(outline: Outline, lines: Sequence[NoteLine]) -> None:
    """A label such as "Guests:" is the parent of the lines up to the next label."""
    is_open = False
    for line in lines:
        if line.text.endswith(":"):
            if is_open:
                outline.close_parent()
            outline.open_parent(line)
            is_open = True
        else:
            outline.add(line)
    if is_open:
        outline.close_parent()


def _property_text(key: str, value: str) -> str:
    text = f"{key}: {value}" if key else value
    return text if value and not _APP_SETTINGS.fullmatch(text) else ""


def _add_property(outline: Outline, each: Property) -> None:
    outline.add(NoteLine(_property_text(each.key, each.value), each.line, whole=True))
