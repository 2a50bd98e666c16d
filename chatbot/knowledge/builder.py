"""Collects the triples that a reader finds, and lays them out as a pack."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatbot.knowledge.packfile import write_arrays
from chatbot.knowledge.words import LONGEST_NAME, name_words, relation_words, terms_of
from chatbot.text import one_line

Numbers = NDArray[Any]
_CHUNK = 50_000


class PackBuilder:
    """An entity or a relation is shown as it was added, unless it is given a label."""

    def __init__(self) -> None:
        self._entities: dict[str, int] = defaultdict(count().__next__)
        self._relations: dict[str, int] = defaultdict(count().__next__)
        self._triples = array("I")
        self._aliases: list[tuple[str, str]] = []
        self._ranks: dict[tuple[str, str], int] = {}
        self.labels: dict[str, str] = {}
        self.skipped: Counter[str] = Counter()
        self.first_skipped: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._triples) // 3

    def add(self, subject: str, relation: str, target: str) -> None:
        self._triples.extend((self._entities[subject], self._relations[relation], self._entities[target]))

    def alias(self, entity: str, name: str, rank: int = 0) -> None:
        """Among entities of one name, the lower rank is the likelier; then the one with more facts."""
        self._aliases.append((entity, name))
        if rank:
            self._ranks[entity, name] = rank

    def skip(self, line: int, reason: str) -> None:
        self.skipped[reason] += 1
        self.first_skipped.setdefault(reason, line)

    def write(self, path: Path, source: str = "") -> int:
        """Returns the number of distinct facts. The builder is spent afterwards, to keep memory low."""
        names, owners, ranks = self._take_names()
        entities = len(names) - len(owners)
        subjects, relations, targets = np.frombuffer(self._triples, np.uint32).reshape(-1, 3).T
        degrees = np.bincount(subjects, minlength=entities) + np.bincount(targets, minlength=entities)
        arrays = {"alias_owners": owners, **_texts("names", names)}
        arrays |= _name_indexes(names, np.lexsort((-np.concatenate([degrees, degrees[owners]]), ranks)))
        del names, degrees

        commonest = np.argsort(-np.bincount(relations), kind="stable")
        relations[:] = np.argsort(commonest).astype(np.uint32)[relations]
        labels = [self._shown(relation) for relation in self._relations]
        labels = [labels[relation] for relation in commonest.tolist()]
        terms, lengths = _hashed(labels, relation_words)
        arrays |= _texts("relations", labels) | _word_index("relations_by_word", terms, lengths)

        kept = _distinct(subjects, relations, targets)
        subjects, relations, targets = subjects[kept], relations[kept], targets[kept]
        self._triples = array("I")
        arrays |= _rows("forward", subjects, relations, targets, entities)
        kept = np.argsort(_pairs(targets, relations), kind="stable")
        arrays |= _rows("backward", targets[kept], relations[kept], subjects[kept], entities)
        write_arrays(path, {"facts": len(kept), "source": one_line(source)[-100:]}, arrays)
        return len(kept)

    def _shown(self, key: str) -> str:
        return one_line(self.labels.get(key, key))

    def _take_names(self) -> tuple[list[str], Numbers, Numbers]:
        names = [self._shown(entity) for entity in self._entities]
        owners, ranked = [], {}
        for entity, name in dict.fromkeys(self._aliases):
            if (number := self._entities.get(entity)) is None:
                continue
            if name != names[number]:
                owners.append(number)
                names.append(one_line(name))
                number = len(names) - 1
            ranked[number] = self._ranks.get((entity, name), 0)
        self._entities.clear()
        ranks = np.zeros(len(names), np.int32)
        ranks[list(ranked)] = list(ranked.values())
        return names, np.array(owners, np.uint32), ranks


def _narrow(numbers: Numbers) -> Numbers:
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))


def _starts(lengths: Numbers) -> Numbers:
    return _narrow(np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))


def _pairs(high: Numbers, low: Numbers) -> Numbers:
    pairs = high.astype(np.uint64)
    pairs <<= np.uint64(32)
    pairs |= low
    return pairs


def _firsts(ordered: Numbers) -> Numbers:
    """True where a run of equal values begins."""
    firsts = np.ones(len(ordered), bool)
    firsts[1:] = ordered[1:] != ordered[:-1]
    return firsts


def _distinct(subjects: Numbers, relations: Numbers, targets: Numbers) -> Numbers:
    """The distinct facts by subject and relation; within those, in the order of the file."""
    pairs = _pairs(subjects, relations)
    order = np.argsort(pairs, kind="stable").astype(np.uint32)
    pairs = _pairs(np.cumsum(_firsts(pairs[order]), dtype=np.uint32), targets[order])
    by_target = np.argsort(pairs, kind="stable")
    kept = np.zeros(len(order), bool)
    kept[by_target] = _firsts(pairs[by_target])
    return order[kept]


def _rows(name: str, sources: Numbers, relations: Numbers, targets: Numbers, size: int) -> dict[str, Numbers]:
    firsts = _firsts(sources) | _firsts(relations)
    alone = firsts & np.append(firsts[1:], True)
    runs = np.bincount(relations[firsts])
    return {
        f"{name}.starts": _starts(np.bincount(sources, minlength=size)),
        f"{name}.relations": _narrow(relations),
        f"{name}.targets": _narrow(targets),
        f"{name}.single_share": (np.bincount(relations[alone], minlength=len(runs)) / runs).astype("f4"),
    }


def _texts(name: str, texts: Sequence[str]) -> dict[str, Numbers]:
    joined, lengths = bytearray(), array("I")
    for text in texts:
        encoded = text.encode()
        joined += encoded
        lengths.append(len(encoded))
    return {f"{name}.bytes": np.frombuffer(joined, np.uint8), f"{name}.starts": _starts(np.array(lengths))}


def _hashed(texts: Sequence[str], words_of: Callable[[str], list[str]]) -> tuple[Numbers, Numbers]:
    """The terms of all texts in a row, and how many each text has."""
    terms, lengths = array("I"), array("I")
    for start in range(0, len(texts), _CHUNK):
        chunk = [
            w if len(w := words_of(text)) <= LONGEST_NAME else [] for text in texts[start : start + _CHUNK]
        ]
        words = list(chain.from_iterable(chunk))
        distinct = set(words)
        terms.extend(map(dict(zip(distinct, terms_of(distinct), strict=True)).__getitem__, words))
        lengths.extend(map(len, chunk))
    return np.frombuffer(terms, np.uint32), np.frombuffer(lengths, np.uint32)


def _postings(name: str, hashes: Numbers, ids: Numbers) -> dict[str, Numbers]:
    firsts = np.flatnonzero(_firsts(hashes))
    return {
        f"{name}.hashes": hashes[firsts].astype(np.uint32),
        f"{name}.starts": _narrow(np.append(firsts, len(ids))),
        f"{name}.ids": ids.astype(np.uint32),
    }


def _word_index(name: str, terms: Numbers, lengths: Numbers) -> dict[str, Numbers]:
    pairs = _pairs(terms, np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths))
    pairs.sort()
    pairs = pairs[_firsts(pairs)]
    return _postings(name, pairs >> np.uint64(32), pairs)


def _name_indexes(names: Sequence[str], likeliest: Numbers) -> dict[str, Numbers]:
    terms, lengths = _hashed(names, name_words)
    sums = np.concatenate([np.zeros(1, np.uint32), np.cumsum(terms, dtype=np.uint32)])
    keys = np.diff(sums[_starts(lengths)])
    likeliest = likeliest[lengths[likeliest] > 0]
    order = likeliest[np.argsort(keys[likeliest], kind="stable")]
    return _postings("names_by_key", keys[order], order) | _word_index("names_by_word", terms, lengths)
