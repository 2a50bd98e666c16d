"""What a memory of the first release knows of its imports: the table `imports`, which takes no more rows."""

import hashlib
from collections import Counter, defaultdict
from datetime import datetime
from sqlite3 import Connection

_FINGERPRINT_BYTES = 8


def fingerprint(text: str, told: datetime | None = None) -> bytes:
    dated = f"{told.timestamp() if told else ''} {text}".encode()
    return hashlib.blake2b(dated, digest_size=_FINGERPRINT_BYTES).digest()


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
