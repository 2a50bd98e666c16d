"""Collects the triples that a reader finds, and lays them out as a pack."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatbot.knowledge.numbering import Numbering
from chatbot.knowledge.packfile import write_arrays
from chatbot.knowledge.skips import Skips
from chatbot.knowledge.words import LONGEST_NAME, name_words, relation_words
from chatbot.text.cleaning import one_line
from chatbot.text.words import stem_hashes

Numbers = NDArray[Any]
# Batches this small stay in the processor's cache.
_BATCH, _CHUNK, _BLOCK = 4000, 20_000, 100_000


class PackBuilder(Skips):
    """An entity or a relation is shown as it was added, unless it is given a label."""

    def __init__(self) -> None:
        super().__init__()
        self._entities, self._relations = Numbering(), Numbering()
        self._waiting_entities: list[str] = []
        self._waiting_relations: list[str] = []
        self._triples = array("I")
        self._aliases: list[tuple[str, str]] = []
        self._ranks: dict[tuple[str, str], int] = {}
        self._typical: list[tuple[str, str, bool]] = []
        self.labels: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self._triples) // 3 + len(self._waiting_relations)

    def add(self, subject: str, relation: str, target: str) -> None:
        self._waiting_entities += subject, target
        self._waiting_relations.append(relation)
        if len(self._waiting_relations) == _BATCH:
            self._number_waiting()

    def alias(self, entity: str, name: str, rank: int = 0) -> None:
        """Among entities of one name, the lower rank is the likelier; then the one with more facts."""
        self._aliases.append((entity, name))
        if rank:
            self._ranks[entity, name] = rank

    def mark_typical(self, entity: str, relation: str, backward: bool = False) -> None:
        """Says that the first entity which this hop reaches is by itself the usual answer."""
        self._typical.append((entity, relation, backward))

    def write(self, path: Path, source: str = "", origin: str = "") -> int:
        """Returns the number of distinct facts. The builder is spent afterwards, to keep memory low."""
        self._number_waiting()
        typical = np.array(self._typical_hops(), np.uint32).reshape(-1, 3)
        names, owners, ranks = self._take_names()
        entities = len(names) - len(owners)
        facts = np.frombuffer(self._triples, np.uint32).reshape(-1, 3)
        subjects, relations, targets = facts.T
        degrees = np.bincount(subjects, minlength=entities) + np.bincount(targets, minlength=entities)
        degrees = np.concatenate([degrees, degrees[owners]])
        arrays = {"alias_owners": owners, **_texts("names", names)}
        arrays |= _name_indexes(names, _order(ranks, degrees.max(initial=0) - degrees))
        del names, degrees

        commonest = np.argsort(-np.bincount(relations), kind="stable")
        renumbered = np.argsort(commonest).astype(np.uint32)
        relations[:] = renumbered[relations]
        if len(typical):
            typical[:, 1] = renumbered[typical[:, 1]]
            arrays["typical"] = typical
        labels = [self._shown(relation) for relation in self._relations.texts]
        labels = [labels[relation] for relation in commonest.tolist()]
        terms, lengths = _hashed(labels, relation_words)
        arrays |= _texts("relations", labels) | _word_index("relations_by_word", terms, lengths)

        facts = np.concatenate([block[_distinct(*block.T)] for block in _blocks(facts)])
        del subjects, relations, targets
        self._triples = array("I")
        arrays |= _rows("forward", _blocks(facts), entities, len(labels))
        backward = (block[_order(block[:, 0], block[:, 1])] for block in _blocks(facts[:, ::-1]))
        arrays |= _rows("backward", backward, entities, len(labels))
        write_arrays(path, {"facts": len(facts), "source": one_line(source)[-100:], "origin": origin}, arrays)
        return len(facts)

    def _number_waiting(self) -> None:
        ends, relations = (
            self._entities.add(self._waiting_entities),
            self._relations.add(self._waiting_relations),
        )
        self._triples.frombytes(np.column_stack([ends[::2], relations, ends[1::2]]).tobytes())
        self._waiting_entities, self._waiting_relations = [], []

    def _typical_hops(self) -> list[tuple[int | None, int | None, bool]]:
        entities = self._entities.find([hop[0] for hop in self._typical])
        relations = self._relations.find([hop[1] for hop in self._typical])
        return list(zip(entities, relations, [hop[2] for hop in self._typical], strict=True))

    def _shown(self, key: str) -> str:
        return one_line(self.labels.get(key, key))

    def _take_names(self) -> tuple[list[str], Numbers, Numbers]:
        names = [self._shown(entity) for entity in self._entities.texts]
        owners, ranked = [], {}
        aliases = dict.fromkeys(self._aliases)
        numbers = self._entities.find([entity for entity, _ in aliases])
        for (entity, name), number in zip(aliases, numbers, strict=True):
            if number is None:
                continue
            if name != names[number]:
                owners.append(number)
                names.append(one_line(name))
                number = len(names) - 1
            ranked[number] = self._ranks.get((entity, name), 0)
        self._entities = Numbering()
        ranks = np.zeros(len(names), np.uint32)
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


def _order(*keys: Numbers) -> Numbers:
    """As a stable argsort by keys of 32 bits, the first foremost. Sorting plain numbers is far faster."""
    order = places = np.arange(len(keys[0]), dtype=np.uint32)
    for key in reversed(keys):
        pairs = _pairs(key if order is places else key[order], places)
        pairs.sort()
        order = pairs.astype(np.uint32) if order is places else order[pairs.astype(np.uint32)]
    return order


def _firsts(ordered: Numbers) -> Numbers:
    """True where a run of equal values begins."""
    firsts = np.ones(len(ordered), bool)
    firsts[1:] = ordered[1:] != ordered[:-1]
    return firsts


def _blocks(facts: Numbers) -> Iterator[Numbers]:
    """The facts by their first column, otherwise in their order, in blocks that split no entity's."""
    order = _order(facts[:, 0])
    starts = np.concatenate([[0], np.cumsum(np.bincount(facts[:, 0]))])
    cuts = np.unique(starts[starts.searchsorted(np.arange(_BLOCK, len(facts), _BLOCK))])
    return (facts[rows] for rows in np.split(order, cuts))


