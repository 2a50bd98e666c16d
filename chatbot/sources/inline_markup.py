"""Takes the markup out of a line of Markdown, and leaves every character that only looks like markup."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from chatbot.sources.passages import tidy

_WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]\n]{1,500})\]\]")
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|bmp|svg|webp|avif|heic|excalidraw)$", re.IGNORECASE)
_INNER_LINK = re.compile(r"#|data:|$|(?!\w+://).*\.(?:md|markdown)(?:#|$)")
_NETWORK_PATH = re.compile(r"\\\\\w\S*")
_HIGHLIGHT = re.compile(r"(?<![\w=])==(?=[^\s=])([^=\n]+)(?<=\S)==(?![\w=])")
_INLINE_FIELD = re.compile(r"\[([\w -]{1,40}):: ([^\[\]\n]*)\]")
_BLOCK_ID = re.compile(r" \^[A-Za-z\d-]{6,}$")
_ANY_MARKUP = re.compile(r"[*_~`\[<&\\^]|==")
_TAG = re.compile(
    r"""<(/?)([a-z][a-z\d]*)((?:\s+(?:[\w:-]+=(?:"[^"]*"|'[^']*'|[^\s>]+)|open))*)\s*/?>""", re.I
)
_ADDRESS = re.compile(r"""href=["']?([^"'\s>]+)""")
_STRIKING_TAGS = {"s", "del", "strike"}
# What each known tag leaves behind. Others, as in List<String>, are text.
_TAGS = {
    **dict.fromkeys(("a", "b", "i", "u", "em", "strong", "span", "font", "mark", "small", "big"), ""),
    **dict.fromkeys(("sub", "sup", "kbd", "code", "ins", "abbr", "cite", "img", *_STRIKING_TAGS), ""),
    **dict.fromkeys(("td", "th"), " "),
    **dict.fromkeys(("br", "hr", "p", "div", "center", "pre", "blockquote", "details", "summary"), "\n"),
    **dict.fromkeys(("ul", "ol", "li", "table", "thead", "tbody", "tr", "aside", "iframe"), "\n"),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6", "figure", "figcaption"), "\n"),
}
_BEFORE_EMPHASIS = " \n([{\"'“‘—–/"


class Parser(MarkdownIt):
    """Keeps addresses as they were typed, since nothing is rendered."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link

    def validateLink(self, url: str) -> bool:
        return True


@cache
def _parser() -> MarkdownIt:
    parser = Parser("commonmark").enable("strikethrough")
    parser.inline.ruler.before("link", "wiki_link", _wiki_link)
    parser.inline.ruler.before("escape", "network_path", _network_path)
    return parser


def _wiki_link(state: StateInline, silent: bool) -> bool:
    if not (found := _WIKI_LINK.match(state.src, state.pos, state.posMax)):
        return False
    target, _, shown = found[2].replace("\\|", "|").partition("|")
    if not silent and not (found[1] and _PICTURE.search(target)):
        state.pending += shown or target.partition("#^")[0].strip("#").replace("#", " > ")
    state.pos = found.end()
    return True


def _network_path(state: StateInline, silent: bool) -> bool:
    found = _NETWORK_PATH.match(state.src, state.pos, state.posMax)
    if not found or state.src[state.pos - 1 : state.pos].strip():
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def visible_lines(source: str, env: dict[str, Any]) -> list[tuple[str, str]]:
    """For each line, the words that stand and those that are struck out. `env` holds the link references."""
    if not _ANY_MARKUP.search(source):
        return [(tidy(line), "") for line in source.split("\n")]
    tokens = _parser().parseInline(source, env)[0].children or []
    lines: list[tuple[list[str], list[str]]] = [([], [])]
    for text, is_struck in _pieces(tokens):
        if text == "\n":
            lines.append(([], []))
        else:
            lines[-1][is_struck].append(text)
    return [(_finished("".join(standing)), _finished("".join(struck))) for standing, struck in lines]


def visible(source: str, env: dict[str, Any]) -> tuple[str, str]:
    """The same for a cell, a heading or a value, which is one line."""
    standing, struck = zip(*visible_lines(source, env), strict=True)
    return ", ".join(filter(None, standing)), ", ".join(filter(None, struck))


def _finished(text: str) -> str:
    return _BLOCK_ID.sub("", tidy(text))


def _pieces(tokens: Sequence[Token]) -> Iterator[tuple[str, bool]]:
    literal = _marks_inside_words(tokens)
    struck, address, label = 0, "", ""
    for at, token in enumerate(tokens):
        tag = _TAG.fullmatch(token.content) if token.type == "html_inline" else None
        name = tag[2].lower() if tag else token.tag
        opens = not tag[1] if tag else token.nesting > 0
        if at in literal:
            text = token.markup
        elif name in _STRIKING_TAGS:
            yield " ", True
            struck, text = max(0, struck + (1 if opens else -1)), ""
        elif name == "a" and opens:
            found = _ADDRESS.search(token.content)
            address, label, text = found[1] if found else str(token.attrs.get("href", "")), "", ""
        elif name == "a":
            is_shown = address.removeprefix("mailto:") == label or _INNER_LINK.match(address)
            address, text = "", "" if is_shown else f" ({address})"
        elif tag:
            text = _TAGS.get(name, token.content)
        elif token.type == "text":
            text = _INLINE_FIELD.sub(r"\1: \2", _HIGHLIGHT.sub(r"\1", token.content))
        else:
            text = "\n" if token.type.endswith("break") else token.content
        label += text if address else ""
        yield text, bool(struck)


def _marks_inside_words(tokens: Sequence[Token]) -> set[int]:
    """The tokens that CommonMark takes for emphasis in Xy*7k*Q2 or 2*3*4."""
    inside: set[int] = set()
    opened: list[tuple[int, bool]] = []
    before = " "
    for at, token in enumerate(tokens):
        if token.type in {"em_open", "strong_open", "s_open"}:
            opened.append((at, before not in _BEFORE_EMPHASIS and (token.tag == "em" or before not in ":.,")))
        elif token.type in {"em_close", "strong_close", "s_close"}:
            start, starts_inside = opened.pop()
            after = tokens[at + 1].content[:1] if at + 1 < len(tokens) else ""
            if starts_inside or (token.tag == "em" and after.isalnum()):
                inside |= {start, at}
        elif token.content or token.type != "text":
            before = token.content[-1] if token.type == "text" else " "
    return inside
