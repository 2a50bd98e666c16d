"""The two-hop demonstration: a plain MemN2N at 1, 2 and 3 hops on "who took it, and where did they go?".

The task and the published figures are those of Zhenchong Li's notebook (ZhenchongLi/sutskever-30-reading):
bags of words, no position or temporal encoding, Adam.

Departures: adjacent tying and a short linear start. With the notebook's shared tables and no linear start
(`tying="layer-wise", hop_map=False, linear_epochs=0`), three hops stalled here far below its figure.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from chatbot.papers import memn2n
from chatbot.papers.report import Cell, progress
from chatbot.papers.simulation import Cast, Question, Story
from chatbot.papers.words import words_of

PUBLISHED = {1: 29.2, 2: 28.2, 3: 100.0}
TRAINING_STORIES, TEST_STORIES = 2000, 500
PLAIN = memn2n.Settings(
    dimensions=32,
    position_encoding=False,
    temporal_encoding=False,
    empty_memories=0,
    linear_epochs=3,
    epochs=20,
    slots=7,
    optimiser="adam",
    rate=0.01,
)


@dataclass(frozen=True)
class Run:
    stories: list[Story]
    curve: list[float]
    """Test accuracy after each epoch; only the last is reported."""
    attention: Tensor  # (stories, hops, facts), facts in the order told

    def share_on_target(self, hop: int) -> float:
        """How often a hop looks most at its fact: the first at "took", the later ones at "went"."""
        targets = torch.tensor([story.questions[0].supports[min(hop, 1)] for story in self.stories])
        return 100 * int((self.attention[:, hop].argmax(1) == targets).sum()) / len(targets)


def stories(count: int, seed: str) -> list[Story]:
    """Each person goes to a different room and each object has a different taker, told in any order."""
    rng, cast, told = random.Random(seed), Cast(), []
    for _ in range(count):
        rooms = dict(zip(cast.people, rng.sample(cast.rooms, len(cast.people)), strict=True))
        takers = dict(zip(cast.objects, rng.sample(cast.people, len(cast.objects)), strict=True))
        facts = {person: f" {person} went to the {room}." for person, room in rooms.items()}
        facts |= {thing: f" {person} took the {thing}." for thing, person in takers.items()}
        order, thing = rng.sample([*facts], len(facts)), rng.choice(cast.objects)
        supports = (order.index(thing), order.index(takers[thing]))
        question = Question(f" Where is the {thing}?", len(facts), supports, rooms[takers[thing]])
        told.append(Story(tuple(facts[each] for each in order), (question,)))
    return told


def held_out_stories(seed: int, count: int = TEST_STORIES) -> list[Story]:
    return stories(count, f"test {seed}")


def as_examples(told: list[Story]) -> list[memn2n.Example]:
    return [
        memn2n.Example([*map(words_of, story.statements)], words_of(question.text), question.answer)
        for story in told
        for question in story.questions
    ]


def run(settings: memn2n.Settings, seed: int) -> Run:
    training, test = as_examples(stories(TRAINING_STORIES, f"training {seed}")), held_out_stories(seed)
    model = memn2n.untrained(training, settings, seed)
    accuracy = model.scorer(as_examples(test))
    curve = [accuracy() for _ in memn2n.epochs(model, training)]
    return Run(test, curve, model.answer(model.encode(as_examples(test)))[1].flip(2))


def demonstration(seed: int) -> dict[int, Run]:
    return {
        hops: run(replace(PLAIN, hops=hops), seed) for hops in progress(PUBLISHED, f"Seed {seed}, models")
    }


def cells(runs: dict[int, Run]) -> Iterator[Cell]:
    for hops, each in runs.items():
        yield Cell("answers", f"memn2n-k{hops}", each.curve[-1], PUBLISHED[hops])
    for hop in range(max(runs)):
        column = f"hop {hop + 1} lands on the right {'went' if hop else 'took'} fact"
        for hops, each in runs.items():
            if hop < hops:
                yield Cell(column, f"memn2n-k{hops}", each.share_on_target(hop), 100 if hops == 3 else None)
