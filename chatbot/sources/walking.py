"""Finds the files of a source."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from chatbot.errors import ChatbotError
from chatbot.memory.origins import is_within, shown
from chatbot.sources.notes import is_left_out, is_note

_DIGITS = re.compile(r"\d+")


class Found(NamedTuple):
    path: Path
    """As it was reached, which gives a note its name."""
    real_path: str
    status: os.stat_result


@dataclass
class Walk:
    files: list[Found] = field(default_factory=list)
    folders: set[str] = field(default_factory=set)
    """Those in which a change may matter."""
    others: list[Path] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    """What is wrong, by real path. Nothing under such a path counts as deleted."""


def walk(root: Path) -> Walk:
    """A file named on its own, or the notes in a folder at any depth, in natural order."""
    real_root = os.path.realpath(root)
    try:
        if root.is_dir():
            return _walk_folder(real_root)
        if root.is_file():
            return Walk([Found(root, real_root, root.stat())], {str(Path(real_root).parent)})
        exists = root.exists()
    except OSError as error:
        raise ChatbotError(f"cannot read {root}: {error.strerror}") from error
    raise ChatbotError(f"{root} is not a plain file" if exists else f"{root} does not exist")


def _walk_folder(real_root: str) -> Walk:
    found, seen = Walk(), {real_root}
    # A stack, since a folder may be deeper than Python's limit on recursion.
    pending = [(iter(_listing(real_root)), real_root)]
    found.folders.add(real_root)
    while pending:
        if (entry := next(pending[-1][0], None)) is None:
            pending.pop()
            continue
        path, real_path = Path(entry.path), entry.path
        try:
            if is_left_out(path):
                continue
            if entry.is_symlink():
                real_path = os.path.realpath(path)
                entry.stat()
            if real_path in seen or is_within(real_root, real_path):
                continue
            if entry.is_dir():
                pending.append((iter(_listing(real_path)), real_path))
                found.folders.add(real_path)
            elif entry.is_file() and is_note(path):
                found.files.append(Found(path, real_path, entry.stat()))
                if entry.is_symlink():
                    found.folders.add(str(Path(real_path).parent))
            else:
                found.others.append(path)
            seen.add(real_path)
        except OSError as error:
            found.unreadable[shown(real_path)] = f"cannot read {shown(path)}: {error.strerror}"
    return found


def _listing(folder: str) -> list[os.DirEntry[str]]:
    """Later files count as told later, so "day 2" must come before "day 10"."""
    with os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: _DIGITS.sub(_padded, entry.name.casefold()))


def _padded(digits: re.Match[str]) -> str:
    return digits[0].zfill(20)
