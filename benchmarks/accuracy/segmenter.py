"""Measures the segmenter beside pySBD: python -m benchmarks.accuracy.segmenter DATA_FOLDER."""

import argparse
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import accumulate
from pathlib import Path
from random import Random

import pysbd

from chatbot.locations import CHECKPOINTS
from chatbot.segmenter.network import Kind, Segment, Segmenter
from chatbot.training.data_files import text_of
from chatbot.training.segmenter.messages import stripped
from chatbot.training.segmenter.sources import conversations, knowledge_questions, terse_lines, web_paragraphs

Cutter = Callable[[str], list[str]]
REQUESTS = Path(__file__).parents[1] / "sets" / "requests.txt"


def _is_stored(segment: Segment) -> bool:
    return segment.kind in ("statement", "doubtful") or segment.action == "remind"


def _is_answered(segment: Segment) -> bool:
    return segment.kind in ("question", "doubtful")


def _inner_ends(sentences: Iterable[str]) -> set[int]:
    """Counted in characters other than white space. The last end is given, so it does not count."""
    return set(list(accumulate(len("".join(sentence.split())) for sentence in sentences))[:-1])


def _f1(cut: Cutter, paragraphs: list[list[str]]) -> str:
    right = found = wanted = 0
    for sentences in paragraphs:
        gold, guessed = _inner_ends(sentences), _inner_ends(cut(" ".join(sentences)))
        right, found, wanted = right + len(gold & guessed), found + len(guessed), wanted + len(gold)
    return f"F1 {200 * right / (found + wanted):.1f} ({right} right of {found} cuts, {wanted} ends)"


def sentence_ends(segmenter: Segmenter, data: Path, split: str) -> None:
    cutters: dict[str, Cutter] = {
        "segmenter": lambda text: [each.text for each in segmenter.cut(text)],
        "pySBD": pysbd.Segmenter(language="en", clean=False).segment,
    }
    punctuated = web_paragraphs(data, split)
    bare = [[text for text in map(stripped, sentences) if text] for sentences in punctuated]
    for form, paragraphs in (("punctuated", punctuated), ("stripped", bare)):
        for name, cut in cutters.items():
            print(f"ud-ewt {split}, {form}, {name}: {_f1(cut, paragraphs)}")


def labels(segmenter: Segmenter, data: Path, split: str) -> None:
    """Each text is a message of its own. It is right if all its segments are stored, or all answered."""
    stories = [each.story for each in conversations(split)]
    facts = [fact for story in stories for fact in story.facts]
    questions = [each.text for story in stories for each in story.questions]
    sets: list[tuple[str, Kind, list[str]]] = [
        ("statements", "statement", facts),
        ("questions", "question", questions),
        ("statements, stripped", "statement", [*map(stripped, facts)]),
        ("questions, stripped", "question", [*map(stripped, questions)]),
    ]
    if split == "test":
        for folder in ("lives", "notes"):  # a chat's lines are also greetings and questions
            told, asked = terse_lines(folder, held_out=True)
            sets += [
                (f"statements, {folder}", "statement", told),
                (f"questions, {folder}", "question", asked),
            ]
        for name, texts in knowledge_questions(data, "test", "test").items():
            sets.append((f"questions, {name}", "question", Random(0).sample(texts, 2000)))
    for name, kind, texts in sets:
        found = [segmenter.cut(text) for text in texts]
        right = [
            each for each in found if all(map(_is_stored if kind == "statement" else _is_answered, each))
        ]
        whole = sum(len(each) == 1 for each in right)
        doubtful = sum(each[-1].kind == "doubtful" for each in found)
        print(
            f"{name}: {len(right) / len(texts):.1%} right ({len(texts) - len(right)} not), "
            f"{whole / len(texts):.1%} also uncut, {doubtful / len(texts):.1%} doubtful, of {len(texts)}"
        )


def requests(segmenter: Segmenter) -> None:
    lines = REQUESTS.read_text(encoding="utf-8").splitlines()
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for label, text in (line.split(" ", 1) for line in lines if line and not line.startswith("#")):
        segments = segmenter.cut(text)
        actions = {each.action for each in segments if each.action}
        if label in ("statement", "question"):
            group, good = f"{label}s not taken for requests", not actions
        else:
            group, good = "requests with the right action", actions == {label}
        total[group] += 1
        right[group] += good
    for group, count in total.items():
        print(f"{group}: {right[group]} of {count}")


def long_text(segmenter: Segmenter, data: Path) -> None:
    novels = map(text_of, sorted(data.glob("gutenberg/*.txt.gz")))
    text = " ".join(" ".join(novels).split())
    began = time.process_time()
    segments = segmenter.cut(text)
    seconds, words = time.process_time() - began, len(text.split())
    kinds = dict(Counter(each.kind for each in segments))
    print(f"novels: {words} words, {words / seconds:.0f} a second of processor time, {kinds}")
    part = text[:1_000_000]
    tracemalloc.start()
    segments = segmenter.cut(part)
    held, peak = tracemalloc.get_traced_memory()
    print(f"a million characters: {held / 1e6:.1f} MB held after, {peak / 1e6:.1f} MB at the peak, in Python")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--checkpoint", type=Path, default=CHECKPOINTS / "segmenter")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    began = time.process_time()
    segmenter = Segmenter(arguments.checkpoint)
    print(f"load: {1000 * (time.process_time() - began):.0f} ms of processor time")
    sentence_ends(segmenter, arguments.data, arguments.split)
    labels(segmenter, arguments.data, arguments.split)
    if arguments.split == "test":
        requests(segmenter)
        long_text(segmenter, arguments.data)


if __name__ == "__main__":
    main()
