"""What the memory holds of one file, in the terms in which a note is compared with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from sqlite3 import Connection

from chatbot.memory import facts, origins, wordings
from chatbot.memory.fingerprints import Fingerprints
from chatbot.memory.origins import FileRow, ForgottenRow
from chatbot.sources import first_release
from chatbot.sources.known_facts import take_one
from chatbot.sources.matching import NoteFact


@dataclass(eq=False)
class Holding:
    path: str
    facts: list[NoteFact]
    row: FileRow | None = None
    """None if the facts were never kept in step, so that removing one takes the user's yes."""
    forgotten: Sequence[ForgottenRow] = ()
    lost: Counter[bytes] = field(default_factory=Counter)
    """The first release's fingerprints of the lines that were since forgotten or edited."""

    @property
    def name(self) -> str:
        return PurePath(self.path).name

    @property
    def words(self) -> Counter[int]:
        return Counter([*(fact.words for fact in self.facts), *(row.words or 0 for row in self.forgotten)])


def of_file(db: Connection, row: FileRow, forgotten: Sequence[ForgottenRow] = ()) -> Holding:
    return Holding(row.path or "", _note_facts(db, [row.id], None), row, forgotten)


class Unsynced:
    """The facts that came by the first release, or by an export that named their file, by path."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self.paths: dict[str, tuple[list[int], list[int]]] = {
            path: (ids, []) for path, ids in first_release.imports(db).items()
        }
        has_facts = "kind = 'quoted' AND EXISTS (SELECT 1 FROM entries WHERE import_id = files.id)"
        for row in origins.files(db, has_facts):
            self.paths.setdefault(row.path or "", ([], []))[1].append(row.id)

    def holding(self, path: str, is_first: bool = True) -> Holding:
        """After a file's first sync, what it lost is among the forgotten."""
        import_ids, quoted_ids = self.paths.get(path, ([], []))
        lost = first_release.fingerprints(self._db, path)
        held = _note_facts(self._db, import_ids, lost) + _note_facts(self._db, quoted_ids, None)
        return Holding(path, held, lost=lost if is_first else Counter())


def _note_facts(db: Connection, file_ids: Sequence[int], taken: Counter[bytes] | None) -> list[NoteFact]:
    """With `taken`, it passes over the facts that the first release edited, whose lines cannot be told."""
    fingerprint = Fingerprints(db).of_text
    entries = [entry for file_id in file_ids for entry in facts.entries(db, "import_id = ?", file_id)]
    entries.sort(key=lambda entry: (entry.line or 0, entry.position))
    by_number: dict[int, NoteFact] = {}
    for entry, fact in zip(entries, facts.of_entries(db, entries), strict=True):
        if taken is None or entry.wordings_id or take_one(taken, first_release.fingerprint(fact.text)):
            past = wordings.load(db, fact.id, fingerprint(fact.text), entry.wordings_id)
            for number, words in past.first.items():
                by_number.setdefault(number, NoteFact(words, fact.context, fact.line)).entries.append(entry)
    return list(by_number.values())
