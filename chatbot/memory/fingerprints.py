"""Salted hashes, by which a memory knows words and paths again without keeping them."""

import hashlib
import os
from datetime import datetime
from sqlite3 import Connection


class Fingerprints:
    def __init__(self, db: Connection) -> None:
        (self._salt,) = db.execute("SELECT salt FROM state").fetchone()

    def of_bytes(self, data: bytes) -> int:
        digest = hashlib.blake2b(data, digest_size=8, key=self._salt).digest()
        return int.from_bytes(digest, signed=True)

    def of_text(self, text: str) -> int:
        return self.of_bytes(text.encode())

    def of_path(self, path: str | os.PathLike[str]) -> int:
        return self.of_bytes(os.fsencode(path))

    def dated(self, fingerprint: int, told: datetime) -> int:
        """It leaves out the time zone, since a chat log's times are read in whichever one the user is in."""
        return self.of_text(f"{fingerprint} {told.replace(tzinfo=None)}")
