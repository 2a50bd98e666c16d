"""Reads a note's YAML properties, with each value as it was typed: 0117 stays 0117, and NO stays NO."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from chatbot.sources.inline_markup import visible
from chatbot.sources.passages import tidy

if TYPE_CHECKING:
    import yaml

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:.*\n){0,1000}?)(?:---|\.\.\.)[ \t]*(?=\n|\Z)")
_KEY = re.compile(r"(?:(?:#.*)?\n)*[^\s:#*>-][^:\n]*:(?:\s|$)")
_WIKI_LINK = re.compile(r"\[\[[^\[\]\n]+\]\]")


class Property(NamedTuple):
    key: str
    value: str
    line: int


def split_front_matter(text: str) -> tuple[list[Property], str]:
    """The properties, and the text with blank lines in their place."""
    found = _FRONT_MATTER.match(text)
    if not found or not _KEY.match(found[1]):
        return [], text
    first_line = text.count("\n", 0, found.start(1)) + 1
    properties = [
        Property(
            tidy(key), tidy(_WIKI_LINK.sub(lambda link: visible(link[0], {})[0], value)), first_line + at
        )
        for key, value, at in _properties(found[1])
    ]
    return properties, "\n" * found[0].count("\n") + text[found.end() :]


def _properties(source: str) -> list[Property]:
    import yaml

    lines = source.split("\n")
    try:
        if isinstance(root := yaml.compose(source, yaml.BaseLoader), yaml.MappingNode):
            seen: set[int] = set()
            return [
                Property(_typed(key, [], seen), _typed(value, lines, seen), key.start_mark.line)
                for key, value in root.value
            ]
    except (yaml.YAMLError, RecursionError):
        pass
    return list(_line_by_line(lines))


def _typed(node: yaml.Node, lines: list[str], seen: set[int]) -> str:
    """With `lines`, a value on one line is taken from there, since YAML drops the end of "bay #4"."""
    start, end = node.start_mark, node.end_mark
    rest = lines[start.line][start.column :] if start.line == end.line < len(lines) else ""
    if id(node) in seen:  # An anchor used again is not copied: nested ones would grow without bound.
        return node.value[:200] if isinstance(node.value, str) else ""
    seen.add(id(node))
    if isinstance(node.value, str):
        is_plain = not getattr(node, "style", None) and not rest.startswith("&")
        return rest if rest and is_plain else node.value
    if rest.startswith("[["):
        return rest
    inner = [] if getattr(node, "flow_style", False) else lines
    items = (
        f"{_typed(item[0], [], seen)}: {_typed(item[1], inner, seen)}"
        if isinstance(item, tuple)
        else _typed(item, inner, seen)
        for item in node.value
    )
    return ", ".join(filter(None, items))


def _line_by_line(lines: list[str]) -> Iterator[Property]:
    """People type what YAML refuses, such as "title: Dune: Part Two"."""
    key, at, values = "", 0, list[str]()
    for number, line in enumerate(lines):
        if _KEY.match(line):
            yield Property(key, ", ".join(filter(None, values)), at)
            key, _, value = line.partition(":")
            at, values = number, [value.strip()]
        else:
            values.append(line.strip().removeprefix("- "))
    yield Property(key, ", ".join(filter(None, values)), at)
