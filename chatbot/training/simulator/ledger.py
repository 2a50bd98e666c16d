"""What has been said about each attribute of each subject, and in which clauses."""

from dataclasses import dataclass, field

from chatbot.training.simulator.bank import Attribute
from chatbot.training.simulator.wording import Entity


@dataclass
class Entry:
    """A value, with the clauses that gave it and the clauses that ended it outright."""

    value: Entity
    clauses: tuple[int, ...]
    ended: tuple[int, ...] = ()


@dataclass(eq=False)
class Record:
    subject: Entity
    attribute: Attribute
    entries: list[Entry] = field(default_factory=list)  # oldest first
    denied: list[Entry] = field(default_factory=list)
    mistaken: list[Entry] = field(default_factory=list)  # said, then corrected

    @property
    def current(self) -> list[Entry]:
        entries = self.entries if self.attribute.many else self.entries[-1:]
        return [entry for entry in entries if not entry.ended]

    @property
    def values(self) -> list[Entity]:
        return [entry.value for entry in self.current]

    @property
    def mentioned(self) -> list[Entity]:
        return [entry.value for entry in (*self.entries, *self.denied, *self.mistaken)]

    @property
    def supports(self) -> list[int]:
        """The clauses that establish the present values, or that there are none any more."""
        if self.attribute.many:
            return [clause for entry in self.entries for clause in (*entry.clauses, *entry.ended)]
        return [clause for entry in self.entries[-1:] for clause in entry.ended or entry.clauses]


class Ledger:
    def __init__(self) -> None:
        self.records: list[Record] = []

    def record(self, subject: Entity, attribute: Attribute) -> Record:
        """The record, which is empty and not kept if nothing has been said."""
        for record in self.records:
            if record.attribute is attribute and record.subject == subject:
                return record
        return Record(subject, attribute)

    def of(self, attribute: Attribute) -> list[Record]:
        return [record for record in self.records if record.attribute is attribute]

    def mentioning(self, attribute: Attribute, value: Entity) -> list[Record]:
        return [record for record in self.of(attribute) if value in record.mentioned]
