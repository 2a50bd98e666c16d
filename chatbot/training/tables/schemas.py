"""Reads the kinds of column, the kinds of sheet and the question frames in data/tables."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from chatbot.locations import TRAINING_TEXT
from chatbot.text.words import terms_of

_COLUMN_FILES = ("people", "things", "records")


@dataclass
class Block:
    key: str
    names: list[str]
    lines: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


@cache
def _blocks(name: str) -> dict[str, Block]:
    found: list[Block] = []
    for line in (TRAINING_TEXT / "tables" / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            key, _, names = line[1:].partition("]")
            found.append(Block(key, names.strip().split(" | ")))
        elif line:
            key, phrasings = line.split(": ", 1)
            found[-1].lines[key] += phrasings.split(" / ")
    return {block.key: block for block in found}


@cache
def column_kinds() -> dict[str, Block]:
    kinds = {key: block for name in _COLUMN_FILES for key, block in _blocks(name).items()}
    for block in kinds.values():
        if block.lines["like"]:
            block.lines = kinds[block.lines["like"][0]].lines
    return kinds


@cache
def sort_of(key: str) -> int:
    return list(column_kinds()).index(key)


@cache
def terms_of_kind(key: str) -> set[int]:
    kind = column_kinds()[key]
    phrases = [phrase for name, own in kind.lines.items() if name != "values" for phrase in own]
    return terms_of(re.sub(r"\{\w+\}", "", " ".join(kind.names + phrases)))


def sheet_kinds() -> list[Block]:
    return list(_blocks("sheets").values())


def frames(name: str, key: str = "any") -> list[str]:
    return _blocks("frames")[name].lines[key]
