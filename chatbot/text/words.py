"""Words and hashed stems. Memories and packs on disk hold these hashes: a change needs a migration."""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from functools import lru_cache

import Stemmer

THIRD_PERSON = frozenset({"he", "she", "they", "him", "her", "them", "his", "hers", "their", "it", "its"})
_UNINFORMATIVE = THIRD_PERSON | frozenset(
    re.findall(
        r"\w+",
        """a an the and or but of to in on at by for from with as into is are was were be been am do does did
        has have had that this these those there then s t d ll m re ve what which who whom whose where when
        how why whats wheres whos so not would will can i me my mine we our us you your""",
    )
)
_WORD = re.compile(r"[^\W_]+")
ACCENT = re.compile("[\u0300-\u036f]")


def unaccented(text: str) -> str:
    return text if text.isascii() else ACCENT.sub("", unicodedata.normalize("NFKD", text))


def words_of(text: str) -> list[str]:
    return _WORD.findall(unaccented(text.casefold()))


def stem_hashes(words: Iterable[str]) -> list[int]:
    """A 32-bit hash of each word's stem."""
    stems = Stemmer.Stemmer("english", 0).stemWords([word.casefold() for word in words])
    return [zlib.crc32(stem.encode()) for stem in stems]


@lru_cache(maxsize=1 << 16)
def term_of(word: str) -> int:
    """31 bits, which SQLite stores in four bytes."""
    return stem_hashes([word])[0] >> 1


def informative(words: Iterable[str]) -> list[str]:
    return [word for word in dict.fromkeys(words) if word not in _UNINFORMATIVE]


def terms_of(text: str) -> set[int]:
    return set(map(term_of, informative(words_of(text))))


def refers_back(text: str) -> bool:
    return not THIRD_PERSON.isdisjoint(words_of(text))
