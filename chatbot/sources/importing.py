"""Reads files into a memory in one transaction, leaving out what it has taken from them before."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, AnyStr

from chatbot.errors import ChatbotError
from chatbot.memory import changes, facts
from chatbot.memory.database import Database
from chatbot.results import Imported, Progress
from chatbot.sources import exporting, notes
from chatbot.text.cleaning import as_fact, one_line

if TYPE_CHECKING:
    from chatbot.segmenter.network import Segment

Cut = Callable[[str], list["Segment"]]
_BATCH = 20_000
_FINGERPRINT_BYTES = 8


def import_files(
    database: Database, paths: Sequence[Path], cut: Cut, progress: Progress, now: datetime
) -> Imported:
    try:
        files, others = notes.gather(paths)
        sizes = [file.stat().st_size for file in files]
        with database.write() as db:
            run = _Run(db, cut, progress, sum(sizes), now)
            for file, size in zip(files, sizes, strict=True):
                run.take(file, size)
            if run.added:
                changes.push(db, changes.Change("import", run.added[0][0], run.added[-1][-1]))
    except OSError as error:
        raise ChatbotError(f"cannot read {error.filename}: {error.strerror}") from error
    return Imported(len(files), sum(map(len, run.added)), run.known, run.questions, others)


class _Run:
    def __init__(self, db: Connection, cut: Cut, progress: Progress, total: int, now: datetime) -> None:
        self._db, self._cut, self._progress, self._total = db, cut, progress, total
        self._now = now
        self._done = 0
        self.added: list[list[int]] = []
        self.known = self.questions = 0

    def take(self, file: Path, size: int) -> None:
        with file.open("rb") as raw:
            digest = hashlib.file_digest(raw, "sha256").digest()
        path = one_line(str(file.resolve()).encode(errors="replace").decode())
        if same := self._db.execute("SELECT path FROM imports WHERE digest = ?", (digest,)).fetchone():
            self.known += self._fingerprints(same[0]).total()
        elif exporting.is_export(file):
            self._add(path, digest, self._exported(file, size))
        else:
            self._add(path, digest, self._noted(file, size))
        self._done += size
        self._progress(self._done, self._total)

    def _add(self, path: str, digest: bytes, found: Iterator[tuple[str, datetime | None]]) -> None:
        db, start = self._db, facts.next_position(self._db)
        (import_id,) = db.execute("SELECT coalesce(max(id), 0) + 1 FROM imports").fetchone()
        fingerprints = bytearray()
        fresh = self._unseen(found, self._fingerprints(path), fingerprints, start)
        while batch := list(islice(fresh, _BATCH)):
            self.added.append(facts.append(db, batch, import_id))
        if fingerprints:
            row = (import_id, path, digest, start, facts.next_position(db), fingerprints)
            db.execute("INSERT INTO imports VALUES (?, ?, ?, ?, ?, ?)", row)

    def _unseen(
        self, found: Iterator[tuple[str, datetime | None]], seen: Counter[bytes], new: bytearray, start: int
    ) -> Iterator[facts.NewFact]:
        """Counts copies, because a sentence that a file has twice was told twice."""
        by_date: dict[datetime, Counter[str]] = {}
        for text, told in found:
            dated = f"{told.timestamp() if told else ''} {text}".encode()
            fingerprint = hashlib.blake2b(dated, digest_size=_FINGERPRINT_BYTES).digest()
            if told and told not in by_date and (stored := self._told_at(told, start)):
                by_date[told] = stored
            same_date = by_date.get(told) if told else None
            is_stored = same_date is not None and _take_one(same_date, text)
            if _take_one(seen, fingerprint) or is_stored:
                self.known += 1
            else:
                new += fingerprint
                yield facts.NewFact(text, told or self._now)

    def _told_at(self, told: datetime, before: int) -> Counter[str]:
        query = "SELECT text FROM facts WHERE told = ? AND id < ?"
        return Counter(text for (text,) in self._db.execute(query, (told.isoformat(), before)))

    def _fingerprints(self, path: str) -> Counter[bytes]:
        return Counter(
            packed[at : at + _FINGERPRINT_BYTES]
            for (packed,) in self._db.execute("SELECT fingerprints FROM imports WHERE path = ?", (path,))
            for at in range(0, len(packed), _FINGERPRINT_BYTES)
        )

    def _exported(self, file: Path, size: int) -> Iterator[tuple[str, datetime | None]]:
        for number, (text, told, done) in enumerate(exporting.read(file)):
            if number % exporting.FACTS_PER_REPORT == 0:
                self._progress(self._done + min(done, size), self._total)
            yield text, told

    def _noted(self, file: Path, size: int) -> Iterator[tuple[str, None]]:
        passages = notes.passages(file)
        for number, passage in enumerate(passages):
            self._progress(self._done + size * number // len(passages), self._total)
            for segment in self._cut(passage):
                # Nobody is there to keep a line that was misjudged, so only a plain question is left out.
                if segment.kind == "question" and "?" in segment.text[-3:]:
                    self.questions += 1
                elif any(map(str.isalnum, segment.text)):
                    try:
                        yield as_fact(segment.text), None
                    except ChatbotError as error:
                        raise ChatbotError(f"{file}: {error}") from None


def _take_one(counts: Counter[AnyStr], key: AnyStr) -> bool:
    if found := key in counts and counts[key] > 0:
        counts[key] -= 1
    return found
