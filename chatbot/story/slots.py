"""Each fact's meaning and days in a few bytes, so that a whole memory can be scanned at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chatbot.dates.mentions import mentions_of
from chatbot.dates.periods import Period, Routine
from chatbot.memory.derived import BLOCK_SLOTS
from chatbot.memory.index import WordIndex
from chatbot.results import Fact
from chatbot.runtime.vectors import Floats, shipped_vectors

# The signs of its vector; then, as ordinals, the day told and the first and last day mentioned, or 0.
_SLOT = np.dtype([("signs", "<u8", 4), ("days", "<i4", 4)])
TOLD, FIRST, LAST, RECURS = range(4)
_LONGEST_TAIL = 16 * BLOCK_SLOTS
_MOST_CHARACTERS = 4000


def behind(context: Sequence[str], text: str) -> str:
    return f"{' / '.join(context)}: {text}" if context else text


def with_context(fact: Fact) -> str:
    """A fact as the models read it."""
    return behind(fact.context, fact.text)


def _signs(vectors: Floats) -> NDArray[np.uint64]:
    return np.packbits(vectors > 0, axis=-1).view("<u8")


def derive(facts: Sequence[Fact]) -> bytes:
    slots = np.zeros(len(facts), _SLOT)
    slots["signs"] = _signs(
        shipped_vectors().embed_all([with_context(fact)[:_MOST_CHARACTERS] for fact in facts])
    )
    days = []
    for fact, mentions in zip(facts, mentions_of(facts), strict=True):
        periods = [each.when for each in mentions if isinstance(each.when, Period) and each.tag != "void"]
        first = min((each.first.toordinal() for each in periods), default=0)
        last = max((each.last.toordinal() for each in periods), default=0)
        days.append(
            (fact.told.toordinal(), first, last, any(isinstance(each.when, Routine) for each in mentions))
        )
    slots["days"] = np.array(days).reshape(-1, 4)
    return slots.tobytes()


@dataclass(frozen=True)
class _Columns:
    signs: NDArray[np.uint64]  # (4, slots)
    days: NDArray[np.int32]  # (4, slots)

    @classmethod
    def of(cls, data: bytes | memoryview) -> Self:
        slots = np.frombuffer(data, _SLOT)
        return cls(np.ascontiguousarray(slots["signs"].T), np.ascontiguousarray(slots["days"].T))

    def __len__(self) -> int:
        return int(self.days.shape[1])


class Slots:
    """Methods return fact ids. A large memory's finished blocks are read once, and kept until one changes."""

    _kept = 0, _Columns.of(b"")

    def __init__(self, memory: WordIndex) -> None:
        generation, head = Slots._kept
        if generation != (current := memory.slots_generation()):
            head = _Columns.of(b"")
        tail: bytes | memoryview = memory.slots(len(head) // BLOCK_SLOTS)
        if len(tail) > _LONGEST_TAIL * _SLOT.itemsize:
            whole, last_block = (
                memoryview(memory.slots(0) if len(head) else tail),
                -BLOCK_SLOTS * _SLOT.itemsize,
            )
            head, tail = _Columns.of(whole[:last_block]), whole[last_block:]
        Slots._kept = current, head
        self._head, self._tail = head, _Columns.of(tail)

    def _parts(self) -> Iterator[_Columns]:
        yield from (self._head, self._tail)

    def nearest(self, vector: Floats, limit: int) -> list[int]:
        """By the share of signs that agree; among equals, the newest."""
        wanted, found = _signs(vector), []
        for part in self._parts():
            distances = (part.days[TOLD] == 0) * np.uint16(512)
            for column, signs in zip(part.signs, wanted, strict=True):
                distances += np.bitwise_count(column ^ signs)
            found.append(distances)
        distances = np.concatenate(found)
        # The nearest of a sample bounds the nearest of all, which saves sorting the rest.
        sample = np.sort(distances[:: max(1, len(distances) // 8192)])[:limit]
        near = np.flatnonzero(distances <= min(sample.max(initial=0), 256))[::-1]
        nearest: list[int] = near[np.argsort(distances[near], kind="stable")[:limit]].tolist()
        return nearest

    def days(self, numbers: Sequence[int]) -> NDArray[np.int32]:
        """(4, facts); zeros for a fact whose slot is not filled yet."""
        wanted, days, start = np.array(numbers, np.int64), np.zeros((4, len(numbers)), np.int32), 0
        for part in self._parts():
            inside = (wanted >= start) & (wanted < start + len(part))
            days[:, inside] = part.days[:, wanted[inside] - start]
            start += len(part)
        return days

    def during(self, period: Period, *, told: bool, mentioned: bool, recurring: bool = False) -> list[int]:
        """The facts told in the period, that may mention a day of it, or that recur. Newest first."""
        first, last = period.first.toordinal(), period.last.toordinal()
        found = [
            told & (days[TOLD] >= first) & (days[TOLD] <= last)
            | mentioned & (days[LAST] >= first) & (days[FIRST] <= last)
            | recurring & (days[RECURS] > 0)
            for days in (part.days for part in self._parts())
        ]
        numbers: list[int] = np.flatnonzero(np.concatenate(found))[::-1].tolist()
        return numbers
