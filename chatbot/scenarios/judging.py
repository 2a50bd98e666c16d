"""Whether an answer is the one that a scenario expects."""

import re
import unicodedata
from collections.abc import Sequence

UNKNOWN_MARK = "?"

_IGNORED = frozenset({"a", "an", "the", "my", "our", "your", "his", "her", "their", "its", "s"})
_PREPOSITIONS = frozenset(
    {"in", "on", "at", "to", "into", "onto", "from", "by", "with", "for", "of", "inside"}
)
_LINKS = _PREPOSITIONS | {"is", "are", "was", "were", "and", "or"}
_NEGATIONS = frozenset({"no", "not", "never"})
# A sign, a decimal point and the colon of a time belong to their number.
_WORD = re.compile(r"(?:(?<!\S)-(?=\d))?\w+(?:[.:]\d\w*)*")
_BETWEEN_ITEMS = re.compile(r",? (?:and|or|&) |[,;] ")
_MOST_ADDED_WORDS = 4


def contains(text: str, part: str) -> bool:
    return _has_run(_key_words(text), _key_words(part))


def matches(answer: str | None, expected: str, question: str = "", *, may_list_more: bool = False) -> bool:
    """`expected` is the text of a scenario's `=` line."""
    for option in expected.split(" | "):
        if answer is None or option == UNKNOWN_MARK:
            if answer is None and option == UNKNOWN_MARK:
                return True
        elif _fits(answer, option, question, may_list_more):
            return True
    return False


def _fits(answer: str, option: str, question: str, may_list_more: bool) -> bool:
    given = _key_words(answer)
    items = [_key_words(item) for item in option.split(" & ")]
    if not any(items):
        return answer == option
    if items in ([["yes"]], [["no"]]):
        return [given] == items
    if not all(_has_run(given, item) for item in items):
        return False
    allowed = _LINKS.union(*items)
    added = [word for word in given if word not in allowed]
    if not added:
        return True
    hedges = len(_BETWEEN_ITEMS.findall(answer)) > len(_BETWEEN_ITEMS.findall(option)) and not may_list_more
    echoes = len(added) > 1 and not set(_key_words(question)).isdisjoint(added)
    room = len(items) - 1 or _MOST_ADDED_WORDS
    return len(added) <= room and _NEGATIONS.isdisjoint(added) and not hedges and not echoes


def _key_words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).casefold()
    every = _WORD.findall(re.sub(r"n['’]t\b", " not", plain))
    kept = [word for word in every if word not in _IGNORED]
    if every[-1:] == ["a"]:  # "platform A"
        kept.append("a")
    kept = kept or every
    return kept[1:] if kept[1:] and kept[0] in _PREPOSITIONS else kept


def _has_run(words: Sequence[str], run: Sequence[str]) -> bool:
    return f" {' '.join(run)} " in f" {' '.join(words)} "
