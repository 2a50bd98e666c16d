"""Words a scored path as an answer, with the facts that it rests on."""

from collections.abc import Sequence
from itertools import pairwise

from chatbot.knowledge.features import Reply
from chatbot.knowledge.steps import Step
from chatbot.proposal import Hop, Support

MOST_LISTED = 15
_RUNNERS_UP = 4


def answer_of(step: Step, reply: Reply) -> str:
    if reply in (Reply.YES, Reply.NO):
        return reply.name.lower()
    if reply is Reply.COUNT:
        return str(_count(step))
    shown = _shown(step, reply)
    listed = ", ".join(dict.fromkeys(step.pack.names[target] for target in shown))
    if not step.complete:
        return f"{listed} and maybe more"
    more = _count(step) - len(shown)
    return f"{listed} and {more:,} more" if more else listed


def hops_of(step: Step, reply: Reply, chances: dict[Step, float]) -> tuple[Hop, ...]:
    """`chances` holds, for every step that was weighed, the chance that it is on the right path."""
    if step.climb:
        facts = [_support(step, *pair, chances[step]) for pair in pairwise(step.climb)]
        return tuple(Hop((fact,), (fact,)) for fact in facts)
    hops, wanted = [], _shown(step, reply)
    for each in reversed(step.path):
        rows = each.pack.rows[each.backward]
        runs = [next(run for run in each.runs if target in rows.reached(run.rows)) for target in wanted]
        pairs = zip(runs, wanted, strict=True)
        chosen = tuple(_support(each, run.source, target, chances[each]) for run, target in pairs)
        weighed = [*chosen, *_runners_up(each, chances)]
        hops.append(Hop(tuple(sorted(weighed, key=lambda fact: -fact.score)), chosen))
        wanted = list(dict.fromkeys(run.via for run in runs))
    return tuple(reversed(hops))


def _count(step: Step) -> int:
    return len(step.targets(step.size)) if step.parent else step.size


def _shown(step: Step, reply: Reply) -> Sequence[int]:
    if reply is Reply.YES:
        return [step.named[0].entity]
    return step.targets()[:MOST_LISTED]


def _runners_up(step: Step, chances: dict[Step, float]) -> list[Support]:
    rivals = [other for other in chances if other.parent is step.parent and other is not step]
    supports = []
    for rival in sorted(rivals, key=lambda rival: -chances[rival])[:_RUNNERS_UP]:
        target, run = next(rival.reach())
        supports.append(_support(rival, run.source, target, chances[rival]))
    return supports


def _support(step: Step, source: int, target: int, score: float) -> Support:
    fact = (target, step.relation, source) if step.backward else (source, step.relation, target)
    return Support(step.pack.fact_id(*fact), step.pack.fact_text(*fact), score, "knowledge", step.pack.name)
