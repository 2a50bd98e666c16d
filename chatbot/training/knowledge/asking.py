"""Asks questions of a pack whose relations have phrasings: over one to three hops, checks, counts and pointers."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from chatbot.knowledge.features import Reply
from chatbot.knowledge.pack import Pack
from chatbot.training.knowledge.examples import Case, Move
from chatbot.training.knowledge.phrasing import Block, fill, general, misnamed, roughened

# How often each kind of phrasing is used, where a relation has it.
_KINDS = {"forward": 10, "backward": 4, "check": 4, "tally": 1, "count": 1, "about": 2.5, "about check": 0.5}
_FROM_OBJECT = ("backward", "count", "holder")
_KIND_NOUNS = ("thing", "one", "item", "person", "place", "animal", "company", "product", "country", "city")


@dataclass(frozen=True)
class Topic:
    """A block's phrasings with the facts that they fit. `flipped` facts are stored from object to subject."""

    block: Block
    relation: int
    facts: Sequence[tuple[int, int]]
    flipped: bool = False


def topics_of(pack: Pack, phrased: Sequence[Block]) -> list[Topic]:
    ids, facts = relation_ids(pack), facts_by_relation(pack)
    topics = []
    for block in phrased:
        if (relation := ids.get(block.nouns[0])) is not None:
            fitting = [
                (subject, target)
                for subject, target in facts[relation]
                if all(pack.rows[0].run(target, ids[needed]) for needed in block.lines["object has"])
                and (not block.lines["proper"] or pack.names[subject][0].isupper())
            ]
            topics += [Topic(block, relation, fitting)] if fitting else []
    return topics


def relation_ids(pack: Pack) -> dict[str, int]:
    return {pack.relations[number]: number for number in range(len(pack.relations))}


def facts_by_relation(pack: Pack) -> dict[int, list[tuple[int, int]]]:
    facts = defaultdict(list)
    for subject in range(pack.entities):
        for relation, run in pack.rows[0].runs(subject):
            facts[relation] += [(subject, target) for target in pack.rows[0].reached(run)]
    return facts


