"""Reruns every headline accuracy figure, and prints them as one Markdown table.

python -m benchmarks.accuracy.headline --data DATA [--only NAME...] [--questions N]
"""

import argparse
import math
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random

from benchmarks.accuracy.cases import WRITERS, babi
from benchmarks.accuracy.cases.drawing import FACTS, Draw
from benchmarks.accuracy.scoring import SETS, Score, fresh_chat, judged, said, score
from benchmarks.processor import processor_kind
from chatbot import ChatbotError
from chatbot.scenarios import Outcome
from chatbot.training.data_files import first_match

OWN = (
    *("lives", "lives-dev", "lives-test", "notes", "notes-test", "sheets", "sheets-dev", "sheets-test"),
    *("conversations", "conversations-dev", "faults"),
)
PUBLIC = ("locomo", *(name for name in WRITERS if name != "packs"))
_HAYSTACK_WORDS_PER_QUESTION = 10_000
# With fewer, a kind of question that has a fifth of a set would get none.
_FEWEST_DRAWN = 5


def folder_of(name: str, draw: Draw, questions: int | None) -> Path:
    """Draws the set, unless it lies ready."""
    if name in OWN:
        return SETS / name
    if name == "locomo":
        return first_match(draw.data, "locomo/*.txt").parent
    if questions:
        tasks = babi.RENAMED_TASKS if name == "renamed" else babi.TASKS
        words = min(draw.words, questions * _HAYSTACK_WORDS_PER_QUESTION)
        each = math.ceil(questions / len(tasks))
        draw = replace(draw, questions=max(questions, _FEWEST_DRAWN), each=each, words=words)
    WRITERS[name](draw)
    return draw.out


def outcomes_of(name: str, given: argparse.Namespace) -> list[Outcome]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = folder_of(name, Draw(given.data, Path(scratch), Random(given.seed)), given.questions)
        with fresh_chat([*given.pack, *folder.glob(FACTS)]) as chat, closing(judged(chat, folder)) as played:
            return list(islice(played, given.questions))


def row(name: str, found: Score) -> str:
    questions, *shares = found
    units = ("%", "%", "%", "", "%")
    cells = ("" if share is None else f"{share:.1f}{unit}" for share, unit in zip(shares, units, strict=True))
    return f"| {name} | {questions:,} | {' | '.join(cells)} |"


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    names = (*OWN, *PUBLIC)
    parser.add_argument("--data", type=Path, help="the folder of public data sets")
    parser.add_argument(
        "--only", nargs="+", choices=names, default=names, metavar="NAME", help="\n".join(names)
    )
    parser.add_argument("--questions", type=int, metavar="N", help="ask at most so many of each set")
    parser.add_argument("--seed", type=int, default=0, help="draws other cases from the public data")
    parser.add_argument("--pack", type=Path, action="append", default=[], help="add this knowledge first")
    parser.add_argument("--misses", action="store_true", help="print each miss to standard error")
    given = parser.parse_args(arguments)
    if given.questions is not None and given.questions < 1:
        parser.error("--questions must be at least 1")
    if not given.data and (needy := [name for name in given.only if name in PUBLIC]):
        parser.error(f"give --data for {', '.join(needy)}")
    return given


def main(arguments: list[str] | None = None) -> int:
    """Goes on after a set that fails."""
    given, failed = parse(arguments), False
    print(f"{processor_kind()}\n\n| Set | Questions | Right | Wrong | Evidence | F1 | Declined |")
    print("|---|--:|--:|--:|--:|--:|--:|", flush=True)
    for name in given.only:
        try:
            outcomes = outcomes_of(name, given)
        except (ChatbotError, OSError) as error:
            print(f"{name} was not run: {error}", file=sys.stderr)
            failed = True
            continue
        print(row(name, score(outcomes)), flush=True)
        # The misses of a test set must guide no work.
        if given.misses and not name.endswith("-test"):
            for miss in (each for each in outcomes if not each.right):
                print(
                    f"{miss.step.message!r} wanted {miss.step.expected!r}, got {said(miss)!r}",
                    file=sys.stderr,
                )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
