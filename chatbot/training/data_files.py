"""Reads the gzipped UTF-8 files of the data folder."""

import csv
import errno
import gzip
import io
import json
import os
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Table = list[dict[str, str]]


def text_of(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode()


def lines_of(path: Path) -> list[str]:
    """Only a line feed ends a line: the sentences of some sets hold other line breaks."""
    return text_of(path).rstrip("\n").split("\n")


def rows_of(path: Path, delimiter: str = "\t") -> list[list[str]]:
    return [line.split(delimiter) for line in lines_of(path)]


def records_of(path: Path) -> list[Any]:
    return [json.loads(line) for line in lines_of(path)]


def first_match(data: Path, pattern: str) -> Path:
    """Fails as opening a missing file does."""
    if not (found := min(data.glob(pattern), default=None)):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(data / pattern))
    return found


def fairy_tales(data: Path, *splits: str) -> Iterator[tuple[Table, Table]]:
    """The sections and the questions of each tale in these splits of FairytaleQA."""
    with tarfile.open(data / "fairytaleqa/fairytaleqa.tar.gz") as archive:
        tables = {
            member.name: list(csv.DictReader(io.StringIO(file.read().decode())))
            for member in archive
            if Path(member.name).parent.name in splits and (file := archive.extractfile(member))
        }
    for name in sorted(name for name in tables if name.endswith("-questions.csv")):
        story = name.replace("/questions/", "/section-stories/").replace("-questions.", "-story.")
        yield tables[story], tables[name]
