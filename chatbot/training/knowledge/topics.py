"""Pairs each block of phrasings with the facts of a pack that it can ask about."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from chatbot.knowledge.pack import Pack
from chatbot.training.knowledge.phrasing import Block


@dataclass(frozen=True)
class Topic:
    """`flipped` facts are stored from object to subject, as in "capital of"."""

    lines: dict[str, list[str]]
    relation: int
    facts: Sequence[tuple[int, int]]
    flipped: bool = False


def topics_of(pack: Pack, phrased: Sequence[Block]) -> list[Topic]:
    ids, facts = relation_ids(pack), facts_by_relation(pack)
    topics = []
    for block in phrased:
        if (relation := ids.get(block.nouns[0])) is not None:
            fitting = [
                (subject, target)
                for subject, target in facts[relation]
                if all(pack.rows[0].run(target, ids[needed]) for needed in block.lines["object has"])
                and (not block.lines["proper"] or pack.names[subject][0].isupper())
            ]
            topics += [Topic(block.lines, relation, fitting)] if fitting else []
    return topics


def relation_ids(pack: Pack) -> dict[str, int]:
    return {pack.relations[number]: number for number in range(len(pack.relations))}


def entity_ids(pack: Pack) -> dict[str, int]:
    """Of entities that share a name, the first added."""
    return {pack.names[entity]: entity for entity in reversed(range(pack.entities))}


def facts_by_relation(pack: Pack) -> dict[int, list[tuple[int, int]]]:
    facts: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for subject in range(pack.entities):
        for relation, run in pack.rows[0].runs(subject):
            facts[relation] += [(subject, target) for target in pack.rows[0].reached(run)]
    return facts
