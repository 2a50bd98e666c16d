"""The simulation of Memory Networks (2014), appendix A: the project's world, told in the paper's grammar.

Where the paper gives no detail:
- A set is one unbroken story, and each person first goes to a room.
- A question is about a person or object, drawn evenly, of the last `difficulty` statements.
- Half of the questions about a person ask "before", about the latest visit to one of the last `difficulty`
  rooms that the person went to.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from chatbot.papers.words import Words, words_of
from chatbot.training.simulator.world import Action, Event, World

VERBS: dict[Action, tuple[str, ...]] = {
    "move": ("went to", "went back to", "travelled to", "journeyed to", "moved to"),
    "take": ("picked up", "got", "grabbed", "took"),
    "drop": ("dropped", "left", "discarded", "put down"),
}
CONNECTORS = (".", " and", " then", ", then", ";", ", later", ", after that", ", and then", ", next")
_ARTICLES = ("the ", "the ", "the ", "")
_PRONOUNS = ("he", "it")
_REPLIES = (
    "{room}",
    "the {room}",
    "in the {room}",
    "{room} I believe",
    "{subject} {verb} in the {room}",
    "{pronoun} {verb} in the {room}",
    "I think {subject} {verb} in the {room}",
    "{pronoun} {verb} in the {room} I believe",
)


@dataclass(frozen=True)
class Cast:
    people: Words = ("Joe", "Fred", "Bill", "Dan")
    objects: Words = ("milk", "football", "apple")
    rooms: Words = ("kitchen", "office", "bathroom", "garden", "bedroom")

    @cached_property
    def nouns(self) -> Words:
        return words_of(" ".join((*self.people, *self.objects, *self.rooms)))


@dataclass(frozen=True)
class Task:
    """One column of the paper's tables."""

    difficulty: int
    before: bool = True
    objects: bool = False
    stream: bool = True
    """Statements are joined by connectors, so that a segmenter has to find them."""
    cast: Cast = Cast()

    @property
    def name(self) -> str:
        actor = "actor" if self.before else "actor without before"
        return f"difficulty {self.difficulty}, {actor}{' + object' if self.objects else ''}"


@dataclass(frozen=True)
class Question:
    text: str
    told: int
    """How many statements precede it."""
    supports: tuple[int, ...]
    answer: str
    subject: str = ""
    reply: str = ""
    """The answer as a sentence."""


@dataclass(frozen=True)
class Story:
    """Each statement and question opens with what joins it to the one before."""

    statements: tuple[str, ...]
    questions: tuple[Question, ...]

    def turns(self) -> Iterator[tuple[str, Question]]:
        """Each question, with the text that leads from the question before to its own end."""
        done = 0
        for question in self.questions:
            yield "".join((*self.statements[done : question.told], question.text)).strip(), question
            done = question.told


def simulate(task: Task, seed: str, questions: int = 3000) -> Story:
    """A story with seven statements to every three questions."""
    rng, cast = random.Random(f"{task.name} {seed}"), task.cast
    world = World(cast.people, cast.objects if task.objects else (), cast.rooms)
    length = max(questions * 7 // 3, questions + len(cast.people))
    moments = {length, *rng.sample(range(len(cast.people), length), questions - 1)}
    statements: list[str] = []
    asked: list[Question] = []
    for told in range(1, length + 1):
        event = _next_event(world, rng)
        world.apply(event)
        opens = not task.stream or told == 1 or told - 1 in moments
        joint = " " if opens else f"{rng.choice(CONNECTORS)} "
        noun = f"{rng.choice(_ARTICLES)}{event.target or event.thing}"
        stop = "" if task.stream else "."
        statements.append(f"{joint}{event.actor} {rng.choice(VERBS[event.action])} {noun}{stop}")
        if told in moments:
            asked.append(_ask(world, task, rng))
    return Story(tuple(statements), tuple(asked))


def _next_event(world: World[str], rng: random.Random) -> Event[str]:
    if len(world.events) < len(world.people):
        return rng.choice([*world.legal("move", world.people[len(world.events)])])
    actor = rng.choice(world.people)
    return rng.choice(rng.choice([events for action in VERBS if (events := [*world.legal(action, actor)])]))


def _ask(world: World[str], task: Task, rng: random.Random) -> Question:
    recent = world.events[-task.difficulty :]
    subject = rng.choice(
        [*dict.fromkeys(item for each in recent for item in (each.actor, each.thing) if item)]
    )
    is_person = subject in world.people
    named = subject if is_person else f"the {subject}"
    text, verb = f"Where is {named}{rng.choice(('', ' now'))}?", "is"
    trail = world.locate(subject)
    room, supports = trail.place, tuple(event for (event,) in trail.hops)
    if is_person and task.before and rng.random() < 0.5 and (visits := _visits(world, subject, task)):
        later = rng.choice([*visits])
        text, verb = f"Where was {subject} before the {later}?", "was"
        room, supports = visits[later]
    assert room is not None
    pronoun = _PRONOUNS[not is_person]
    reply = rng.choice(_REPLIES).format(room=room, subject=named, pronoun=pronoun, verb=verb)
    joint = ". " if task.stream else " "
    return Question(joint + text, len(world.events), supports, room.lower(), subject.lower(), reply)


def _visits(world: World[str], person: str, task: Task) -> dict[str, tuple[str, tuple[int, int]]]:
    """For each room lately visited: the room before it, and the two moves that prove it."""
    visits: dict[str, tuple[str, tuple[int, int]]] = {}
    later = world.position(person)
    for _ in range(task.difficulty):
        if later and (earlier := world.position(person, later.event)):
            visits.setdefault(later.anchor, (earlier.anchor, (later.event, earlier.event)))
            later = earlier
    return visits


def is_right_reply(reply: Words, question: Question, cast: Cast) -> bool:
    """The paper's rule: the right room, and a subject or pronoun only if it is the right one."""
    pronoun = _PRONOUNS[question.subject not in map(str.lower, cast.people)]
    named = set(reply) & {*cast.nouns, *_PRONOUNS}
    return named - {question.subject, pronoun} == {question.answer}
