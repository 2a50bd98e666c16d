"""The user's packs and tables, and the shipped pack: lists, adds, removes and switches them."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import os
import re
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from chatbot.errors import ChatbotError
from chatbot.knowledge.pack import Pack
from chatbot.locations import CHECKPOINTS
from chatbot.results import Progress
from chatbot.text.files import format_of

if TYPE_CHECKING:
    from chatbot.knowledge.readers.rows import SheetReader
    from chatbot.knowledge.tables.cells import DateOrder
    from chatbot.knowledge.tables.table import Table
    from chatbot.knowledge.tables.tablefile import TableFile

STARTER = "starter"
STARTER_PACK = CHECKPOINTS / "starter" / "starter.pack"

WORKBOOKS = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
_PACK, _TABLE = ".pack", ".table"
_NAME = re.compile(r"\w[\w-]{0,59}")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
_ALL_OFF = "all-knowledge.disabled"
_ABANDONED_SECONDS = 3600


@dataclass(frozen=True)
class PackInfo:
    """`problem` says why the pack cannot be opened, if it cannot. A table's `facts` are its filled cells."""

    name: str
    facts: int
    bytes: int
    source: str
    on: bool
    shipped: bool
    problem: str | None = None
    rows: int | None = None


@dataclass(frozen=True)
class Skipped:
    reason: str
    rows: int
    first_line: int


@dataclass(frozen=True)
class Added:
    """`date_question` is about dates that read two ways. They are not compared until it is answered."""

    name: str
    facts: int
    read_as: str
    example: str
    repeated: int
    skipped: tuple[Skipped, ...]
    rows: int | None = None
    sheets: int = 0
    encoding: str | None = None
    date_question: str | None = None


def is_table(path: Path) -> bool:
    """By its name: whether `Library.add` is the way to bring the file in."""
    return format_of(path) in {".csv", ".tsv", *WORKBOOKS}


def _no_progress(done: int, total: int) -> None:
    pass


# Every question asks for the packs' paths, which are slow to join and to hash anew.
_within = lru_cache(256)(Path.joinpath)


