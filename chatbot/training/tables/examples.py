"""Turns a case into the scorer's inputs with its labels, and pads examples into a batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import product
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from chatbot.knowledge.lexicon import Lexicon
from chatbot.knowledge.tables.cells import cell_words, number_of
from chatbot.knowledge.tables.features import Candidates, Inputs
from chatbot.knowledge.tables.profile import Profile
from chatbot.knowledge.tables.queries import Basis, Condition, Head, Result, run
from chatbot.knowledge.tables.question import Question
from chatbot.training.tables.drafts import Case
from chatbot.training.tables.mentions import Wanted
from chatbot.training.tables.schemas import sort_of
from chatbot.training.tables.sheets import Sheet
from chatbot.training.tables.values import TODAY

Batch = dict[str, Tensor]
# A head, a filter and an implied condition, by their places among the candidates.
Choice = tuple[int, int, int]

LONGEST_QUESTION = 28


@dataclass(eq=False)
class Example:
    """Either `right` lists the right queries, or any query is right that gives `answers`."""

    source: str
    text: str
    inputs: Inputs
    right: list[Choice] = field(default_factory=list)
    value: range = range(0)
    # The sort of each column, and those that the question speaks of, by their places in data/tables.
    column_sorts: Sequence[int] = ()
    asked_sorts: list[int] | None = None
    answers: Sequence[str] = ()
    candidates: Candidates | None = None
    _judged: dict[Choice, bool] = field(default_factory=dict)

    def is_right(self, choice: Choice) -> bool:
        if self.candidates is None:
            return choice in self.right
        if choice not in self._judged:
            result = run(self.candidates.profile.table, self.candidates.query(*choice))
            self._judged[choice] = result is not None and _gives(result, self.answers)
        return self._judged[choice]

    @property
    def size(self) -> int:
        return len(self.inputs["parts"]) * len(self.inputs["words"])


def _gives(result: Result, answers: Sequence[str]) -> bool:
    if isinstance(result.value, bool):
        return [answer.lower() for answer in answers] == ["yes" if result.value else "no"]
    if isinstance(result.value, Decimal):
        number = number_of(answers[0])
        return len(answers) == 1 and number is not None and abs(number[0] - float(result.value)) < 0.006
    if len(result.value) != len(answers):
        return False
    cells = [set(cell_words(cell)) for cell in result.value]
    return all(
        any(own <= cell and len(cell - own) < 3 for cell in cells)
        for own in map(set, map(cell_words, answers))
    )


def _candidates(
    lexicon: Lexicon, profile: Profile, text: str, is_statement: bool = False
) -> Candidates | None:
    question = Question(lexicon, text, TODAY, is_statement)
    return Candidates(lexicon, question, profile) if 0 < len(question) <= LONGEST_QUESTION else None


def answered_example(
    lexicon: Lexicon, profile: Profile, text: str, answers: Sequence[str], source: str
) -> Example | None:
    candidates = _candidates(lexicon, profile, text)
    if candidates is None:
        return None
    return Example(source, text, candidates.inputs, answers=answers, candidates=candidates)


def labelled_example(
    lexicon: Lexicon, profile: Profile, sheet: Sheet, case: Case, source: str
) -> Example | None:
    """Where the table lacks a row or a column that the case needs, no query is right."""
    if not (candidates := _candidates(lexicon, profile, case.text, case.is_statement)):
        return None
    example = Example(source, case.text, candidates.inputs)
    if any(sheet.has_stand_in(each) for each in case.fields if not each.column):
        return None
    example.column_sorts = sheet.column_sorts
    if sheet.column_sorts and (case.goals or case.sorts):
        example.asked_sorts = [
            sort_of(key)
            for key in (*case.sorts, *(each.key for each in case.fields if each is not sheet.name))
        ]
    heads = [
        Head(operation, shown.column if shown else None, order, key.column if key else None)
        for operation, shown, order, key in case.goals
        if all(each.column for each in (shown, key) if each)
    ]
    options = [_options(wanted, candidates) for wanted in case.wanted]
    if not heads or not all(options):
        return example
    filters = {frozenset(each): number for number, each in enumerate(candidates.filters)}
    for conditions in product(*options):
        spelt = frozenset(each for each in conditions if each and each.span)
        implied = [each for each in conditions if each and not each.span]
        if spelt in filters and len(implied) <= 1:
            rest = filters[spelt], candidates.implied.index(implied[0]) if implied else 0
            example.right += [
                (candidates.heads.index(head), *rest) for head in heads if head in candidates.heads
            ]
    if case.value and (start := case.text.lower().rfind(case.value.lower())) >= 0:
        example.value = candidates.question.span_of(start, start + len(case.value))
    return example if example.right else None


def _options(wanted: Wanted, candidates: Candidates) -> list[Condition | None]:
    found: list[Condition | None] = [
        each
        for each in (*candidates.conditions, *candidates.implied)
        if each
        and (each.column is wanted.field.column or each.basis in (Basis.RANK, Basis.LIMIT))
        and wanted.accepts(each)
    ]
    return [*found, None] if wanted.is_optional or (wanted.may_be_absent and not found) else found


def _padded(arrays: Sequence[NDArray[Any]]) -> Tensor:
    padded = np.zeros(
        (len(arrays), *map(max, zip(*(array.shape for array in arrays), strict=True))), arrays[0].dtype
    )
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)


def collate(examples: Sequence[Example]) -> Batch:
    return {name: _padded([each.inputs[name] for each in examples]) for name in examples[0].inputs}
