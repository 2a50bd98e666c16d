"""SimpleQuestions' test split, for the knowledge benchmarks and the paper's large-scale tables."""

import random
from collections.abc import Sequence
from pathlib import Path

from chatbot.training.knowledge import public
from chatbot.training.knowledge.examples import Case


def simple_test(data: Path, path: Path, count: int) -> list[Case]:
    """SimpleQuestions' test questions on one pack of all its splits, with false facts about each subject."""
    rng = random.Random(0)
    asked = public.simple_questions(data, ["test"])
    cases = public.crowded_cases(asked + public.simple_questions(data), path, rng)
    return rng.sample(cases[: len(asked)], min(count, len(asked)))


def answers_case(case: Case, fact: Sequence[str]) -> bool:
    """Whether the fact is of the asked entity and relation."""
    pack, ((relation, backward),) = case.packs[0], case.moves
    return (fact[2 if backward else 0], fact[1]) == (pack.names[case.entity], pack.relations[relation])
