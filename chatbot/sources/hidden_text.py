"""Removes what a reader of a Markdown note never sees: comments, scripts and encoded pictures."""

import re

_START = re.compile(
    r"(?P<code>^[ \t>]*(?:[-*+] )?(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})|`[^`\n]+`|\\[<%`])"
    r"|(?P<picture>data:[\w/+.-]{1,60};base64,[A-Za-z\d+/=]+)"
    r"|<!--|(?<![^\s])%%|<(?:script|style|svg)(?=[\s>])|:LOGBOOK:",
    re.MULTILINE,
)
_ENDS = {
    "<!--": "-->",
    "%%": "%%",
    "<script": "</script>",
    "<style": "</style>",
    "<svg": "</svg>",
    ":LOGBOOK:": ":END:",
}


def without_hidden_text(text: str) -> str:
    """Lines keep their numbers. Code, and a comment that is never closed, stay as they are."""
    pieces: list[str] = []
    kept = at = 0
    unclosed: set[str] = set()
    while found := _START.search(text, at):
        at = found.end()
        if not found["picture"]:
            closer = found["fence"] or _ENDS.get(found[0])
            if not closer or closer in unclosed:
                continue
            if (end := text.find(closer, at)) < 0:
                unclosed.add(closer)
                continue
            at = end + len(closer)
        if not found["code"]:
            pieces += [text[kept : found.start()], "\n" * text.count("\n", found.start(), at)]
            kept = at
    return "".join(pieces) + text[kept:]
