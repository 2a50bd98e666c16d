"""Pairs the lines that a note has now with those that the memory holds of it."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from chatbot.memory.facts import Entry
from chatbot.results import DONE, STRUCK_OUT, TO_DO

Owner = TypeVar("Owner")
# A line that more notes than this share says nothing about which of them has moved.
_MOST_SHARERS = 50


@dataclass(eq=False)
class NoteFact:
    """One statement of a note, known by the fingerprint of its words as the note has them."""

    words: int
    context: tuple[str, ...]
    line: int | None
    entries: list[Entry] = field(default_factory=list)
    """What the memory holds of it. A split makes several, and a join shares one."""


Key = Callable[[NoteFact], Hashable]


def by_words(fact: NoteFact) -> Hashable:
    return fact.words


def by_state(fact: NoteFact) -> Hashable:
    """Ticking a task changes its line."""
    return fact.words, fact.context[-1] if fact.context and fact.context[-1] in (
        TO_DO,
        DONE,
        STRUCK_OUT,
    ) else ""


def by_context(fact: NoteFact) -> Hashable:
    return fact.words, fact.context


def by_line(fact: NoteFact) -> Hashable:
    return fact.words, fact.context, fact.line


def pair_by(
    key: Key, read: Iterable[NoteFact], held: Iterable[NoteFact], pairs: dict[NoteFact, NoteFact]
) -> None:
    """Adds to `pairs`, which maps what was read to what is held. Like facts are paired in order."""
    taken = set(pairs.values())
    waiting: defaultdict[Hashable, deque[NoteFact]] = defaultdict(deque)
    for fact in held:
        if fact not in taken:
            waiting[key(fact)].append(fact)
    for fact in read if waiting else ():
        if fact not in pairs and (alike := waiting.get(key(fact))):
            pairs[fact] = alike.popleft()


def pair(read: Sequence[NoteFact], held: Sequence[NoteFact]) -> dict[NoteFact, NoteFact]:
    """Within one note. Its unchanged start and end go first, so that a repeated line keeps its own date."""
    pairs: dict[NoteFact, NoteFact] = {}
    for ends in (zip(read, held, strict=False), zip(reversed(read), reversed(held), strict=False)):
        for new, old in ends:
            if by_context(new) != by_context(old) or len(pairs) == min(len(read), len(held)):
                break
            pairs[new] = old
    for key in (by_line, by_context, by_state):
        pair_by(key, read, held, pairs)
    return pairs


def resembles(old: Counter[int], new: Counter[int], has_same_name: bool = False) -> bool:
    """Whether the lines are those of one note, given that it may have changed a little."""
    shared = (old & new).total()
    return 2 * shared > old.total() and 2 * shared >= (1 if has_same_name else new.total())


class Vanished(Generic[Owner]):
    """The notes that are no longer where they were, among which a new one may be found."""

    def __init__(self, notes: Mapping[Owner, tuple[str, Counter[int]]]) -> None:
        """Each has its file's name and its lines' fingerprints."""
        self._notes = dict(notes)
        self._by_words: defaultdict[int, list[Owner]] = defaultdict(list)
        self._by_name: defaultdict[str, list[Owner]] = defaultdict(list)
        for owner, (name, words) in notes.items():
            self._by_name[name].append(owner)
            for each in words:
                self._by_words[each].append(owner)

    def take(self, name: str, words: Counter[int], *, unchanged: bool) -> Owner | None:
        groups = [self._by_name.get(name, []), *(self._by_words.get(each, []) for each in words)]
        likely = dict.fromkeys(owner for group in groups if len(group) <= _MOST_SHARERS for owner in group)
        scores = {
            owner: ((old & words).total(), old_name == name)
            for owner in likely
            if owner in self._notes
            for old_name, old in [self._notes[owner]]
            if (old == words if unchanged else resembles(old, words, old_name == name))
        }
        if not scores:
            return None
        best = max(scores, key=scores.__getitem__)
        del self._notes[best]
        return best
