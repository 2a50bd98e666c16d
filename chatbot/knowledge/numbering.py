"""Numbers texts in the order in which they first come, at a cost that does not grow with their count."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# No text has this hash, or this number.
_NONE = -1


class Numbering:
    """A dictionary of millions waits for memory at every look-up; in a batch those waits overlap.

    Texts are told apart by 64-bit hashes. Two of four million share one with a chance below a millionth.
    """

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._make_room(16)

    def add(self, texts: Sequence[str]) -> NDArray[np.uint32]:
        """The number of each text."""
        if (most := len(self.texts) + len(texts)) > len(self._hashes) // 2:
            taken = self._hashes != _NONE
            hashes, numbers = self._hashes[taken], self._numbers[taken]
            self._make_room(1 << (2 * most - 1).bit_length())
            self._numbers[self._slots(hashes, claim=True)] = numbers
        slots = self._slots(_hashes(texts), claim=True)
        new = np.flatnonzero(self._numbers[slots] == _NONE)
        new = np.sort(new[np.unique(slots[new], return_index=True)[1]])
        self._numbers[slots[new]] = np.arange(len(self.texts), len(self.texts) + len(new))
        self.texts += map(texts.__getitem__, new.tolist())
        return self._numbers[slots].astype(np.uint32)

    def find(self, texts: Sequence[str]) -> list[int | None]:
        numbers = self._numbers[self._slots(_hashes(texts), claim=False)]
        return [None if number == _NONE else number for number in numbers.tolist()]

    def _make_room(self, size: int) -> None:
        # Side by side, a hash and its number come with one read of memory.
        self._hashes, self._numbers = np.full((size, 2), _NONE, np.int64).T

    def _slots(self, hashes: NDArray[np.int64], claim: bool) -> NDArray[np.int64]:
        """Where each hash is, or else the first free slot after its own."""
        last = len(self._hashes) - 1
        slots, searching = hashes & last, np.arange(len(hashes))
        while len(searching):
            at, wanted = slots[searching], hashes[searching]
            if claim:
                free = self._hashes[at] == _NONE
                self._hashes[at[free]] = wanted[free]
            held = self._hashes[at]
            searching = searching[(held != wanted) & (held != _NONE)]
            slots[searching] = (slots[searching] + 1) & last
        return slots


def _hashes(texts: Sequence[str]) -> NDArray[np.int64]:
    return np.fromiter(map(hash, texts), np.int64, len(texts))
