"""Builds and questions a pack of 14 million facts beside tantivy.

python -m benchmarks.speed.knowledge_scale DATA_FOLDER [--keep FOLDER]

The real sets give about 0.7 million facts. The rest are generated: names put together from the words of real
names, with Zipf's law over words, entities and relations. Each build runs in a process of its own.
"""

import argparse
import multiprocessing
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from chatbot.knowledge.library import Library
from chatbot.knowledge.network import KnowledgeNetwork
from chatbot.knowledge.words import split

if TYPE_CHECKING:
    from chatbot.training.knowledge.examples import Case

FACTS_PER_ENTITY, RELATIONS, TOP = 4, 100_000, 10
# The searches take turns of so many questions, so that a change in the machine's load falls on all alike.
TURN = 25
Cost = tuple[float, float, float]
Search = Callable[[str], Sequence[Sequence[str]]]


def _zipf(rng: np.random.Generator, size: int, count: int, flatness: float) -> NDArray[np.int64]:
    """Ranks below `size`, with chances in proportion to 1 / (rank + flatness)."""
    return (flatness * (1 + size / flatness) ** rng.random(count) - flatness).astype(np.int64)


def write_facts(real: Sequence[Sequence[str]], count: int, path: Path) -> None:
    rng = np.random.default_rng(0)
    tally = Counter(word for name in {name for fact in real for name in fact[::2]} for word in split(name))
    words = [word for word, _ in tally.most_common()]
    words += [first + second.lower() for first, second in rng.choice(words, (count // 20, 2)).tolist()]
    size = count // FACTS_PER_ENTITY
    drawn = iter(_zipf(rng, len(words), 4 * size, 20).tolist())
    names = [
        " ".join(words[next(drawn)] for _ in range(n)) for n in rng.choice([1, 2, 2, 3, 4], size).tolist()
    ]
    relations = [relation for relation, _ in Counter(fact[1] for fact in real).most_common()]
    verbs = [word for word in words if word.islower()]
    links = rng.choice(["of", "in", "by", "for", "to", "with", "on", "from"], RELATIONS).tolist()
    relations += [
        f"{verbs[n]} {link}" for n, link in zip(_zipf(rng, len(verbs), RELATIONS, 200), links, strict=True)
    ]
    with path.open("w", encoding="utf-8") as file:
        file.writelines("\t".join(fact) + "\n" for fact in real)
        for start in range(len(real), count, 500_000):
            block = min(500_000, count - start)
            subjects, objects = _zipf(rng, size, block, size / 30), _zipf(rng, size, block, 10)
            rows = zip(
                subjects.tolist(),
                _zipf(rng, len(relations), block, 10).tolist(),
                objects.tolist(),
                strict=True,
            )
            file.writelines(f"{names[s]}\t{relations[r]}\t{names[o]}\n" for s, r, o in rows)


def build_pack(source: Path, home: Path) -> None:
    Library(home).add(source, "big")


def build_index(source: Path, folder: Path) -> None:
    from benchmarks.speed.knowledge_search import index_facts

    folder.mkdir()
    with source.open(encoding="utf-8") as file:
        index_facts((line[:-1].split("\t") for line in file), folder)


def _timed(build: Callable[[Path, Path], None], source: Path, out: Path) -> Cost:
    """Wall seconds, CPU seconds and peak megabytes. Linux alone tells a fresh process's own peak."""
    wall, cpu = time.perf_counter(), time.process_time()
    build(source, out)
    status = Path("/proc/self/status").read_text() if sys.platform == "linux" else "VmHWM: 0"
    peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return time.perf_counter() - wall, time.process_time() - cpu, peak


def measure_build(name: str, build: Callable[[Path, Path], None], source: Path, out: Path) -> None:
    shutil.rmtree(out, ignore_errors=True)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        wall, cpu, peak = pool.submit(_timed, build, source, out).result()
    size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
    print(f"| {name} | {cpu:.1f} s | {wall:.1f} s | {peak:,.0f} MB | {size / 1e6:,.0f} MB |", flush=True)


def measure_questions(searches: Mapping[str, Search], cases: Sequence["Case"]) -> None:
    """The first tenth of the questions warm up, and are not counted. No search gets a question twice."""
    from chatbot.training.knowledge.held_out import answers_case

    rows: dict[str, list[tuple[float, ...]]] = {name: [] for name in searches}
    for start in range(0, len(cases), TURN):
        for name, ranked in searches.items():
            for case in cases[start : start + TURN]:
                wall, cpu = time.perf_counter(), time.process_time()
                facts = ranked(case.text)
                times = (time.process_time() - cpu) * 1e3, (time.perf_counter() - wall) * 1e3
                hits = [answers_case(case, fact) for fact in facts]
                rows[name].append((*times, any(hits[:1]), any(hits)))
    print(f"| Search | CPU median | CPU 99th | Wall median | Wall 99th | First | In first {TOP} |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, own in rows.items():
        cpus, walls, first, found = np.array(own[len(own) // 10 :]).T
        cells = [f"{np.percentile(each, share):.2f} ms" for each in (cpus, walls) for share in (50, 99)]
        print(f"| {name} | {' | '.join(cells)} | {first.mean():.1%} | {found.mean():.1%} |")


def write_sources(data: Path, folder: Path, count: int, cases: Sequence["Case"]) -> None:
    from chatbot.training.data_files import rows_of

    real: list[Sequence[str]] = [*cases[0].packs[0].triples(), *rows_of(data / "fb15k237/triples.tsv.gz")]
    real += rows_of(data / "metaqa/kb.txt.gz", "|")
    real += [(s, r, o) for r, s, o, _ in rows_of(data / "conceptnet/train100k.txt.gz")]
    print(f"{len(real):,} real facts\n")
    folder.mkdir(parents=True, exist_ok=True)
    write_facts(random.Random(0).sample(real, len(real) // 10), count // 10, folder / f"{count // 10}.tsv")
    write_facts(real, count, folder / f"{count}.tsv")


def compare_builds(folder: Path, count: int, with_index: bool) -> None:
    """The small pack is built before and after the large one, to show how far the machine's speed drifts."""
    print("| Build | CPU | Wall | Peak memory | On disk |\n|---|--:|--:|--:|--:|")
    for size in (count // 10, count, count // 10):
        measure_build(f"Pack, {size:,} facts", build_pack, folder / f"{size}.tsv", folder / str(size))
    if with_index:
        measure_build(f"tantivy, {count:,} facts", build_index, folder / f"{count}.tsv", folder / "index")


def compare_questions(folder: Path, count: int, cases: Sequence["Case"]) -> None:
    import tantivy

    from benchmarks.speed.knowledge_search import search

    library = Library(folder / str(count))
    library.switch("starter", on=False)
    start = time.process_time()
    network = KnowledgeNetwork(library)
    network.refresh()
    print(f"\nThe model and the pack open in {(time.process_time() - start) * 1e3:.0f} ms of CPU time.\n")

    def ranked(question: str) -> list[Sequence[str]]:
        return [reading.step.first_fact() for reading in network.rank(question)[:TOP]]

    index = tantivy.Index.open(str(folder / "index"))
    searches: dict[str, Search] = {
        "Knowledge network": ranked,
        "tantivy, tuned": lambda question: search(index, question, TOP),
        "tantivy, plain": lambda question: search(index, question, TOP, tuned=False),
    }
    measure_questions(searches, cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--facts", type=int, default=14_000_000)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the builds, or to find them")
    parser.add_argument(
        "--rebuild", choices=["packs", "all"], help="time these again, although they are kept"
    )
    arguments = parser.parse_args()
    # Imported here, so that the processes that build do not load torch.
    from chatbot.training.knowledge.held_out import simple_test

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = arguments.keep or Path(scratch)
        cases = simple_test(arguments.data, Path(scratch, "simple.pack"), 1100)
        rebuild = arguments.rebuild
        if not (folder / f"{arguments.facts}.tsv").exists() or not (folder / "index").exists():
            write_sources(arguments.data, folder, arguments.facts, cases)
            rebuild = "all"
        if rebuild:
            compare_builds(folder, arguments.facts, with_index=rebuild == "all")
        compare_questions(folder, arguments.facts, cases)


if __name__ == "__main__":
    main()
