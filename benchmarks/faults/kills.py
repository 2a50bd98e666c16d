"""Kills a writer at seeded moments, then runs eight writers beside syncs, an MCP server and a reader.

python -m benchmarks.faults.kills [--kills 200] [--seed 0]

A kill ends the process, not the machine: this does not test a loss of power.
"""

import argparse
import json
import multiprocessing
import random
import shutil
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import count, islice
from multiprocessing.connection import Connection
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client

from chatbot import Chat, ChatbotError
from chatbot.knowledge.library import Library
from chatbot.mcp.server import server_for
from chatbot.memory.index import NEWEST, WordIndex

FACTS_IN_A_MESSAGE, FACTS_IN_A_FILE, FACTS_TO_FORGET = 3, 1000, 500
# A kill falls up to this many actions after the first, however fast the machine is.
MOST_ACTIONS = 2
WRITERS, FACTS_EACH = 8, 100
NOTES, FACTS_IN_A_NOTE, SYNCS = 3, 50, 50
FIRST_RELEASE = Path(__file__).parents[2] / "tests" / "memory" / "first_release" / "default.sqlite"
PROCESSES = multiprocessing.get_context("spawn")

# Yields when it is ready, and then each time that an action has been acknowledged.
Work = Callable[[Path], Iterator[None]]


class Fault(Exception):
    pass


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Fault(otherwise)


def sentence(number: int) -> str:
    return f"Mary put parcel p{number}x in the kitchen."


def noted(number: int) -> str:
    return f"Crate c{number}x is in the barn."


def export_of(numbers: range, path: Path) -> Path:
    path.write_text("".join(json.dumps({"text": sentence(n)}) + "\n" for n in numbers), encoding="utf-8")
    return path


def surviving_texts(home: Path, memory: str = "default") -> list[str]:
    with Chat(memory, home=home) as chat:
        texts = [fact.text for fact in chat.facts()]
    with closing(sqlite3.connect(home / "memories" / f"{memory}.sqlite")) as db:
        expect(db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "SQLite finds damage")
        postings = db.execute("SELECT * FROM postings").fetchall()
        db.execute("DELETE FROM postings")  # never committed
        WordIndex(db).add(0, NEWEST)
        expect(
            postings == db.execute("SELECT * FROM postings").fetchall(), "the index differs from a new one"
        )
    return texts


def expect_whole_batches(home: Path, done: int, size: int) -> None:
    words = " ".join(surviving_texts(home))
    allowed = [" ".join(map(sentence, range(batches * size))) for batches in (done, done + 1)]
    expect(words in allowed, f"the memory does not hold exactly {done} or {done + 1} whole batches")


def telling(home: Path) -> Iterator[None]:
    chat = Chat(home=home)
    chat.throwaway().tell(sentence(0))  # It loads the models.
    for first in count(0, FACTS_IN_A_MESSAGE):
        yield
        chat.tell(" ".join(map(sentence, range(first, first + FACTS_IN_A_MESSAGE))))


def remembering(home: Path, first_number: int = 0) -> Iterator[None]:
    """Through the MCP server, which runs in this process and so dies with it."""
    chat = Chat(home=home)
    chat.throwaway().tell(sentence(0))  # It loads the models.
    client = Client(server_for(chat, read_only=False))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(client),
        suppress(GeneratorExit),
    ):
        for first in count(first_number, FACTS_IN_A_MESSAGE):
            yield
            text = " ".join(map(sentence, range(first, first + FACTS_IN_A_MESSAGE)))
            expect(not portal.call(client.call_tool, "remember", {"text": text}).is_error, "remember failed")


def importing(home: Path) -> Iterator[None]:
    chat, half = Chat(home=home), FACTS_IN_A_FILE // 2
    chat.throwaway().store(sentence(0))  # It loads the models.
    for first in count(0, FACTS_IN_A_FILE):
        yield
        starts = (first, first + half)
        chat.import_files([export_of(range(n, n + half), home.parent / f"{n}.jsonl") for n in starts])


def forgetting(home: Path) -> Iterator[None]:
    chat = Chat(home=home)
    chat.import_files([export_of(range(FACTS_TO_FORGET), home.parent / "all.jsonl")])
    for fact in range(1, FACTS_TO_FORGET + 1):
        yield
        chat.forget(fact)


