"""What a memory of the first release knows of its imports: the table `imports`, which takes no more rows."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from sqlite3 import Connection

from chatbot.errors import ChatbotError
from chatbot.sources.known_facts import take_one
from chatbot.sources.statements import Statement
from chatbot.text.files import read_text
from chatbot.text.words import words_of

_FINGERPRINT_BYTES = 8
_DROPPED_MARKUP = re.compile(r"^[\s>#]*(?:[-*+]|\d+[.)])?\s+|[*`]")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?]) ")


def fingerprint(text: str, told: datetime | None = None) -> bytes:
    dated = f"{told.timestamp() if told else ''} {text}".encode()
    return hashlib.blake2b(dated, digest_size=_FINGERPRINT_BYTES).digest()


def among_lost(lost: Counter[bytes], path: Path, statements: Mapping[int, Statement]) -> Iterator[int]:
    """The keys of the statements that were forgotten or edited.

    That release kept wiki links in a fact and dropped stars, so the line as typed is tried too.
    """
    typed: list[str] = []
    with suppress(ChatbotError):
        typed = read_text(path).split("\n")
    for key, (text, _, _, number, _) in statements.items():
        line = " ".join(_DROPPED_MARKUP.sub("", "".join(typed[(number or 0) - 1 : number or 0])).split())
        words = set(words_of(text.replace("*", "")))
        forms = [each for each in (line, *_SENTENCE_BREAK.split(line)) if words.issubset(words_of(each))]
        forms += [text.replace("; ", ", ")] if "; " in text else []  # a table's row
        if take_one(lost, fingerprint(text)) or any(lost[fingerprint(each)] > 0 for each in forms):
            yield key


def imports(db: Connection) -> dict[str, list[int]]:
    """The ids of each path's rows, for the paths that still have facts."""
    found: defaultdict[str, list[int]] = defaultdict(list)
    query = "SELECT id, path FROM imports WHERE EXISTS (SELECT 1 FROM entries WHERE import_id = imports.id)"
    for import_id, path in db.execute(query):
        found[path].append(import_id)
    return dict(found)


def fingerprints(db: Connection, path: str, sha256: bytes = b"") -> Counter[bytes]:
    """Of all that was taken from the path, or from a copy of the file, whether or not it is still there."""
    query = """SELECT fingerprints FROM imports
        WHERE path = ? OR path IN (SELECT path FROM imports WHERE digest = ?)"""
    return Counter(
        packed[at : at + _FINGERPRINT_BYTES]
        for (packed,) in db.execute(query, (path, sha256))
        for at in range(0, len(packed), _FINGERPRINT_BYTES)
    )
