"""The statements of an attribute story: first values, changes, corrections, endings and denials."""

from collections.abc import Callable, Sequence

from chatbot.training.simulator.ledger import Entry, Record
from chatbot.training.simulator.lexicon import phrasings
from chatbot.training.simulator.plot import Plot
from chatbot.training.simulator.script import Script
from chatbot.training.simulator.wording import PRONOUNS, Entity, fill, pick, require, suited

_CONJUNCTIONS = (" and ", " and ", ", and ", ", ", " but ", ", but ", "; ")


class Teller:
    def __init__(self, plot: Plot, script: Script) -> None:
        self.rng, self.plot, self.script = plot.rng, plot, script
        self.records = plot.ledger.records
        self._last: Record | None = None

    @property
    def moves(self) -> dict[Callable[[], None], float]:
        return {
            self.introduce: 62,
            self.change: 15,
            self.add: 16,
            self.remove: 6,
            self.end: 2.5,
            self.deny: 2.5,
            self.correct: 2.5,
            self.correct_briefly: 2.5,
            self.digress: 4,
        }

    def _say(
        self,
        record: Record,
        options: Sequence[str],
        values: Sequence[Entity],
        frame: str = "{X}",
        old: str = "",
    ) -> int:
        script, subject = self.script, record.subject
        by_pronoun = (
            script.allows_pronoun(subject)
            and (subject.pronoun != "it" or script.clauses[-1].subject == subject)
            and all(value.pronoun != subject.pronoun or subject.pronoun == "it" for value in values)
            and self.rng.random() < 0.55
        )
        who = PRONOUNS[subject.pronoun] if by_pronoun else subject.mention
        phrasing = pick(self.rng, suited(options, who))
        names = [value.name for value in values]
        listed = " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
        text = fill(frame, X=fill(phrasing, who, V=listed, OLD=old))
        framed = frame != "{X}"
        join = not framed and record is not self._last and self.rng.random() < 0.1
        self._last = record
        return script.tell(
            text,
            subject,
            values if "{V}" in phrasing else (),
            [subject] if by_pronoun else [],
            _CONJUNCTIONS if join else (),
            plain=framed,
        )

    def _state(
        self, record: Record, options: Sequence[str], value: Entity, frame: str = "{X}", old: str = ""
    ) -> None:
        record.entries.append(Entry(value, (self._say(record, options, [value], frame, old),)))

    def _untold(self) -> Record:
        """Often about something just mentioned, as people keep to a subject."""
        untold = self.plot.untold
        recent = self.script.clauses[-1].named_in if self.script.clauses else {}
        related = [record for record in untold if record.subject in recent]
        if related and self.rng.random() < 0.35:
            return self.rng.choice(related)
        return pick(self.rng, untold[: self.rng.choice((4, 8, 40))])

    def introduce(self) -> None:
        record = self._untold()
        attribute = record.attribute
        value = self.plot.new_value(record)
        if attribute.many and self.rng.random() < 0.3:
            self._introduce_several(record, value)
        elif attribute.changes and self.rng.random() < 0.06:
            self._state(record, [p for p in attribute["change"] if "{OLD}" not in p], value)
        else:
            self._state(record, attribute["say"], value)
        self.plot.untold.remove(record)
        self.records.append(record)

    def _introduce_several(self, record: Record, first: Entity) -> None:
        values = [first] + [self.plot.new_value(record) for _ in range(self.rng.choice((1, 1, 2)))]
        parts = [part for value in values for part in value.span.lower().split()]
        require(len(set(parts)) == len(parts) and "and" not in parts)
        options = [
            p
            for p in record.attribute["say"]
            if p.endswith("{V}") and not {"a", "an", "is", "one"} & set(p.split())
        ]
        clause = self._say(record, options, values)
        record.entries += [Entry(value, (clause,)) for value in values]

    def change(self) -> None:
        record = pick(self.rng, [r for r in self.records if r.attribute.changes and 0 < len(r.entries) < 4])
        last, options = record.entries[-1], record.attribute["change"]
        if len(record.entries) > 1 and self.rng.random() < 0.25:
            value = record.entries[-2].value
        else:
            value = self.plot.new_value(record)
        if self.rng.random() < 0.15:
            self._state(record, record.attribute["say"], value, self.rng.choice(phrasings("talk")["update"]))
        else:
            options = [p for p in options if not (last.ended and "{OLD}" in p)]
            self._state(record, options, value, old=last.value.name)

    def add(self) -> None:
        record = pick(self.rng, [r for r in self.records if r.attribute.many and len(r.entries) < 5])
        frame = (
            self.rng.choice(phrasings("talk")["addition"])
            if record.current and self.rng.random() < 0.35
            else "{X}"
        )
        self._state(record, record.attribute["say"], self.plot.new_value(record), frame)

    def _finish(self, record: Record, options: Sequence[str]) -> None:
        entry = self.rng.choice(record.current)
        clause = self._say(record, options, [entry.value])
        says_which = entry.value in self.script.clauses[clause].named_in
        entry.ended = (clause,) if says_which else (*entry.clauses, clause)

    def remove(self) -> None:
        record = pick(self.rng, [r for r in self.records if r.attribute.many and r.current])
        self._finish(record, [p for p in record.attribute["end"] if "{V}" in p])

    def end(self) -> None:
        record = pick(self.rng, [r for r in self.records if r.attribute.changes and r.current])
        self._finish(record, record.attribute["end"])

    def deny(self) -> None:
        record = pick(self.rng, self.records) if self.rng.random() < 0.5 else self._untold()
        value = self.plot.new_value(record)
        record.denied.append(Entry(value, (self._say(record, record.attribute["deny"], [value]),)))
        if record in self.plot.untold:
            self.plot.untold.remove(record)
            self.records.append(record)

    def correct(self) -> None:
        record = pick(self.rng, [r for r in self.records[-6:] if r.current and not r.attribute.many])
        frame = self.rng.choice(phrasings("talk")["correction"])
        self._state(record, record.attribute["say"], self.plot.new_value(record), frame)
        record.mistaken.append(record.entries.pop(-2))

    def correct_briefly(self) -> None:
        """ "Sorry, I meant Tuesday": it means nothing without the fact just before."""
        script = self.script
        record = pick(self.rng, [self._last] if self._last and self._last.current else [])
        wrong = record.entries[-1]
        require(
            script.just_told and wrong.clauses == (len(script.clauses) - 1,) and not record.attribute.many
        )
        require(len(script.clauses) == 1 or script.clauses[-2].fact != script.clauses[-1].fact)
        value = self.plot.new_value(record)
        text = fill(
            self.rng.choice(phrasings("talk")["brief correction"]), V=value.name, OLD=wrong.value.name
        )
        clause = script.tell(text, None, plain=True)
        record.mistaken.append(wrong)
        record.entries[-1] = Entry(value, (*wrong.clauses, clause))

    def digress(self) -> None:
        """A newer fact about a subject that changes nothing."""
        record = pick(self.rng, self.records)
        asides = phrasings("asides")
        self._say(record, asides["person" if record.subject.type == "person" else "other"], [])
