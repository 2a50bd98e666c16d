"""Times the screen: typing and answers in a short and a long transcript, and every action in two memories.

python -m benchmarks.speed.screen [--messages 5 5000] [--facts 100 1000000] [--runs 5]

Each time runs from the key until its work is done and the whole screen is drawn, with no terminal attached.
"""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from textual import events
from textual.pilot import Pilot

from benchmarks.speed.actions import NOTE_FACTS, QUESTION, STATEMENT, sentences
from chatbot import Chat
from chatbot.results import Reply
from chatbot.ui.app import ChatApp
from chatbot.ui.dialogs import Dialog

SIZE = (120, 40)
RECENT_QUESTIONS = 30

# By action and then by column: the elapsed and the processor seconds of each run.
Timings = dict[str, dict[str, list[tuple[float, float]]]]


class TimedChat(Chat):
    """Notes what the latest message cost the engine, so that the screen's share can be told apart."""

    seconds = 0.0

    def tell(self, message: str, **_: object) -> Reply:
        start = time.perf_counter()
        reply = super().tell(message)
        self.seconds = time.perf_counter() - start
        return reply


class Stopwatch:
    def __init__(self, pilot: Pilot[None], timings: Timings, column: str) -> None:
        self._pilot, self._app, self._timings, self._column = pilot, pilot.app, timings, column

    async def settle(self) -> None:
        """An open dialog has one worker waiting for its answer."""
        for _ in range(2):
            await self._pilot.pause(0)
            while sum(not each.is_finished for each in self._app.workers) > isinstance(
                self._app.screen, Dialog
            ):
                await asyncio.sleep(0.002)

    async def press(self, key: str, action: str | None = None) -> None:
        wall, processor = time.perf_counter(), time.process_time()
        self._app.post_message(events.Key(key, key if len(key) == 1 else None))
        await self.settle()
        self._app.screen._compositor.render_strips()
        if action:
            spent = time.perf_counter() - wall, time.process_time() - processor
            self._timings[action][self._column].append(spent)

    async def paste(self, text: str, action: str | None = None) -> None:
        self._app.post_message(events.Paste(text[:-1]))
        await self.settle()
        await self.press(text[-1], action)

    async def send(self, text: str, action: str | None = None) -> None:
        await self.paste(text)
        await self.press("enter", action)


class CheckedApp(ChatApp):
    def show_error(self, cause: str) -> None:
        raise RuntimeError(f"an action failed, so its time means nothing: {cause}")


async def time_transcript(messages: int, runs: int, timings: Timings) -> None:
    with tempfile.TemporaryDirectory() as home, TimedChat(home=home) as chat:
        for number, sentence in enumerate(sentences(messages, 0)):
            is_question = number % 2 and number > messages - 2 * RECENT_QUESTIONS
            chat.tell(QUESTION if is_question else sentence)
        async with CheckedApp(chat).run_test(size=SIZE) as pilot:
            watch = Stopwatch(pilot, timings, column := f"{messages:,} messages")
            await watch.settle()
            for _ in range(runs):
                await watch.send(STATEMENT)
                for letter in "Where":
                    await watch.press(letter, "keystroke, with its cuts")
                await watch.paste(QUESTION.removeprefix("Where"))
                # The engine has several threads; the screen has only this one.
                drawing = time.thread_time()
                await watch.press("enter", "new answer")
                wall, _ = timings["new answer"][column][-1]
                own = wall - chat.seconds, time.thread_time() - drawing
                timings["new answer, less the engine"][column].append(own)


async def time_actions(facts: int, runs: int, timings: Timings) -> None:
    with tempfile.TemporaryDirectory() as home, Chat(home=home) as chat:
        filler, notes = Path(home, "filler.jsonl"), Path(home, "notes.txt")
        with filler.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps({"text": text}) + "\n" for text in sentences(facts, 0))
        chat.import_files([filler])
        async with CheckedApp(chat).run_test(size=SIZE) as pilot:
            watch = Stopwatch(pilot, timings, f"{facts:,} facts")
            await watch.settle()
            for run in range(runs):
                notes.write_text(" ".join(sentences(NOTE_FACTS, run + 1)), encoding="utf-8")
                await one_round(watch, facts // 2 + run, notes)
            await watch.send(f"/export {home}/export.txt", "export (one run)")


async def one_round(watch: Stopwatch, fact: int, notes: Path) -> None:
    """Each correction works on a fact in the middle of the memory."""
    await watch.send(STATEMENT, "tell")
    await watch.send(QUESTION, "ask")
    await watch.press("f2", "why")
    await watch.press("down")
    await watch.press("enter", "jump to a support")
    await watch.press("escape")
    await watch.press("escape")
    await watch.press("ctrl+f", "open the browser")
    await watch.press("pageup", "page up in it")
    await watch.paste("mill", "find a common word")
    await watch.paste(" zebra", "find an absent word")
    await watch.press("escape")
    await watch.send("/keep", "keep")
    await watch.send(f"/split {fact} the", "split")
    await watch.send(f"/join {fact}", "join")
    await watch.send(f"/edit {fact} Bo left the gate.", "edit")
    await watch.send("/undo", "undo")
    await watch.send(f"/forget {fact}")
    await watch.press("y", "forget")
    await watch.send(f"/import {notes}", f"import {NOTE_FACTS} sentences")
    await watch.send("/undo")
    await watch.send("/memory other")
    await watch.send("/memory default", "switch to the memory")
    await watch.send(f"/save {notes}.{fact}", "save as a scenario")
    await watch.press("ctrl+g", "list the packs")
    await watch.press("escape")
    await watch.send("/replay chain", "open the player")
    await watch.press("escape")


def report(timings: Timings) -> None:
    columns = list(next(iter(timings.values()), {}))
    print("| Median ms, elapsed (processor) |", " | ".join(columns), "|")
    print("|---|" + "--:|" * len(columns))
    for action, row in timings.items():
        medians = (
            [1000 * statistics.median(each) for each in zip(*row[name], strict=True)] for name in columns
        )
        print(f"| {action} |", " | ".join(f"{wall:,.0f} ({cpu:,.0f})" for wall, cpu in medians), "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, nargs="*", default=[5, 5000])
    parser.add_argument("--facts", type=int, nargs="*", default=[100, 1_000_000])
    parser.add_argument("--runs", type=int, default=5, choices=range(1, 21), metavar="N")
    arguments = parser.parse_args()
    for measure, sizes in ((time_transcript, arguments.messages), (time_actions, arguments.facts)):
        timings: Timings = defaultdict(lambda: defaultdict(list))
        for size in sizes:
            asyncio.run(measure(size, arguments.runs, timings))
        report(timings)


if __name__ == "__main__":
    main()
