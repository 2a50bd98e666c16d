"""Times each kind of question through Python, MCP, the chat and the command line, in two sizes of memory.

python -m benchmarks.speed.interfaces [--sizes 100 1000000] [--runs 3]

The filler is generated sentences, spread over ten years. Each time is the median after a first, untimed run.
"""

import argparse
import asyncio
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from pathlib import Path

from mcp import Client, StdioServerParameters

from benchmarks.processor import processor_kind
from benchmarks.speed.actions import run_python, sentences
from benchmarks.speed.screen import SIZE, CheckedApp, Stopwatch
from benchmarks.speed.tables import write_orders
from chatbot import Chat

NOTES = (
    "the spare key is with Mrs Lusk",
    "optician next Friday at 4",
    "paid £41 for diesel",
    "paid £52 for diesel",
    "lent Omar the jigsaw",
    "lent Petra the tent",
    "Omar gave the jigsaw back",
)
QUESTIONS = {
    "A look-up": "Who has the spare key?",
    "A date": "How many days until the optician?",
    "A total": "How much have I spent on diesel in total?",
    "A list": "What have I still got lent out?",
    "An agenda": "What's on next week?",
    "A past day": "What did I tell you yesterday?",
    "All about": "Tell me everything about Omar",
    "A table's total": "What is the total amount of the pending orders?",
}
SEARCH = "A search"
_DAYS = 3650

Front = Callable[[str, bool], Awaitable[object]]  # takes the text, and whether it is a search


def fill(chat: Chat, size: int, folder: Path) -> None:
    now = datetime.now().astimezone()
    with (filler := folder / "filler.jsonl").open("w", encoding="utf-8") as file:
        for place, text in enumerate(sentences(size - len(NOTES), 0)):
            told = now - timedelta(_DAYS * (1 - place / size))
            print(json.dumps({"text": text, "told": told.isoformat()}), file=file)
    chat.import_files(filler)
    for note in NOTES:
        chat.store(note)
    write_orders(table := folder / "orders.csv", 200)
    chat.add_knowledge(table)


async def medians(front: Front, runs: int) -> dict[str, float]:
    found = {}
    for name, text in (QUESTIONS | {SEARCH: "diesel"}).items():
        moments = []
        for _ in range(runs + 1):
            await front(text, name == SEARCH)
            moments.append(time.perf_counter())
        found[name] = statistics.median(b - a for a, b in zip(moments, moments[1:], strict=False))
    return found


async def measure(size: int, runs: int) -> dict[str, dict[str, float]]:
    found = {}
    with tempfile.TemporaryDirectory() as name:
        os.environ["CHATBOT_HOME"] = str(Path(name, "home"))
        with Chat() as chat:
            fill(chat, size, Path(name))

            async def in_python(text: str, searches: bool) -> object:
                return chat.search(text) if searches else chat.ask(text)

            found["Python"] = await medians(in_python, runs)

            server = StdioServerParameters(
                command=sys.executable, args=["-m", "chatbot", "mcp"], env={**os.environ}
            )
            async with Client(server) as client:

                async def over_mcp(text: str, searches: bool) -> None:
                    call = ("search", {"query": text}) if searches else ("ask", {"question": text})
                    if (result := await client.call_tool(*call)).is_error:
                        sys.exit(str(result.content))

                found["MCP"] = await medians(over_mcp, runs)

            async with CheckedApp(chat).run_test(size=SIZE) as pilot:
                watch = Stopwatch(pilot, {}, "")

                async def on_screen(text: str, searches: bool) -> None:
                    if searches:
                        await watch.press("ctrl+f")
                        await watch.paste(text)
                        await watch.press("escape")
                    else:
                        await watch.send(text)

                await watch.settle()
                found["Chat"] = await medians(on_screen, runs)

        async def by_command(text: str, searches: bool) -> None:
            run_python("-m", "chatbot", "search" if searches else "ask", text)

        found["Command"] = await medians(by_command, runs)
    return {f"{front}, {size:,}": times for front, times in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1_000_000], help="facts in the memory")
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 21), metavar="N")
    given = parser.parse_args()
    columns = {
        name: times for size in given.sizes for name, times in asyncio.run(measure(size, given.runs)).items()
    }
    print(
        f"{processor_kind()}\n\n| Median ms, by facts | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}"
    )
    for action in (*QUESTIONS, SEARCH):
        print(f"| {action} |", " | ".join(f"{1000 * times[action]:,.0f}" for times in columns.values()), "|")


if __name__ == "__main__":
    main()
