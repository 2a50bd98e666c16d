"""What the segmenter sees of each word, in training and in the chat alike."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

# A token is a word with its punctuation and the white space after it.
TOKEN = re.compile(r"\S+\s*")

WORD, PREFIX, SUFFIX, SHAPE, OPENING, CLOSING, GAP = COLUMNS = range(7)
SPACE, LINE_END, MESSAGE_END = range(3)
_MESSAGE_START = 3

# All columns index one table: the gaps, then the hashed features, then the words.
_HASHED_FROM = 6
_BUCKETS = {PREFIX: 2000, SUFFIX: 3000, SHAPE: 300, OPENING: 100, CLOSING: 400}
_OFFSETS = {
    column: _HASHED_FROM + sum(size for other, size in _BUCKETS.items() if other < column)
    for column in _BUCKETS
}
UNKNOWN_WORD = _HASHED_FROM + sum(_BUCKETS.values())

_PLAIN_MARKS = str.maketrans("‘’`“”„«»「」。।؟،—–•", '\'\'\'"""""""..?,---')
_BODY = re.compile(r"[^\W_](?:.*[^\W_])?")
_REPEATS = re.compile(r"(.)\1\1+")
_DIGIT = re.compile(r"\d")
_LONGEST_WORD = 40


def _parts(word: str) -> tuple[str, str, str]:
    """The marks before a word, its body and the marks after it."""
    if len(word) > _LONGEST_WORD:
        word = word[: _LONGEST_WORD // 2] + word[-_LONGEST_WORD // 2 :]
    if not word.isascii():
        letters = unicodedata.normalize("NFKD", word.translate(_PLAIN_MARKS))
        word = "".join(each for each in letters if unicodedata.category(each)[0] not in "MC")
    body = _BODY.search(word)
    return (word[: body.start()], body[0], word[body.end() :]) if body else ("", "", word)


def spelling(word: str) -> str:
    """The word as the vocabulary lists it: no case, apostrophes, outer marks or particular digits."""
    return _spelt(_parts(word)[1])


def _spelt(body: str) -> str:
    return _REPEATS.sub(r"\1\1", _DIGIT.sub("0", body.lower().replace("'", "")))


@cache
def _symbol(each: str) -> str:
    if each.isalpha():
        return "A" if each.isupper() else "a" if each.isascii() else "x"
    return "0" if each.isdigit() else each if each.isascii() else "*"


@lru_cache(1024)
def _shortened(symbols: str) -> str:
    return _REPEATS.sub(r"\1\1", symbols)


def _shape(text: str) -> str:
    return text and _shortened("".join(map(_symbol, text)))


@lru_cache(1 << 15)
def _form_of(token: str) -> tuple[str, tuple[int, ...]]:
    """Its spelling, and the rows that depend on no vocabulary. The segmenter and the tagger share these."""
    opening, body, closing = _parts(token.rstrip())
    spelt = _spelt(body)
    texts = spelt[:3], spelt[-3:], _shape(body)[:5], _shape(opening)[:1], _shape(closing)[-3:]
    hashed = (
        _OFFSETS[column] + crc32(text.encode()) % _BUCKETS[column]
        for column, text in zip(_BUCKETS, texts, strict=True)
    )
    return spelt, (*hashed, SPACE if token.splitlines()[0] == token else LINE_END)


class WordFeatures:
    def __init__(self, vocabulary: Sequence[str], remembered: int = 50_000) -> None:
        self._rows = dict(zip(vocabulary, range(UNKNOWN_WORD + 1, 2**31), strict=False))
        self._of_token = lru_cache(remembered)(self._describe)

    def _describe(self, token: str) -> tuple[int, ...]:
        spelt, rows = _form_of(token)
        return self._rows.get(spelt, UNKNOWN_WORD), *rows

    def __call__(self, tokens: Sequence[str], opens: bool = True, closes: bool = True) -> NDArray[np.int64]:
        """Table rows, (tokens, columns). `opens` and `closes`: the message starts here, and ends here."""
        rows = np.fromiter(chain.from_iterable(map(self._of_token, tokens)), np.int64)
        rows = rows.reshape(len(tokens), len(COLUMNS))
        if closes:
            rows[-1, GAP] = MESSAGE_END
        if opens:
            rows[0, GAP] += _MESSAGE_START
        return rows


def line_ends(features: NDArray[np.int64]) -> NDArray[np.bool_]:
    ends: NDArray[np.bool_] = features[:, GAP] % _MESSAGE_START != SPACE
    return ends
