"""Words a scored path as an answer, with the facts that it rests on."""

from itertools import islice, pairwise

from chatbot.answering.proposal import Hop, Support
from chatbot.knowledge.features import Reply
from chatbot.knowledge.steps import Step

MOST_LISTED = 15
_RUNNERS_UP = 4


def answer_of(step: Step, reply: Reply) -> str:
    if reply in (Reply.YES, Reply.NO):
        return reply.name.lower()
    found = entities_of(step, reply)
    if reply is Reply.COUNT:
        return str(len(found) if step.parent else step.size)
    listed = ", ".join(dict.fromkeys(step.pack.names[entity] for entity in found[:MOST_LISTED]))
    if not step.complete:
        return f"{listed} and maybe more"
    more = (len(found) if step.parent else step.size) - MOST_LISTED
    return f"{listed} and {more:,} more" if more > 0 else listed


def entities_of(step: Step, reply: Reply) -> list[int]:
    """The entities that the answer lists or counts. On a first hop from a hub, the first of them."""
    if reply is Reply.WHICH:
        return [run.source for run in step.runs_to(step.named[0].entity)]
    return step.targets(step.size) if step.parent else step.targets()


def hops_of(step: Step, reply: Reply, chances: dict[Step, float]) -> tuple[Hop, ...]:
    """`chances` holds, for every step that was weighed, the chance that it is on the right path."""
    if step.climb:
        facts = [_support(step, *pair, chances[step]) for pair in pairwise(step.climb)]
        return tuple(Hop((fact,), (fact,)) for fact in facts)
    about_named = step.named and reply in (Reply.YES, Reply.NO, Reply.WHICH)
    hops, wanted = [], [step.named[0].entity] if about_named else step.targets()[:MOST_LISTED]
    for each in reversed(step.path):
        most = MOST_LISTED if each is step and reply is Reply.WHICH else 1
        pairs = [(run, target) for target in wanted for run in islice(each.runs_to(target), most)]
        chosen = tuple(_support(each, run.source, target, chances[each]) for run, target in pairs)
        weighed = [*chosen, *_runners_up(each, chances)]
        hops.append(Hop(tuple(sorted(weighed, key=lambda fact: -fact.score)), chosen))
        wanted = list(dict.fromkeys(run.via for run, _ in pairs))
    return tuple(reversed(hops))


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
