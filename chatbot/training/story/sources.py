"""The sources of training stories, and the mixture of examples drawn from them."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from chatbot.training.simulator import attribute_story, gathering_story, tracking_story
from chatbot.training.simulator.names import person_name, proper_name
from chatbot.training.story import noise, prose
from chatbot.training.story.babi import babi_tasks, earlier_place, interleaved, one_step
from chatbot.training.story.examples import Asked, Example, ExampleMaker
from chatbot.training.story.general import GeneralQuestions
from chatbot.training.story.stories import Story
from chatbot.training.story.written import CONTRASTS, CONVERSATIONS, Conversation, read_conversations

T = TypeVar("T")

# Each source's share of the tokens trained on.
SHARES = {
    "written": 0.27,
    "contrasts": 0.03,
    "attributes": 0.04,
    "gatherings": 0.25,
    "tracking": 0.07,
    "backward": 0.07,
    "babi": 0.12,
    "puzzles": 0.02,
    "squad": 0.08,
    "tales": 0.04,
    "sentences": 0.01,
}
_WORDS = CONVERSATIONS.parent / "words"
_BABI_PEOPLE = {
    "Mary": "f",
    "Sandra": "f",
    "Julie": "f",
    "John": "m",
    "Daniel": "m",
    "Bill": "m",
    "Fred": "m",
    "Jeff": "m",
}
_BABI_OBJECTS = ["football", "apple", "milk"]
_BABI_PLACES = ["bathroom", "bedroom", "garden", "hallway", "kitchen", "office", "cinema", "park", "school"]
_LAST_PEOPLE_TASK = 14
_HELD_OUT_EVERY = 25


def written_conversations(held_out: bool) -> list[Conversation]:
    """One conversation in 25 is kept for calibration."""
    return [
        conversation
        for path in sorted(CONVERSATIONS.glob("*.txt"))
        for place, conversation in enumerate(read_conversations(path), int(path.stem[-2:]) * 8)
        if (place % _HELD_OUT_EVERY == 0) == held_out
    ]


def split(stories: list[Story], held_out: bool) -> list[Story]:
    return [story for place, story in enumerate(stories) if (place % _HELD_OUT_EVERY == 0) == held_out]


def _nouns(name: str) -> list[str]:
    phrases = (_WORDS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return sorted({phrase.split(" ", 1)[1] for phrase in phrases if phrase.startswith(("the ", "my "))})


def _cycle(items: list[T], rng: random.Random) -> Iterator[T]:
    while True:
        yield from rng.sample(items, len(items))


@dataclass(frozen=True)
class Source:
    draw: Callable[[], tuple[str, Story]]
    carelessness: float
    hop_share: float  # of its questions, how many give hops; all give the cheap reader's pass
    refusal_share: float = 0.0


class Stories:
    """Endless stories from each source, with the topic under which their loss is tracked."""

    def __init__(self, data: Path, rng: random.Random) -> None:
        self._rng = rng
        self._babi = babi_tasks(data)
        self._general = GeneralQuestions(rng)
        contrasts = [each for path in sorted(CONTRASTS.glob("*.txt")) for each in read_conversations(path)]
        self._things, self._places = _nouns("thing"), _nouns("place")
        self._colours = (_WORDS / "colour.txt").read_text(encoding="utf-8").splitlines()
        self._materials = (_WORDS / "material.txt").read_text(encoding="utf-8").splitlines()
        tales, self._sentences = prose.fairy_tale_stories(data), prose.sentence_stories(data)
        self._filler = [fact for story in tales + self._sentences for fact in story.facts if len(fact) < 160]
        self.sources = {
            "written": Source(self._conversations("written", written_conversations(False)), 0.22, 1.0, 0.5),
            "contrasts": Source(self._conversations("contrasts", contrasts), 0.4, 0.7),
            "attributes": Source(lambda: ("attributes", attribute_story(rng)), 0.3, 0.7),
            "gatherings": Source(lambda: ("gatherings", gathering_story(rng)), 0.2, 0.2),
            "tracking": Source(lambda: ("tracking", tracking_story(rng)), 0.3, 0.7),
            "babi": Source(self._babi_story, 0.1, 1.0),
            "backward": Source(self._backward, 0.15, 1.0),
            "puzzles": Source(self._puzzle, 0.0, 0.08),
            "squad": Source(self._passages("squad", prose.squad_stories(data)), 0.05, 0.6, 0.1),
            "tales": Source(self._passages("tales", tales), 0.05, 0.8, 0.3),
            "sentences": Source(self._passages("sentences", self._sentences), 0.15, 0.15),
        }
        self.answer_words = sorted(
            {
                each.answer[0]
                for stories in self._babi.values()
                for story in stories
                for each in story.questions
                if each.kind == "word"
            }
            | {*map(str, range(10)), "north", "south", "east", "west"}
        )

    def _passages(self, topic: str, stories: list[Story]) -> Callable[[], tuple[str, Story]]:
        single = _cycle(
            [
                replace(story, questions=(each,))
                for story in split(stories, held_out=False)
                for each in story.questions
            ],
            self._rng,
        )
        return lambda: (topic, next(single))

    def _new_names(self, genders: Mapping[str, str]) -> dict[str, str]:
        rng = self._rng
        return {
            old: proper_name(rng) if kind == "x" else person_name(rng, kind) for old, kind in genders.items()
        }

    def _conversations(
        self, topic: str, conversations: list[Conversation]
    ) -> Callable[[], tuple[str, Story]]:
        rng, endless = self._rng, _cycle(conversations, self._rng)

        def draw() -> tuple[str, Story]:
            conversation = next(endless)
            names = self._new_names(conversation.names) if rng.random() < 0.7 else {}
            story = noise.renamed(conversation.story, names)
            return topic, self._general.added_to(story) if rng.random() < 0.6 else story

        return draw

    def _puzzle(self) -> tuple[str, Story]:
        """Positions, sizes and paths: the reader needs far more of these than of any other bAbI task."""
        task = self._rng.choice([17, 18, 19, 19, 19])
        story = self._rng.choice(self._babi[task])
        if self._rng.random() < 0.35:
            return f"step{task}", one_step(story, self._rng)
        return f"puzzle{task}", replace(story, questions=(self._rng.choice(story.questions),))

    def _backward(self) -> tuple[str, Story]:
        """Questions whose chain steps back in time, against the habit that the newest fact wins."""
        rng = self._rng
        if (roll := rng.random()) < 0.22:
            story = self._unfamiliar(1, earlier_place(rng.choice(self._babi[rng.choice([1, 2])]), rng))
        elif roll < 0.34:
            story = self._unfamiliar(2, rng.choice(self._babi[2]))
        else:
            story = rng.choice([tracking_story, tracking_story, attribute_story])(rng)
        stepping_back = [
            each
            for each in story.questions
            if len(each.hops) > 1 and each.tag != "follow-up" and min(each.hops[-1]) < min(each.hops[-2])
        ]
        return "backward", replace(story, questions=tuple(stepping_back[-2:]))

    def _babi_story(self) -> tuple[str, Story]:
        task = self._rng.randint(1, 20)
        return f"babi{task}", self._unfamiliar(task, self._rng.choice(self._babi[task]))

    def _unfamiliar(self, task: int, story: Story) -> Story:
        """More often than not, the story with other people, places and objects."""
        rng = self._rng
        if task > _LAST_PEOPLE_TASK or rng.random() < 0.4:
            return story
        qualities = rng.sample(self._colours + self._materials, 3)
        nouns = rng.sample(self._things, 4)
        things = rng.sample(
            [f"{quality} {noun.split()[-1]}" for quality in qualities for noun in nouns[:3]], 6
        )

        def recast(story: Story, objects: list[str]) -> Story:
            places = dict(zip(_BABI_PLACES, rng.sample(self._places, len(_BABI_PLACES)), strict=True))
            return noise.renamed(
                story, self._new_names(_BABI_PEOPLE) | places | dict(zip(_BABI_OBJECTS, objects, strict=True))
            )

        story = recast(story, things[:3] if rng.random() < 0.7 else nouns[:3])
        if task in (1, 2, 3, 5) and rng.random() < 0.6:  # among other stories and unrelated prose
            other = recast(rng.choice(self._babi[rng.choice([2, 5])]), things[3:])
            story = interleaved(
                story, [list(other.facts), rng.sample(self._filler, 3 * len(story.facts))], rng
            )
        return story


class Mixture:
    """Gives each source its share of the tokens. Mastered bAbI tasks give way to hard ones."""

    def __init__(
        self, stories: Stories, maker: ExampleMaker, shares: Mapping[str, float], rng: random.Random
    ) -> None:
        self._maker, self._shares, self._rng = maker, shares, rng
        self._streams = {name: self._stream(stories.sources[name]) for name in shares}
        self._tokens: Counter[str] = Counter()
        self._seen: Counter[str] = Counter()
        self.losses: dict[str, float] = defaultdict(lambda: 1.0)

    def __next__(self) -> Example:
        name = min(self._shares, key=lambda name: self._tokens[name] / self._shares[name])
        example = next(self._streams[name])
        self._tokens[name] += len(example.passage.ids)
        return example

    def record(self, topic: str, loss: float) -> None:
        self._seen[topic] += 1
        self.losses[topic] += max(0.015, 1 / (self._seen[topic] + 2)) * (loss - self.losses[topic])

    def _needs(self, topic: str) -> bool:
        return not topic.startswith(("babi", "step", "puzzle")) or self._rng.random() < 0.03 + min(
            self.losses[topic], 0.5 if topic.endswith("hop") else 1
        )

    def _stream(self, source: Source) -> Iterator[Example]:
        rng = self._rng
        while True:
            topic, story = source.draw()
            if len(story.questions) > 3 and topic.startswith("babi"):
                story = replace(
                    story, questions=tuple(sorted(rng.sample(story.questions, 3), key=lambda q: q.told))
                )
            for asked in Asked.all_of(noise.typed(story, rng, source.carelessness), topic):
                if not asked.question.told:
                    continue
                if rng.random() < source.hop_share and self._needs(f"{topic}/hop"):
                    depth = len(asked.hops)
                    ends_in_nothing = asked.question.kind == "unknown" or rng.random() < 0.13
                    yield from (self._maker.hop(asked, each) for each in range(depth + ends_in_nothing))
                if self._needs(f"{topic}/read") and (example := self._maker.reading(asked)):
                    yield example
                if rng.random() < source.refusal_share and (example := self._maker.refusal(asked)):
                    yield example
