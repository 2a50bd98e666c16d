"""A memory's SQLite file: opening, transactions, wiping, and errors in the user's words."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from chatbot.errors import ChatbotError
from chatbot.memory import migrations

_WRITER_PATIENCE_S = 600
_WIPE_PATIENCE_S = 30
_LONGEST_LOG_BYTES = 4 << 20
_PRAGMAS = (
    "synchronous = FULL",
    "fullfsync = ON",
    "secure_delete = ON",
    "temp_store = MEMORY",
    "trusted_schema = OFF",
    "cache_size = -64000",
    # Before 3.51.3, a checkpoint that begins as another process commits can lose that commit. SQLite's own
    # checkpoints ignore writers, so they are off; those of `_empty_log` take the writers' lock first.
    "wal_autocheckpoint = 0",
)
_DAMAGED = "is damaged and was left as it is; `chatbot recover FILE` saves the facts that can be read"
_UNWRITABLE = "cannot be written; check its permissions and its folder's, or set CHATBOT_HOME"
_CAUSES = {
    sqlite3.SQLITE_BUSY: "is locked by another program; close that and try again",
    sqlite3.SQLITE_FULL: "cannot grow because the disk is full; free some space and try again",
    sqlite3.SQLITE_IOERR: "cannot be read or written; free some space if the disk is full, or else check it",
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def _snapshot(db: sqlite3.Connection) -> Iterator[None]:
    if db.in_transaction:  # A throwaway memory, read from inside its own write.
        yield
        return
    db.execute("BEGIN")
    try:
        yield
    finally:
        db.rollback()


class Database:
    """Writing, looking and answering have a connection each, so that none waits for another."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.before_commit: Callable[[], object] = lambda: None
        self._seen = 0
        self._write_lock = threading.RLock()
        self._read_lock = threading.RLock() if path else self._write_lock
        self._long_read_lock = threading.RLock() if path else self._write_lock
        self._long_reader: sqlite3.Connection | None = None
        if path:
            _create_privately(path)
        with self._explained():
            self._writer = self._reader = self._connect()
            try:
                self._prepare()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        with self._write_lock, self._read_lock, self._long_read_lock:
            if self._long_reader:
                self._long_reader.close()
            self._reader.close()
            self._writer.close()

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        with self._read_lock, self._explained(), _snapshot(self._reader):
            yield self._reader

    @contextmanager
    def long_read(self) -> Iterator[sqlite3.Connection]:
        """For the networks, which hold their snapshot for a whole answer."""
        with self._long_read_lock, self._explained():
            if not self._long_reader:
                self._reader.cursor()  # It raises if the memory is closed.
                self._long_reader = self._connect() if self.path else self._reader
            with _snapshot(self._long_reader):
                yield self._long_reader

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        with self._write_lock, self._explained():
            try:
                self._retry("BEGIN IMMEDIATE")
                inherited = self._wipe_mark()
                yield self._writer
                must_wipe = self._wipe_mark() != inherited
                self.before_commit()
                self._writer.commit()
            finally:
                self._writer.rollback()
            if not self._wipe(_WIPE_PATIENCE_S if must_wipe else 0) and must_wipe:
                raise ChatbotError(
                    f"the change is saved, but traces of erased words stay in {self.path} while another "
                    "program uses it or the disk is full; put that right and run `chatbot facts`"
                )
            if self._log_bytes() > _LONGEST_LOG_BYTES:
                self._empty_log()

    def version(self) -> tuple[int, int]:
        """It differs after any commit, by any process."""
        with self.read() as db:
            return db.execute("PRAGMA data_version").fetchone()[0], db.total_changes

    def changed_elsewhere(self) -> bool:
        if not self._write_lock.acquire(blocking=False):
            return False
        try:
            with self._explained():
                seen, self._seen = self._seen, self._value("PRAGMA data_version")
            return seen != self._seen
        finally:
            self._write_lock.release()

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(
            self.path or ":memory:", timeout=0.5, isolation_level=None, check_same_thread=False
        )
        try:
            for pragma in _PRAGMAS:
                self._retry(f"PRAGMA {pragma}", db)
        except BaseException:
            db.close()
            raise
        return db

    def _prepare(self) -> None:
        owner, found, tables = self._retry(
            """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
            FROM pragma_application_id, pragma_user_version"""
        )[0]
        if tables and owner != migrations.APPLICATION_ID:
            raise ChatbotError(f"{self.path} is another program's database; move it away")
        if found > len(migrations.MIGRATIONS):
            raise ChatbotError(f"{self.path} was written by a newer chatbot; upgrade this one to open it")
        self._retry("PRAGMA journal_mode = WAL")
        if found < len(migrations.MIGRATIONS):
            with self.write() as db:
                migrations.migrate(db)
        self._wipe(0)
        self._seen = self._value("PRAGMA data_version")
        if self.path:
            self._reader = self._connect()

    def _retry(self, statement: str, db: sqlite3.Connection | None = None) -> list[tuple[int, ...]]:
        """Waits here, not in SQLite, which would not hear Ctrl+C and does not wait for every kind of lock."""
        deadline = time.monotonic() + _WRITER_PATIENCE_S
        while True:
            try:
                return (db or self._writer).execute(statement).fetchall()
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.005)

    def _value(self, query: str) -> int:
        return self._retry(query)[0][0]

    def _wipe_mark(self) -> int:
        return self._value("SELECT to_wipe FROM state") if migrations.version(self._writer) else 0

    def _wipe(self, patience: float) -> bool:
        """Drops what is left of erased words. Any process may finish the job, and so clear the mark."""
        deadline = time.monotonic() + patience
        while self.path and (mark := self._wipe_mark()):
            try:
                if self._advance_wipe(mark):
                    continue
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY:
                    self._empty_log()  # With no room for a rebuild, the words at least can go.
                    return False
            if time.monotonic() > deadline:
                return False
            time.sleep(0.005)
        return True

    def _advance_wipe(self, mark: int) -> bool:
        """A negative mark asks for a rebuild, and then turns into a positive one, which empties the log."""
        if mark < 0:
            self._writer.execute("VACUUM")
        elif not self._empty_log():
            return False
        self._writer.execute("UPDATE state SET to_wipe = max(-to_wipe, 0) WHERE to_wipe = ?", (mark,))
        return True

    def _log_bytes(self) -> int:
        log = Path(f"{self.path}-wal")
        return log.stat().st_size if self.path and log.exists() else 0

    def _empty_log(self) -> bool:
        try:
            return not self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.OperationalError:
            return False

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError as error:
            raise ChatbotError(f"the memory cannot be used: {error}") from error
        # SQLite's own message is undecodable if it quotes a damaged schema.
        except (sqlite3.Error, json.JSONDecodeError, UnicodeDecodeError) as error:
            raise self._failure(error) from error
        except (TypeError, LookupError, AttributeError) as error:
            # A damaged page can yield rows of the wrong shape with no error from SQLite.
            if self._is_sound():
                raise
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> ChatbotError:
        return ChatbotError(f"the memory {self.path or 'in use'} {_CAUSES.get(_code(error), _DAMAGED)}")

    def _is_sound(self) -> bool:
        try:
            with closing(self._connect()) as db:
                return db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
        except sqlite3.Error:
            return False


def _create_privately(path: Path) -> None:
    """SQLite gives its log the permissions of the database."""
    try:
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # An existing file is not opened: closing it would drop this process's SQLite locks.
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise ChatbotError(
            f"cannot keep a memory in {path.parent}: {error.strerror}; set CHATBOT_HOME to another folder"
        ) from error
