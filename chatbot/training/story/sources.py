"""The sources of training stories."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from chatbot.errors import ChatbotError
from chatbot.training.simulator import attribute_story, gathering_story, long_list_story, tracking_story
from chatbot.training.story import noise, prose
from chatbot.training.story.babi import babi_tasks, earlier_place, one_step
from chatbot.training.story.general import GeneralQuestions
from chatbot.training.story.lives import FOLDERS, SERIES, as_story, read_lives
from chatbot.training.story.recasting import Recaster, new_names
from chatbot.training.story.stories import UNASKED, Story
from chatbot.training.story.written import (
    CONTRASTS,
    CONVERSATIONS,
    PASSAGES,
    Conversation,
    read_conversations,
)

T = TypeVar("T")

_HELD_OUT_EVERY = 25
_PARTS = 8


def written_conversations(folder: Path, held_out: bool) -> list[Conversation]:
    """One conversation in 25 is kept for calibration."""
    if not folder.is_dir():
        raise ChatbotError('the training text is only in a checkout; there, run pip install -e ".[train]"')
    return [
        conversation
        for path in sorted(folder.glob("*.txt"))
        for place, conversation in enumerate(read_conversations(path), int(path.stem[-2:]) * 8)
        if (place % _HELD_OUT_EVERY == 0) == held_out
    ]


def split(stories: list[Story], held_out: bool) -> list[Story]:
    return [story for place, story in enumerate(stories) if (place % _HELD_OUT_EVERY == 0) == held_out]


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
        written, passages = (
            written_conversations(each, held_out=False) for each in (CONVERSATIONS, PASSAGES)
        )
        contrasts, pairs = (
            [each for path in sorted(CONTRASTS.glob(pattern)) for each in read_conversations(path)]
            for pattern in ("*.txt", "pairs-*.txt")
        )
        tales, sentences = prose.fairy_tale_stories(data), prose.sentence_stories(data)
        filler = [fact for story in tales + sentences for fact in story.facts if len(fact) < 200]
        self._recaster = Recaster(self._babi, filler, rng)
        self.sources = {
            **{folder: Source(self._lives(folder), 0.0, 1.0, 0.12) for folder in FOLDERS},
            **{f"hard {folder}": Source(self._lives(folder, "hard"), 0.0, 1.0, 0.2) for folder in FOLDERS},
            "changing lives": Source(self._lives("lives", "changing"), 0.0, 1.0, 0.15),
            "pronouns": Source(lambda: ("pronouns", self._recaster.with_pronouns()), 0.4, 1.0),
            "haystack": Source(lambda: ("haystack", self._recaster.haystack()), 0.0, 1.0),
            "written": Source(self._conversations("written", written), 0.22, 1.0, 0.5),
            "passages": Source(self._conversations("passages", passages), 0.03, 0.7, 0.3),
            "contrasts": Source(self._conversations("contrasts", contrasts), 0.4, 0.7),
            "pairs": Source(self._conversations("pairs", pairs), 0.3, 0.6),
            "attributes": Source(lambda: ("attributes", attribute_story(rng)), 0.3, 0.7),
            "gatherings": Source(lambda: ("gatherings", gathering_story(rng)), 0.2, 0.2),
            "long lists": Source(lambda: ("long lists", long_list_story(rng)), 0.2, 1.0),
            "tracking": Source(lambda: ("tracking", tracking_story(rng)), 0.3, 0.7),
            "babi": Source(self._babi_story, 0.1, 1.0),
            "crowded": Source(lambda: ("crowded", self._recaster.crowded()), 0.05, 1.0),
            "general": Source(self._general_question, 0.1, 1.0),
            "backward": Source(self._backward, 0.15, 1.0),
            "puzzles": Source(self._puzzle, 0.0, 0.08),
            "squad": Source(self._passages("squad", prose.squad_stories(data)), 0.05, 0.6, 0.1),
            "posts": Source(self._passages("posts", prose.post_stories(data)), 0.0, 0.8, 0.1),
            "tales": Source(self._passages("tales", tales), 0.05, 0.8, 0.3),
            "sentences": Source(self._passages("sentences", sentences), 0.15, 0.15),
        }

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

    def _lives(self, folder: str, series: str = "") -> Callable[[], tuple[str, Story]]:
        """A few of a life's questions at a time, so that a batch holds many lives."""
        stories = [as_story(life) for life in read_lives(folder, False, SERIES.get(series, "*"))]
        topic = f"{series} {folder}".strip()
        parts = _cycle([(story, part) for story in stories for part in range(_PARTS)], self._rng)

        def draw() -> tuple[str, Story]:
            story, part = next(parts)
            questions = (
                each if place % _PARTS == part else replace(each, tag=UNASKED)
                for place, each in enumerate(story.questions)
            )
            story = replace(story, questions=tuple(questions))
            return topic, noise.said_today(story, self._rng) if folder == "lives" else story

        return draw

    def _conversations(
        self, topic: str, conversations: list[Conversation]
    ) -> Callable[[], tuple[str, Story]]:
        rng, endless = self._rng, _cycle(conversations, self._rng)

        def draw() -> tuple[str, Story]:
            conversation = next(endless)
            names = new_names(conversation.names, rng) if rng.random() < 0.7 else {}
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
            story = earlier_place(rng.choice(self._babi[rng.choice([1, 2])]), rng)
            return "backward", self._recaster.unfamiliar(1, replace(story, questions=story.questions[-3:]))
        if roll < 0.34:
            story = self._recaster.unfamiliar(2, rng.choice(self._babi[2]))
        else:
            story = rng.choice([tracking_story, tracking_story, attribute_story])(rng)
        stepping_back = [
            each
            for each in story.questions
            if len(each.hops) > 1 and each.tag != "follow-up" and min(each.hops[-1]) < min(each.hops[-2])
        ]
        return "backward", replace(story, questions=tuple(stepping_back[-2:]))

    def _general_question(self) -> tuple[str, Story]:
        """Things are carried about, and then one is asked after: where it is, and something general."""
        story = self._recaster.with_objects(self._general.subjects(3))
        return "general", self._general.added_to(story)

    def _babi_story(self) -> tuple[str, Story]:
        task = self._rng.randint(1, 20)
        return f"babi{task}", self._recaster.unfamiliar(task, self._rng.choice(self._babi[task]))
