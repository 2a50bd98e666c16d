"""The bAbI training tasks as stories."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from chatbot.training.data_files import text_of
from chatbot.training.story.stories import Question, Story

# Tasks whose supports are listed in the order in which one leads to the next.
_CHAINS = {2, 3, 14, 15, 16}
_MOVE = re.compile(r"(\w+) (?:moved|went|went back|journeyed|travelled) to the (\w+)\.")
_COUNTS = {"none": "0", "one": "1", "two": "2", "three": "3"}
_PLURALS = {"wolf": "wolves", "mouse": "mice", "cat": "cats"}
_DIRECTIONS = {"n": "north", "s": "south", "e": "east", "w": "west"}
_OPPOSITES = {
    "is north of": "is south of",
    "is east of": "is west of",
    "is above": "is below",
    "is to the left of": "is to the right of",
    "is bigger than": "fits inside",
}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}


def _question(task: int, text: str, answer: str, supports: list[int], facts: list[str]) -> Question:
    hops = tuple((fact,) for fact in dict.fromkeys(supports)) if task in _CHAINS else (tuple(supports),)
    items = tuple(answer.split(","))
    question = Question(text.strip(), len(facts), "span", items, hops, f"babi{task}")
    if task == 19:
        return replace(question, kind="word", answer=(", ".join(_DIRECTIONS[step] for step in items),))
    if task == 15:
        return replace(question, answer=(_PLURALS.get(answer, answer),))
    if len(items) > 1:
        return replace(question, kind="list")
    if any(re.search(rf"\b{answer}\b", facts[fact]) for fact in supports) and answer != "no":
        return question
    return replace(question, kind="word", answer=(_COUNTS.get(answer, answer),))


def _read(path: Path, task: int) -> Iterator[Story]:
    for block in re.split(r"^(?=1 )", text_of(path), flags=re.MULTILINE)[1:]:
        facts: list[str] = []
        places: dict[str, int] = {}
        questions = []
        for line in block.splitlines():
            number, rest = line.split(" ", 1)
            text, *labels = rest.split("\t")
            if labels:
                questions.append(
                    _question(task, text, labels[0], [places[n] for n in labels[1].split()], facts)
                )
            else:
                places[number] = len(facts)
                facts.append(text)
        yield Story(tuple(facts), tuple(questions))


def babi_tasks(data: Path) -> dict[int, list[Story]]:
    """The 10k training files; where one is missing, the 1k file and any extra one."""
    tasks = {}
    for task in range(1, 21):
        paths = [*data.glob(f"babi/en-10k/qa{task}_*_train.txt.gz")] or [
            *data.glob(f"babi/en/qa{task}_*_train.txt.gz"),
            *data.glob(f"babi/extra/qa{task}_*.gz"),
        ]
        tasks[task] = [story for path in paths for story in _read(path, task)]
    return tasks


def interleaved(story: Story, others: list[list[str]], rng: random.Random) -> Story:
    """The story with other runs of facts scattered through it, each in its own order."""
    timeline = [
        (time, run, place)
        for run, facts in enumerate([story.facts, *others])
        for place, time in enumerate(sorted(rng.random() for _ in facts))
    ]
    timeline.sort()
    moved = [new for new, (_, run, _) in enumerate(timeline) if run == 0] + [len(timeline)]
    questions = (
        replace(
            each, told=moved[each.told], hops=tuple(tuple(moved[fact] for fact in hop) for hop in each.hops)
        )
        for each in story.questions
    )
    return Story(tuple([story.facts, *others][run][place] for _, run, place in timeline), tuple(questions))


def one_step(story: Story, rng: random.Random) -> Story:
    """A question on one fact of a position, size or path story. Two steps are hard to learn without these."""
    place = rng.randrange(story.questions[0].told)
    (relation,) = (each for each in _OPPOSITES if f" {each} " in story.facts[place])
    one, other = story.facts[place].lower().rstrip(".").split(f" {relation} ")
    if rng.random() < 0.5:
        one, other, relation = other, one, _OPPOSITES[relation]
    if (direction := relation.split()[1]) in _DIRECTIONS.values():
        text, answer = f"How do you go from {other} to {one}?", direction
    else:
        asked = rng.choice([relation, _OPPOSITES[relation]])
        text = f"Does {one} fit in {other}?" if asked == "fits inside" else f"Is {one} {asked[3:]} {other}?"
        answer = "yes" if asked == relation else "no"
    return Story(story.facts, (Question(text, story.questions[0].told, "word", (answer,), ((place,),)),))


def earlier_place(story: Story, rng: random.Random) -> Story:
    """Asks where someone was before a place. Task 14 alone would teach that the order told never matters."""
    start = rng.randrange(max(1, len(story.facts) - 8))
    facts = story.facts[start : start + rng.randint(5, 14)]
    moves = [
        (place, found[1], found[2]) for place, fact in enumerate(facts) if (found := _MOVE.fullmatch(fact))
    ]
    questions = []
    for person in sorted({who for _, who, _ in moves}):
        own = [(place, where) for place, who, where in moves if who == person]
        for (before, answer), (after, where) in pairwise(own):
            if sum(where == other for _, other in own) == 1:
                text = f"Where was {person} before the {where}?"
                questions.append(Question(text, len(facts), "span", (answer,), ((after,), (before,))))
        if (
            len({where for _, where in own}) == len(own)
            and not any(person in fact for fact in facts[: own[0][0]])
            and rng.random() < 0.5
        ):
            text = f"Where was {person} before the {own[0][1]}?"
            questions.append(Question(text, len(facts), hops=((own[0][0],),)))
    return Story(facts, tuple(questions))
