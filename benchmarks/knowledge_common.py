"""What the knowledge benchmarks share: test questions, and a shelf to put packs on."""

import random
from collections.abc import Sequence
from pathlib import Path

from chatbot.knowledge.pack import Pack
from chatbot.training.knowledge import public
from chatbot.training.knowledge.examples import Case


class Shelf:
    def __init__(self, *packs: Pack) -> None:
        self._packs = packs

    def active(self) -> Sequence[Pack]:
        return self._packs


def simple_test(data: Path, path: Path, count: int) -> list[Case]:
    """SimpleQuestions' test questions on one pack of all its splits, with false facts about each subject."""
    rng = random.Random(0)
    asked = public.simple_questions(data, ["test"])
    cases = public.crowded_cases(asked + public.simple_questions(data), path, rng)
    return rng.sample(cases[: len(asked)], count)


def answers_case(case: Case, fact: Sequence[str]) -> bool:
    """Whether the fact is of the asked entity and relation."""
    pack, ((relation, backward),) = case.packs[0], case.moves
    return (fact[2 if backward else 0], fact[1]) == (pack.names[case.entity], pack.relations[relation])
