"""Invents small packs such as people make from their own tables, with relations named in many ways."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from chatbot.knowledge.builder import PackBuilder
from chatbot.knowledge.pack import Pack
from chatbot.training.knowledge.asking import Asker
from chatbot.training.knowledge.examples import Case
from chatbot.training.knowledge.phrasing import Block, blocks, coined, first_name, general, plural, word_list
from chatbot.training.knowledge.topics import Topic, facts_by_relation, relation_ids

_TYPES = {
    "person": 5, "thing": 3, "work": 2, "organisation": 2, "town": 1.5, "land": 1, "place": 1, "event": 1,
    "project": 1, "dish": 1, "pet": 1.5,
}  # fmt: skip
_NUMERIC = ("number", "price", "length", "year", "weight")
_QUESTIONS_PER_WORLD = 30
_STYLES: tuple[Callable[[str], str], ...] = (
    str.lower, str.lower, str.title, str.capitalize, lambda name: name.replace(" ", "_")
)  # fmt: skip


def table_cases(folder: Path, nouns: Sequence[str], count: int, rng: random.Random) -> Iterator[Case]:
    """`nouns` are any words that could head a column."""
    for number in range(max(1, count // _QUESTIONS_PER_WORLD)):
        pack, topics = _World(nouns, rng).build(folder / f"table-{number}.pack")
        yield from Asker(pack, topics, rng, chained=0.35).cases(_QUESTIONS_PER_WORLD)


def kinship_cases(folder: Path, nouns: Sequence[str], count: int, rng: random.Random) -> Iterator[Case]:
    """Relations among people, where only the wording tells which way the question runs."""
    for number in range(max(1, count // _QUESTIONS_PER_WORLD)):
        world = _World(nouns, rng, {"person": 1})
        pack, topics = world.build(folder / f"kinship-{number}.pack")
        people = set(world.entities["person"])
        weights = [8 if pack.names[topic.facts[0][1]] in people else 1 for topic in topics]
        asker = Asker(pack, topics, rng, chained=0.2)
        yield from asker.cases(_QUESTIONS_PER_WORLD - 2, weights)
        yield from asker.overreaching(nouns, 2)


class _World:
    def __init__(self, nouns: Sequence[str], rng: random.Random, kinds: Mapping[str, float] = _TYPES) -> None:
        self.nouns, self.rng = nouns, rng
        self.invented, self.full_names = rng.random() < 0.35, rng.random() < 0.6
        types = dict.fromkeys(rng.choices(list(kinds), list(kinds.values()), k=rng.randint(1, 4)))
        size = rng.choice([1, 2, 4, 8, 15, 30])
        self.entities = {kind: [self._value(kind) for _ in range(size)] for kind in types}

    def build(self, path: Path) -> tuple[Pack, list[Topic]]:
        rng, builder = self.rng, PackBuilder()
        style = rng.choice(_STYLES)
        columns: dict[str, tuple[Block, bool]] = {}
        taken: set[str] = set()
        for kind, subjects in self.entities.items():
            written = [block for block in blocks("tables") if kind in block.subjects]
            chosen = rng.sample(written, min(len(written), rng.randint(1, 5)))
            joining = [block for block in written if block.value in self.entities]
            chosen += rng.sample(joining, min(len(joining), 2))
            for block in chosen + [self._any_relation() for _ in range(rng.randint(0, 3))]:
                if taken.isdisjoint(names := block.nouns + block.others):
                    taken.update(names)
                    name, phrased, flipped = self._named(block)
                    columns[style(name)] = phrased, flipped
                    for subject, value in self._column(block, subjects):
                        builder.add(*(subject, style(name), value)[:: -1 if flipped else 1])
        builder.write(path)
        pack = Pack(path)
        ids, facts = relation_ids(pack), facts_by_relation(pack)
        return pack, [
            Topic(
                block.lines, ids[name], [(o, s) if flipped else (s, o) for s, o in facts[ids[name]]], flipped
            )
            for name, (block, flipped) in columns.items()
        ]

    def _column(self, block: Block, subjects: Sequence[str]) -> Iterator[tuple[str, str]]:
        rng = self.rng
        values = self.entities.get(block.value) or [
            self._value(block.value) for _ in range(rng.choice([3, 30]))
        ]
        for number, subject in enumerate(subjects):
            if number == 0 or rng.random() < 0.9:
                for value in rng.choices(values, k=rng.randint(1, 3) if block.lines["many"] else 1):
                    yield subject, value if value != subject else self._value(block.value)

    def _named(self, block: Block) -> tuple[str, Block, bool]:
        """One of the relation's names, the phrasings that then fit, and whether it reads backwards."""
        rng = self.rng
        lines = defaultdict(list, {key: list(phrasings) for key, phrasings in block.lines.items()})
        if not block.nouns:
            name = rng.choice(block.others)
            return name, block, name.endswith(" by")
        noun = rng.choice(block.nouns)
        spoken = noun if rng.random() < 0.7 else rng.choice(block.nouns)
        for key in ("forward", "backward", "check", "count", "phrase", "holder"):
            fitting = general("noun")[key]
            if key == "forward" and block.value == "person":
                fitting = fitting + 4 * general("noun")["forward person"]
            elif key == "forward" and block.value == "number":
                fitting = fitting + 2 * general("noun")["forward number"]
            for phrasing in rng.choices(fitting, k=max(2, len(lines[key]) * 2 // 3)):
                lines[key].append(phrasing.replace("{R}s", plural(spoken)).replace("{R}", spoken))
        phrased, chance = Block(block.nouns, lines=lines), rng.random()
        if block.others and chance < 0.35:
            return rng.choice(block.others), phrased, False
        if chance > 0.92 and block.value not in _NUMERIC:
            return rng.choice([f"{noun} of", f"is the {noun} of"]), phrased, True
        if chance > 0.8:
            unit = rng.choice(["kg", "cm", "usd", "km", "g", "total"]) if block.value in _NUMERIC else "name"
            return rng.choice([f"has {noun}", f"{noun} {unit}", plural(noun), f"main {noun}"]), phrased, False
        return noun, phrased, False

    def _any_relation(self) -> Block:
        """A relation that no phrasing was written for, so that only its wording can match it."""
        rng = self.rng
        value = rng.choice([*self.entities, *self.entities, "person", "coined", "noun", "town"])
        if rng.random() < 0.6:
            noun = " ".join(rng.choices(self.nouns, k=rng.choice([1, 1, 1, 2])))
            return Block([noun], value=rng.choice([value, value, "number", "code", "colour", "date"]))
        source = general(rng.choice(["active", "active", "prepositional"]))
        verb, _, preposition = rng.choice(source["verbs"]).partition(" ")
        past = plural(verb).removesuffix("s").removesuffix("e") + "ed"
        forms = {"{V}": verb, "{Vs}": plural(verb), "{Vd}": past, "{T}": preposition}
        block = Block([], [f"{form} {preposition}".strip() for form in (plural(verb), past)], value=value)
        block.others += [] if preposition else [f"{past} by", f"is {past} by"]
        for key, phrasings in source.items():
            if key != "verbs" and (key != "forward place" or preposition in ("in", "at", "to")):
                for phrasing in phrasings:
                    for slot, form in forms.items():
                        phrasing = phrasing.replace(slot, form)
                    block.lines[key.removesuffix(" place")].append(phrasing)
        return block

    def _value(self, kind: str) -> str:
        rng, digits = self.rng, self.rng.randint
        match kind:
            case "person":
                surname = coined(rng) if self.invented else rng.choice(word_list("surname"))
                return f"{first_name(rng)} {surname}" if self.full_names else first_name(rng)
            case "number":
                return str(digits(1, 10 ** digits(1, 5)))
            case "year":
                return str(digits(1800, 2025))
            case "price":
                return rng.choice(["", "$", "£"]) + f"{digits(1, 900)}{rng.choice(['', '.50', '.99'])}"
            case "length":
                return f"{digits(1, 3000)}{rng.choice(['', ' m', ' cm', ' ft'])}"
            case "date":
                day, month = digits(1, 28), rng.choice(word_list("month"))
                return rng.choice([f"{day} {month}", f"{digits(1950, 2030)}-{digits(1, 12):02}-{day:02}"])
            case "time":
                return f"{digits(6, 22)}:{rng.choice(['00', '15', '30'])}"
            case "phone":
                return f"0{digits(100, 999)} {digits(1000, 999999)}"
            case "code":
                return rng.choice(["", "A", "B-", "XK"]) + str(digits(1, 9999))
            case "email":
                return f"{first_name(rng).lower()}@{coined(rng).lower()}.com"
            case "address":
                return f"{digits(1, 200)} {rng.choice(word_list('surname'))} {rng.choice(['Road', 'Street'])}"
            case "noun":
                return rng.choice(self.nouns)
            case "coined" | "land":
                return coined(rng)
            case "pet":
                return rng.choice([coined(rng), coined(rng).lower(), rng.choice(word_list("species"))])
        if kind in _TYPES and self.invented:
            return rng.choice(
                [coined(rng), coined(rng).lower(), f"{coined(rng)} {rng.choice(self.nouns).title()}"]
            )
        name = rng.choice(word_list(kind))
        return name.title() if kind in _TYPES and self.full_names else name