class Library:
    """A pack is one file and a switch is one empty file, so each change is whole or absent, with no lock.

    With `extra`, a temporary folder, the user's packs are only read and every change goes there.
    """

    def __init__(self, home: Path, extra: Path | None = None) -> None:
        self.folder = extra or home / "packs"
        self._folders = [home / "packs", extra] if extra else [self.folder]
        self._open: dict[str, dict[tuple[Path, int, int], Pack | TableFile]] = {}

    @property
    def on(self) -> bool:
        """False when all knowledge is switched off, whatever each pack's own switch says."""
        return _ALL_OFF not in self._files()

    def packs(self, check: bool = False) -> list[PackInfo]:
        """Packs and tables alike. With `check`, even the largest are read through for damage."""
        files, found = self._files(), []
        for name, path in self._paths(files).items():
            on = _is_on(name, files)
            try:
                held = _opened(path, check)
                rows = None if isinstance(held, Pack) else held.rows
                size = path.stat().st_size
                found.append(PackInfo(name, held.facts, size, held.source, on, name == STARTER, rows=rows))
            except ChatbotError as error:
                found.append(PackInfo(name, 0, 0, "", on, name == STARTER, str(error)))
        return found

    def active(self) -> list[Pack]:
        """The packs that are switched on. Costs one look at the folder when nothing has changed."""
        return [held for held in self._switched_on(_PACK) if isinstance(held, Pack)]

    def tables(self) -> list[Table]:
        """The same for tables, with each sheet of a workbook by itself."""
        return [
            table for held in self._switched_on(_TABLE) if not isinstance(held, Pack) for table in held.tables
        ]

    def _switched_on(self, suffix: str) -> list[Pack | TableFile]:
        files, was_open, now_open = self._files(), self._open.get(suffix, {}), {}
        for name, path in self._paths(files, (suffix,)).items():
            if _is_on(name, files):
                try:
                    status = path.stat()
                except FileNotFoundError:
                    if name == STARTER:
                        raise ChatbotError(f"{path} is missing; install the chatbot again") from None
                    continue
                version = (path, status.st_mtime_ns, status.st_ino)
                now_open[version] = was_open.get(version) or _opened(path)
        self._open[suffix] = now_open
        return list(now_open.values())

    def add(
        self,
        source: Path | str,
        name: str | None = None,
        form: str | None = None,
        replace: bool = False,
        progress: Progress = _no_progress,
        *,
        encoding: str | None = None,
        now: datetime | None = None,
        dates: DateOrder | None = None,
    ) -> Added:
        """Reads a file into a pack or a table. A table that was read from the same path before is replaced.

        `form` names the format, and `dates` the order of day and month, where the file does not show them.
        `progress` counts bytes, with a total of 0 while indexing. Facts told after `now` overrule a table.
        """
        from chatbot.knowledge.builder import PackBuilder
        from chatbot.knowledge.readers import read_source

        source = Path(source)
        name = self.claim(name or name_for(source), replace=True)
        earlier = self._read_from(source, self.folder / f"{name}{_TABLE}")
        self.claim(name, replace or earlier is not None)
        builder = PackBuilder()
        read = read_source(source, form, builder, progress, encoding)
        readers = {sheet: reader for sheet, reader in read.sheets.items() if reader.rows}
        if not (rows := len(builder)) and not readers:
            causes = [f"; line {line} {reason}" for reason, line in builder.first_skipped.items()]
            raise ChatbotError(f"{source} holds no facts when read as {read.form}{''.join(causes[:1])}")
        progress(0, 0)
        with self._changing(), self._draft() as draft:
            if readers:
                added = _write_table(draft, name, readers, source, earlier, now or datetime.now(), dates)
            else:
                facts = builder.write(draft, source.name, _origin_of(source))
                added = Added(
                    name, facts, read.form, " — ".join(next(Pack(draft).triples()))[:200], rows - facts, ()
                )
            kept, other = (_TABLE, _PACK) if readers else (_PACK, _TABLE)
            earlier, self._open = None, {}
            draft.replace(self.folder / f"{name}{kept}")
            (self.folder / f"{name}{other}").unlink(missing_ok=True)
            (self.folder / f"{name}.off").unlink(missing_ok=True)
        skipped = tuple(
            Skipped(why, rows, builder.first_skipped[why]) for why, rows in builder.skipped.items()
        )
        return dataclasses.replace(added, skipped=skipped, encoding=read.encoding)

    def sync(
        self,
        source: Path,
        progress: Progress = _no_progress,
        *,
        encoding: str | None = None,
        now: datetime | None = None,
    ) -> Added:
        """Adds a file under a free name, or brings up to date what was read from the same path before."""
        files, name = self._files(), self._name_of(source)
        was_off = name is not None and f"{name}.off" in files
        if name is None:
            stem = name_for(source).lower()[:55]
            names = chain([stem], (f"{stem}-{number}" for number in count(2)))
            taken = self._paths(files)
            name = next(each for each in names if each not in taken and not _WINDOWS_DEVICE.fullmatch(each))
        added = self.add(source, name, None, True, progress, encoding=encoding, now=now)
        if was_off:
            self.switch(name, on=False)
        return added

    def remove_source(self, source: Path) -> bool:
        """Removes what was read from the path, which may be gone by now. False if there was nothing."""
        if name := self._name_of(source):
            self.remove(name)
        return name is not None

    def _name_of(self, source: Path) -> str | None:
        own = (
            (name, path) for name, path in self._paths(self._files()).items() if path.parent == self.folder
        )
        return next((name for name, path in own if self._read_from(source, path)), None)

    def _read_from(self, source: Path, path: Path) -> Pack | TableFile | None:
        with contextlib.suppress(ChatbotError):
            if path.is_file() and (held := _opened(path)).origin == _origin_of(source):
                return held
        return None

    def claim(self, name: str, replace: bool = False) -> str:
        """The name as it will be stored, if it may be used."""
        name = name.lower()
        if not _NAME.fullmatch(name) or _WINDOWS_DEVICE.fullmatch(name) or name == STARTER:
            raise ChatbotError(f"A pack cannot be called {name!r}; give --name a word of letters and digits")
        if not replace and any((self.folder / f"{name}{suffix}").exists() for suffix in (_PACK, _TABLE)):
            raise ChatbotError(f"There is already a pack called {name}; use --replace, or another --name")
        return name

    def remove(self, name: str) -> None:
        if (name := self._known(name)) == STARTER:
            raise ChatbotError(
                f"The starter pack is built in; to silence it: chatbot knowledge off {STARTER}"
            )
        self._open = {}
        with self._changing():
            for suffix in (_PACK, _TABLE, ".off"):
                (self.folder / f"{name}{suffix}").unlink(missing_ok=True)

    def switch(self, name: str | None, on: bool) -> None:
        """With no name, switches all knowledge; each pack keeps its own switch for later."""
        marker = self.folder / (_ALL_OFF if name is None else f"{self._known(name)}.off")
        with self._changing():
            if on:
                marker.unlink(missing_ok=True)
            else:
                marker.touch()

    def _files(self) -> dict[str, Path]:
        """The folder of each file, by the file's name."""
        files: dict[str, Path] = {}
        for folder in self._folders:
            try:
                files |= dict.fromkeys(os.listdir(folder), folder)  # noqa: PTH208 - runs for every question
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                raise ChatbotError(
                    f"Cannot read {folder}: {error.strerror}; check its permissions"
                ) from error
        return files

    def _paths(self, files: dict[str, Path], suffixes: tuple[str, ...] = (_PACK, _TABLE)) -> dict[str, Path]:
        own = {
            file.rpartition(".")[0]: _within(files[file], file)
            for file in sorted(files)
            if file.endswith(suffixes)
        }
        return {STARTER: STARTER_PACK, **own} if _PACK in suffixes else own

    def _known(self, name: str) -> str:
        names = self._paths(self._files())
        if name.lower() not in names:
            raise ChatbotError(f"There is no pack called {name!r}; the packs are: {', '.join(names)}")
        return name.lower()

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
            yield
        except OSError as error:
            raise ChatbotError(
                f"Cannot change the packs in {self.folder}: {error.strerror}; "
                "make it writable, free some space, or set CHATBOT_HOME"
            ) from error

    @contextlib.contextmanager
    def _draft(self) -> Iterator[Path]:
        for left in self.folder.glob("*.draft"):
            with contextlib.suppress(OSError):
                if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                    left.unlink()
        descriptor, name = tempfile.mkstemp(".draft", dir=self.folder)
        os.close(descriptor)
        try:
            yield Path(name)
        finally:
            Path(name).unlink(missing_ok=True)


