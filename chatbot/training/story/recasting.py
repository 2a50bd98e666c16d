"""bAbI's stories with other people, places and objects, alone or among others."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace

from chatbot.training.simulator.names import person_name, proper_name
from chatbot.training.story.babi import interleaved
from chatbot.training.story.noise import renamed
from chatbot.training.story.stories import Story
from chatbot.training.story.written import CONVERSATIONS

_PEOPLE = dict.fromkeys(["Mary", "Sandra", "Julie"], "f") | dict.fromkeys(
    ["John", "Daniel", "Bill", "Fred", "Jeff"], "m"
)
_OBJECTS = ["football", "apple", "milk"]
_PLACES = ["bathroom", "bedroom", "garden", "hallway", "kitchen", "office", "cinema", "park", "school"]
_LAST_PEOPLE_TASK = 14
_HAYSTACK_QUESTIONS = 50


def _words(name: str) -> list[str]:
    return (CONVERSATIONS.parent / "words" / f"{name}.txt").read_text(encoding="utf-8").splitlines()


def _nouns(name: str) -> list[str]:
    return sorted({phrase.split(" ", 1)[1] for phrase in _words(name) if phrase.startswith(("the ", "my "))})


def new_names(genders: Mapping[str, str], rng: random.Random) -> dict[str, str]:
    return {old: proper_name(rng) if kind == "x" else person_name(rng, kind) for old, kind in genders.items()}


class Recaster:
    def __init__(self, tasks: Mapping[int, list[Story]], filler: list[str], rng: random.Random) -> None:
        self._tasks, self._filler, self._rng = tasks, filler, rng
        self._things, self._places = _nouns("thing"), _nouns("place")
        self._qualities = _words("colour") + _words("material")

    def unfamiliar(self, task: int, story: Story) -> Story:
        """More often than not, the story with another cast."""
        rng = self._rng
        if task > _LAST_PEOPLE_TASK or rng.random() < 0.4:
            return story
        objects = self._look_alikes()[:3] if rng.random() < 0.7 else rng.sample(self._things, 3)
        return self._recast(story, objects, self._places)

    def crowded(self) -> Story:
        """One story's last question, among unrelated prose and stories of like things in the same places."""
        rng, objects = self._rng, self._look_alikes()
        places = rng.sample(self._places, 14)
        story, *others = (
            self._recast(self._drawn(tasks), objects[3 * run : 3 * run + 3], places)
            for run, tasks in enumerate([(1, 2, 2, 2, 3, 3, 5), (2, 5), (2, 5)])
        )
        prose = rng.sample(self._filler, min(4 * len(story.facts), 60))
        story = interleaved(story, [*(list(each.facts) for each in others), prose], rng)
        return replace(story, questions=(replace(story.questions[-1], told=len(story.facts)),))

    def with_pronouns(self) -> Story:
        """A short story in which a support names its subject only through the fact before it."""
        while True:
            story = self._drawn((2,))
            question = story.questions[0]
            facts = story.facts[: question.told]
            names = [fact.split()[0] for fact in facts]
            leaning = [at for at in question.supports if at and names[at] == names[at - 1]][:1]
            if leaning and len(facts) <= 8:
                break
        (at,) = leaning
        pronoun = {"f": "she", "m": "he"}[_PEOPLE[names[at]]]
        opening = self._rng.choice((pronoun.title(), f"Then {pronoun}", f"After that {pronoun}"))
        hops: list[tuple[int, ...]] = []
        for hop in question.hops:
            if new := ({*hop, at - 1} if at in hop else set(hop)).difference(*hops):
                hops.append(tuple(sorted(new)))
        facts = (*facts[:at], facts[at].replace(names[at], opening, 1), *facts[at + 1 :])
        return self.unfamiliar(2, Story(facts, (replace(question, hops=tuple(hops)),)))

    def haystack(self) -> Story:
        """Many stories of like things, spread through far more prose. Some are asked about at the end."""
        rng, places = self._rng, self._rng.sample(self._places, 25)
        side = rng.choice((3, 8, 16, 20))
        grids = (self._look_alikes(side) for _ in range(1 + 70 // side**2))
        objects = list(dict.fromkeys(thing for grid in grids for thing in grid))
        stories = [
            self._recast(self._drawn((1, 2, 2, 3, 5)), objects[start : start + 3], places)
            for start in range(0, min(len(objects), 300) - 2, 3)
        ]
        prose = rng.choices(self._filler, k=rng.choice((300, 3000, 12000)))
        told = [(rng.random(), -1, 0, fact) for fact in prose]
        for number, story in enumerate(stories):
            start, length = rng.random(), rng.choice((0.05, 0.3, 1))
            times = sorted(start * (1 - length) + length * rng.random() for _ in story.facts)
            told += [
                (times[at], number, at, fact)
                for at, fact in enumerate(story.facts[: story.questions[-1].told])
            ]
        moved = {(number, at): place for place, (_, number, at, _) in enumerate(sorted(told))}
        questions = (
            replace(
                last, told=len(told), hops=tuple(tuple(moved[number, at] for at in hop) for hop in last.hops)
            )
            for number, last in enumerate(story.questions[-1] for story in stories[:_HAYSTACK_QUESTIONS])
        )
        return Story(tuple(fact for *_, fact in sorted(told)), tuple(questions))

    def with_objects(self, objects: Sequence[str]) -> Story:
        story = self._drawn((2,))
        first = story.questions[0]
        places = self._rng.choice([self._places, _PLACES])
        return self._recast(Story(story.facts[: first.told], (first,)), objects, places)

    def _drawn(self, tasks: Sequence[int]) -> Story:
        return self._rng.choice(self._tasks[self._rng.choice(tasks)])

    def _look_alikes(self, side: int = 3) -> list[str]:
        """Each of so many nouns with each of so many qualities."""
        rng = self._rng
        nouns = rng.sample(sorted({thing.split()[-1] for thing in self._things}), side)
        things = [f"{each} {noun}" for each in rng.sample(self._qualities, side) for noun in nouns]
        return rng.sample(things, len(things))

    def _recast(self, story: Story, objects: Sequence[str], places: Sequence[str]) -> Story:
        new = zip(_OBJECTS + _PLACES, [*objects, *self._rng.sample(places, len(_PLACES))], strict=True)
        return renamed(story, new_names(_PEOPLE, self._rng) | dict(new))
