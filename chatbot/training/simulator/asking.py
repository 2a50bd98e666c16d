"""The questions of an attribute story, with their answers and supports."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from chatbot.training.simulator.bank import Attribute, attributes_of
from chatbot.training.simulator.ledger import Record
from chatbot.training.simulator.lexicon import phrasings
from chatbot.training.simulator.plot import Plot
from chatbot.training.simulator.script import Script
from chatbot.training.simulator.wording import (
    PRONOUNS,
    SPEAKER,
    Entity,
    Mention,
    Unfit,
    fill,
    pick,
    require,
    suited,
)

_SHORT_POSSESSIVE = re.compile(r"\{Ss\}( [\w-]+){1,2}")
_JUST_BEFORE = re.compile(r"\{V\}|\bprevious\b|\bbefore\b")
_EARLIER = re.compile(r"\b(previous|old|former|earlier)\b(?= \w)")
_UNTIL_NOW = re.compile(r" (before( \{V\}| that)?|previously)$")
_ABOUT_THE_PAST = re.compile(r"\{?(did|was|has)\b")
_AUXILIARY = re.compile(r"\{?(is|does|do|did|has|was|are)\b")


@dataclass(frozen=True)
class Reference:
    """A way to refer to an entity, and the hops that find out which is meant."""

    mention: Mention
    hops: tuple[Sequence[int], ...] = ()


class Asker:
    def __init__(self, plot: Plot, script: Script) -> None:
        self.rng, self.plot, self.script = plot.rng, plot, script
        self.ledger = plot.ledger
        self.records = plot.ledger.records

    @property
    def moves(self) -> dict[Callable[[], None], float]:
        return {
            self.direct: 15,
            self.changed: 13,
            self.told_by_pronoun: 4,
            self.reverse: 6,
            self.earlier: 10,
            self.first: 4,
            self.check: 10,
            self.gather: 12,
            self.count: 6,
            self.chain: 21,
            self.long_chain: 60,
            self.longest_chain: 90,
            self.bridge: 38,
            self.other_attribute: 3,
            self.other_subject: 3.2,
            self.broken_chain: 2.4,
            self.false_premise: 1,
            self.general_knowledge: 6,
        }

    def _word(self, options: Sequence[str], who: Mention, value: str = "") -> str:
        return fill(pick(self.rng, suited(options, who)), who, V=value)

    def _describe(self, entity: Entity, depth: int, avoid: Sequence[Attribute]) -> Reference:
        """Refers to the entity through `depth` facts, or as many as there are, without naming it."""
        usable = [r for r in self.records if r.attribute not in avoid and len(r.current) == 1]
        links = [r for r in usable if r.values == [entity] and r.attribute["value"]]
        if links and self.rng.random() < 0.85:
            record = self.rng.choice(links)
            inner = self._refer(record.subject, depth - 1, [*avoid, record.attribute])
            phrasing = pick(self.rng, suited(record.attribute["value"], inner.mention))
            # Few people say "the place the place she went to is next to".
            require(inner.mention.possessive or phrasing.endswith(("{S}", "{O}")) or self.rng.random() < 0.3)
            text = fill(phrasing, inner.mention)
            mention = Mention.of(text) if _SHORT_POSSESSIVE.fullmatch(phrasing) else Mention(text, text, None)
            return Reference(mention, (*inner.hops, record.supports))
        require(entity != SPEAKER and (links or self.rng.random() < 0.3))
        record = pick(self.rng, [r for r in usable if r.subject == entity])
        entry = record.current[0]
        require(self.ledger.mentioning(record.attribute, entry.value) == [record])
        inner = self._refer(entry.value, depth - 1, [*avoid, record.attribute])
        text = fill(pick(self.rng, record.attribute["subject"]), V=inner.mention.object)
        return Reference(Mention(text, text, None), (*inner.hops, entry.clauses))

    def _refer(self, entity: Entity, depth: int, avoid: Sequence[Attribute]) -> Reference:
        if depth:
            with suppress(Unfit):
                return self._describe(entity, depth, avoid)
        return Reference(entity.mention)

    def _mostly_named(self, record: Record) -> Reference:
        return self._refer(record.subject, int(self.rng.random() < 0.15), [record.attribute])

    def _is_silent(self, record: Record) -> bool:
        """False also where the relation may hold both ways, as between neighbours."""
        return not record.mentioned and not self.ledger.mentioning(record.attribute, record.subject)

    def _answer(self, text: str, tag: str, record: Record, hops: Sequence[Sequence[int]] = ()) -> None:
        require(record.mentioned or self._is_silent(record))
        emptied = record.attribute.many and record.entries and not record.current
        self.script.ask(text, tag, [*hops, record.supports], "nothing" if emptied else record.values)

    def _ask(self, record: Record, tag: str, reference: Reference | None = None) -> None:
        """Asks for the present value."""
        chosen = reference or Reference(record.subject.mention)
        self._answer(self._word(record.attribute["ask"], chosen.mention), tag, record, chosen.hops)
        if not reference and self.rng.random() < 0.25:
            with suppress(Unfit):
                self._follow_up(record)

    def _follow_up(self, asked: Record) -> None:
        subject = asked.subject
        people = [value for value in asked.values if value.pronoun in ("he", "she")]
        if len(people) == 1 and subject.pronoun not in ("he", "she") and self.rng.random() < 0.7:
            # "Who is my dentist?", then "Where does she live?"
            record = pick(self.rng, [r for r in self.records if r.subject == people[0]])
            text = self._word(record.attribute["ask"], PRONOUNS[people[0].pronoun])
            return self._answer(text, "follow-up", record, [asked.supports])
        if self.rng.random() < 0.6 and subject.pronoun not in ("", "I"):
            require(subject.pronoun == "it" or not people)
            require(all(value.pronoun != subject.pronoun for value in asked.values))
            others = [
                r for r in self.records + self.plot.untold[:2] if r.subject == subject and r is not asked
            ]
            record = pick(self.rng, others)
            text = self._word(record.attribute["ask"], PRONOUNS[subject.pronoun])
            if not text.startswith(("tell", "remind")):
                text = self.rng.choice(("", "", "", "and ")) + text
        else:
            others = [r for r in self.records + self.plot.untold[:2] if r.attribute is asked.attribute]
            record = pick(self.rng, [r for r in others if r.subject != subject])
            text = fill(self.rng.choice(phrasings("talk")["follow-up"]), record.subject.mention)
        return self._answer(text, "follow-up", record)

    def direct(self) -> None:
        self._ask(pick(self.rng, [r for r in self.records if len(r.entries) == 1 and r.current]), "direct")

    def changed(self) -> None:
        single = [r for r in self.records if not r.attribute.many]
        record = pick(self.rng, [r for r in single if len(r.mentioned) > 1 or not r.current])
        self._ask(record, "corrected" if record.mistaken else "changed" if record.current else "ended")

    def told_by_pronoun(self) -> None:
        clauses = self.script.clauses
        leaning = {
            n
            for n, clause in enumerate(clauses)
            if min(clause.named_in.values(), default=clause.fact) < clause.fact
        }
        self._ask(pick(self.rng, [r for r in self.records if leaning.intersection(r.supports)]), "pronoun")

    def _gathered(self) -> Record:
        return pick(
            self.rng,
            [
                r
                for r in self.records
                if r.attribute.many and r.entries and (len(r.entries) > 1 or not r.current)
            ],
        )

    def gather(self) -> None:
        self._ask(self._gathered(), "list")

    def count(self) -> None:
        record = self._gathered()
        reference = self._mostly_named(record)
        text = self._word(record.attribute["count"], reference.mention)
        self.script.ask(text, "count", [*reference.hops, record.supports], str(len(record.current)))

    def reverse(self) -> None:
        record = pick(self.rng, [r for r in self.records if r.entries])
        value = self.rng.choice(record.entries).value
        text = fill(pick(self.rng, record.attribute["who"]), V=value.name)
        holders = self.ledger.mentioning(record.attribute, value)
        if all(value in holder.values for holder in holders):
            clauses = [c for holder in holders for e in holder.current if e.value == value for c in e.clauses]
            self.script.ask(text, "reverse", [clauses], [holder.subject for holder in holders])
        else:
            require(holders == [record] and self.rng.random() < 0.4)
            entry = [e for e in record.entries if e.value == value][-1]
            self.script.ask(text, "reverse, no longer", [entry.clauses, entry.ended or record.supports])

    def _with_history(self) -> Record:
        changed = [r for r in self.records if r.attribute.changes and len(r.entries) > 1 and not r.mistaken]
        return pick(self.rng, [r for r in changed if r.current])

    def earlier(self) -> None:
        record = self._with_history()
        entries, options = record.entries, record.attribute["before"]
        at = len(entries) - 1 if self.rng.random() < 0.7 else self.rng.randrange(1, len(entries))
        old, new = entries[at - 1], entries[at]
        if len(entries) > 2:
            options = [
                p for p in options if ("{V}" in p if new is not entries[-1] else _JUST_BEFORE.search(p))
            ]
        if record.mentioned.count(new.value) > 1:
            options = [p for p in options if "{V}" not in p]
        reference = self._mostly_named(record)
        text = self._word(options, reference.mention, new.value.name)
        self.script.ask(text, "before", [*reference.hops, old.clauses + new.clauses], [old.value])

    def first(self) -> None:
        record = self._with_history()
        phrasing = pick(self.rng, record.attribute["before"])
        reworded = _UNTIL_NOW.sub(" " + self.rng.choice(phrasings("talk")["at first"]), phrasing)
        reworded = _EARLIER.sub(self.rng.choice(("first", "original")), reworded)
        require(reworded != phrasing and not _JUST_BEFORE.search(reworded))
        old, new = record.entries[:2]
        text = self._word([reworded], record.subject.mention)
        self.script.ask(text, "first", [old.clauses + new.clauses], [old.value])

    def _verdict(self, record: Record, value: Entity) -> tuple[str, Sequence[int]]:
        """Yes, no or "" for not known, with the clauses that settle it."""
        for entry in record.current:
            if entry.value == value:
                return "yes", entry.clauses
        for entry in record.denied:
            if entry.value == value:
                return "no", entry.clauses
        if record.current and not record.attribute.many:
            return "no", record.supports
        for entry in reversed(record.entries):
            if entry.value == value and entry.ended:
                return "no", entry.ended
        require(record.attribute.many or not record.entries)
        return "", ()

    def check(self) -> None:
        rng = self.rng
        record = pick(rng, self.records + self.plot.untold[:1])
        require(record.mentioned or self._is_silent(record))
        gone = [value for value in record.mentioned if value not in record.values]
        rivals = [
            v for other in self.ledger.of(record.attribute) if other is not record for v in other.values
        ]
        if record.current and rng.random() < 0.42:
            value = rng.choice(record.values)
        else:
            value = rng.choice(gone or rivals + [self.plot.new_value(record)])
        verdict, clauses = self._verdict(record, value)
        # Somebody may well have a second sister or cousin.
        if verdict == "no" and value not in record.mentioned:
            require(record.attribute.changes or record.attribute.value_kind != "person")
        reference = self._mostly_named(record)
        options = record.attribute["check"]
        if record.attribute.changes and verdict == "no":  # "did she go there" stays true after she has left
            options = [p for p in options if not _ABOUT_THE_PAST.match(p)]
        text = self._word(options, reference.mention, value.name)
        self.script.ask(text, "yes/no", [*reference.hops, clauses], verdict or ())

    def _chain_ends(self) -> list[Record]:
        """The records about a subject that another record leads to."""
        told = [r for r in self.records if r.current]
        linked = [value for r in told if r.attribute.links for value in r.values]
        return [r for r in told if r.subject in linked]

    def _chain(self, record: Record, fewest_links: int) -> None:
        reference = self._describe(record.subject, self.rng.choice((fewest_links, 3, 3)), [record.attribute])
        require(len(reference.hops) >= fewest_links)
        self._ask(record, f"chain of {len(reference.hops) + 1}", reference)

    def chain(self) -> None:
        self._chain(pick(self.rng, self._chain_ends() or [r for r in self.records if r.current]), 1)

    def _far_ends(self, links: int) -> list[Record]:
        ends = self._chain_ends()
        for _ in range(links - 1):
            ends = [r for r in ends if any(link.values == [r.subject] for link in ends)]
        return ends

    def long_chain(self) -> None:
        self._chain(pick(self.rng, self._far_ends(2)), 2)

    def longest_chain(self) -> None:
        self._chain(pick(self.rng, self._far_ends(3) or self._far_ends(2)), 3)

    def bridge(self) -> None:
        record = pick(self.rng, [r for r in self.records if r.attribute["bridge"] and r.current])
        reference = self._mostly_named(record)
        stated = self.rng.random() < 0.15 and bool(record.attribute["stated"])
        text = self._word(record.attribute["stated" if stated else "bridge"], reference.mention)
        hops = [*reference.hops, record.supports]
        self.script.ask(text, "direct" if stated else "bridge", hops, record.values, bridge=not stated)

    def _silent_record(self, subject: Entity) -> Record:
        """Best is an attribute that another subject has."""
        shared = [Record(subject, r.attribute) for r in self.records if r.subject.type == subject.type]
        shared = [r for r in shared if self._is_silent(self.ledger.record(subject, r.attribute))]
        if shared and self.rng.random() < 0.6:
            return self.rng.choice(shared)
        attribute = pick(self.rng, attributes_of(subject.type))
        require(self.plot.is_apart(attribute))
        return Record(subject, attribute)

    def other_attribute(self) -> None:
        self._ask(self._silent_record(pick(self.rng, self.records).subject), "other attribute")

    def other_subject(self) -> None:
        known = pick(self.rng, self.records)
        try:
            subject, tag = self.plot.cast.lookalike(known.subject), "lookalike"
        except Unfit:
            subject, tag = self.plot.cast.new(known.subject.type), "other subject"
            if subject.type == "person" and self.rng.random() < 0.15:
                subject = SPEAKER
        require(self._is_silent(self.ledger.record(subject, known.attribute)))
        self._ask(Record(subject, known.attribute), tag)

    def broken_chain(self) -> None:
        entity = pick(self.rng, [value for r in self.records if r.attribute.links for value in r.values])
        record = self._silent_record(entity)
        self._ask(record, "broken chain", self._describe(entity, self.rng.choice((1, 2)), [record.attribute]))

    def false_premise(self) -> None:
        record = pick(self.rng, [r for r in self.records if len(r.mentioned) == 1 and r.current])
        attribute = record.attribute
        options = [f"why {p}" for p in attribute["check"] if _AUXILIARY.match(p)]
        options += phrasings("false premises").get(attribute.value_kind, [])
        text = self._word(options, record.subject.mention, self.plot.new_value(record).name)
        self.script.ask(text, "false premise")

    def general_knowledge(self) -> None:
        record = pick(self.rng, self.records)
        entity = self.rng.choice([record.subject, *record.mentioned])
        options = phrasings("general knowledge")
        if entity.type in ("thing", "vehicle"):
            require(entity.pronoun and len(entity.name.split()) > 1)
            word = entity.name.split()[-1]
        else:
            require(entity.type in options or (not entity.pronoun and entity.name.isalpha()))
            word = entity.name
        phrasing = self.rng.choice(options.get(entity.type, options["any"]))
        self.script.ask(fill(phrasing, V=word), "general knowledge")