def _is_on(name: str, files: dict[str, Path]) -> bool:
    return _ALL_OFF not in files and f"{name}.off" not in files


def _opened(path: Path, check: bool = False) -> Pack | TableFile:
    if path.suffix == _PACK:
        return Pack(path, check)
    from chatbot.knowledge.tables.tablefile import TableFile

    return TableFile(path, check)


def _origin_of(source: Path) -> str:
    """A digest, since a path may be longer than a pack's header."""
    return hashlib.sha256(os.fsencode(source.resolve())).hexdigest()[:32]


def _write_table(
    draft: Path,
    name: str,
    readers: dict[str, SheetReader],
    source: Path,
    earlier: Pack | TableFile | None,
    now: datetime,
    dates: DateOrder | None,
) -> Added:
    from chatbot.knowledge.tables.tablefile import TableFile, write_tables

    earlier = earlier if isinstance(earlier, TableFile) else None
    dates = dates or (earlier.order if earlier else None)
    sheets = {sheet: reader.build(dates) for sheet, reader in readers.items()}
    write_tables(draft, sheets, source.name, _origin_of(source), now, dates, earlier)
    written = TableFile(draft)
    example = written.tables[0].row_text(0)[:200]
    question = written.date_question()
    return Added(
        name, written.facts, "table", example, 0, (), written.rows, len(sheets), date_question=question
    )


def name_for(source: Path) -> str:
    stem = Path(source.name.removesuffix(".gz")).stem
    return "-".join(re.findall(r"\w+", stem))[:60] or "pack"
