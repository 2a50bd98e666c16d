"""Stories whose questions gather several facts into a list or a count."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from random import Random

from chatbot.training.simulator.attributes import attribute_story
from chatbot.training.simulator.cast import Cast
from chatbot.training.simulator.lexicon import Phrasings, read_blocks
from chatbot.training.simulator.script import Script
from chatbot.training.simulator.wording import SPEAKER, Entity, Unfit, fill, pick, require
from chatbot.training.story.stories import Question, Story

Pair = tuple[Entity, Entity]
_TAILS = (" too", " as well", " also")


@cache
def _blocks(mark: str = "") -> list[tuple[str, Phrasings]]:
    marked = (block for block in read_blocks("gatherings.txt") if block[0].endswith(mark))
    return [(header.split()[0].strip("[]"), phrasings) for header, phrasings in marked]


@dataclass
class _Relation:
    phrasings: Phrasings
    people: list[Entity]
    values: list[Entity]
    holding: list[Pair] = field(default_factory=list)
    clauses: dict[int, Pair] = field(default_factory=dict)

    def add(self, script: Script) -> None:
        rng = script.rng
        # The first person and the first value come up most, so that lists form.
        pair = rng.choice(self.people[:1] * 2 + self.people), rng.choice(self.values[:1] * 2 + self.values)
        require(pair not in self.clauses.values())
        echoes = any(set(pair) & set(other) for other in self.holding[-2:])
        phrasing = self.phrasings["say"][0] if rng.random() < 0.4 else pick(rng, self.phrasings["say"])
        self._tell(script, phrasing + (rng.choice(_TAILS) if echoes and rng.random() < 0.25 else ""), pair)
        self.holding.append(pair)

    def undo(self, script: Script) -> None:
        pair = pick(script.rng, self.holding)
        self._tell(script, pick(script.rng, self.phrasings.get("undo", [])), pair)
        self.holding.remove(pair)

    def _tell(self, script: Script, phrasing: str, pair: Pair) -> None:
        join = (" and ", ", and ", ", ") if script.rng.random() < 0.12 else ()
        text = fill(phrasing, pair[0].mention, V=pair[1].name)
        self.clauses[script.tell(text, pair[0], pair[1:], join=join)] = pair

    def ask(self, script: Script, key: str) -> None:
        side = 0 if key in ("what", "how much") else 1
        pair = pick(script.rng, [*self.clauses.values()])
        items = [each[1 - side] for each in self.holding if each[side] == pair[side]]
        require(len(items) > 1 or script.rng.random() < 0.4)
        require(bool(items) or key != "who")
        text = fill(pick(script.rng, self.phrasings.get(key, [])), pair[0].mention, V=pair[1].name)
        supports = [clause for clause, each in self.clauses.items() if each[side] == pair[side]]
        script.ask(text, key, [supports], str(len(items)) if key.startswith("how") else items or "nothing")


def _relation(kind: str, phrasings: Phrasings, cast: Cast, people: list[Entity]) -> _Relation:
    rng = cast.rng
    if "values" in phrasings:
        values = [Entity(name, kind) for name in rng.sample(phrasings["values"], 3)]
    elif kind == "event_things":
        values = [cast.listed(kind, "thing", rng.choice(("a", "the"))) for _ in range(5)]
    else:
        values = [cast.new(kind) for _ in range(rng.randint(3, 5))]
    if "who" not in phrasings:
        people = people[:2]
    return _Relation(phrasings, rng.sample(people, len(people)), values)


def gathering_story(rng: Random) -> Story:
    while True:
        with suppress(Unfit):
            cast, script = Cast(rng), Script(rng)
            people = [SPEAKER if rng.random() < 0.3 else cast.person(), *(cast.person() for _ in range(4))]
            # Two relations over one kind of value might be read as one.
            blocks = dict(rng.sample(_blocks(), 2) + (_blocks("common") if rng.random() < 0.4 else []))
            relations = [_relation(kind, phrasings, cast, people) for kind, phrasings in blocks.items()]
            facts = {partial(each.add, script): 1.0 for each in relations}
            facts |= {partial(each.undo, script): 0.3 for each in relations}
            keys = ("what", "who", "how much", "how many")
            questions = {partial(each.ask, script, key): 1.0 for each in relations for key in keys}
            return script.play(rng.randint(7, 16), dict(facts.items()), dict(questions.items()))


def long_list_story(rng: Random) -> Story:
    """Up to dozens of people do one thing, among other facts."""
    while True:
        with suppress(Unfit):
            kind, phrasings = rng.choice([block for block in _blocks() if "who" in block[1]])
            value = _relation(kind, phrasings, Cast(rng), []).values[0].name
            people = {each.name: each for each in (Cast(rng).person() for _ in range(rng.randint(8, 50)))}
            ways = rng.choice([phrasings["say"], [rng.choice(phrasings["say"])]])
            items = [fill(rng.choice(ways), each.mention, V=value) + "." for each in people.values()]
            facts = [*items, *rng.choice([(), attribute_story(rng).facts])]
            rng.shuffle(facts)
            hops = (tuple(sorted(map(facts.index, items))),)
            texts = (
                fill(pick(rng, phrasings.get(key, [])), SPEAKER.mention, V=value)
                for key in ("who", "how many")
            )
            return Story(
                tuple(facts),
                tuple(Question(f"{text}?", len(facts), "list", (*people,), hops) for text in texts),
            )
