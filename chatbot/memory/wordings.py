"""What a reworded fact used to say, as fingerprints: an import must not take that for news."""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from chatbot.memory import texts


class Wordings(NamedTuple):
    first: dict[int, int]
    """The fingerprints of the facts that it was made from, by their numbers. A join has several."""
    later: tuple[int, ...] = ()
    """Those of its rewordings, with the present one."""

    @property
    def every(self) -> set[int]:
        return {*self.first.values(), *self.later}


def load(db: Connection, number: int, fingerprint: int, wordings_id: int | None) -> Wordings:
    """`fingerprint` is that of the fact's present words."""
    if wordings_id is None:
        return Wordings({number: fingerprint})
    first, later = json.loads(texts.get(db, wordings_id))
    return Wordings(dict(first), (*later, fingerprint))


def add(db: Connection, replaced: Iterable[Wordings]) -> int:
    """Stores the past of a fact that replaces others. It lies among the texts, to be erased like them."""
    every = list(replaced)
    first = {number: fingerprint for each in every for number, fingerprint in each.first.items()}
    later = {fingerprint for each in every for fingerprint in each.later}
    return texts.add(db, texts.NO_FACT + json.dumps([list(first.items()), list(later)]))
