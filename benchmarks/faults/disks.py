"""Tries the commands in a read-only folder and on a full disk. Run it as an ordinary user, on Linux.

sudo mount -t tmpfs -o size=8m,mode=1777 none FOLDER
python -m benchmarks.faults.disks FOLDER
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

from benchmarks.faults.running import chatbot

LARGEST_DISK = 64 << 20
KEPT = "The oars are in the loft."
Hardship = Callable[[Path], AbstractContextManager[None]]


@contextmanager
def read_only(home: Path) -> Iterator[None]:
    modes = {path: path.stat().st_mode for path in [home, *home.rglob("*")]}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@contextmanager
def full(home: Path, spare: int) -> Iterator[None]:
    with tempfile.TemporaryFile(dir=home.parent, buffering=0) as filler:
        with suppress(OSError):
            filler.write(bytes(shutil.disk_usage(home).free - spare))
        yield


def commands(inputs: Path, home: Path) -> dict[str, list[str | Path]]:
    """Each but the last two needs more room than is ever spared."""
    notes, table = inputs / "notes.txt", inputs / "parcels.tsv"
    notes.write_text("".join(f"Mary put parcel {n} in the kitchen.\n" for n in range(2000)), "utf-8")
    table.write_text("".join(f"parcel {n}\tshelf\trow {n % 9}\n" for n in range(5000)), "utf-8")
    (sheet := inputs / "sheet.csv").write_text(
        "Parcel,Shelf\n" + "".join(f"P{n},row {n}\n" for n in range(9000)), "utf-8"
    )
    return {
        "import of a table": ["import", sheet],
        "sources sync": ["sources", "sync"],
        "keep": ["keep", "word " * 19_000],
        "import": ["import", notes],
        "knowledge add": ["knowledge", "add", table],
        "export": ["export", home / "backup.txt"],
        "transcript --save": ["transcript", "--save", home / "story.txt"],
        "tell": ["tell", "The boat leaks."],
        "forget": ["forget", "2", "--yes"],
    }


def contents(home: Path) -> list[object]:
    """What a user would miss, and any file that was left behind."""
    files = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    others = {path: content for path, content in files.items() if path.parent.name != "memories"}
    return [chatbot(home, "export").output, others]


def try_all(name: str, hardship: Hardship, disk: Path, inputs: Path) -> int:
    faults = 0
    with tempfile.TemporaryDirectory(dir=disk) as scratch:
        home = Path(scratch, "home")
        for arguments in (["keep", KEPT], ["keep", "rope " * 19_000], ["export", str(home / "backup.txt")]):
            chatbot(home, *arguments)
        (synced := inputs / "synced.txt").write_text("The mast is in the barn.\n", "utf-8")
        chatbot(home, "import", synced)
        synced.write_text("".join(f"Bo put crate {n} in the barn.\n" for n in range(2000)), "utf-8")
        before = contents(home)
        for command, line in commands(inputs, home).items():
            with hardship(home):
                run = chatbot(home, *line)
            after = contents(home)
            is_done = run.status == 0 or "the change is saved" in run.errors
            is_sound = KEPT in str(after) and (is_done or (run.is_one_line_refusal and after == before))
            faults, before = faults + (not is_sound), after
            said = run.errors.replace(str(home), "HOME").strip() if run.status else "done"
            print(f"| {name} | `{command}` | {said} | {'' if is_sound else 'FAULT'} |", flush=True)
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("disk", type=Path, help="a small file system, which this fills")
    disk = parser.parse_args().disk
    if os.geteuid() == 0:
        parser.error("root may write anywhere; run it as another user")
    if shutil.disk_usage(disk).total > LARGEST_DISK:
        parser.error(f"{disk} is on a disk of over {LARGEST_DISK >> 20} MB, which this will not fill")
    hardships: dict[str, Hardship] = {
        "read-only": read_only,
        "full": partial(full, spare=0),
        "80 kB free": partial(full, spare=80 << 10),
    }
    print("| Folder | Command | Says | |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as inputs:
        faults = sum(try_all(name, each, disk, Path(inputs)) for name, each in hardships.items())
    print(f"\n{faults} faults")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
