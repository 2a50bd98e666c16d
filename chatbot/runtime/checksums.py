"""Checksums of the shipped checkpoints. A flipped bit in a weight would load, and answer wrongly."""

import json
import zlib
from functools import cache
from pathlib import Path

from chatbot.locations import CHECKPOINTS

# The starter pack carries a checksum of its own, as every pack does.
SHIPPED = (
    "ensemble",
    "knowledge",
    "matcher",
    "memn2n",
    "memnn-2014",
    "ranker",
    "reader",
    "segmenter",
    "story",
    "tables",
    "tagger",
    "vectors",
)
# Cards, and what only training reads.
_UNCHECKED = ("*.md", "*.toml", "*.jsonl", "*.part", "adapter.*", "progress.*", ".*")
_BLOCK = 1 << 18


def _list_of(folder: Path) -> Path:
    return CHECKPOINTS / "checksums" / f"{folder.resolve().name}.json"


def _is_shipped(folder: Path) -> bool:
    return folder.resolve().parent == CHECKPOINTS.resolve() and folder.resolve().name in SHIPPED


def _checksum(path: Path) -> str:
    """CRC-32 finds damage, which is all that is wanted, in a third of the time of SHA-256."""
    crc, block = 0, bytearray(_BLOCK)
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(block):
            crc = zlib.crc32(memoryview(block)[:size], crc)
    return f"{crc:08x}"


@cache
def is_intact(path: Path) -> bool:
    """A file that is not on a shipped checkpoint's list, such as an experiment's, is taken on trust."""
    if not _is_shipped(path.parent):
        return True
    recorded: str | None = json.loads(_list_of(path.parent).read_bytes()).get(path.name)
    return recorded is None or recorded == _checksum(path)


def record(folder: Path) -> None:
    """Call it after writing a checkpoint. It does nothing outside the shipped folders."""
    if _is_shipped(folder):
        files = (path for path in sorted(folder.iterdir()) if not any(map(path.match, _UNCHECKED)))
        found = {path.name: _checksum(path) for path in files if path.is_file()}
        _list_of(folder).write_bytes(json.dumps(found, indent=2).encode() + b"\n")
        is_intact.cache_clear()
