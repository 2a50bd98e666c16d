"""Times every action through Python and the command line, in a small memory and a large one.

python -m benchmarks.speed.actions [--sizes 100 1000000] [--runs 5] [--cpu]
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

from chatbot import Chat

SYLLABLES = ["ka", "lo", "mir", "den", "su", "tor", "vi", "ben", "ra", "nok", "el", "gus"]
NAMES = ["".join(parts).title() for parts in product(SYLLABLES, repeat=4)]
VERBS = ["went to the", "walked to the", "picked up the", "dropped the", "is painting the"]
NOUNS = ["quay", "mill", "attic", "orchard", "lantern", "ladder", "chapel", "basket", "kettle", "barn"]
NOTE_FACTS = 200
STATEMENT, QUESTION = "Marisol went to the boathouse.", "Where is Marisol?"

# A name, the call, and the command's arguments if there is a command.
Action = tuple[str, Callable[[], object], list[str | int | Path] | None]
Timings = dict[str, dict[str, list[float]]]


def sentences(how_many: int, seed: int) -> Iterator[str]:
    chance = random.Random(seed)
    for _ in range(how_many):
        yield " ".join(map(chance.choice, (NAMES, VERBS, SYLLABLES, NOUNS))) + "."


def processor_time() -> float:
    """Of this process and its commands. Unlike the clock, it leaves out waits for the disk and for a core."""
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


def run_python(*arguments: str | int | Path) -> None:
    command = [sys.executable, *map(str, arguments)]
    run = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if run.returncode > 1 or "Traceback" in run.stderr:
        sys.exit(run.stderr)


def actions(chat: Chat, fact: int, notes: Path) -> list[Action]:
    """One round. Each correction works on a fact in the middle of the memory."""
    return [
        ("tell", lambda: chat.tell(STATEMENT), ["tell", STATEMENT]),
        ("ask", lambda: chat.ask(QUESTION), ["ask", QUESTION]),
        ("cut", lambda: chat.cut(STATEMENT), None),
        ("why", chat.why, ["why"]),
        ("keep", chat.keep, ["keep"]),
        ("count", chat.count, None),
        ("newest 50", lambda: chat.facts(limit=50), ["facts", "--last", 50]),
        ("find a common word", lambda: chat.facts("mill", limit=50), ["facts", "mill", "--last", 50]),
        ("find an absent word", lambda: chat.facts("zebra", limit=50), ["facts", "zebra"]),
        ("transcript", lambda: chat.transcript(20), ["transcript"]),
        ("split", lambda: chat.split(fact, "the"), ["split", fact, "the"]),
        ("join", lambda: chat.join(fact), ["join", fact]),
        ("edit", lambda: chat.edit(fact, "Bo left the gate."), ["edit", fact, "Bo left the gate."]),
        ("undo", chat.undo, ["undo"]),
        ("forget", lambda: chat.forget(fact), ["forget", fact, "--yes"]),
        (f"import {NOTE_FACTS} sentences", lambda: chat.import_files([notes]), ["import", notes]),
    ]


def measure(size: int, runs: int, timings: Timings, clock: Callable[[], float]) -> None:
    def seconds(call: Callable[[], object]) -> float:
        start = clock()
        call()
        return clock() - start

    def python(*arguments: str | int | Path) -> float:
        return seconds(lambda: run_python(*arguments))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["CHATBOT_HOME"] = str(folder / "home")
        filler, notes, export = folder / "filler.jsonl", folder / "notes.txt", folder / "export.jsonl"
        with filler.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps({"text": text}) + "\n" for text in sentences(size, 0))
        in_python, in_shell = f"Python, {size:,}", f"Command, {size:,}"
        with Chat() as chat:
            timings["import them all"][in_python].append(seconds(lambda: chat.import_files([filler])))
            timings["export"][in_python].append(seconds(lambda: chat.export(export)))
            timings["export"][in_shell].append(python("-m", "chatbot", "export", export))
            chat.ask(QUESTION)
            for turn in range(2 * runs):
                notes.write_text(" ".join(sentences(NOTE_FACTS, turn + 1)), encoding="utf-8")
                for action, call, arguments in actions(chat, size // 2 + turn, notes):
                    if turn % 2 == 0:
                        timings[action][in_python].append(seconds(call))
                    elif arguments:
                        timings[action][in_shell].append(python("-m", "chatbot", *arguments))
                chat.undo()
                if turn % 2:
                    timings["--help"][in_shell].append(python("-m", "chatbot", "--help"))
                    timings["import textual.app"][in_shell].append(python("-c", "import textual.app"))


def report(timings: Timings) -> None:
    columns = list(timings["export"])
    medians = {
        action: {column: statistics.median(times) for column, times in row.items()}
        for action, row in timings.items()
    }
    print("| Median ms, by facts |", " | ".join(columns), "|")
    print("|---|" + "--:|" * len(columns))
    for action, row in medians.items():
        cells = (f"{1000 * row[each]:,.{int(row[each] < 0.01)}f}" if each in row else "" for each in columns)
        print(f"| {action} |", " | ".join(cells), "|")
    for column, baseline in medians["import textual.app"].items():
        print(f"\n{column}: ask takes {medians['ask'][column] / baseline:.1f} times `import textual.app`")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1_000_000], help="facts in the memory")
    parser.add_argument("--runs", type=int, default=5, choices=range(1, 21), metavar="N")
    parser.add_argument(
        "--cpu", action="store_true", help="processor time, for a busy machine; not on Windows"
    )
    arguments = parser.parse_args()
    timings: Timings = defaultdict(lambda: defaultdict(list))
    for size in arguments.sizes:
        measure(size, arguments.runs, timings, processor_time if arguments.cpu else time.perf_counter)
    report(timings)


if __name__ == "__main__":
    main()
