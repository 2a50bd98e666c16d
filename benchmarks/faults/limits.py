"""Passes each limit, and grows each input tenfold below it, under a cap of 2 GB and 60 s. Linux only.

python -m benchmarks.faults.limits
"""

import gzip
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from benchmarks.faults.running import Run, chatbot

QUICK_SECONDS = 5
MEGABYTE = 1_000_000
SENTENCE = "Mary put parcel {} in the kitchen. "
DATED = "2026-05-04T09:30:00+01:00\t"
TRIPLE = "parcel {}\tshelf\trow 9\n"
# What is tried, the command, the file's name, how it begins, the text that repeats, and its megabytes.
Input = tuple[str, str, str, str, str, float]
PAST: list[Input] = [
    ("A message", "tell -", "in", "", "Mary left. ", 100),
    ("A fact", "keep -", "in", "", "word ", 1),
    ("A word", "tell -", "in", "", "x", 9),
    ("A search", "facts -", "in", "", "word ", 1),
    ("A file of notes", "import", "notes.txt", "", "Mary left.\n", 100),
    ("A line of an export", "import", "all.txt", DATED, "x", 100),
    ("Gzipped notes", "import", "notes.txt.gz", "", "Mary left.\n", 10_000),
    ("A gzipped export", "import", "all.txt.gz", "", f"{DATED}Mary left.\n", 10_000),
    ("A gzipped scenario", "replay", "story.txt.gz", "", "> Mary left.\n", 10_000),
    ("A line of a table", "knowledge add", "facts.tsv", TRIPLE, "x", 100),
    ("A gzipped table", "knowledge add", "facts.tsv.gz", TRIPLE, " " * 9999 + "\n", 10_000),
]
BELOW: list[Input] = [
    ("A message", "tell -", "in", "", SENTENCE, 0.1),
    ("A message with no marks", "tell -", "in", "", "mary put parcel {} down ", 0.1),
    ("A fact", "keep -", "in", "", "word{} ", 0.009),
    ("Notes", "import", "notes.txt", "", f"{SENTENCE}\n", 0.1),
    ("A Markdown paragraph", "import", "notes.md", "", "*Mary* put [parcel {}](a) in the `shed`. ", 0.05),
    ("Unclosed Markdown", "import", "notes.md", "", "[*a {} _b ", 0.02),
    ("An export", "import", "all.txt", "", f"{DATED}{SENTENCE}\n", 0.5),
    ("A scenario", "replay", "story.txt", "", f"> {SENTENCE}\n", 0.01),
    ("A table", "knowledge add", "facts.tsv", "", TRIPLE, 0.5),
]


def pieces(repeated: str, size: int) -> Iterator[bytes]:
    numbers = count()
    while size > 0:
        piece = repeated.format(next(numbers)) if "{}" in repeated else repeated * (MEGABYTE // len(repeated))
        size -= len(piece)
        yield piece.encode()


def run_on(given: Input, times: float = 1) -> Run:
    _, command, name, start, repeated, megabytes = given
    packed: dict[bytes, bytes] = {}
    pack: Callable[[bytes], bytes] = gzip.compress if name.endswith(".gz") else bytes
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, name)).open("wb") as file:
            file.write(pack(start.encode()))
            for piece in pieces(repeated, int(times * megabytes * MEGABYTE)):
                packed = packed if piece in packed else {piece: pack(piece)}
                file.write(packed[piece])
        words = command.split() if command.endswith("-") else [*command.split(), str(path)]
        return chatbot(Path(folder, "home"), *words, given=path)


def past_the_limits() -> int:
    faults = 0
    print("| Too large | Size | Refused in | Peak memory | |\n|---|--:|--:|--:|---|")
    for given in PAST:
        run = run_on(given)
        is_sound = run.is_one_line_refusal and run.seconds < QUICK_SECONDS
        faults += not is_sound
        fault = "" if is_sound else f"FAULT: {run.errors[-200:]!r}"
        print(f"| {given[0]} | {given[-1]:,} MB | {run.seconds:.1f} s | {run.megabytes:.0f} MB | {fault} |")
    return faults


def below_the_limits() -> int:
    faults = 0
    print("\n| Ten times as large | Sizes | Time | Peak memory | |\n|---|--:|--:|--:|---|")
    for given in BELOW:
        small, large = run_on(given), run_on(given, 10)
        grown = max(large.seconds / small.seconds, large.megabytes / small.megabytes)
        is_sound = small.status == large.status == 0 and grown <= 10
        faults += not is_sound
        cells = (
            f"{1000 * given[-1]:,.0f} and {10_000 * given[-1]:,.0f} kB",
            f"{small.seconds:.1f} and {large.seconds:.1f} s",
            f"{small.megabytes:.0f} and {large.megabytes:.0f} MB",
            "" if is_sound else f"FAULT: {large.errors[-200:]!r}",
        )
        print(f"| {given[0]} | {' | '.join(cells)} |", flush=True)
    return faults


if __name__ == "__main__":
    sys.exit(int(past_the_limits() + below_the_limits() > 0))
