"""The hops that the packs offer from an entity. A step and its ancestors form a path to be scored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from operator import attrgetter

from chatbot.knowledge.lexicon import Question
from chatbot.knowledge.linking import Link
from chatbot.knowledge.pack import Pack
from chatbot.knowledge.words import key_of, name_words
from chatbot.text.words import stem_hashes

MOST_HOPS = 3
# Past so many relations an entity is a hub: only its commonest, and those worded like the question, count.
_HUB, _WORDED_RELATIONS = 32, 16
# A word like "film" is a hub in a big pack and is seldom what is asked about, so it gets far fewer.
_MINOR_PROMISE, _MINOR_HUB, _MINOR_COMMON, _MINOR_WORDED = 0.5, 12, 1, 4
_WIDEST_HOP, _WIDEST_CROSSING, _MOST_REACHED = 200, 3, 2000
_LONGEST_CLIMB, _WIDEST_CLIMB = 14, 6


@dataclass(slots=True)
class Run:
    """The rows of one entity's facts. `via` is that entity's id in the pack of the step before."""

    via: int
    source: int
    rows: range


@dataclass(eq=False, slots=True)
class Step:
    link: Link
    parent: "Step | None"
    pack: Pack
    relation: int
    backward: bool
    runs: list[Run]
    # How many facts the runs hold, and the first entity that they reach.
    size: int
    first: int
    # False when a limit cut the search short, so that more answers may exist.
    complete: bool = True
    # A path that comes back to where it began seldom answers anything, so that entity is left out.
    left_out: int = -1
    # The question's other links that this step reaches, and those that its relation reaches from elsewhere.
    named: tuple[Link, ...] = ()
    peers: tuple[Link, ...] = ()
    # The entities on the way, when a named link is reached only by following the relation again and again.
    climb: Sequence[int] = ()
    # Such a climb begins with this hop, which therefore does not speak against the named link.
    leads_on: bool = False

    @property
    def path(self) -> list["Step"]:
        return [*self.parent.path, self] if self.parent else [self]

    def reach(self) -> Iterator[tuple[int, Run]]:
        for run in self.runs:
            for target in self.pack.rows[self.backward].reached(run.rows):
                if target != self.left_out:
                    yield target, run

    def runs_to(self, target: int) -> Iterator[Run]:
        return (run for run in self.runs if self.pack.rows[self.backward].reaches(run.rows, target))

    def first_fact(self) -> tuple[str, str, str]:
        target, run = next(self.reach())
        ends = self.pack.names[run.source], self.pack.names[target]
        return ends[self.backward], self.pack.relations[self.relation], ends[not self.backward]

    def targets(self, limit: int = _MOST_REACHED) -> list[int]:
        return list(dict.fromkeys(target for target, _ in islice(self.reach(), limit)))

    def typical(self) -> "Step":
        """The same hop without the rarer targets, where the pack tells them from the typical one."""
        move = self.relation, self.backward
        runs = [
            replace(run, rows=run.rows[:1]) if (run.source, *move) in self.pack.typical else run
            for run in self.runs
        ]
        narrowed = replace(self, runs=runs, size=sum(len(run.rows) for run in runs))
        return narrowed if narrowed.size < self.size and narrowed.targets(1) else self


class Stepper:
    def __init__(self, question: Question, links: Sequence[Link], packs: Sequence[Pack]) -> None:
        self._question, self._links, self._packs = question, links, packs
        self._worded: dict[Pack, list[int]] = {}
        self._least_major = _MINOR_PROMISE * max((link.promise for link in links), default=0)
        self.starts = [link for link in links if link.start >= (question.given_from or 0)]

    def first_steps(self, starts: Iterable[Link]) -> list[Step]:
        return [
            step
            for link in starts
            for step in self._steps(link, None, link.pack, {link.entity: link.entity}, complete=True)
        ]

    def next_steps(self, parent: Step) -> list[Step]:
        targets = parent.targets()
        complete = parent.complete and len(targets) <= _WIDEST_HOP and parent.size <= _MOST_REACHED
        sources = {target: target for target in targets[:_WIDEST_HOP]}
        steps = self._steps(parent.link, parent, parent.pack, sources, complete)
        if len(targets) <= _WIDEST_CROSSING:
            for pack in self._packs:
                if pack is not parent.pack:
                    twins = {via: twin for via in targets for twin in _twin(parent.pack.names[via], pack)}
                    steps += self._steps(parent.link, parent, pack, twins, complete)
        return steps

    def checked(self, steps: Iterable[Step]) -> list[Step]:
        """Notes which of the question's other links each step reaches, and adds the climbs to them."""
        found: list[Step] = []
        for (link, pack, backward), run in groupby(steps, attrgetter("link", "pack", "backward")):
            alike = list(run)
            relations = {step.relation for step in alike}
            peers: dict[int, list[Link]] = {}
            for other in self._links:
                if other.pack is pack and not other.overlaps(link):
                    for relation in pack.rows[not backward].held(other.entity, relations):
                        peers.setdefault(relation, []).append(other)
            for step in alike:
                found.append(step)
                if step.relation in peers:
                    step.peers = tuple(peers[step.relation])
                    step.named = tuple([other for other in step.peers if _is_reached(step, other)])
                    found += _climbed(step)
        return found

    def _steps(
        self, link: Link, parent: Step | None, pack: Pack, sources: dict[int, int], complete: bool
    ) -> list[Step]:
        steps: list[Step] = []
        minor = parent is None and link.promise < self._least_major and self._question.given_from is None
        for backward in (False, True):
            grouped: dict[int, list[Run]] = {}
            for via, source in sources.items():
                for relation, rows in self._runs(pack, source, backward, minor):
                    grouped.setdefault(relation, []).append(Run(via, source, rows))
            if not grouped:
                continue
            relations, targets = self._worth_scoring(pack, grouped), pack.rows[backward].targets
            for relation in relations:
                runs = grouped[relation]
                size = sum([len(run.rows) for run in runs]) if parent else len(runs[0].rows)
                first = targets[runs[0].rows.start]
                step = Step(link, parent, pack, relation, backward, runs, size, first, complete)
                if parent and pack is link.pack and (size > 1 or relation == parent.relation):
                    step.left_out = link.entity
                    if not (reached := next(step.reach(), None)):
                        continue
                    step.first = reached[0]
                steps.append(step)
        return steps

    def _runs(self, pack: Pack, entity: int, backward: bool, minor: bool) -> list[tuple[int, range]]:
        rows, hub = pack.rows[backward], _MINOR_HUB if minor else _HUB
        runs = list(islice(rows.runs(entity), hub + 1))
        if len(runs) <= hub:
            return runs
        runs = runs[: _MINOR_COMMON if minor else _HUB]
        worded = self._worded_like_question(pack)[: _MINOR_WORDED if minor else _WORDED_RELATIONS]
        rarer = (relation for relation in worded if relation > runs[-1][0])
        return runs + [(relation, run) for relation in rarer if (run := rows.run(entity, relation))]

    def _worth_scoring(self, pack: Pack, grouped: dict[int, list[Run]]) -> list[int]:
        relations = sorted(grouped)
        if len(relations) <= _HUB:
            return relations
        worded = set(self._worded_like_question(pack))
        return relations[:_HUB] + [relation for relation in relations[_HUB:] if relation in worded]

    def _worded_like_question(self, pack: Pack) -> list[int]:
        if pack not in self._worded:
            scores: dict[int, float] = {}
            for at, relations in pack.relations_by_word.find(self._question.terms).items():
                if (weight := self._question.words[at].rarity ** 2) > 0.1:
                    for relation in relations[: 8 * _WORDED_RELATIONS].tolist():
                        scores[relation] = scores.get(relation, 0) + weight
            self._worded[pack] = sorted(scores, key=lambda relation: -scores[relation])[:_WORDED_RELATIONS]
        return self._worded[pack]


