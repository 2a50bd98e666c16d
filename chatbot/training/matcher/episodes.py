"""The matcher's batches: some questions, and facts of the same memory that they must tell apart."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice
from pathlib import Path

import numpy as np

from chatbot.answering.proposal import Exchange
from chatbot.runtime.vectors import shipped_vectors
from chatbot.story.follow_ups import earlier_text
from chatbot.story.matcher import as_question
from chatbot.story.slots import behind
from chatbot.training.story import prose
from chatbot.training.story.lives import FOLDERS, Life, as_story, is_for_the_ranker, read_lives
from chatbot.training.story.sources import Stories, split, written_conversations
from chatbot.training.story.stories import Story
from chatbot.training.story.written import CONVERSATIONS

_QUESTIONS, _LOOK_ALIKES = 24, 1
_SIMULATED, _LONGEST_SIMULATED = ("attributes", "tracking", "babi", "babi"), 30


@dataclass(frozen=True)
class Search:
    """One hop. Facts are indices into the episode's memory."""

    text: str
    told: int
    wanted: Sequence[int]
    ignored: frozenset[int]  # those that only their order tells from the wanted
    plan: str
    wants_ended: bool | None


@dataclass(frozen=True)
class Episode:
    memory: Sequence[str]
    searches: Sequence[Search]
    shown: Sequence[int]  # the facts that are encoded
    revisers: Mapping[int, Sequence[int]] = field(default_factory=dict)  # empty where they are not marked


def _memory(story: Story) -> list[str]:
    return [*map(behind, story.contexts, story.facts)] or [*story.facts]


def _searches(story: Story, revisers: Mapping[int, Sequence[int]]) -> Iterator[Search]:
    memory, told = _memory(story), 0
    earlier: list[Exchange] = []
    for question in story.questions:
        earlier, told = earlier if question.told == told else [], question.told
        text = f"{earlier_text(question.text, earlier)} {question.text}".strip()
        ended = {old for old, later in revisers.items() if min(later) < told}
        supports = {*question.supports}
        ignored = frozenset(ended | supports | {new for old in supports for new in revisers.get(old, ())})
        for depth, hop in enumerate(question.hops or [()]):
            chain = [memory[fact] for before in question.hops[:depth] for fact in before][-2:]
            is_alone = not chain and text == question.text
            wants_ended = bool(ended & supports) if revisers and supports else None
            yield Search(as_question(text, chain), told, hop, ignored, question.plan * is_alone, wants_ended)
        earlier = [*earlier, Exchange(question.text, ", ".join(question.answer) or None)]


def _of_life(life: Life, rng: random.Random) -> Iterator[Episode]:
    revisers: dict[int, list[int]] = {}
    for new, note in enumerate(life.notes):
        for old in note.replaces:
            revisers.setdefault(old, []).append(new)
    memory, searches = _memory(story := as_story(life)), [*_searches(story, revisers)]
    rng.shuffle(searches)
    facts, parts = shipped_vectors().embed_all(memory), max(round(len(searches) / _QUESTIONS), 1)
    for part in (searches[at::parts] for at in range(parts)):
        shown = {fact for each in part for fact in each.wanted}
        for each in part:
            nearest = np.argsort(-facts[: each.told] @ shipped_vectors().embed(each.text)).tolist()
            others = [fact for fact in nearest if fact not in each.ignored][:4]
            shown.update(rng.sample(others, min(len(others), _LOOK_ALIKES)))
        for old in rng.sample(sorted(revisers), len(revisers) // parts):
            shown.update((old, revisers[old][0]))
        yield Episode(memory, part, sorted(shown), revisers)


def _of_stories(stories: Sequence[Story], rng: random.Random) -> Episode:
    """Short stories side by side. A question sees only its own story's facts."""
    memory: list[str] = []
    searches = []
    for story in stories:
        own, shift = [*_searches(story, {})], len(memory)
        for each in rng.sample(own, min(len(own), 10)):
            ignored = frozenset([*range(shift), *(shift + fact for fact in each.ignored)])
            wanted = [shift + fact for fact in each.wanted]
            searches.append(replace(each, told=shift + each.told, wanted=wanted, ignored=ignored))
        memory += story.facts
    return Episode(memory, searches, range(len(memory)))


def episodes(data: Path, shares: Mapping[str, float], rng: random.Random) -> Iterator[Episode]:
    lives = [life for folder in FOLDERS for life in read_lives(folder, False) if not is_for_the_ranker(life)]
    conversations = [each.story for each in written_conversations(CONVERSATIONS, False)]
    sets = prose.squad_stories(data), prose.post_stories(data), prose.fairy_tale_stories(data)
    passages = [[each for each in split(stories, False) if each.questions] for stories in sets]

    def of_lives() -> Iterator[Episode]:
        while True:
            every = [episode for life in lives for episode in _of_life(life, rng)]
            yield from rng.sample(every, len(every))

    sources = Stories(data, rng).sources
    drawn = (sources[rng.choice(_SIMULATED)].draw()[1] for _ in count())
    simulated = (story for story in drawn if story.questions and len(story.facts) <= _LONGEST_SIMULATED)
    streams = {
        "lives": of_lives(),
        "conversations": (_of_stories(rng.choices(conversations, k=3), rng) for _ in count()),
        "passages": (_of_stories([*map(rng.choice, passages)], rng) for _ in count()),
        "simulated": (_of_stories([*islice(simulated, 3)], rng) for _ in count()),
    }
    while True:
        (source,) = rng.choices(list(shares), list(shares.values()))
        yield from islice(streams[source], 1)
