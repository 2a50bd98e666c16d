"""The user's packs and the shipped one: lists, adds, removes and switches them."""

import contextlib
import os
import re
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from chatbot.errors import ChatbotError
from chatbot.knowledge.pack import Pack
from chatbot.locations import CHECKPOINTS
from chatbot.results import Progress
from chatbot.text.files import format_of

STARTER = "starter"
STARTER_PACK = CHECKPOINTS / "starter" / "starter.pack"

WORKBOOKS = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
_NAME = re.compile(r"\w[\w-]{0,59}")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
_ALL_OFF = "all-knowledge.disabled"
_ABANDONED_SECONDS = 3600


@dataclass(frozen=True)
class PackInfo:
    """`problem` says why the pack cannot be opened, if it cannot."""

    name: str
    facts: int
    bytes: int
    source: str
    on: bool
    shipped: bool
    problem: str | None = None


@dataclass(frozen=True)
class Skipped:
    reason: str
    rows: int
    first_line: int


@dataclass(frozen=True)
class Added:
    name: str
    facts: int
    read_as: str
    example: str
    repeated: int
    skipped: tuple[Skipped, ...]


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
        self._open: dict[tuple[Path, int, int], Pack] = {}

    @property
    def on(self) -> bool:
        """False when all knowledge is switched off, whatever each pack's own switch says."""
        return _ALL_OFF not in self._files()

    def packs(self, check: bool = False) -> list[PackInfo]:
        """With `check`, even the largest packs are read through for damage."""
        files, found = self._files(), []
        for name, path in self._paths(files).items():
            on = _ALL_OFF not in files and f"{name}.off" not in files
            try:
                pack = Pack(path, check)
                found.append(
                    PackInfo(name, pack.facts, path.stat().st_size, pack.source, on, name == STARTER)
                )
            except ChatbotError as error:
                found.append(PackInfo(name, 0, 0, "", on, name == STARTER, str(error)))
        return found

    def active(self) -> list[Pack]:
        """The packs that are switched on. Costs one look at the folder when nothing has changed."""
        files, now_open = self._files(), {}
        for name, path in self._paths(files).items():
            if _ALL_OFF not in files and f"{name}.off" not in files:
                try:
                    status = path.stat()
                except FileNotFoundError:
                    if name == STARTER:
                        raise ChatbotError(f"{path} is missing; install the chatbot again") from None
                    continue
                version = (path, status.st_mtime_ns, status.st_ino)
                now_open[version] = self._open.get(version) or Pack(path)
        self._open = now_open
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
    ) -> Added:
        """Reads a file into a new pack. `form` names its format, where the file does not show it.

        `progress` counts bytes, with a total of 0 while indexing. Facts told after `now` overrule a table.
        """
        from chatbot.knowledge.builder import PackBuilder
        from chatbot.knowledge.readers import read_source

        source = Path(source)
        name = self.claim(name or name_for(source), replace)
        builder = PackBuilder()
        read_as = read_source(source, form, builder, progress, encoding)
        skipped = tuple(
            Skipped(why, rows, builder.first_skipped[why]) for why, rows in builder.skipped.items()
        )
        if not (rows := len(builder)):
            causes = "".join(f"; line {each.first_line} {each.reason}" for each in skipped[:1])
            raise ChatbotError(f"{source} holds no facts when read as {read_as}{causes}")
        progress(0, 0)
        with self._changing(), self._draft() as draft:
            facts = builder.write(draft, source.name)
            example = " — ".join(next(Pack(draft).triples()))
            draft.replace(self.folder / f"{name}.pack")
            (self.folder / f"{name}.off").unlink(missing_ok=True)
        return Added(name, facts, read_as, example[:200], rows - facts, skipped)

    def sync(
        self,
        source: Path,
        progress: Progress = _no_progress,
        *,
        encoding: str | None = None,
        now: datetime | None = None,
    ) -> Added:
        """Adds a table, or replaces what was read from the same path before."""
        return self.add(source, None, None, True, progress, encoding=encoding, now=now)

    def remove_source(self, source: Path) -> bool:
        """Removes what was read from the path, which may be gone by now. False if there was nothing."""
        if held := (self.folder / f"{name_for(source).lower()}.pack").exists():
            self.remove(name_for(source))
        return held

    def claim(self, name: str, replace: bool = False) -> str:
        """The name as it will be stored, if it may be used."""
        name = name.lower()
        if not _NAME.fullmatch(name) or _WINDOWS_DEVICE.fullmatch(name) or name == STARTER:
            raise ChatbotError(f"A pack cannot be called {name!r}; give --name a word of letters and digits")
        if not replace and (self.folder / f"{name}.pack").exists():
            raise ChatbotError(f"There is already a pack called {name}; use --replace, or another --name")
        return name

    def remove(self, name: str) -> None:
        if (name := self._known(name)) == STARTER:
            raise ChatbotError(
                f"The starter pack is built in; to silence it: chatbot knowledge off {STARTER}"
            )
        self._open = {}
        with self._changing():
            (self.folder / f"{name}.pack").unlink()
            (self.folder / f"{name}.off").unlink(missing_ok=True)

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

    def _paths(self, files: dict[str, Path]) -> dict[str, Path]:
        own = {
            file.removesuffix(".pack"): _within(files[file], file)
            for file in sorted(files)
            if file.endswith(".pack")
        }
        return {STARTER: STARTER_PACK, **own}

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


def name_for(source: Path) -> str:
    stem = Path(source.name.removesuffix(".gz")).stem
    return "-".join(re.findall(r"\w+", stem))[:60] or "pack"
