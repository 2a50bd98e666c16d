"""The paper's match and write-time features, as embeddings that are added to each token."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import groupby, pairwise

from chatbot.answering.plan import DATED, Plan
from chatbot.dates.mentions import Mention, falls_in
from chatbot.dates.periods import Period
from chatbot.results import Fact
from chatbot.story.tokens import NO_TERM, Tokens

# A token's features are rows of one table: these are the first rows of each group.
ROLE, MATCH, PLACE, AGE, RECENCY, DISTANCE, LINK, PHRASE, PAIR, COVER = 1, 9, 25, 29, 33, 38, 46, 49, 53, 56
RANK, PERIOD, DATE, REVISED, PLAN = 60, 64, 66, 70, 72
FEATURE_ROWS, FEATURE_COUNT = 80, 15
QUESTION, EARLIER, CANDIDATE, LAST_HOP, OLDER_HOP, READ, READ_QUESTION, LATER_QUESTION = range(8)
_PLAN_GROUPS = (("yn",), ("list",), ("count",), ("total", "mean"), ("diff",), ("max",), ("min",), DATED)


def plan_feature(plan: Plan) -> int:
    """None for a plain look-up, or where the plan is in doubt."""
    return next((PLAN + at for at, kinds in enumerate(_PLAN_GROUPS) if plan.chance(*kinds) > 0.7), 0)


def rank_feature(chance: float) -> int:
    return RANK + bisect((0.02, 0.1, 0.4), chance)


def revised_feature(chance: float) -> int:
    return REVISED + (chance > 0.6) if chance > 0.15 else 0


def period_feature(period: Period | None, fact: Fact, mentions: Sequence[Mention]) -> int:
    return PERIOD + falls_in(period, fact, mentions) if period else 0


def date_feature(mentions: Sequence[Mention], offset: int, today: date) -> int:
    """For the words of a date: whether it has passed, is yet to come, recurs, or was called off."""
    for each in mentions:
        if each.start <= offset < each.end and each.when:
            if each.tag == "void":
                return DATE + 3
            return DATE + (each.when.last >= today if isinstance(each.when, Period) else 2)
    return 0


def _phrase_features(question: Tokens) -> dict[int, int]:
    """Which of the question's runs of informative words holds each term: first, middle, last or several."""
    runs = [set(run) for counts, run in groupby(question.terms, lambda term: term != NO_TERM) if counts]
    features: dict[int, int] = {}
    for place, run in enumerate(runs):
        for term in run:
            features[term] = PHRASE + (
                3 if term in features else 2 if place == len(runs) - 1 else min(place, 1)
            )
    return features


def _neighbours(tokens: Tokens) -> set[tuple[int, int]]:
    """The informative words that stand side by side, as "red" and "van" do."""
    return {pair for pair in pairwise(term for term, _ in groupby(tokens.terms)) if NO_TERM not in pair}


class MatchFeatures:
    def __init__(
        self,
        wanted: Mapping[int, frozenset[str]],
        question: Tokens,
        shown: Mapping[int, Tokens],
        chain: Sequence[Sequence[int]] | None,
    ) -> None:
        self._phrases, self._shown, self._reading = _phrase_features(question), shown, chain is None
        self._pairs = _neighbours(question)
        self._last_hop = set(chain[-1]) if chain else set()
        self._chain = set(shown) if chain is None else {fact for hop in chain for fact in hop}
        self._holders: dict[int, list[int]] = defaultdict(list)
        self._asked_as: dict[int, int] = {}
        # A word that is there as it was typed is no slip for another.
        absent = wanted.keys() - {term for tokens in shown.values() for term in tokens.terms}
        for fact, tokens in shown.items():
            for term in set(tokens.terms) - {NO_TERM}:
                self._holders[term].append(fact)
                near = (each for each in wanted if each in absent and wanted[each] & tokens.spellings[term])
                if (same := term if term in wanted else next(near, None)) is not None:
                    self._asked_as[term] = same
        self._matched = {
            fact: {self._asked_as[term] for term in tokens.terms if term in self._asked_as}
            for fact, tokens in shown.items()
        }

    def of_question(self, term: int) -> tuple[int, ...]:
        holders = {fact for fact, matched in self._matched.items() if term in matched}
        match = 0 if term == NO_TERM else MATCH + 8 + min(len(holders), 2) + 3 * bool(holders & self._chain)
        return match, self._phrases.get(term, 0) if holders else 0, *[0] * (FEATURE_COUNT - 4)

    def of_fact(self, fact: int, adjacent: bool) -> list[tuple[int, ...]]:
        role = CANDIDATE if fact not in self._chain else LAST_HOP if fact in self._last_hop else OLDER_HOP
        anchors = sorted(self._last_hop)
        age = AGE + (fact > anchors[0]) + (fact > anchors[-1]) if anchors and role != LAST_HOP else 0
        pairs, cover = self._pair_features(fact), self._cover_feature(fact)
        words = {
            term: (*self._of_word(term, fact, anchors), pairs.get(term, 0), cover * (term in self._asked_as))
            for term in set(self._shown[fact].terms)
        }
        return [
            (ROLE + (READ if self._reading else role), PLACE + 2 * adjacent + (at == 0), age, *words[term])
            for at, term in enumerate(self._shown[fact].terms)
        ]

    def _pair_features(self, fact: int) -> dict[int, int]:
        """Asked about a red van: "red" and "van" together, one without the other, and "bus" in "red bus"."""
        matched, features = self._matched[fact], {}
        for first, second in sorted(_neighbours(self._shown[fact])):
            one, other = self._asked_as.get(first), self._asked_as.get(second)
            if (one, other) in self._pairs:
                features[first] = features[second] = PAIR
            elif one and any(one == a and b not in matched for a, b in self._pairs):
                features = {first: PAIR + 1, second: PAIR + 2} | features
            elif other and any(other == b and a not in matched for a, b in self._pairs):
                features = {second: PAIR + 1, first: PAIR + 2} | features
        return features

    def _cover_feature(self, fact: int) -> int:
        """Whether another fact holds this one's words of the question and more; and a newer one them all."""
        own = self._matched[fact]
        outdone = any(own < matched for matched in self._matched.values())
        renewed = any(own <= matched for other, matched in self._matched.items() if other > fact)
        return COVER + 2 * outdone + renewed

    def _of_word(self, term: int, fact: int, anchors: Sequence[int]) -> tuple[int, ...]:
        if term == NO_TERM:
            return 0, 0, 0, 0, 0
        others = [other for other in self._holders[term] if other != fact]
        asked = 0 if term not in self._asked_as else 1 if self._asked_as[term] == term else 2
        chained = any(other in self._chain for other in others)
        recency = distance = link = 0
        if asked or chained:  # how many newer facts hold the word too
            recency = RECENCY + min(sum(other > fact for other in others), 4)
        if recency and anchors and fact not in anchors:  # and how many lie between it and the chain
            low, high = sorted((fact, anchors[-1]))
            distance = DISTANCE + 4 * (fact > low) + min(sum(low < other < high for other in others), 3)
        if others and not asked:  # how many more of the question's words it leads to
            reached = set().union(*(self._matched[other] for other in others)) - self._matched[fact]
            link = LINK + min(len(reached), 2)
        phrase = self._phrases.get(self._asked_as.get(term, NO_TERM), 0)
        return MATCH + asked + 3 * chained, phrase, recency, distance, link