def check_forgetting(home: Path, done: int) -> None:
    texts = surviving_texts(home)
    gone = FACTS_TO_FORGET - len(texts)
    expect(gone in (done, done + 1), f"{done} were forgotten but {gone} are gone")
    expect(texts == list(map(sentence, range(gone, FACTS_TO_FORGET))), "other facts have changed")
    disk = b"".join(path.read_bytes() for path in (home / "memories").iterdir())
    expect(not any(f" p{number}x ".encode() in disk for number in range(gone)), "forgotten words are on disk")


def migrating(home: Path) -> Iterator[None]:
    (home / "memories").mkdir(parents=True)
    for number in count():
        shutil.copy(FIRST_RELEASE, home / "memories" / f"m{number}.sqlite")
        yield
        Chat(f"m{number}", home=home).close()


def check_migrating(home: Path, done: int) -> None:
    with closing(sqlite3.connect(shutil.copy(FIRST_RELEASE, home.parent))) as db:
        told = [text for (text,) in db.execute("SELECT text FROM facts ORDER BY id")]
    with Chat(f"m{done}", home=home) as chat:
        chat.store(sentence(0))
    expect(surviving_texts(home, f"m{done}") == [*told, sentence(0)], "the memory does not keep its facts")


def write_notes(folder: Path, version: int) -> None:
    """Each version drops a note and adds one."""
    folder.mkdir(exist_ok=True)
    for number in range(version, version + NOTES):
        lines = range(number * FACTS_IN_A_NOTE, (number + 1) * FACTS_IN_A_NOTE)
        (folder / f"{number}.md").write_text("".join(f"- {noted(line)}\n" for line in lines), "utf-8")
    (folder / f"{version - 1}.md").unlink(missing_ok=True)


def noted_in(version: int) -> list[str]:
    return [noted(line) for line in range(version * FACTS_IN_A_NOTE, (version + NOTES) * FACTS_IN_A_NOTE)]


def syncing_versions(home: Path, source: Path, write: Callable[[Path, int], object]) -> Iterator[None]:
    chat = Chat(home=home)
    write(source, 0)
    chat.import_files(source)
    for version in count(1):
        yield
        write(source, version)
        chat.sync_sources()


def syncing(home: Path) -> Iterator[None]:
    return syncing_versions(home, home.parent / "notes", write_notes)


def check_syncing(home: Path, done: int) -> None:
    whole = (noted_in(done), noted_in(done + 1))
    expect(surviving_texts(home) in whole, f"the memory does not agree with version {done} or {done + 1}")
    write_notes(home.parent / "notes", done + 1)
    with Chat(home=home) as chat:
        chat.sync_sources()
    expect(surviving_texts(home) == whole[1], "the next sync does not put the memory in step")


def adding_packs(home: Path) -> Iterator[None]:
    table = home.parent / "parcels.tsv"
    table.write_text("".join(f"parcel {n}\tshelf\trow {n % 9}\n" for n in range(FACTS_IN_A_FILE)), "utf-8")
    Library(home.parent / "warm-up").add(table)
    for number in count():
        yield
        Library(home).add(table, f"pack{number}")


def check_packs(home: Path, done: int) -> None:
    packs = [pack for pack in Library(home).packs(check=True) if not pack.shipped]
    expect(len(packs) in (done, done + 1), f"{done} packs were added but there are {len(packs)}")
    expect(all(pack.facts == FACTS_IN_A_FILE for pack in packs), "a pack is not whole")


def write_table(path: Path, version: int) -> None:
    """Each version has a row more."""
    rows = (f"P{n},row {n % 9},{version}\n" for n in range(FACTS_IN_A_FILE + version))
    path.write_text("Parcel,Shelf,Weight\n" + "".join(rows), "utf-8")


def syncing_a_table(home: Path) -> Iterator[None]:
    return syncing_versions(home, home.parent / "parcels.csv", write_table)


def table_versions(chat: Chat) -> list[int]:
    return [pack.rows - FACTS_IN_A_FILE for pack in chat.knowledge(check=True) if pack.rows]


def check_table(home: Path, done: int) -> None:
    with Chat(home=home) as chat:
        expect(table_versions(chat) in ([done], [done + 1]), f"the table is not version {done} or {done + 1}")
        write_table(home.parent / "parcels.csv", done + 1)
        chat.sync_sources()
        expect(table_versions(chat) == [done + 1], "the next sync does not put the table in step")


