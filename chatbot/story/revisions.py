"""Finds the later fact that replaces, corrects, moves, cancels or completes an earlier one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from chatbot.memory.facts import SPACING
from chatbot.memory.index import WordIndex
from chatbot.memory.rows import Position
from chatbot.results import TO_DO, Fact
from chatbot.runtime.vectors import Floats, sigmoid
from chatbot.story.matcher import REVISES, match
from chatbot.story.ranking.pool import columns, holding, share, word_similarity
from chatbot.story.revision_scorer import shipped_revision_scorer
from chatbot.story.slots import FIRST, LAST, RECURS, TOLD
from chatbot.story.view import View

LIKELY = 0.5
_WORTH_CONFIRMING, _LIKELY_BY_BOTH = 0.03, 0.4
_MOST_RELATIVES = 10


def relatives(view: View, fact: Position, later: bool) -> list[Position]:
    """The facts on one side of it that share its rarer words, or stand beside it. From old to new."""
    index, overlap = view.index, defaultdict[Position, float](float)
    for term, each in view.terms(view.profile(fact)).items():
        nearest = index.holding_after(term, 12, fact) if later else index.holding(term, 12, fact)
        for other in {*nearest, *each.holders[:4]}:
            overlap[other] += each.weight
    ranked = sorted(overlap, key=lambda other: (-round(overlap[other], 3), abs(other - fact)))
    beside = index.following(fact, 2) if later else index.preceding(fact, 2)
    found = view.load([*beside, *ranked[: 3 * _MOST_RELATIVES]])
    wanted = [other for other in found if other != fact and (view.age(other) > view.age(fact)) == later]
    return sorted(wanted[:_MOST_RELATIVES], key=view.age)


def pair_features(view: View, old: Position, later: Sequence[Position]) -> Floats:
    profile, profiles, fact = view.profile(old), [*map(view.profile, later)], view.fact(old)
    terms = view.terms(profile)
    weights, rarities = np.array([(each.weight, each.rarity) for each in terms.values()]).reshape(-1, 2).T
    held = holding(profiles, [*terms])
    near = np.maximum(held, word_similarity(profiles, [each.word for each in terms.values()]))
    is_number = np.array([not each.word.isalpha() for each in terms.values()], bool)
    holders = np.array([len(each.holders) for each in terms.values()])
    days = view.slots.days([view.fact(each).id for each in (old, *later)])
    own, days = days[:, 0], days[:, 1:]
    voided = [any(each.tag == "void" for each in mentions) for mentions in view.mentions(later)]

    def features() -> Iterator[ArrayLike]:
        cosines = np.array([each.vector for each in profiles]) @ profile.vector
        for score in (
            share(held, weights),
            share(near**3, weights * ~is_number),
            held @ rarities / 10,
            cosines,
        ):
            yield from (score, score - score.max(), np.log1p(np.cumsum(score >= 0.8 * score.max())))
        yield from (held.sum(1) / 3, (held / np.maximum(holders - 1, 1)).max(1, initial=0))
        yield from (share(held, is_number), held.sum(1) / [len(each.terms) + 1 for each in profiles])
        yield [len(each.pairs & profile.pairs) for each in profiles]
        yield [each.words[:1] == profile.words[:1] for each in profiles]
        gaps = np.abs(np.array(later) - old) / SPACING
        yield from (
            gaps <= 1,
            np.log1p(np.minimum(gaps, 300)) / 4,
            np.log1p(np.abs(days[TOLD] - own[TOLD])) / 4,
        )
        yield from (own[LAST] > 0, own[LAST] > own[TOLD], own[RECURS], own[LAST] >= days[TOLD])
        yield from (days[LAST] > 0, days[LAST] > days[TOLD], days[RECURS], voided)
        yield (days[FIRST] <= own[LAST]) & (days[LAST] >= own[FIRST]) & (own[LAST] > 0)
        yield from (profile.has_digit, np.log1p(profile.length) / 3, fact.context[-1:] == (TO_DO,))
        yield from zip(
            *((each.has_digit, each.refers_back, np.log1p(each.length) / 3) for each in profiles), strict=True
        )
        yield from (bool(fact.context), [view.fact(each).context == fact.context for each in later])

    return columns(len(later), features())


def successors(view: View, fact: Position) -> dict[Position, float]:
    """Later facts, each with the chance that it revises this one; the likeliest first."""
    if fact not in view.successors:
        view.successors[fact] = {}
        if later := relatives(view, fact, later=True):
            profiles = [*map(view.profile, later)]
            chances = shipped_revision_scorer()(
                pair_features(view, fact, later), view.profile(fact), profiles
            )
            view.successors[fact] = {later[at]: float(chances[at]) for at in np.argsort(-chances)}
    return view.successors[fact]


def successor(view: View, fact: Position, least: float = LIKELY) -> Position | None:
    return next((other for other, chance in successors(view, fact).items() if chance >= least), None)


def confirm(view: View, fact: Position, others: Iterable[Position] = ()) -> dict[Position, float]:
    """Improves `successors` with the matcher's opinion, which is slower and needs no shared word."""
    if fact not in view.confirmed:
        view.confirmed.add(fact)
        by_words, age = successors(view, fact), view.age(fact)
        if later := [*dict.fromkeys([*by_words, *(each for each in others if view.age(each) > age)])]:
            old, *new = view.encodings([fact, *later])
            chances = (
                sigmoid(match(old, new, REVISES).log_odds) + [by_words.get(each, 0) for each in later]
            ) / 2
            view.successors[fact] = {later[at]: float(chances[at]) for at in np.argsort(-chances)}
    return view.successors[fact]


def confirmed_successor(view: View, fact: Position) -> Position | None:
    if successor(view, fact, _WORTH_CONFIRMING):
        confirm(view, fact)
    return successor(view, fact, _LIKELY_BY_BOTH)


def replaced_by(memory: WordIndex, position: Position) -> list[Fact]:
    """The older facts that this one revises."""
    view = View(memory)
    older = relatives(view, position, later=False)
    return [view.fact(fact) for fact in older if successor(view, fact) == position]
