"""Whether an answer is the one that a scenario expects."""

import re
import unicodedata
from collections.abc import Sequence

UNKNOWN_MARK, SET_MARK = "?", "*"

_IGNORED = frozenset({"a", "an", "the", "my", "our", "your", "his", "her", "their", "its", "s"})
_PREPOSITIONS = frozenset(
    {"in", "on", "at", "to", "into", "onto", "from", "by", "with", "for", "of", "inside"}
)
_LINKS = _PREPOSITIONS | {"is", "are", "was", "were", "and", "or"}
_NEGATIONS = frozenset({"no", "not", "never"})
# A sign, a decimal point and the colon of a time belong to their number.
_WORD = re.compile(r"(?:(?<!\S)-(?=\d))?\w+(?:[.:]\d\w*)*")
_BETWEEN_ITEMS = re.compile(r",? (?:and|or|&) |[,;] ")
_NUMBER_DRESSING = re.compile(r"(?<=\d),(?=\d{3}(?!\d))|(?<=-)[£$€](?=\d)")  # -£1,200 is -1200
_TRAILING_ZEROS = re.compile(r"(?<![\d.])\d+\.\d*0(?!\w|\.\d)")
_AMOUNT = re.compile(r"(?!(?:1\d|20)\d\d$)-?[\d,.]+")  # but not a year
SET_HEADING = re.compile(r"\d+ (?:fact|note|row)s?")
_MOST_ADDED_WORDS, _MOST_ITEM_WORDS = 4, 12
_MOST_SUPPORTS, _MOST_SUPPORT_WORDS, _MOST_EXTRA_FACTS = 10, 60, 2


def contains(text: str, part: str) -> bool:
    return _has_run(key_words(text), key_words(part))


def missing(supports: Sequence[str], evidence: Sequence[str]) -> tuple[str, ...]:
    return tuple(words for words in evidence if not any(contains(text, words) for text in supports))


def is_brief(supports: Sequence[str]) -> bool:
    """Showing everything is no evidence."""
    longest = max((len(key_words(text)) for text in supports), default=0)
    return len(supports) <= _MOST_SUPPORTS and longest <= _MOST_SUPPORT_WORDS


def lists_the_facts(supports: Sequence[str], evidence: Sequence[str]) -> bool:
    """For `= *`: every expected fact is shown, and hardly any other."""
    return len(supports) <= len(evidence) + _MOST_EXTRA_FACTS and not missing([" ".join(supports)], evidence)


def matches(
    answer: str | None, expected: str, question: str = "", *, may_list_more: bool = False, told: str = ""
) -> bool:
    """`expected` is a scenario's `=` line. Commas in a stretch copied from `told` are no hedge."""
    options = expected.split(" | ")
    if answer is None:
        return UNKNOWN_MARK in options
    asked = set(key_words(re.split(r"[.!] ", question)[-1]))
    return not SET_HEADING.fullmatch(answer) and any(
        _fits(answer, option, asked, may_list_more, told) for option in options if option != UNKNOWN_MARK
    )


def _fits(answer: str, option: str, asked: set[str], may_list_more: bool, told: str) -> bool:
    given = key_words(answer)
    items = [key_words(item) for item in option.split(" & ")]
    if not any(items):
        return answer == option
    if _copies_items(answer, items, told):
        return True
    wanted = {word for item in items for word in item}
    if (wanted <= {"yes", "no"} and given != items[0]) or not all(_has_run(given, item) for item in items):
        return False
    if not (added := [word for word in given if word not in wanted and word not in _LINKS]):
        return True
    is_copied = answer in told
    if _AMOUNT.fullmatch(option) and not is_copied and any(word[-1].isdigit() for word in added):
        return False
    listed = len(_BETWEEN_ITEMS.split(answer))
    hedges = listed > len(_BETWEEN_ITEMS.split(option)) and not (may_list_more or is_copied)
    echoes = len(added) > 1 and not asked.isdisjoint(added)
    spare = 2 * len(items) if listed == len(items) else len(items) - 1
    room = _MOST_ADDED_WORDS if len(items) == 1 else spare
    return len(added) <= room and _NEGATIONS.isdisjoint(added) and not hedges and not echoes


def _copies_items(answer: str, items: Sequence[Sequence[str]], told: str) -> bool:
    """A list with one short stretch of the conversation for each expected item, such as things to do."""
    parts = answer.split(", ")
    if not 1 < len(parts) == len(items):
        return False
    copied = [words for part in parts if part in told and len(words := key_words(part)) <= _MOST_ITEM_WORDS]
    return (
        len(copied) == len(items)
        and all(any(_has_run(part, item) for part in copied) for item in items)
        and all(any(_has_run(part, item) for item in items) for part in copied)
    )


def key_words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).casefold()
    plain = _NUMBER_DRESSING.sub("", re.sub(r"n['’]t\b", " not", plain))
    every = _WORD.findall(_TRAILING_ZEROS.sub(lambda number: number[0].rstrip("0").rstrip("."), plain))
    kept = [word for word in every if word not in _IGNORED]
    if every[-1:] == ["a"]:  # "platform A"
        kept.append("a")
    kept = kept or every
    return kept[1:] if kept[1:] and kept[0] in _PREPOSITIONS else kept


def _has_run(words: Sequence[str], run: Sequence[str]) -> bool:
    return f" {' '.join(run)} " in f" {' '.join(words)} "
