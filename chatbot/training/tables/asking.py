"""Draws questions and statements about a sheet, each kind as often as people are likely to use it."""

import random
from collections.abc import Callable

from chatbot.training.tables import questions, statements
from chatbot.training.tables.drafts import Case, Draft
from chatbot.training.tables.mentions import Unfit
from chatbot.training.tables.schemas import frames
from chatbot.training.tables.sheets import Sheet


def _shares(sheet: Sheet) -> dict[Callable[[Draft], Case], float]:
    is_real = sheet.kind.key == "real"
    return {
        questions.look_up: 20,
        questions.look_up_by_description: 4,
        questions.look_up_many: 1.5,
        questions.which: 13,
        questions.count: 10,
        questions.total: 7,
        questions.extreme: 13,
        questions.either: 2,
        questions.check: 8,
        questions.difference: 2,
        questions.groups: 3,
        questions.in_order: 6 if is_real else 0.7,
        questions.against_row: 2.5,
        questions.through_link: 7,
        questions.unanswerable: 3,
        questions.of_another_sort: 0 if is_real else 4.5,
        questions.among_namesakes: 1.5,
        questions.by_another_column: 5,
        statements.statement: 0 if is_real else 12,
        questions.own_question: min(3 * len(sheet.own_questions), 36),
    }


def cases_about(sheet: Sheet, count: int, rng: random.Random) -> list[Case]:
    shares = _shares(sheet)
    cases: list[Case] = []
    while len(cases) < count:
        draft = Draft(sheet, rng)
        try:
            case = rng.choices(list(shares), list(shares.values()))[0](draft)
        except Unfit:
            continue
        # With an odd noun and no condition, nothing would tie the question to the sheet.
        if (
            not draft.has_odd_noun
            or draft.one in frames("rows")
            or any(each.field.column for each in case.wanted)
        ):
            draft.leave_out_income(case)
            case.text = draft.roughened(" ".join(case.text.split()), case.is_statement)
            cases.append(case)
    return cases
