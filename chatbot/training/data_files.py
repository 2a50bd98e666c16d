"""Reads the gzipped UTF-8 files of the data folder."""

import gzip
from pathlib import Path


def text_of(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode()


def lines_of(path: Path) -> list[str]:
    """Only a line feed ends a line: the sentences of some sets hold other line breaks."""
    return text_of(path).rstrip("\n").split("\n")


def rows_of(path: Path, delimiter: str = "\t") -> list[list[str]]:
    return [line.split(delimiter) for line in lines_of(path)]