def _distinct(subjects: Numbers, relations: Numbers, targets: Numbers) -> Numbers:
    """The distinct facts by subject and relation; within those, in the order of the file."""
    order = _order(subjects, relations)
    runs = np.cumsum(_firsts(subjects[order]) | _firsts(relations[order]), dtype=np.uint32)
    targets = targets[order]
    by_target = _order(targets)
    kept = np.zeros(len(order), bool)
    kept[by_target] = _firsts(targets[by_target]) | _firsts(runs[by_target])
    return order[kept]


def _rows(name: str, blocks: Iterable[Numbers], entities: int, relations: int) -> dict[str, Numbers]:
    counts, (runs, alone) = np.zeros(entities, np.int64), np.zeros((2, relations), np.int64)
    held, reached = [], []
    for block in blocks:
        sources, own, targets = block.T
        firsts = _firsts(sources) | _firsts(own)
        np.add.at(counts, sources, 1)
        np.add.at(runs, own[firsts], 1)
        np.add.at(alone, own[firsts & np.roll(firsts, -1)], 1)
        held.append(_narrow(own))
        reached.append(_narrow(targets))
    return {
        f"{name}.starts": _starts(counts),
        f"{name}.relations": np.concatenate(held),
        f"{name}.targets": np.concatenate(reached),
        f"{name}.single_share": (alone / runs).astype("f4"),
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
        # A list kept for each text would set off the cycle collector, which then walks all the names.
        words: list[str] = []
        for own in map(words_of, texts[start : start + _CHUNK]):
            own = own if len(own) <= LONGEST_NAME else []
            words += own
            lengths.append(len(own))
        distinct = set(words)
        terms.extend(map(dict(zip(distinct, stem_hashes(distinct), strict=True)).__getitem__, words))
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
    order = likeliest[_order(keys[likeliest])]
    return _postings("names_by_key", keys[order], order) | _word_index("names_by_word", terms, lengths)
