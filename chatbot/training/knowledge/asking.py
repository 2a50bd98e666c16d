"""Asks questions of a pack whose relations have phrasings: hops, checks, counts, conditions and pointers."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from chatbot.knowledge.features import Reply
from chatbot.knowledge.pack import Pack
from chatbot.training.knowledge.examples import Case, Move
from chatbot.training.knowledge.phrasing import fill, general, misnamed, roughened, verb_forms, word_list
from chatbot.training.knowledge.topics import Topic, relation_ids

# How often each kind of phrasing is used, where a relation has it.
_KINDS = {
    "forward": 10, "backward": 5, "check": 5, "denial": 10, "tally": 1, "count": 1, "about": 2.5,
    "about check": 0.5, "every": 4, "every backward": 3,
}  # fmt: skip
_FROM_OBJECT = ("backward", "every backward", "count", "holder")
_KIND_NOUNS = ("thing", "one", "item", "person", "place", "animal", "company", "product", "country", "city")
_BROAD_CLASSES = {
    "animal", "bird", "plant", "food", "fruit", "instrument", "tool", "device", "vehicle", "drink", "shape",
    "organ", "planet", "gas", "metal", "sport", "game", "city", "country", "tree", "insect", "material",
}  # fmt: skip
_WHAT_DOES = re.compile(r"(what|who) (?!does |is \{O\})(?=(\w+s|can|cannot|can't) )")


class Asker:
    def __init__(self, pack: Pack, topics: Sequence[Topic], rng: random.Random, chained: float) -> None:
        """`chained` is how often a name gives way to a phrase that takes another hop, where one exists."""
        self.pack, self.topics, self.rng, self.chained = pack, topics, rng, chained
        self.ids = relation_ids(pack)
        self.classing = [(self.ids[name], False) for name in ("is a", "is a kind of") if name in self.ids]
        self.ranked = {hop[1:] for hop in pack.typical}
        self.phrases = [(each, key) for each in topics for key in ("phrase", "holder") if each.lines[key]]
        self.aliases = defaultdict(list)
        for name in range(pack.entities, len(pack.names)):
            self.aliases[pack.entity_of(name)].append(pack.names[name])

    def cases(self, count: int, weights: Sequence[float] | None = None) -> Iterator[Case]:
        for topic in self.rng.choices(self.topics, weights, k=count):
            if kinds := [kind for kind in _KINDS if topic.lines[kind]]:
                case = self._ask(topic, self.rng.choices(kinds, [_KINDS[kind] for kind in kinds])[0])
                yield replace(case, text=roughened(case.text, self.rng))

    def overreaching(self, nouns: Sequence[str], count: int) -> Iterator[Case]:
        """Asks one hop further than the pack goes: "Who is the mayor of the capital of Peru?"."""
        rng, outer = self.rng, general("noun")["forward"] + 3 * general("noun")["forward person"]
        for topic, key in rng.choices(self.phrases, k=count) if self.phrases else ():
            subject, target = (self.pack.names[entity] for entity in rng.choice(topic.facts))
            slots = {"S": subject, "O": target, "K": rng.choice(_KIND_NOUNS)}
            inner = fill(rng.choice(topic.lines[key]), slots, rng)
            template = rng.choice(outer)
            noun = rng.choice(
                word_list("job") if template.startswith("who") and rng.random() < 0.5 else nouns
            )
            if noun not in self.ids:
                text = fill(template, {"R": noun, "S": inner}, rng)
                yield Case(roughened(text, rng), (self.pack,))

    def _reached(self, entity: int, move: Move) -> list[int]:
        rows = self.pack.rows[move[1]]
        return list(rows.reached(rows.run(entity, move[0])[:200]))

    def _ancestors(self, entity: int, moves: Sequence[Move]) -> list[int]:
        found = [entity]
        for each in found:
            for move in moves if len(found) < 30 else ():
                found += [other for other in self._reached(each, move) if other not in found]
        return found[1:]

    def _class_of(self, entity: int) -> str | None:
        names = [self.pack.names[each] for each in self._ancestors(entity, self.classing)]
        return self.rng.choice([name for name in names if name in _BROAD_CLASSES] or names[:1] or [None])

    def _ask(self, topic: Topic, kind: str) -> Case:
        rng, lines, from_object = self.rng, topic.lines, kind in _FROM_OBJECT
        start, end = rng.choice(topic.facts)[:: -1 if from_object else 1]
        move = (topic.relation, from_object != topic.flipped)
        alike = {
            (self.ids[name.lstrip("-")], move[1] != name.startswith("-"))
            for name in lines["alike"]
            if name.lstrip("-") in self.ids
        } | ({(topic.relation, not move[1])} if lines["symmetric"] else set())
        reply = Reply.COUNT if kind in ("tally", "count") else Reply.NAMES
        case = Case(rng.choice(lines[kind]), (self.pack,), start, (move,), reply, alike=frozenset(alike))
        classed = start if move in self.classing else end
        slots = {"K": ("{K}" in case.text and self._class_of(classed)) or rng.choice(_KIND_NOUNS)}

        if kind == "denial":
            case = replace(case, reply=Reply.NO, other=end)
        elif kind.endswith("check"):
            case = self._check(case, topic, end)
        elif kind == "backward" and _WHAT_DOES.match(case.text) and rng.random() < 0.5:
            case = self._narrowed(case, topic, end)
        elif kind.startswith("every"):
            case = replace(case, every=True, alike=frozenset())
        elif kind in ("forward", "backward") and rng.random() < 0.05:
            # The relation runs the other way: glass makes bottles, which says nothing of what makes glass.
            has_its_own = any(self._reached(end, each) for each in (move, *alike))
            case = case if has_its_own else Case(case.text, case.packs, end)
        if kind in ("forward", "backward") and move in self.ranked:
            case = replace(case, every=False)
        if case.other >= 0:
            slots |= verb_forms(self.pack.names[case.other])
        # "The capital of Kyoto" asks for nothing, though "the capital where she lives" does.
        loose = "about" in kind or not re.search(r" of \{S\}|capital", case.text)
        if lines["via"] and loose and not from_object and rng.random() < (0.6 if "about" in kind else 0.25):
            case = self._unspoken_hop(case, lines["via"])
        if "about" in kind:
            return replace(case, text=fill(case.text, slots, rng), given=self.pack.names[case.entity])
        subject, case = self._subject(case, slots)
        slots |= verb_forms(subject) if from_object else {"S": subject}
        return replace(case, text=fill(case.text, slots, rng))

    def _subject(self, case: Case, slots: dict[str, str]) -> tuple[str, Case]:
        """Names the entity, points to it, describes it, or spoils the question so that no pack can answer."""
        rng, name, chance = self.rng, self.pack.names[case.entity], self.rng.random()
        if chance < 0.04 and "{Ob}" not in case.text and "{Os}" not in case.text:
            return fill(rng.choice(general("pointers")["forward"]), slots, rng), replace(case, given=name)
        if 0.04 < chance < (0.1 if name.islower() else 0.05):
            text = re.sub(r"(\b(an?|the) )?\{S\}s?", "{S}", case.text.replace("do {S}", "does {S}"))
            return fill(rng.choice(general("spoilers")["forward"]), {"X": name}, rng), Case(text, case.packs)
        if chance > 0.985:
            text = rng.choice(general("spoilers")["backward"]).replace("{Q}", case.text)
            return name, Case(text, case.packs)
        if rng.random() < self.chained and (described := self._described(case, slots)):
            return described
        if case.entity in self.aliases and rng.random() < 0.15:
            return rng.choice(self.aliases[case.entity]), case
        return misnamed(name, rng), case

    def _check(self, case: Case, topic: Topic, end: int) -> Case:
        """A pack that lists several objects may have left one out, so only a sole one rules others out."""
        rng, (move,), exclusive, names = self.rng, case.moves, topic.lines["exclusive"], self.pack.names
        true = self._ancestors(case.entity, case.moves) if exclusive else self._reached(case.entity, move)
        classes = [each for each in true if names[each] in exclusive]
        if rng.random() < 0.42:
            other = rng.choice(classes if classes and rng.random() < 0.5 else true[:8]) if exclusive else end
            return replace(case, reply=Reply.YES, other=other)
        # A whale eats fish, which must not make it one.
        rows = self.pack.rows[0]
        linked = [each for _, run in rows.runs(case.entity) for each in rows.reached(run[:5])]
        linked = [each for each in linked if each not in true]
        confusable = [each for each in linked if self._reached(each, (move[0], not move[1]))]
        other, chance = rng.choice(topic.facts)[1], rng.random()
        if confusable and chance < 0.7:
            other = rng.choice(confusable)
        elif linked and chance < 0.25:
            other = rng.choice(linked)
        elif exclusive and classes and chance < 0.9:
            other = rng.choice([o for _, o in topic.facts[:3000:3] if names[o] in exclusive] or [other])
        elif chance > 0.8 and names[stranger := rng.choice(rng.choice(self.topics).facts)[0]].istitle():
            other = stranger if names[end].istitle() else other
        if exclusive and other in self._ancestors(case.entity, self.classing):
            return replace(case, reply=Reply.YES, other=true[0])
        if other in true or any(other in self._reached(case.entity, each) for each in case.alike):
            return replace(case, reply=Reply.YES, other=end)
        sole = self.pack.rows[move[1]].single_share[move[0]] > 0.8 and not topic.lines["open"]
        if (classes and names[other] in exclusive) if exclusive else (sole or topic.lines["tally"]):
            return replace(case, reply=Reply.NO, other=other)
        return Case(case.text, case.packs, case.entity, other=other)

    def _narrowed(self, case: Case, topic: Topic, answer: int) -> Case:
        """Adds a condition on the answer: "which bird cannot fly", "who lives in Leeds and speaks Thai"."""
        rng, several = self.rng, len(self._reached(case.entity, case.moves[0])) > 1
        if self.classing and (kind := self._class_of(answer)):
            text = _WHAT_DOES.sub(f"{rng.choice(['which', 'what'])} {kind} ", case.text, 1)
            direct = [self.pack.names[each] for each in self._reached(answer, self.classing[0])]
            if kind in direct and several:
                return replace(case, text=text, moves=(*case.moves, self.classing[0]), reply=Reply.WHICH)
            return replace(case, text=text)
        second = rng.choice(self.topics)
        move = (second.relation, second.flipped)
        clauses = [text for text in second.lines["backward"] if _WHAT_DOES.match(text)]
        if second is topic or not clauses or not (values := self._reached(answer, move)):
            return case
        clause = rng.choice(clauses).partition(" ")[2].replace("{O}", self.pack.names[values[0]])
        return replace(case, text=f"{case.text} and {clause}", moves=(*case.moves, move), reply=Reply.WHICH)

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

    def _described(self, case: Case, slots: dict[str, str]) -> tuple[str, Case] | None:
        """Replaces the entity's name with a phrase that leads to it, once or twice."""
        rng, phrase, widest = self.rng, "{X}", 10 if case.reply is Reply.NAMES else 1
        while 0 < len(case.moves) < 3 and (phrase == "{X}" or rng.random() < 0.3):
            ways = []
            for topic, key in self.phrases:
                move = (topic.relation, (key in _FROM_OBJECT) != topic.flipped)
                back = (move[0], not move[1])
                if back != case.moves[0] and (sources := self._reached(case.entity, back)):
                    source = rng.choice(sources)
                    if len(self._reached(source, move)) <= widest:
                        ways.append((rng.choice(topic.lines[key]), move, source))
            if not ways:
                break
            inner, move, source = rng.choice(ways)
            phrase = phrase.replace("{X}", fill(inner, slots | {"S": "{X}", "O": "{X}"}, rng))
            case = replace(case, entity=source, moves=(move, *case.moves))
        return None if phrase == "{X}" else (phrase.replace("{X}", self.pack.names[case.entity]), case)
