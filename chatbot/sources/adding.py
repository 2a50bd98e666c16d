"""Reads in exports and chat logs, which only ever add. It runs inside the import's transaction."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from sqlite3 import Connection

from chatbot.memory import facts, origins
from chatbot.memory.facts import NewFact
from chatbot.memory.fingerprints import Fingerprints
from chatbot.memory.origins import FileRow, Journal
from chatbot.sources import first_release, holdings
from chatbot.sources.known_facts import KnownFacts, take_one
from chatbot.sources.statements import Statement


class Addition:
    """One file's. A dated statement is known by its date and words; any other only within its file."""

    def __init__(
        self,
        db: Connection,
        journal: Journal,
        row: FileRow,
        sha256: bytes,
        date: datetime,
        lost: Counter[bytes],
    ) -> None:
        self._db, self._journal, self._row, self._date = db, journal, row, date
        self._fingerprints = Fingerprints(db)
        self._dated = KnownFacts(db, by_speaker=row.kind == "log")
        self._first_number = facts.next_number(db)
        self._undated: Counter[int] | None = None
        self._copies = origins.files(db, "id = ? OR digest = ?", row.id, row.digest or 0)
        forgotten, own = origins.forgotten(db), {copy.id for copy in self._copies}
        self._forgotten_dated = Counter(each.dated for each in forgotten)
        self._forgotten_words = Counter(each.words for each in forgotten if each.file_id in own)
        self._quoted = {
            each.path: each.id
            for each in origins.files(db, "kind = 'quoted' AND source_id = ?", row.source_id)
        }
        # The first release read a log as a note, so only what was forgotten of one is left out.
        self._taken_before = (
            lost if row.kind == "log" else first_release.fingerprints(db, row.path or "", sha256)
        )
        self.known = self.forgotten = 0

    def add(self, statements: Iterable[Statement]) -> None:
        new = self._new(statements)
        while batch := list(islice(new, facts.BATCH)):
            facts.append(self._db, batch)

    def _new(self, statements: Iterable[Statement]) -> Iterator[NewFact]:
        for each in statements:
            if self._is_known(each):
                self.known += 1
            elif self._is_forgotten(each):
                self.forgotten += 1
            else:
                yield NewFact(
                    each.text, each.told or self._date, each.context, each.line, self._file_id(each)
                )

    def _is_known(self, statement: Statement) -> bool:
        text, told, context, *_ = statement
        was_taken = bool(self._taken_before) and take_one(
            self._taken_before, first_release.fingerprint(text, told if self._row.kind == "export" else None)
        )
        if told:
            return self._dated.take(text, told, context) or was_taken
        if self._undated is None:
            held = (fact for copy in self._copies for fact in holdings.of_file(self._db, copy).facts)
            self._undated = Counter(
                fact.words for fact in held if fact.entries[0].number < self._first_number
            )
        return (
            bool(self._undated) and take_one(self._undated, self._fingerprints.of_text(text))
        ) or was_taken

    def _is_forgotten(self, statement: Statement) -> bool:
        if not self._forgotten_dated:
            return False
        words = self._fingerprints.of_text(statement.text)
        if statement.told:
            return take_one(self._forgotten_dated, self._fingerprints.dated(words, statement.told))
        return take_one(self._forgotten_words, words)

    def _file_id(self, statement: Statement) -> int:
        if not (origin := statement.origin):
            return self._row.id
        if origin not in self._quoted:
            key = self._fingerprints.of_path(origin)
            self._quoted[origin] = self._journal.save(FileRow(0, self._row.source_id, key, origin, "quoted"))
        return self._quoted[origin]
