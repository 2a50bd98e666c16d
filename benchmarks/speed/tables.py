"""Adds and questions a table of a million rows beside csv and sqlite3, then one small table among fifty.

python -m benchmarks.speed.tables [--rows 1000000] [--runs 3]

The times are processor time. Each build runs in a process of its own, and is followed by its peak memory.
"""

import argparse
import csv
import multiprocessing
import random
import resource
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from chatbot import Chat
from chatbot.knowledge.library import Library
from chatbot.locations import TRAINING_TEXT

TITLES = ("Order", "Date", "Customer", "City", "Amount", "Status")
NOTES = ("The spare key is in the blue bowl.", "Joe left the milk in the office.", "The shed code is 3185.")
ORDINARY = "Where is the spare key?"
QUESTIONS = {
    "What is the status of order A1000777?": "SELECT Status FROM t WHERE \"Order\" = 'A1000777'",
    "How many orders are pending?": "SELECT count(*) FROM t WHERE Status = 'Pending'",
    "What is the total amount for Leeds?": "SELECT round(sum(Amount), 2) FROM t WHERE City = 'Leeds'",
    "What is the highest amount?": "SELECT max(Amount) FROM t",
    "How many orders over 900 were placed in 2025?": (
        "SELECT count(*) FROM t WHERE Amount > 900 AND Date BETWEEN '2025-01-01' AND '2025-12-31'"
    ),
    "Which city has the most orders?": "SELECT City FROM t GROUP BY City ORDER BY count(*) DESC LIMIT 1",
}


def write_orders(path: Path, count: int, first: int = 1_000_000) -> None:
    rng = random.Random(first)
    names, surnames, towns = (
        (TRAINING_TEXT / "words" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
        for name in ("female", "surname", "town")
    )
    columns = (
        [f"A{first + row}" for row in range(count)],
        rng.choices([str(date(2021, 1, 1) + timedelta(day)) for day in range(1800)], k=count),
        rng.choices([f"{name} {surname}" for name in names for surname in surnames], k=count),
        rng.choices(towns, k=count),
        [f"{rng.random() * 1000:.2f}" for _ in range(count)],
        rng.choices(["Shipped", "Pending", "Cancelled"], [8, 2, 1], k=count),
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([TITLES, *zip(*columns, strict=True)])


def insert(source: Path, folder: Path) -> None:
    with closing(sqlite3.connect(folder / "bare.sqlite")) as db, source.open(encoding="utf-8") as file, db:
        db.execute('CREATE TABLE t ("Order", Date, Customer, City, Amount REAL, Status)')
        next(rows := csv.reader(file))
        db.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)", rows)


def add(source: Path, folder: Path) -> None:
    Library(folder).add(source)


def _cost(build: Callable[[], None]) -> tuple[float, float]:
    start = time.process_time()
    build()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


def apart(build: Callable[[], None]) -> tuple[float, float]:
    """Seconds and megabytes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_cost, build).result()


def timed(call: Callable[[], object], runs: int) -> tuple[object, float, float]:
    """The result, and the milliseconds of the first call and the median of the others."""
    times = []
    for _ in range(runs + 1):
        start = time.process_time()
        result = call()
        times.append(1000 * (time.process_time() - start))
    return result, times[0], statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, Chat(None, home=name) as chat:
        folder = Path(name)
        apart(partial(write_orders, source := folder / "orders.csv", arguments.rows))
        print("| Adding | Time | Peak memory |\n|---|--:|--:|")
        for title, build in (("csv and sqlite3", insert), ("chatbot", add)):
            seconds, megabytes = apart(partial(build, source, folder))
            print(f"| {title} | {seconds:.1f} s | {megabytes:,.0f} MB |", flush=True)

        def ask(question: str) -> tuple[object, float, float]:
            return timed(lambda: chat.ask(question).answer, arguments.runs)

        for note in NOTES:
            chat.store(note)
        (library := Library(folder)).switch("orders", on=False)
        print(f"\nAn ordinary answer, with no table: {ask(ORDINARY)[2]:.0f} ms\n")
        library.switch("orders", on=True)
        print("| Question | Answer | SQLite's | First time | Time | Bare query |\n|---|--:|--:|--:|--:|--:|")
        with closing(sqlite3.connect(folder / "bare.sqlite")) as db:
            for question, query in QUESTIONS.items():
                answer, first, later = ask(question)
                right, _, bare = timed(partial(lambda sql: db.execute(sql).fetchone()[0], query), 1)
                print(
                    f"| {question} | {answer} | {right} | {first:.0f} ms | {later:.0f} ms | {bare:.0f} ms |"
                )

        library.remove("orders")
        print("\n| Tables of 200 rows | Answer | Time |\n|--:|--:|--:|")
        for number in range(50):
            write_orders(small := folder / f"orders-{number}.csv", 200, 1000 * (number + 1))
            library.add(small)
            if number in (0, 49):
                answer, _, later = ask("What is the amount of order A1077?")
                print(f"| {number + 1} | {answer} | {later:.0f} ms |")


if __name__ == "__main__":
    main()
