"""What the memory already held that a new fact repeats or replaces."""

from collections.abc import Iterator

from chatbot.memory.index import WordIndex
from chatbot.results import Fact, Precedent
from chatbot.story.revisions import replaced_by
from chatbot.text.words import terms_of

_MOST_WEIGHED = 200


def _wording(fact: Fact) -> tuple[tuple[str, ...], list[str]]:
    return fact.context, fact.text.casefold().rstrip(".!").split()


def precedents_of(memory: WordIndex, fact: Fact) -> Iterator[Precedent]:
    for position in memory.positions([fact.id]):
        holders = (memory.holding(term, _MOST_WEIGHED, position) for term in terms_of(fact.text))
        older = memory.facts(min(holders, key=len, default=[]))
        same = [each for _, each in sorted(older.items()) if _wording(each) == _wording(fact)]
        yield from (Precedent(fact, each, "repeats") for each in same[-1:])
        replaced = (each for each in replaced_by(memory, position) if each not in same)
        yield from (Precedent(fact, each, "replaces") for each in replaced)