class Asker:
    def __init__(self, pack: Pack, topics: Sequence[Topic], rng: random.Random, chained: float) -> None:
        """`chained` is how often a name gives way to a phrase that takes another hop, where one exists."""
        self.pack, self.topics, self.rng, self.chained = pack, topics, rng, chained
        self.ids = relation_ids(pack)
        self.phrases = [
            (topic, key) for topic in topics for key in ("phrase", "holder") if topic.block.lines[key]
        ]

    def cases(self, count: int, weights: Sequence[float] | None = None) -> Iterator[Case]:
        for topic in self.rng.choices(self.topics, weights, k=count):
            kinds = [kind for kind in _KINDS if topic.block.lines[kind]]
            if kinds and (case := self._ask(topic, self.rng.choices(kinds, [_KINDS[k] for k in kinds])[0])):
                yield replace(case, text=roughened(case.text, self.rng))

    def _reached(self, entity: int, move: Move) -> list[int]:
        rows = self.pack.rows[move[1]]
        return list(rows.reached(rows.run(entity, move[0])[:200]))

    def _ask(self, topic: Topic, kind: str) -> Case | None:
        rng, lines = self.rng, topic.block.lines
        template, from_object = rng.choice(lines[kind]), kind in _FROM_OBJECT
        start, end = rng.choice(topic.facts)[:: -1 if from_object else 1]
        move = (topic.relation, from_object != topic.flipped)
        slots = {"K": rng.choice(_KIND_NOUNS)}
        case = Case(
            "", (self.pack,), start, (move,), Reply.COUNT if kind in ("tally", "count") else Reply.NAMES
        )
        alike = {
            (self.ids[name], way) for name in lines["alike"] if name in self.ids for way in (False, True)
        }
        alike |= {(topic.relation, not move[1])} if lines["symmetric"] else set()
        case = replace(case, alike=frozenset(alike))
        if lines["exclusive"] and "{K}" in template:
            slots["K"] = self.pack.names[rng.choice(self._ancestors(start, move)[1:6] or [end])]
        if kind.endswith("check"):
            case = self._check(case, topic, end)
            slots["O"] = self.pack.names[case.other]
        if lines["via"] and not from_object and rng.random() < (0.6 if "about" in kind else 0.25):
            # "The capital of Kyoto" asks for nothing, though "the capital where she lives" does.
            if "about" in kind or " of {S}" not in template and "capital" not in template:
                case = self._unspoken_hop(case, lines["via"])

        name = self.pack.names[case.entity]
        if "about" in kind:
            return replace(case, text=fill(template, slots, rng), given=name)
        subject, chance = misnamed(name, rng), rng.random()
        if chance < 0.04:
            subject, case = (
                fill(rng.choice(general("pointers")["forward"]), slots, rng),
                replace(case, given=name),
            )
        elif chance < 0.11 and (name.islower() or chance < 0.05):
            subject = fill(rng.choice(general("spoilers")["forward"]), {"X": name}, rng)
            template, case = (
                template.replace("{S}s", "{S}").replace("do {S}", "does {S}"),
                Case("", case.packs),
            )
            template = template.replace("a {S}", "{S}").replace("the {S}", "{S}")
        elif chance < 0.125:
            template = rng.choice(general("spoilers")["backward"]).replace("{Q}", template)
            case = Case("", case.packs)
        elif rng.random() < self.chained:
            subject, case = self._described(case, subject, slots)
        return replace(case, text=fill(template, slots | {"O" if from_object else "S": subject}, rng))

    def _ancestors(self, entity: int, move: Move) -> list[int]:
        found = self._reached(entity, move)
        for each in found:
            found += [other for other in self._reached(each, move) if other not in found and len(found) < 30]
        return found

    def _check(self, case: Case, topic: Topic, end: int) -> Case:
        """A pack that lists several objects may have left one out, so only a sole one rules others out."""
        rng, (move,), exclusive = self.rng, case.moves, topic.block.lines["exclusive"]
        true = self._ancestors(case.entity, move) if exclusive else self._reached(case.entity, move)
        classes = [each for each in true if self.pack.names[each] in exclusive]
        if rng.random() < 0.5:
            other = rng.choice(classes if classes and rng.random() < 0.6 else true[:8]) if exclusive else end
            return replace(case, reply=Reply.YES, other=other)
        other = rng.choice(topic.facts)[1]
        if exclusive:
            ruled_out = [fact[1] for fact in topic.facts[::7] if self.pack.names[fact[1]] in exclusive]
            other = rng.choice(ruled_out) if classes and ruled_out and rng.random() < 0.8 else other
            closed = bool(classes) and self.pack.names[other] in exclusive
        else:
            closed = self.pack.rows[move[1]].single_share[move[0]] > 0.8 and not topic.block.lines["open"]
            closed = closed or bool(topic.block.lines["tally"])
            if rng.random() < 0.25:
                other = rng.choice(rng.choice(self.topics).facts)[0]
                other = (
                    other if self.pack.names[other][0].isupper() == self.pack.names[end][0].isupper() else end
                )
        if other in true:
            return replace(case, reply=Reply.YES, other=other)
        return (
            replace(case, reply=Reply.NO, other=other)
            if closed
            else Case("", case.packs, case.entity, other=other)
        )

    def _unspoken_hop(self, case: Case, via: Sequence[str]) -> Case:
        """Starts from a city, say, where the question suits its country."""
        relation = self.ids.get(self.rng.choice(via))
        if relation is None or not case.moves:
            return case
        inner = self._reached(case.entity, (relation, True))
        inner = [each for each in inner if not self._reached(each, case.moves[0])]
        if not inner:
            return case
        return replace(case, entity=self.rng.choice(inner), moves=((relation, False), *case.moves))

    def _described(self, case: Case, name: str, slots: dict[str, str]) -> tuple[str, Case]:
        """Replaces the entity's name with a phrase that leads to it, once or twice."""
        phrase = "{X}"
        while 0 < len(case.moves) < 3:
            ways = []
            for topic, key in self.phrases:
                backward = (key in _FROM_OBJECT) != topic.flipped
                if (topic.relation, not backward) != case.moves[0]:
                    sources = self._reached(case.entity, (topic.relation, not backward))
                    ways += [(topic, key, backward, self.rng.choice(sources))] if sources else []
            if not ways:
                break
            topic, key, backward, source = self.rng.choice(ways)
            if len(self._reached(source, (topic.relation, backward))) > (
                10 if case.reply is Reply.NAMES else 1
            ):
                break
            inner = fill(self.rng.choice(topic.block.lines[key]), slots | {"S": "{X}", "O": "{X}"}, self.rng)
            phrase, name = phrase.replace("{X}", inner), self.pack.names[source]
            case = replace(case, entity=source, moves=((topic.relation, backward), *case.moves))
            if self.rng.random() < 0.7:
                break
        return phrase.replace("{X}", name), case
