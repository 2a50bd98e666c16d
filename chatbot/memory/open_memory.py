"""A memory as one chat has it open: what this chat did and undid, and derived data kept in step."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from sqlite3 import Connection

from chatbot.errors import ChatbotError
from chatbot.memory import changes, derived, undoing
from chatbot.memory.database import Database
from chatbot.memory.index import WordIndex
from chatbot.memory.undoing import Act, Reversal
from chatbot.results import Fact, Undone

_DERIVED_BATCH = 4096

Transaction = AbstractContextManager[Connection]


class OpenMemory:
    def __init__(self, path: Path | None, slots_of: Callable[[Sequence[Fact]], bytes]) -> None:
        self.database, self._slots_of = Database(path), slots_of
        self._done: list[Act] = []
        self._undone: list[Reversal] = []

    @property
    def own_change(self) -> int | None:
        """The latest that this chat made."""
        return next((each.change_id for each in reversed(self._done) if each.change_id), None)

    def did(self, act: Act) -> None:
        self._done[:] = [*self._done[1 - changes.MOST_CHANGES :], act]
        self._undone.clear()

    def changed(self, act: Act | None) -> None:
        """With no act, the change is not this chat's to undo."""
        if act:
            self.did(act)
        # The change itself is saved. What fails here is tried again, and reported, before the next answer.
        with suppress(ChatbotError):
            self.derive()

    @contextmanager
    def changing(self) -> Iterator[Connection]:
        with self.database.write() as db:
            yield db
            act = Act(changes.latest_id(db))
        self.changed(act)

    @contextmanager
    def erasing(self, transaction: Transaction | None = None) -> Iterator[Connection]:
        with transaction or self.database.write() as db:
            yield db
            self._undone.clear()  # A redo must not bring the words back.

    @contextmanager
    def indexed(self, now: datetime) -> Iterator[WordIndex]:
        self.derive()
        with self.database.long_read() as db:
            yield WordIndex(db, now)

    def undo(self, transaction: Transaction, change: int | None = None, own: bool = False) -> Undone:
        """Takes back that change; or else the latest, of this chat's own or of anyone's."""
        if own and not self._done:
            raise ChatbotError("this chat has done nothing that can be undone")
        with transaction as db:
            if change:
                act = next((each for each in self._done if each.change_id == change), Act(change))
            else:
                act = self._done.pop() if own else Act(changes.latest_id(db))
            reversal = undoing.undo(db, act)
        self._done[:] = [
            each for each in self._done if each.change_id is None or each.change_id != act.change_id
        ]
        self._undone.append(reversal)
        self.changed(None)
        return reversal.undone

    def redo(self, transaction: Transaction) -> Undone:
        with transaction as db:
            if not self._undone:
                raise ChatbotError("there is nothing to redo")
            act, redone = undoing.redo(db, self._undone.pop())
        self._done.append(act)
        self.changed(None)
        return redone

    def derive(self) -> None:
        """Fills the stale slots of derived data, computing them outside the write transaction."""
        while True:
            with self.database.read() as db:
                stale = derived.stale(db, _DERIVED_BATCH)
            if not stale:
                return
            slots = self._slots_of(stale)
            with self.database.write() as db:
                derived.fill(db, stale, slots)
