"""The limits on the user's text, and making it safe to store and to show."""

import re

from chatbot.errors import ChatbotError

MOST_MESSAGE_CHARACTERS = 10_000_000
MOST_FACT_CHARACTERS = 100_000

_LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
# Terminal escape sequences, other controls, no-break spaces, byte-order marks and direction overrides.
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-?]{0,40}[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"
    r"|[\x00-\x09\x0b-\x1f\x7f-\xa0\u202a-\u202e\u2066-\u2069\ufeff]"
)
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_length(text: str, most: int, what: str) -> None:
    if len(text) > most:
        raise ChatbotError(f"{what} is longer than the limit of {most:,} characters; divide it")


def check_encoding(text: str) -> None:
    if _SURROGATE.search(text):
        raise ChatbotError("the text is not valid UTF-8")


def printable(text: str) -> str:
    """Blanks what could drive a terminal. Every other character keeps its offset."""
    text = _LINE_BREAK.sub(lambda found: "\n".rjust(len(found[0])), text)
    return _UNPRINTABLE.sub(lambda found: " " * len(found[0]), text)


def printable_cells(text: str) -> str:
    """Like `printable`, but keeps the tabs."""
    return "\t".join(map(printable, text.split("\t")))


def one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(printable(text).split())


def as_fact(text: str) -> str:
    """The text as one storable fact."""
    check_length(text, MOST_FACT_CHARACTERS, f"the fact that begins {text[:30]!r}")
    check_encoding(text)
    if not (fact := one_line(text).strip()):
        raise ChatbotError("the fact is empty")
    return fact
