"""Stands in for a library, to question packs that are not in one."""

from collections.abc import Sequence

from chatbot.knowledge.pack import Pack
from chatbot.knowledge.tables.table import Table


class Shelf:
    def __init__(self, *packs: Pack) -> None:
        self._packs = packs

    def active(self) -> Sequence[Pack]:
        return self._packs

    def tables(self) -> Sequence[Table]:
        return ()
