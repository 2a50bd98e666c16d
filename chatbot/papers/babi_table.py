"""End-To-End Memory Networks on the bAbI tasks."""

import random
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from chatbot.papers import babi, checkpoints, memn2n
from chatbot.papers.report import Cell, progress

# The joint model at 1k, best of ten by training error.
PUBLISHED_ERRORS = (
    *(0.0, 11.4, 21.9, 13.4, 14.4, 2.8, 18.3, 9.3, 1.9, 6.5),
    *(0.3, 0.1, 0.2, 6.9, 0.0, 2.7, 40.4, 9.4, 88.0, 0.0),
)
PUBLISHED_MEAN = 87.6


def babi_table(
    seed: int,
    data: Path,
    size: str,
    tasks: Sequence[int],
    settings: memn2n.Settings,
    save: Path | None = None,
) -> Iterator[Cell]:
    """One model for all of `tasks`. A tenth of the training questions is held out, to choose settings by."""
    tests = {task: babi.read(babi.find(data, size, task, "test")) for task in tasks}
    examples = [each for task in tasks for each in babi.read(babi.find(data, size, task, "train"))]
    random.Random(seed).shuffle(examples)
    held_out, training = examples[: len(examples) // 10], examples[len(examples) // 10 :]
    model = memn2n.untrained(training, settings, seed)
    total = settings.linear_epochs + settings.epochs
    for _ in progress(memn2n.epochs(model, training), f"Seed {seed}, epochs", total):
        pass
    if save:
        checkpoints.save_memn2n(model, save)
    if held_out:
        yield Cell("held-out training questions", "memn2n", model.scorer(held_out)())
    accuracies = {task: model.scorer(test)() for task, test in tests.items()}
    for task, accuracy in accuracies.items():
        yield Cell(f"task {task}", "memn2n", accuracy, round(100 - PUBLISHED_ERRORS[task - 1], 1))
    if len(tasks) == len(babi.TASKS):
        yield Cell("mean", "memn2n", statistics.fmean(accuracies.values()), PUBLISHED_MEAN)
