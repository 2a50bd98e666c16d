"""bAbI's test stories: as published, renamed, and scattered through novels."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy.cases.drawing import Draw, Story, as_scenario
from benchmarks.accuracy.cases.renaming import Renamer
from chatbot.training.data_files import first_match, lines_of, text_of

TASKS, RENAMED_TASKS = range(1, 21), (1, 2, 3, 5, 6, 7, 8, 9, 10, 12)
_PATH_TASK = 19
_HAYSTACK_TASKS, _HAYSTACK_STORIES_EACH = (1, 2, 3, 5), 25
_SENTENCES_PER_MESSAGE, _LONGEST_FILLER = 100, 600
_OTHER_FORMS = {
    "none": "none | zero | 0", "one": "one | 1", "two": "two | 2", "three": "three | 3",
    "nothing": "nothing | none",
    "wolf": "wolf | wolves", "mouse": "mouse | mice", "cat": "cat | cats",
    "n": "north", "s": "south", "e": "east", "w": "west",
}  # fmt: skip


def _stories(data: Path, task: int) -> list[Story]:
    stories: list[Story] = []
    joiner = ", " if task == _PATH_TASK else " & "  # a path has an order; a list has none
    for line in lines_of(first_match(data, f"babi/en/qa{task}_*_test.txt.gz")):
        number, rest = line.split(" ", 1)
        if number == "1":
            stories.append([])
        text, *labels = rest.split("\t")
        parts = labels[0].split(",") if labels else []
        stories[-1].append(
            (text.strip(), joiner.join(_OTHER_FORMS.get(each, each) for each in parts) or None)
        )
    return stories


def write_tasks(draw: Draw, renamed: bool) -> None:
    rename = Renamer(draw.rng)
    for task in RENAMED_TASKS if renamed else TASKS:
        stories, left = _stories(draw.data, task), draw.each
        for number, whole in enumerate(draw.rng.sample(stories, len(stories))):
            if not (asked := [line for line, (_, answer) in enumerate(whole) if answer][:left]):
                break
            story, left = whole[: asked[-1] + 1], left - len(asked)
            text = as_scenario(rename(story) if renamed else story, f"qa{task}")
            draw.write(f"qa{task:02}-{number:04}.txt", text)


def novel_sentences(data: Path) -> list[str]:
    """Those that ask nothing."""
    first_match(data, "gutenberg/*.gz")
    novels = " ".join(map(text_of, sorted(data.glob("gutenberg/*.gz"))))
    sentences = re.split(r"(?<=[a-z]{3}[.!?]) (?=[A-Z])", " ".join(novels.split()))
    return [each for each in sentences if "?" not in each]


def _filler(data: Path, words: int) -> Iterator[str]:
    for sentence in itertools.cycle(each for each in novel_sentences(data) if len(each) < _LONGEST_FILLER):
        if words <= 0:
            return
        yield sentence
        words -= len(sentence.split())


def write_haystack(draw: Draw) -> None:
    """Every story is spread over the whole text; its last question comes at the very end."""
    rename, questions = Renamer(draw.rng), ""
    timeline: list[tuple[float, str]] = []
    for task in _HAYSTACK_TASKS:
        for story in map(rename, draw.rng.sample(_stories(draw.data, task), _HAYSTACK_STORIES_EACH)):
            facts = [text for text, answer in story if answer is None]
            timeline += zip(sorted(draw.rng.random() for _ in facts), facts, strict=True)
            questions += as_scenario(story[-1:], f"qa{task}")
    filler = list(_filler(draw.data, draw.words))
    timeline += [(place / len(filler), sentence) for place, sentence in enumerate(filler)]
    ordered = [sentence for _, sentence in sorted(timeline)]
    starts = range(0, len(ordered), _SENTENCES_PER_MESSAGE)
    messages = [(" ".join(ordered[start : start + _SENTENCES_PER_MESSAGE]), None) for start in starts]
    draw.write("haystack.txt", as_scenario(messages, "") + questions)
