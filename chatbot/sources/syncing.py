"""Makes the memory agree with notes that have changed, moved or gone, inside the import's transaction."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from sqlite3 import Connection

from chatbot.memory import facts, origins
from chatbot.memory.facts import Entry, NewFact
from chatbot.memory.fingerprints import Fingerprints
from chatbot.memory.origins import FileRow, ForgottenRow, Journal
from chatbot.memory.rows import Position
from chatbot.results import Fact
from chatbot.sources import first_release, holdings, matching
from chatbot.sources.holdings import Holding, Unsynced
from chatbot.sources.matching import NoteFact
from chatbot.sources.statements import Statement
from chatbot.text.words import refers_back

_LONGEST_INSERT = 16


@dataclass(eq=False)
class ChangedNote:
    row: FileRow
    """As it is to be stored; its id is 0 for a file that is new at its path."""
    statements: Sequence[Statement]
    date: datetime
    """For the new lines that have none of their own."""
    facts: list[NoteFact] = field(default_factory=list)
    holdings: list[Holding] = field(default_factory=list)

    @property
    def words(self) -> Counter[int]:
        return Counter(fact.words for fact in self.facts)


@dataclass
class Synced:
    old: list[Entry] = field(default_factory=list)
    new: list[Entry] = field(default_factory=list)
    removed: list[Fact] = field(default_factory=list)
    outdated: list[Fact] = field(default_factory=list)
    """Facts that were never kept in step and that the notes lack. They are removed only with consent."""
    known: int = 0
    moved: int = 0
    forgotten: int = 0


class Sync:
    def __init__(self, db: Connection, journal: Journal, notes: Sequence[ChangedNote]) -> None:
        self._db, self._journal, self._notes = db, journal, notes
        self._fingerprints = Fingerprints(db)
        self._pairs: dict[NoteFact, NoteFact] = {}
        self._result = Synced()
        self._forgotten: defaultdict[int | None, list[ForgottenRow]] = defaultdict(list)
        for row in origins.forgotten(db):
            if row.words is not None:
                self._forgotten[row.file_id].append(row)
        self._unsynced = Unsynced(db)

    def run(
        self,
        deleted: Sequence[FileRow],
        missing: Sequence[FileRow],
        deleted_unsynced: Sequence[str],
        consent: bool,
    ) -> Synced:
        """`missing` are other sources' notes that are gone. They may have moved, but are not removed."""
        gone = [*map(self._holding, deleted), *map(self._unsynced.holding, deleted_unsynced)]
        for note in self._notes:
            fingerprint = self._fingerprints.of_text
            note.facts = [
                NoteFact(fingerprint(each.text), each.context, each.line) for each in note.statements
            ]
            note.holdings = [self._holding(note.row)] if note.row.id else []
            if note.row.path in self._unsynced.paths:
                note.holdings.append(self._unsynced.holding(note.row.path or "", is_first=not note.row.id))
        gone = self._find_moved_notes(gone, missing)
        every = [*(holding for note in self._notes for holding in note.holdings), *gone]
        self._pair_lines(every)
        self._save_files(gone)
        self._keep(self._drop(every, consent))
        self._add(self._without_forgotten())
        facts.replace(self._db, self._result.old, self._result.new)
        return self._result

    def _holding(self, row: FileRow) -> Holding:
        return holdings.of_file(self._db, row, self._forgotten[row.id])

    def _find_moved_notes(self, gone: list[Holding], missing: Sequence[FileRow]) -> list[Holding]:
        """Gives each new file the note that it was before, if any, and returns those that are really gone."""
        if not (new := [note for note in self._notes if not note.holdings]):
            return gone
        paths = self._unsynced.paths.keys() - {holding.path for holding in gone}
        elsewhere = [path for path in sorted(paths) if not origins.exists(path)]
        candidates = [*gone, *map(self._holding, missing), *map(self._unsynced.holding, elsewhere)]
        vanished = matching.Vanished({each: (each.name, each.words) for each in candidates})
        for unchanged in (True, False) if candidates else ():
            for note in new:
                name = Path(note.row.path or "").name
                if (
                    note.facts
                    and not note.holdings
                    and (was := vanished.take(name, note.words, unchanged=unchanged))
                ):
                    note.holdings.append(was)
                    note.row = note.row._replace(id=was.row.id if was.row else 0)
        taken = {holding for note in new for holding in note.holdings}
        return [holding for holding in gone if holding not in taken]

    def _pair_lines(self, every: Sequence[Holding]) -> None:
        for note in self._notes:
            pairs: dict[NoteFact, NoteFact] = {}
            for holding in note.holdings:
                if holding.row:
                    pairs = matching.pair(note.facts, holding.facts)
                else:  # The first release knew no context.
                    matching.pair_by(matching.by_context, note.facts, holding.facts, pairs)
                    matching.pair_by(matching.by_words, note.facts, holding.facts, pairs)
            self._pairs |= pairs
        # Lines that went from one note to another.
        read = (fact for note in self._notes for fact in note.facts)
        held = [fact for holding in every if holding.row for fact in holding.facts]
        matching.pair_by(matching.by_state, read, held, self._pairs)

    def _save_files(self, gone: Iterable[Holding]) -> None:
        for holding in gone:
            if holding.row:
                self._journal.delete(holding.row)
                self._release(holding.forgotten)
        for note in self._notes:
            note.row = note.row._replace(id=self._journal.save(note.row))

    def _drop(self, every: Sequence[Holding], consent: bool) -> set[Entry]:
        """Removes the facts whose lines are gone. A joined fact goes with any of its lines."""
        held, paired = [fact for holding in every for fact in holding.facts], set(self._pairs.values())
        dropped = {entry for fact in held if fact not in paired for entry in fact.entries}
        while broken := {fact for fact in paired if not dropped.isdisjoint(fact.entries)}:
            paired -= broken
            dropped.update(entry for fact in broken for entry in fact.entries)
        self._pairs = {new: old for new, old in self._pairs.items() if old in paired}
        unsynced = {entry for each in every if not each.row for fact in each.facts for entry in fact.entries}
        self._result.outdated = facts.of_entries(self._db, sorted(dropped & unsynced))
        self._result.old = sorted(dropped if consent else dropped - unsynced)
        self._result.removed = facts.of_entries(self._db, self._result.old)
        return dropped

    def _keep(self, dropped: set[Entry]) -> None:
        """Gives the facts that stay the file, line, context and date that their notes now give them."""
        done = set(dropped)
        for note in self._notes:
            for fact, statement in zip(note.facts, note.statements, strict=True):
                held = self._pairs.get(fact)
                for entry in held.entries if held else ():
                    if held and entry not in done:
                        done.add(entry)
                        self._relabel(entry, held.context, statement, note.row.id)

    def _relabel(self, entry: Entry, context: tuple[str, ...], statement: Statement, file_id: int) -> None:
        new = entry._replace(file_id=file_id, line=statement.line)
        if statement.told:
            new = new._replace(told=statement.told.isoformat())
        if statement.context != context:
            new = new._replace(context_id=facts.add_context(self._db, statement.context))
        self._result.known += 1
        self._result.moved += new._replace(line=entry.line) != entry
        if new != entry:
            self._result.old.append(entry)
            self._result.new.append(new)

    def _release(self, rows: Iterable[ForgottenRow]) -> None:
        """Their lines have left their notes, and are kept out of whichever note they turn up in."""
        for row in rows:
            self._journal.save(released := row._replace(file_id=None))
            self._forgotten[None].append(released)

    def _without_forgotten(self) -> dict[ChangedNote, list[int]]:
        """The statements of each note that are new to the memory and were not forgotten, by their index."""
        new = {
            note: [at for at, fact in enumerate(note.facts) if fact not in self._pairs]
            for note in self._notes
        }
        for note in self._notes:
            own = _by_words(self._forgotten[note.row.id])
            new[note] = self._block(note, new[note], own)
            self._release(row for rows in own.values() for row in rows)
        released = _by_words(self._forgotten[None])
        files_by_words: defaultdict[int | None, set[int]] = defaultdict(set)
        for file_id, rows in self._forgotten.items():
            for row in rows if file_id else ():
                files_by_words[row.words].add(file_id or 0)
        for note in self._notes:
            new[note] = self._block(note, new[note], released)
            others = {file for at in new[note] for file in files_by_words.get(note.facts[at].words, ())}
            for file_id in others - {note.row.id}:
                new[note] = self._block(note, new[note], self._inherited(note, file_id))
            new[note] = self._block(note, new[note], self._lost_by_the_first_release(note, new[note]))
        return new

    def _inherited(self, note: ChangedNote, file_id: int) -> dict[int | None, list[ForgottenRow]]:
        """What was forgotten of a note stays out of its copies and, once it is gone, out of any note."""
        for row in origins.files(self._db, "id = ?", file_id):
            original = self._holding(row)
            is_gone = bool(row.path) and not origins.exists(original.path)
            if is_gone or matching.resembles(original.words, note.words):
                return _by_words(each._replace(id=0) for each in original.forgotten)
        return {}

    def _lost_by_the_first_release(
        self, note: ChangedNote, new: Iterable[int]
    ) -> dict[int | None, list[ForgottenRow]]:
        statements, path = {at: note.statements[at] for at in new}, Path(note.row.path or "")
        lost = (
            note.facts[at].words
            for holding in note.holdings
            if holding.lost.total()
            for at in first_release.among_lost(holding.lost, path, statements)
        )
        return _by_words(
            ForgottenRow(0, 0, None, each, self._fingerprints.dated(each, note.date)) for each in lost
        )

    def _block(
        self, note: ChangedNote, new: list[int], rows: dict[int | None, list[ForgottenRow]]
    ) -> list[int]:
        """Each row keeps out one statement, and then belongs to this note."""
        left = []
        for at in new:
            if alike := rows.get(note.facts[at].words):
                row = alike.pop()
                if (moved := row._replace(source_id=note.row.source_id, file_id=note.row.id)) != row:
                    self._journal.save(moved)
                self._result.forgotten += 1
            else:
                left.append(at)
        return left

    def _add(self, new: dict[ChangedNote, list[int]]) -> None:
        positions: list[Position] = []
        made: list[NewFact] = []
        at_the_end = iter(facts.take_positions(self._db, sum(map(len, new.values()))))
        for note, indexes in new.items():
            beside: dict[int, tuple[Position, int]] = {}
            for at in indexes:
                text, told, context, line, _ = note.statements[at]
                made.append(NewFact(text, told or note.date, context, line, note.row.id))
                # "She moved to York" stays behind the line that names her; all else is told now.
                held = self._pairs.get(note.facts[at - 1]) if at else None
                before, run = (held.entries[-1].position, 0) if held else beside.get(at - 1, (None, 0))
                if before and run < _LONGEST_INSERT and refers_back(text):
                    beside[at] = Position(before + 1), run + 1
                positions.append(beside[at][0] if at in beside else next(at_the_end))
        self._result.new += facts.new_entries(self._db, positions, made)


def _by_words(rows: Iterable[ForgottenRow]) -> dict[int | None, list[ForgottenRow]]:
    grouped: dict[int | None, list[ForgottenRow]] = {}
    for row in rows:
        grouped.setdefault(row.words, []).append(row)
    return grouped
