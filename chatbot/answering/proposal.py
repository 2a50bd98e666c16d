"""What a memory network says about one question, and how it got there."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from chatbot.results import Fact

Source = Literal["story", "knowledge", "built-in"]


@dataclass(frozen=True)
class Support:
    """A fact with the score that a hop gave it. `id` is its `Fact.id`, or its number within `pack`."""

    id: int
    text: str
    score: float
    source: Source = "story"
    pack: str | None = None
    superseded: bool = False
    """A later fact has replaced this one; set where an answer is a set of facts."""
    context: tuple[str, ...] = ()
    told: datetime | None = None
    origin: str | None = None
    line: int | None = None

    @classmethod
    def of(cls, fact: Fact, score: float, superseded: bool = False) -> Support:
        details = fact.context, fact.told, fact.origin, fact.line
        return cls(fact.id, fact.text, float(score), "story", None, superseded, *details)

    @property
    def identity(self) -> tuple[Source, str | None, int]:
        """The same for one fact in every hop."""
        return self.source, self.pack, self.id


@dataclass(frozen=True)
class Hop:
    """One look at a memory: the facts that were weighed, best first, and those chosen."""

    candidates: tuple[Support, ...]
    chosen: tuple[Support, ...]

    def chose(self, fact: Support) -> bool:
        return any(each.identity == fact.identity for each in self.chosen)


@dataclass(frozen=True)
class Proposal:
    """One network's best answer, or None, with the chance that it is right."""

    source: Source
    answer: str | None = None
    confidence: float = 0.0
    hops: tuple[Hop, ...] = ()
    # The story network found a name, but the question asks for something that a pack knows about it.
    bridge: str | None = None
    # How the answer was worked out, where it was not simply copied: "£18 + £55".
    working: str | None = None

    @property
    def supports(self) -> tuple[Support, ...]:
        return tuple(fact for hop in self.hops for fact in hop.chosen)


@dataclass(frozen=True)
class Exchange:
    """An earlier question, to which a follow-up may refer."""

    question: str
    answer: str | None
