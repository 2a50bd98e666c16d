"""Proposes the entities that a question may name: whole, in part or misspelt. The model chooses."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from chatbot.knowledge.lexicon import Lexicon, Question
from chatbot.knowledge.pack import Ids, Pack
from chatbot.knowledge.words import ARTICLES, KEY_MASK, LONGEST_NAME, name_words, split

LINK_TRAITS = 17
_LINKS_PER_PACK = 8
_NAMESAKES = 4
_RESPELT_WORDS, _RESPELLINGS = 2, 4
_ANCHORS, _NAMES_PER_ANCHOR, _MOST_RIVALS, _MOST_POSTINGS = 3, 2, 24, 5000
# Rarities: below the first a word is slight, like "of" or "which"; from the second it may stand for a name.
_SLIGHT, _LEAST_ANCHOR_RARITY = 0.42, 0.6

# Names that fit some words, each with the number of its rivals.
Namesakes = list[tuple[int, int]]
# Kept while a pack is open, and only for the model's own vocabulary, which bounds it.
_OF_FREQUENT_WORDS: WeakKeyDictionary[Pack, dict[str, Namesakes]] = WeakKeyDictionary()


@dataclass(eq=False, slots=True)
class Link:
    """The words from `start` to before `end` may name the entity."""

    pack: Pack
    entity: int
    name: int
    start: int
    end: int
    # How much of the name the question holds, and how many other names fit as well or better.
    coverage: float
    rivals: int
    respelt: bool
    promise: float = 0.0
    traits: tuple[float, ...] = ()

    def overlaps(self, other: "Link") -> bool:
        return self.start < other.end and other.start < self.end

    def lies_within(self, other: "Link") -> bool:
        return (
            other.start <= self.start
            and self.end <= other.end
            and other.end - other.start > self.end - self.start
        )


def find_links(lexicon: Lexicon, question: Question, packs: Sequence[Pack]) -> list[Link]:
    given, end = question.given_from or 0, len(question.words)
    parts = [part for part in (range(given), range(given, end)) if part]
    links = [
        link for pack in packs for part in parts for link in _Linker(lexicon, question, pack, part).links()
    ]
    most_promise = max((link.promise for link in links), default=0)
    for link in links:
        link.traits = _traits(question, link, links, most_promise)
    return links


def _traits(question: Question, link: Link, links: Sequence[Link], most_promise: float) -> tuple[float, ...]:
    name, typed = link.pack.names[link.name], question.typed[link.start : link.end]
    words = split(name)
    around = [other for other in links if link.lies_within(other)]
    return (
        link.coverage,
        link.coverage == 1,
        [word.lower() for word in words] == question.lower[link.start : link.end],
        words == typed,
        link.respelt,
        link.respelt * 5 / len("".join(typed)),
        link.rivals == 0,
        math.log1p(link.rivals) / 2,
        link.name >= link.pack.entities,
        name[:1].isupper(),
        typed[-1][0].isupper() and not name[:1].isupper(),
        min(len(words), 6) / 3,
        min(math.log(link.pack.degree(link.entity)), 4) / 2,
        any(other.coverage == 1 and not other.respelt for other in around),
        max((other.coverage for other in around), default=0),
        link.promise / (most_promise + 1e-6),
        # A name in a small table is likelier to be meant than one among millions.
        max(0, 1 - math.log(max(link.pack.facts, 300) / 300) / 4),
    )


class _Linker:
    def __init__(self, lexicon: Lexicon, question: Question, pack: Pack, part: range) -> None:
        self.lexicon, self.question, self.pack, self.part = lexicon, question, pack, part
        self.postings = {at: ids for at, ids in pack.names_by_word.find(question.terms).items() if at in part}

    def links(self) -> list[Link]:
        terms = self.question.terms
        found = list(self._whole(terms, self.postings))
        settled = {at for link in found if link.end - link.start > 1 for at in range(link.start, link.end)}
        for anchor in self._anchors(settled):
            found += self._partial(terms, self.postings, anchor, respelt=False)
        for at, term, names in self._respellings():
            mended, postings = [*terms[:at], term, *terms[at + 1 :]], {**self.postings, at: names}
            found += list(self._whole(mended, postings, at)) or self._partial(mended, postings, at, True)
        for link in found:
            mass = sum(word.rarity**2 for word in self.question.words[link.start : link.end])
            doubt = (1 + link.respelt) * (1 + min(link.rivals, 2) * (1 + (link.coverage == 1)))
            link.promise = (0.02 + mass) * link.coverage * (1 + (link.coverage == 1)) / doubt
        best: list[Link] = []
        for link in sorted(found, key=lambda link: -link.promise):
            if not any(other.entity == link.entity and other.overlaps(link) for other in best):
                best.append(link)
                if len(best) == _LINKS_PER_PACK:
                    break
        return best

    def _name_terms(self, name: int) -> list[int]:
        return [self.lexicon.word(word.lower()).term for word in name_words(self.pack.names[name])]

    def _link(self, name: int, start: int, end: int, coverage: float, rivals: int, respelt: bool) -> Link:
        before = self.question.lower[start - 1] if start > self.part.start else ""
        if before in ARTICLES and self.pack.names[name].lower().startswith(before + " "):
            start -= 1
        return Link(self.pack, self.pack.entity_of(name), name, start, end, coverage, rivals, respelt)

    def _whole(
        self, terms: list[int], postings: dict[int, Ids], respelt: int | None = None
    ) -> Iterator[Link]:
        spans, keys = [], []
        for start in self.part:
            key = 0
            for at in range(start, min(start + LONGEST_NAME, len(terms))):
                if at not in postings:
                    break
                key += terms[at]
                if respelt is None or start <= respelt <= at:
                    spans.append((start, at + 1))
                    keys.append(key & KEY_MASK)
        known = _OF_FREQUENT_WORDS.setdefault(self.pack, {})
        for hit, names in self.pack.names_by_key.find(keys).items():
            start, end = spans[hit]
            found: Namesakes | None
            if end - start > 1 or respelt is not None or not self.question.words[start].learned_id:
                found = self._namesakes(names, terms, start, end, respelt is not None)
            elif (found := known.get(word := self.question.lower[start])) is None:
                found = known[word] = self._namesakes(names, terms, start, end, False)
            for name, rivals in found:
                yield self._link(name, start, end, 1.0, rivals, respelt is not None)

    def _namesakes(self, names: Ids, terms: list[int], start: int, end: int, respelt: bool) -> Namesakes:
        typed, wanted = self.question.lower[start:end], sorted(terms[start:end])
        # Stems join "Mars" and "mar": the names that are spelt as typed come first.
        spelt = {name: name_words(self.pack.names[name].lower()) for name in names[:12].tolist()}
        likeliest = sorted(spelt, key=lambda name: spelt[name] != typed)[:_NAMESAKES]
        found = []
        for rank, name in enumerate(likeliest):
            as_typed = spelt[name] == typed and not respelt
            if as_typed or sorted(self.lexicon.word(word).term for word in spelt[name]) == wanted:
                # "Snakes", met only as what eagles eat, is no rival to "snake".
                rivals = sum(
                    spelt[other] == spelt[name] or self.pack.rows[0].count(self.pack.entity_of(other)) > 0
                    for other in likeliest[:rank]
                )
                found.append((name, rivals))
        return found

    def _anchors(self, settled: set[int]) -> list[int]:
        words = self.question.words
        usable = [
            at
            for at, names in self.postings.items()
            if at not in settled and words[at].rarity >= _LEAST_ANCHOR_RARITY and len(names) <= _MOST_POSTINGS
        ]
        return sorted(usable, key=lambda at: len(self.postings[at]) / words[at].rarity ** 6)[:_ANCHORS]

    def _partial(self, terms: list[int], postings: dict[int, Ids], anchor: int, respelt: bool) -> list[Link]:
        """Narrows the names that hold the anchor to those that also hold its neighbours."""
        names = postings[anchor][:_MOST_POSTINGS]
        near = [at for at in range(anchor - 3, anchor + 4) if at != anchor and at in postings]
        for at in sorted(near, key=lambda at: len(postings[at])):
            if len(names) > 1 and self.question.words[at].rarity >= _SLIGHT:
                shared = names[postings[at].take(postings[at].searchsorted(names), mode="clip") == names]
                names = shared if len(shared) else names
        if len(names) > _MOST_RIVALS:
            return []
        best_known = sorted(
            np.asarray(names).tolist(), key=lambda n: -self.pack.degree(self.pack.entity_of(n))
        )
        links = []
        for name in best_known[:_NAMES_PER_ANCHOR]:
            held = self._name_terms(name)
            if terms[anchor] in held:
                matched = _align(self.question, terms, anchor, held, self.part)
                masses = [
                    0.1 + self.lexicon.word(w.lower()).rarity for w in name_words(self.pack.names[name])
                ]
                start, end = min(matched), max(matched) + 1
                coverage = sum(masses[at] for at in matched.values()) / sum(masses)
                strays = sum(self.question.words[at].rarity for at in range(start, end) if at not in matched)
                coverage *= 0.99 * len(matched) / (len(matched) + strays)
                links.append(self._link(name, start, end, coverage, len(names) - 1, respelt))
        return links

    def _respellings(self) -> Iterator[tuple[int, int, Ids]]:
        strange = [
            at
            for at, word in enumerate(self.question.lower)
            if at in self.part
            and at not in self.postings
            and self.question.words[at].rarity == 1
            and 4 <= len(word) <= 24
            and word.isalpha()
        ]
        for at in strange[:_RESPELT_WORDS]:
            terms = self.lexicon.respelt(self.question.lower[at])
            known = self.pack.names_by_word.find(terms)
            for hit in sorted(known, key=lambda hit: -len(known[hit]))[:_RESPELLINGS]:
                yield at, terms[hit], known[hit]


def _align(question: Question, terms: list[int], anchor: int, name: list[int], part: range) -> dict[int, int]:
    """Pairs the words around the anchor with the name's: "planet is the largest" finds "largest planet".

    One stray word, or two slight ones, may stand between. A slight word counts only in the name's own order.
    """
    matched = {anchor: name.index(terms[anchor])}
    for way in (-1, 1):
        at, last, gap = anchor + way, matched[anchor], 0.0
        while at in part and gap <= 1:
            slight = question.words[at].rarity < _SLIGHT
            free = [
                place
                for place, term in enumerate(name)
                if term == terms[at] and place not in matched.values()
            ]
            if free and (not slight or (not gap and last + way in free)):
                last = matched[at] = last + way if last + way in free else free[0]
                gap = 0
            else:
                gap += 0.5 if slight else 1
            at += way
    return matched
