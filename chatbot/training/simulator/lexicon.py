"""Reads the word lists and the phrasing files."""

from functools import cache
from pathlib import Path

from chatbot.locations import TRAINING_TEXT

TEXT = TRAINING_TEXT

Phrasings = dict[str, list[str]]


def _lines(path: Path) -> list[str]:
    lines = (line.strip() for line in path.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line and not line.startswith("# ")]


@cache
def words(name: str) -> tuple[str, ...]:
    """The values of one word list; none if there is no such list."""
    path = TEXT / "words" / f"{name}.txt"
    return tuple(_lines(path)) if path.exists() else ()


def read_blocks(pattern: str) -> list[tuple[str, Phrasings]]:
    """Each block's header line, with its phrasings by key."""
    blocks: list[tuple[str, Phrasings]] = []
    for path in sorted((TEXT / "phrasings").glob(pattern)):
        for line in _lines(path):
            if line.startswith("["):
                blocks.append((line, {}))
            else:
                key, _, phrasings = line.partition(":")
                blocks[-1][1].setdefault(key, []).extend(part.strip() for part in phrasings.split(" / "))
    return blocks


@cache
def phrasings(block: str) -> Phrasings:
    """The block of the events files that has this name."""
    return dict(read_blocks("events-*.txt"))[f"[{block}]"]
