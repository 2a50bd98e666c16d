"""A read-only pack of triples: sparse rows in both directions, and hashed indexes of the names."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chatbot.knowledge.packfile import Arrays, map_arrays

Ids = NDArray[np.uint32]
_LONG_RUN = 200
# Reading so many rows takes as long as one binary search.
_ROWS_PER_SEARCH = 12


class Texts:
    def __init__(self, arrays: Arrays, name: str) -> None:
        self._bytes, self._starts = arrays[f"{name}.bytes"].data, arrays[f"{name}.starts"].data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        return str(self._bytes[self._starts[number] : self._starts[number + 1]], "utf-8")

    def sizes(self, numbers: NDArray[np.intp]) -> NDArray[np.intp]:
        """In bytes."""
        starts = np.asarray(self._starts)
        return np.asarray(starts[numbers + 1] - starts[numbers], np.intp)


class Postings:
    """For each hash, the ids filed under it."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._hashes, self._starts = arrays[f"{name}.hashes"], arrays[f"{name}.starts"].data
        self._ids: Ids = arrays[f"{name}.ids"]

    def find(self, hashes: Sequence[int]) -> dict[int, Ids]:
        """The ids under each hash that has any, by the hash's position in the argument."""
        if not len(self._hashes):
            return {}
        wanted = np.array(hashes, np.uint32)
        rows = self._hashes.searchsorted(wanted)
        hits = (self._hashes.take(rows, mode="clip") == wanted).nonzero()[0]
        return {
            hit: self._ids[self._starts[row] : self._starts[row + 1]]
            for hit, row in zip(hits.tolist(), rows[hits].tolist(), strict=True)
        }


class Rows:
    """The facts in one direction, sorted by entity, then relation. Commoner relations have lower ids."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        # Memory views hand out plain integers several times faster than numpy does.
        self.starts = arrays[f"{name}.starts"].data
        self.relations = arrays[f"{name}.relations"].data
        self.targets = arrays[f"{name}.targets"].data
        self.single_share = arrays[f"{name}.single_share"].data

    def count(self, entity: int) -> int:
        return self.starts[entity + 1] - self.starts[entity]

    def run(self, entity: int, relation: int) -> range:
        """The rows that hold the entity's facts of one relation."""
        end = self.starts[entity + 1]
        start = bisect_left(self.relations, relation, self.starts[entity], end)
        if start == end or self.relations[start] != relation:
            return range(start, start)
        return range(start, bisect_right(self.relations, relation, start, end))

    def runs(self, entity: int) -> Iterator[tuple[int, range]]:
        relations, start, end = self.relations, self.starts[entity], self.starts[entity + 1]
        while start < end:
            relation, stop = relations[start], start + 1
            if stop < end and relations[stop] == relation:
                stop = bisect_right(relations, relation, stop, end)
            yield relation, range(start, stop)
            start = stop

    def held(self, entity: int, relations: Collection[int]) -> Iterable[int]:
        """Those of the relations that the entity has facts of."""
        own = self.relations[self.starts[entity] : self.starts[entity + 1]]
        if len(own) <= _ROWS_PER_SEARCH * len(relations):
            return set(own).intersection(relations)
        last = len(own) - 1
        return [relation for relation in relations if own[bisect_left(own, relation, 0, last)] == relation]

    def reached(self, run: range) -> Iterable[int]:
        return self.targets[run.start : run.stop]

    def reaches(self, run: range, entity: int) -> bool:
        targets = self.targets[run.start : run.stop]
        return entity in (targets if len(run) < _LONG_RUN else np.asarray(targets))


class Pack:
    """Names below `entities` are the entities' own; the rest are their other names."""

    def __init__(self, path: Path, check: bool = False) -> None:
        about, arrays = map_arrays(path, check)
        self.path, self.name = path, path.stem
        self.facts: int = about["facts"]
        self.source: str = about["source"]
        self.origin: str = about.get("origin", "")
        self.names, self.relations = Texts(arrays, "names"), Texts(arrays, "relations")
        self.names_by_key = Postings(arrays, "names_by_key")
        self.names_by_word = Postings(arrays, "names_by_word")
        self.relations_by_word = Postings(arrays, "relations_by_word")
        self.rows = (Rows(arrays, "forward"), Rows(arrays, "backward"))
        self._owners = arrays["alias_owners"].data
        # The hops (entity, relation, backward) whose first target is by itself the usual answer.
        hops = arrays["typical"].reshape(-1, 3).tolist() if "typical" in arrays else []
        self.typical: set[tuple[int, ...]] = set(map(tuple, hops))
        self.entities = len(self.names) - len(self._owners)

    def entity_of(self, name: int) -> int:
        return name if name < self.entities else self._owners[name - self.entities]

    def degree(self, entity: int) -> int:
        return self.rows[0].count(entity) + self.rows[1].count(entity)

    def fact_id(self, subject: int, relation: int, target: int) -> int:
        run = self.rows[0].run(subject, relation)
        return run.start + int((np.asarray(self.rows[0].reached(run)) == target).argmax())

    def fact_text(self, subject: int, relation: int, target: int) -> str:
        return f"{self.names[subject]} — {self.relations[relation]} — {self.names[target]}"

    def triples(self) -> Iterator[tuple[str, str, str]]:
        for entity in range(self.entities):
            for relation, run in self.rows[0].runs(entity):
                for target in self.rows[0].reached(run):
                    yield self.names[entity], self.relations[relation], self.names[target]