def _twin(name: str, pack: Pack) -> list[int]:
    """The likeliest entity of exactly this name, if the pack has one."""
    found = pack.names_by_key.find([key_of(stem_hashes(name_words(name)))]).get(0)
    names = [] if found is None else found[:8].tolist()
    return [pack.entity_of(other) for other in names if pack.names[other] == name][:1]


def _is_reached(step: Step, other: Link) -> bool:
    if step.parent is None and step.size == 1:
        return step.first == other.entity
    opposite = step.pack.rows[not step.backward]
    if step.parent is None and len(run := opposite.run(other.entity, step.relation)) < step.size:
        return opposite.reaches(run, step.link.entity)
    return other.entity != step.left_out and any(step.runs_to(other.entity))


def _climbed(step: Step) -> list[Step]:
    """A whale is a cetacean, which is in the end a mammal. The model learns which relations allow this."""
    if step.named or step.parent or step.backward:
        return []
    rows = step.pack.rows[0]
    goals = {peer.entity: peer for peer in step.peers}
    trails = {step.link.entity: [step.link.entity]}
    level = [step.link.entity]
    for _ in range(_LONGEST_CLIMB):
        reached = []
        for entity in level[:_WIDEST_CLIMB]:
            for target in rows.reached(rows.run(entity, step.relation)[:_WIDEST_CLIMB]):
                if target not in trails:
                    trails[target] = [*trails[entity], target]
                    reached.append(target)
                    if target in goals:
                        step.leads_on = True
                        return [replace(step, named=(goals[target],), climb=trails[target])]
        if not (level := reached):
            break
    return []
