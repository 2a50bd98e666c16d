"""Short lists that nominate facts: by shared words (the paper's word hashing), by meaning, by date and by
nearness in the order told. Every look-up is bounded. How much each list counts is the ranker's to learn.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from chatbot.answering.plan import Plan
from chatbot.memory.rows import Position
from chatbot.story.profiles import profile_of
from chatbot.story.view import POSTINGS, Term, View

MOST_GATHERED = 1000
_HOLDER_LISTS = ("own", "varied", "referent")
RETRIEVERS = (
    *("overlap", "meaning", "period", "recent", "oldest", "after best", "like best"),
    *("after chain", "before chain", "like chain", "bridge"),
    *(
        f"{source} {kind}"
        for source in ("asked", "link", "link before", "link after")
        for kind in _HOLDER_LISTS
    ),
)
_LEAST_WEIGHT = 0.1

Chain = Sequence[Sequence[Position]]


@dataclass(frozen=True)
class Query:
    text: str
    plan: Plan
    earlier: str = ""  # the exchanges that it may lean on

    @property
    def whole(self) -> str:
        return f"{self.earlier} {self.text}".strip()


def anchors_of(chain: Chain) -> list[Position]:
    return sorted(chain[-1])[-3:] if chain else []


class Nominations:
    """`places` holds each fact's reciprocal rank on each list, scaled by the weight of the list's term."""

    def __init__(self, view: View, query: Query, chain: Chain, reach: int) -> None:
        self._view, self._index = view, view.index
        self._chained = {fact for hop in chain for fact in hop}
        self.places: dict[Position, list[float]] = defaultdict(lambda: [0.0] * len(RETRIEVERS))
        self.asked = view.terms(profile_of(query.whole))
        self.linked: dict[int, Term] = {}

        by_overlap = self._by_overlap(self.asked, reach)
        by_meaning = self._by_meaning(query, anchors_of(chain), min(reach, POSTINGS))
        self._add("overlap", by_overlap)
        self._add("meaning", by_meaning)
        self._add("recent", view.recent)
        if period := query.plan.period:
            during = view.slots.during(period, told=True, mentioned=True)
            self._add("period", self._index.positions(during[:reach]))
        for term, each in self.asked.items():
            self._add_holders("asked", term, each.holders[:12], each.weight)
            self._add("oldest", self._index.holding_after(term, 1), each.weight)
        for place, fact in enumerate(dict.fromkeys([*by_overlap[:2], *by_meaning[:2]]), 1):
            self._add("after best", self._index.following(fact, 1), 1 / place)  # a correction names nothing
            if not chain:
                self._add("like best", self._by_overlap(view.terms(view.profile(fact)), 5), 1 / place)
        for anchor in anchors_of(chain):
            self._follow(anchor)

    def admit(self, facts: Iterable[Position]) -> None:
        """With no place on any list."""
        self._add("meaning", facts, 0)

    def _add(self, retriever: str, facts: Iterable[Position], weight: float = 1) -> None:
        column = RETRIEVERS.index(retriever)
        for place, fact in enumerate((fact for fact in facts if fact not in self._chained), 1):
            row = self.places[fact]
            row[column] = max(row[column], weight / place)

    def _add_holders(self, source: str, term: int, facts: list[Position], weight: float) -> None:
        """Those that hold the word only through a pronoun must not crowd out the rest."""
        if weight > _LEAST_WEIGHT:
            held = {fact: self._view.profile(fact).terms for fact in self._view.load(facts)}
            own = {fact: terms - {term} for fact, terms in held.items() if term in terms}
            lists = (own, _varied(own), [fact for fact in held if fact not in own])
            for kind, each in zip(_HOLDER_LISTS, lists, strict=True):
                self._add(f"{source} {kind}", each, weight)

    def _follow(self, anchor: Position) -> None:
        index, linked = self._index, self._view.terms(self._view.profile(anchor))
        self.linked |= linked
        self._add("after chain", index.following(anchor, 2))
        self._add("before chain", index.preceding(anchor, 2))
        self._add("like chain", self._by_overlap(linked, 6))
        # The rest of the question, said of what the chain has reached.
        met = {term for fact in self._chained for term in self._view.profile(fact).terms}
        for new in [term for term in linked if term not in self.asked][:2]:
            for unmet in [term for term in self.asked if term not in met][:2]:
                rarer, other = sorted((new, unmet), key=lambda term: len(self._view.holders(term)))
                self._add("bridge", index.holding_both(rarer, other, 4), linked[new].weight)
        for term, each in linked.items():
            weight = each.weight * (0.5 if term in self.asked else 1)
            self._add_holders("link", term, each.holders[:12], weight)
            self._add_holders("link before", term, index.holding(term, 20, anchor), weight)
            self._add_holders("link after", term, index.holding_after(term, 4, anchor), weight)

    def _by_meaning(self, query: Query, anchors: list[Position], limit: int) -> list[Position]:
        vector = profile_of(query.whole).vector + sum(
            0.5 * self._view.profile(each).vector for each in anchors
        )
        return self._index.positions(self._view.slots.nearest(vector, limit // 2 if anchors else limit))

    def _by_overlap(self, terms: Mapping[int, Term], limit: int) -> list[Position]:
        held = {term: each.holders for term, each in terms.items() if each.holders}
        if limit > POSTINGS:
            held = {term: self._index.holding(term, limit) for term in held}
        holding = {term: set(holders) for term, holders in held.items()}
        # A common word may meet another only in facts older than its own list.
        weightiest = sorted(held, key=lambda term: -terms[term].weight)[:4]
        rarest_first = sorted(weightiest, key=lambda term: (len(held[term]), held[term][-1]))
        for rarer, other in combinations(rarest_first, 2):
            if len(held[other]) >= POSTINGS:
                both = self._index.holding_both(rarer, other, limit if limit > POSTINGS else 8)
                holding[rarer].update(both)
                holding[other].update(both)
        overlap: dict[Position, float] = defaultdict(float)
        for term, holders in holding.items():
            for fact in holders:
                overlap[fact] += terms[term].weight
        return sorted(overlap, key=lambda fact: (-overlap[fact], -fact))[:limit]


def _varied(facts: Mapping[Position, frozenset[int]]) -> Iterator[Position]:
    """Passes over a fact whose terms mostly repeat those of the facts before it."""
    seen: set[int] = set()
    for fact, terms in facts.items():
        if 2 * len(terms & seen) <= len(terms):
            yield fact
        seen |= terms
