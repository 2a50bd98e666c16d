"""Cuts names and questions into words. Packs on disk hold these hashes: a change needs a new pack version."""

import re
from collections.abc import Sequence
from string import ascii_lowercase

from chatbot.text.words import unaccented

ARTICLES = frozenset({"a", "an", "the"})
KEY_MASK = 0xFFFFFFFF
# A longer value is a remark, which can be an answer but is not looked up by name.
LONGEST_NAME = 16

_WORD = re.compile(r"[^\W_]+[+#]*")
_STROKED = str.maketrans("øØłŁđĐı", "oOlLdDi")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LONGEST_RELATION = 6


def split(text: str) -> list[str]:
    """The words with their capitals and without their accents."""
    if not text.isascii():
        text = unaccented(text).translate(_STROKED)
    return _WORD.findall(text)


def name_words(name: str) -> list[str]:
    """The words that a name is filed under: "The Hague" is found as "Hague"."""
    words = split(name)
    return words[1:] if len(words) > 1 and words[0].lower() in ARTICLES else words


def relation_words(relation: str) -> list[str]:
    """Reads `UsedFor`, `directed_by` and `/film/film/genre` as words."""
    if relation.startswith("/"):
        first, *rest = (part.split("/") for part in relation.split("."))
        relation = " ".join([*first[-2:], *(part[-1] for part in rest)])
    words = split(_CAMEL_HUMP.sub(" ", relation).lower())
    return list(dict.fromkeys(reversed(words)))[:_LONGEST_RELATION][::-1]


def key_of(terms: Sequence[int]) -> int:
    """A sum, so that the key of every span of a question costs one addition."""
    return sum(terms) & KEY_MASK


def respellings(word: str) -> list[str]:
    """Every word one slip of the finger away."""
    found: list[str] = []
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        found += [head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]]
        found += [head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])]
    return found
