"""Hops over the memory until the model stops."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from chatbot.answering.calibration import log_odds, logistic
from chatbot.answering.plan import GATHERED
from chatbot.answering.proposal import Hop, Support
from chatbot.memory.rows import Position
from chatbot.story.candidates import Window, for_hop, windows
from chatbot.story.encoder import Encoder
from chatbot.story.ranking.ranker import usual_reach
from chatbot.story.ranking.retrievers import MOST_GATHERED, Query
from chatbot.story.reader import Reading, reading_of
from chatbot.story.revisions import successor
from chatbot.story.view import View

MOST_HOPS = 5
_LONGEST_CHAIN = 10
# A hop takes every fact that is likelier than not; failing that, its best one if that is worth reading.
_LIKELY, _WORTH_READING = 0.5, 0.1
WORTH_ANOTHER_HOP, _WORTH_ADDING = 0.15, 0.12
_MAY_HAVE_ENDED = 0.25
_WORTH_A_PASS = 0.02
_MANY = 4  # a window that gives so many facts is followed by another, whatever the plan


@dataclass
class Trail:
    """What the hops found."""

    hops: list[Hop] = field(default_factory=list)
    chain: list[list[Position]] = field(default_factory=list)
    scores: dict[Position, float] = field(default_factory=dict)  # each fact's, when it was last weighed
    ranking: Window = field(default_factory=dict)  # the ranker's, for the first hop
    reading: Reading = Reading({}, {})  # the last hop's
    more: float = 1.0  # the chance that the chain lacks a fact

    @property
    def facts(self) -> list[Position]:
        return [fact for hop in self.chain for fact in hop]

    @property
    def is_cut_short(self) -> bool:
        return len(self.facts) >= MOST_GATHERED * 0.95


def choice_signals(
    view: View, query: Query, window: Window, scores: Mapping[Position, float], is_later_hop: bool
) -> Iterator[tuple[Position, dict[str, float]]]:
    """What the chance that a hop takes a fact is a logistic function of.

    The encoder sees one window, and may favour its best fact however poor; the ranker has seen them all.
    That matters less in a small memory.
    """
    cases = {"": True, "later hop ": is_later_hop, "gathers ": query.plan.gathers, "small ": view.is_small}
    own, ranker = ({fact: log_odds(each[fact]) for fact in scores} for each in (scores, window))
    both = {fact: (own[fact] + ranker[fact]) / 2 for fact in scores}
    best, second = [*sorted(both.values(), reverse=True), log_odds(0), log_odds(0)][:2]
    for fact in scores:
        signals = {
            "constant": 1.0,
            "encoder": own[fact],
            "ranker": ranker[fact],
            "best rival": second if both[fact] == best else best,
        }
        yield (
            fact,
            {case + name: holds * value for case, holds in cases.items() for name, value in signals.items()},
        )


class Hopper:
    def __init__(self, encoder: Encoder, view: View, query: Query, choice: Mapping[str, float]) -> None:
        """`choice` has the weights of `choice_signals`."""
        self._encoder, self._view, self._query, self._choice = encoder, view, query, choice
        self._trail = Trail()

    def run(self) -> Trail:
        trail = self._trail
        while len(trail.hops) < MOST_HOPS and len(trail.facts) < _LONGEST_CHAIN and self._hop():
            if trail.more < WORTH_ANOTHER_HOP:
                break
        return trail

    def _windows(self, weighed: Window) -> Iterator[Window]:
        """The caller fills `weighed`. If much of it is wanted, the retrievers reach further."""
        view, query, chain = self._view, self._query, self._trail.chain
        for reach in dict.fromkeys((usual_reach(view, query), MOST_GATHERED)):
            ranked = for_hop(view, query, chain, reach)
            self._trail.ranking = self._trail.ranking if chain else ranked
            unseen = {fact: chance for fact, chance in ranked.items() if fact not in weighed}
            for window in windows(view, query, unseen, chain, self._encoder.layout.size):
                # The first window is always read. Any other must be worth its pass.
                best = max((unseen.get(fact, 0) for fact in window), default=0)
                if weighed and best < _WORTH_A_PASS:
                    break
                yield window
                if not any(weighed.get(fact, 0) > _LIKELY for fact in window):
                    break
            if 4 * sum(score > _LIKELY for score in weighed.values()) < reach:
                return

    def _level(self, weighed: Window, own: Mapping[Position, float]) -> None:
        """Facts of one form are gathered together, where the encoder wants each.

        They differ only in their numbers or, if there are many, in a name.
        """
        form = {fact: self._view.profile(fact).form for fact in weighed}
        holders = Counter(word for words in form.values() for word in {*words})
        for fact, words in form.items():
            shared = tuple(word for word in words if holders[word] > 2 * _MANY)
            form[fact] = shared if len(shared) >= max(len(words) - 2, 2) else words
        best: dict[tuple[str, ...], float] = {}
        for fact, score in weighed.items():
            best[form[fact]] = max(best.get(form[fact], 0), score)
        weighed |= {fact: best[form[fact]] for fact, score in own.items() if score > _LIKELY}

    def _hop(self) -> bool:
        trail, view, taken = self._trail, self._view, set(self._trail.facts)
        weighed: Window = {}
        wanted: list[Position] = []  # by the encoder, whatever the ranker says
        passes = []
        for window in self._windows(weighed):
            passage = self._encoder.layout.passage(view, self._query, window, trail.chain)
            passes.append((passage, scores := self._encoder.score(passage)))
            own = {
                fact: score
                for fact, score in zip(passage.facts, scores.facts.tolist(), strict=True)
                if fact not in taken
            }
            wanted += [fact for fact, score in own.items() if score > _MAY_HAVE_ENDED and fact not in wanted]
            for fact, signals in choice_signals(view, self._query, window, own, bool(taken)):
                weighed[fact] = max(logistic(self._choice, signals), weighed.get(fact, 0))
            if self._query.plan.chance(*GATHERED) > _LIKELY:
                self._level(weighed, own)
            if not self._query.plan.gathers and sum(score > _LIKELY for score in weighed.values()) < _MANY:
                break
        if not weighed:
            return False
        order = sorted(weighed, key=lambda fact: -weighed[fact])
        chosen = [fact for fact in order if weighed[fact] > _LIKELY]
        chosen = chosen or [fact for fact in order[:1] if weighed[fact] > _WORTH_READING]
        # A pronoun leads nowhere without the name before it.
        for fact in [fact for fact in chosen if view.profile(fact).refers_back]:
            chosen += [
                each
                for each in view.index.preceding(fact, 1)
                if each not in chosen and weighed.get(each, 0) > _WORTH_READING
            ]
        # The reader cannot drop an item unless it sees what may have ended it.
        if self._query.plan.chance("list", "count") > _LIKELY:
            ends = dict.fromkeys(successor(view, fact, _MAY_HAVE_ENDED) for fact in chosen)
            chosen += [each for each in wanted if each in ends and each not in chosen]
        # Later hops learned mostly where there was more to find, so doubt about that counts too.
        chosen = [fact for fact in chosen if not taken or weighed[fact] * trail.more > _WORTH_ADDING]
        supports = {fact: Support.of(view.fact(fact), weighed[fact]) for fact in order}
        trail.hops.append(
            Hop(tuple(supports.values()), tuple(map(supports.__getitem__, sorted(chosen, key=view.age))))
        )
        trail.scores |= weighed
        if chosen:
            passage, scores = passes[0]
            trail.chain.append(chosen)
            trail.reading = reading_of(self._encoder, passage, scores, trail.facts)
            trail.more = max([scores.more, *(weighed[fact] for fact in order if fact not in chosen)])
        return bool(chosen)
