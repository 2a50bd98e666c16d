"""The chatbot's own models on the published models' test sets, through the chat as a user meets it."""

import statistics
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from chatbot.chat import Chat
from chatbot.papers import babi, babi_table, two_hops
from chatbot.papers import simulated_tables as tables
from chatbot.papers.report import Cell, progress
from chatbot.papers.simulation import Story
from chatbot.papers.trials import held_out_story
from chatbot.scenarios import Playback, Scenario, Step, read_scenario


def shipped_table(seed: int, chat: Chat, name: str, questions: int, data: Path | None) -> Iterator[Cell]:
    """The first `questions` of each test set. The published figure is that of the paper's best model."""
    tests = [babi.find(data, "1k", task, "test") for task in babi.TASKS] if data else []
    work: dict[str, tuple[list[Story], float | None]] = {}
    for table, published in (("table 3", tables.TABLE3), ("table 5", tables.TABLE5)):
        for task, figures in published.items():
            work[f"{table}: {task.name}"] = [held_out_story(task, seed)], figures[-1]
    work["the story of the ring"] = [tables.RING_STORY], 100
    work["simulation, every noun unseen"] = [held_out_story(tables.STRANGE, seed)], None
    work["two hops"] = two_hops.held_out_stories(seed), two_hops.PUBLISHED[3]
    for column, (stories, figure) in progress(work.items(), f"Seed {seed}, test sets"):
        yield Cell(column, name, _accuracy(chat, _scenario(column, stories), questions), figure)
    if tests:
        by_task = [_accuracy(chat, read_scenario(path), questions) for path in progress(tests, "bAbI tasks")]
        yield Cell("bAbI, mean of 20 tasks", name, statistics.fmean(by_task), babi_table.PUBLISHED_MEAN)


def _scenario(name: str, stories: Sequence[Story]) -> Scenario:
    steps = (
        Step(text, question.answer, starts_afresh=number == 0)
        for story in stories
        for number, (text, question) in enumerate(story.turns())
    )
    return Scenario(name, name, tuple(steps))


def _accuracy(chat: Chat, scenario: Scenario, questions: int) -> float:
    with Playback(chat, scenario) as playback:
        judged = (outcome.right for outcome in playback if outcome.right is not None)
        return 100 * statistics.fmean(islice(judged, questions))