KINDS: dict[str, tuple[Work, Callable[[Path, int], None]]] = {
    "tell": (telling, lambda home, done: expect_whole_batches(home, done, FACTS_IN_A_MESSAGE)),
    "MCP remember": (remembering, lambda home, done: expect_whole_batches(home, done, FACTS_IN_A_MESSAGE)),
    "import": (importing, lambda home, done: expect_whole_batches(home, done, FACTS_IN_A_FILE)),
    "forget": (forgetting, check_forgetting),
    "sync": (syncing, check_syncing),
    "sync of a table": (syncing_a_table, check_table),
    "migration": (migrating, check_migrating),
    "knowledge add": (adding_packs, check_packs),
}


def victim(work: Work, home: Path, acknowledge: Connection) -> None:
    for _ in work(home):
        acknowledge.send_bytes(b"")


def kill_during(work: Work, home: Path, actions: float) -> int:
    """Returns how many actions were acknowledged."""
    receiver, sender = PROCESSES.Pipe(duplex=False)
    process = PROCESSES.Process(target=victim, args=(work, home, sender))
    process.start()
    sender.close()
    receiver.recv_bytes()
    began = time.perf_counter()
    receiver.recv_bytes()
    time.sleep(actions * (time.perf_counter() - began))
    was_alive = process.is_alive()
    process.kill()
    process.join()
    expect(was_alive, "the process ended before it was killed")
    done = 1
    try:
        while True:
            receiver.recv_bytes()
            done += 1
    except EOFError:
        return done


def run_kills(folder: Path, kills: int, seed: int) -> int:
    chance, tally = random.Random(seed), Counter[tuple[str, str]]()
    for number in range(kills):
        kind = list(KINDS)[number % len(KINDS)]
        work, check = KINDS[kind]
        (scratch := folder / str(number)).mkdir()
        tally[kind, "kills"] += 1
        try:
            done = kill_during(work, scratch / "home", chance.uniform(0, MOST_ACTIONS))
            tally[kind, "done"] += done
            check(scratch / "home", done)
        except (Fault, ChatbotError) as fault:
            tally[kind, "faults"] += 1
            print(f"kill {number} ({kind}): {fault}", file=sys.stderr)
        shutil.rmtree(scratch)
    print("| Killed during | Kills | Acknowledged actions | Faults |\n|---|--:|--:|--:|")
    for kind in KINDS:
        print(f"| {kind} | {tally[kind, 'kills']} | {tally[kind, 'done']:,} | {tally[kind, 'faults']} |")
    return sum(tally[kind, "faults"] for kind in KINDS)


def write_share(home: Path, writer: int) -> None:
    """Opens the memory for each fact, as commands do, and forgets some on the way."""
    for number in range(writer * FACTS_EACH, (writer + 1) * FACTS_EACH):
        with Chat(home=home) as chat:
            chat.store(sentence(number))
            if number % 10 == 0:
                chat.forget(chat.store("A passing thought.").id)


def repeat(work: Work, home: Path) -> None:
    for _ in islice(work(home), SYNCS + 1):
        pass


def sync_both(home: Path) -> Iterator[None]:
    for _ in zip(syncing(home), syncing_a_table(home), strict=True):
        yield


def run_writers(home: Path) -> int:
    writers = [PROCESSES.Process(target=write_share, args=(home, writer)) for writer in range(WRITERS)]
    others = sync_both, partial(remembering, first_number=WRITERS * FACTS_EACH)
    writers += [PROCESSES.Process(target=repeat, args=(work, home)) for work in others]
    for writer in writers:
        writer.start()
    seen: set[str] = set()
    reads = vanished = 0
    with Chat(home=home) as reader:
        while any(writer.is_alive() for writer in writers):
            now = {fact.text for fact in reader.facts("parcel")}
            seen, reads, vanished = now, reads + 1, vanished + len(seen - now)
            time.sleep(0.02)
        vanished += table_versions(reader) != [SYNCS]
    wanted = Counter(
        [*map(sentence, range(WRITERS * FACTS_EACH + SYNCS * FACTS_IN_A_MESSAGE)), *noted_in(SYNCS)]
    )
    found = Counter(surviving_texts(home))
    lost, extra = (wanted - found).total() + vanished, (found - wanted).total()
    failed = sum(writer.exitcode != 0 for writer in writers)
    print(
        f"\n{WRITERS} writers, an MCP server and {SYNCS} syncs each of notes and a table, "
        f"{wanted.total()} facts, {reads} reads beside them: "
        f"{lost} lost, {extra} extra, {failed} writers failed"
    )
    return lost + extra + failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        faults = run_kills(Path(name), arguments.kills, arguments.seed) + run_writers(Path(name, "shared"))
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
