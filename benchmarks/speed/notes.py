"""Times the first import of a folder of notes against reading it again, unchanged and with one note changed.

python -m benchmarks.speed.notes [--notes 10000] [--runs 5]

The times are processor time, with the models loaded.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.speed.actions import sentences
from chatbot import Chat

NOTES_IN_A_FOLDER = 100
LEAST_GAIN = 10


def write_note(path: Path, seed: int) -> None:
    """Two sentences of prose, and four bullets under a heading."""
    first, second, *bullets = sentences(6, seed)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"{first} {second}\n\n## Since then\n\n" + "".join(f"- {each}\n" for each in bullets), "utf-8"
    )
    os.utime(path, (time.time() - 60,) * 2)


def seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Chat(home=Path(name, "home")) as chat:
        folder, alone = Path(name, "notes"), Path(name, "alone")
        paths = [folder / str(n // NOTES_IN_A_FOLDER) / f"Note {n}.md" for n in range(arguments.notes)]
        for seed, path in enumerate(paths):
            write_note(path, seed)
        with chat.throwaway() as warm:
            warm.import_files(paths[0])
        first = seconds(lambda: chat.import_files(folder))
        facts = chat.count()
        times: dict[str, list[float]] = {"Unchanged": [], "One note changed": [], "One new note alone": []}
        for run in range(arguments.runs):
            times["Unchanged"].append(seconds(lambda: chat.import_files(folder)))
            write_note(paths[len(paths) // 2], len(paths) + run)
            times["One note changed"].append(seconds(lambda: chat.import_files(folder)))
            write_note(alone / f"{run}.md", 2 * len(paths) + run)
            with chat.throwaway() as empty:
                times["One new note alone"].append(seconds(lambda: empty.import_files(alone / f"{run}.md")))  # noqa: B023
    medians = {row: statistics.median(each) for row, each in times.items()}
    print(
        f"| {len(paths):,} notes, {facts:,} facts | ms |\n|---|--:|\n| First import | {1000 * first:,.0f} |"
    )
    for row, median in medians.items():
        print(f"| {row} | {1000 * median:,.0f} |")
    gain = first / medians["Unchanged"]
    print(f"\nReading it unchanged is {gain:.0f} times as fast as the first import")
    return int(gain < LEAST_GAIN)


if __name__ == "__main__":
    sys.exit(main())
