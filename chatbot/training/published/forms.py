"""What the conversions share."""

import csv
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# The published files, by name.
Files = Mapping[str, Path]
# Each file of the set's folder, with its content before any compression.
Made = Iterator[tuple[str, str | bytes]]


@dataclass(frozen=True)
class DataSet:
    convert: Callable[[Files], Made]
    addresses: Sequence[str] = ()
    sha256: str | None = None
    by_hand: Sequence[str] = ()
    """Files that have no address of their own; `page` says how to get them."""
    page: str = ""


def on_github(repository: str, *paths: str, revision: str = "HEAD") -> list[str]:
    return [f"https://raw.githubusercontent.com/{repository}/{revision}/{path}" for path in paths]


def github_archive(repository: str) -> list[str]:
    return [f"https://github.com/{repository}/archive/HEAD/{repository.partition('/')[2]}.zip"]


def gzipped(files: Files) -> Made:
    """The conversion of a set that is used as it is published."""
    return ((f"{name}.gz", path.read_bytes()) for name, path in files.items())


def one_line(text: str) -> str:
    return " ".join(text.split())


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def split_rows(text: str) -> list[list[str]]:
    return [line.removesuffix("\r").split("\t") for line in text.rstrip("\r\n").split("\n")]


def read_tsv(path: Path) -> list[list[str]]:
    return split_rows(path.read_bytes().decode())


def zipped(path: Path, pattern: str) -> dict[str, bytes]:
    """The members whose names end in the pattern, by that ending."""
    with zipfile.ZipFile(path) as archive:
        found = (re.search(f"(?:^|/)({pattern})$", name) for name in sorted(archive.namelist()))
        return {each[1]: archive.read(each.string) for each in found if each}


def as_tsv(rows: Iterable[Sequence[str]]) -> str:
    return "".join("\t".join(row) + "\n" for row in rows)


def as_json_lines(records: Iterable[object]) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
