"""Works out the text that a statement gives a cell, from the query that it was read as."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np
from dateutil.relativedelta import relativedelta

from chatbot.answering.amounts import Amount
from chatbot.knowledge.tables.cells import FLAGS, NO_YEAR, SWAPPED_MARKS, day_from
from chatbot.knowledge.tables.queries import Basis, Condition, Test
from chatbot.knowledge.tables.question import Question
from chatbot.knowledge.tables.table import Column, Kind
from chatbot.runtime.vectors import Floats


def new_text(
    question: Question, is_value: Floats, column: Column, row: int, conditions: Sequence[Condition]
) -> str | None:
    """None where the statement does not settle it, and "" where it says only what the cell is no longer."""
    own = next((each for each in conditions if each.column is column), None)
    naming = {at for each in conditions if each is not own for at in each.span}
    marked = [at for at in np.flatnonzero(is_value > 0).tolist() if at not in naming]
    span = range(marked[0], marked[-1] + 1) if marked else range(0)
    # A new address may share words with an old one.
    is_new = own is None or (
        own.is_equality
        and own.basis is Basis.WORDS
        and (len(span) > len(own.span) or own.test is Test.HAS and len(own.codes) > 1)
    )
    if own is None or (is_new and span):
        return question.text_of(span) if span and not column.kind else None
    if own.basis is Basis.FLAG:
        texts = map(column.text, range(column.distinct))
        return next((text for text in texts if FLAGS.get(text.lower()) == (own.test is Test.IS)), own.shown)
    if own.basis is Basis.NUMBER and own.is_equality:
        return own.shown if column.kind is Kind.TIME else _written_like(column, own.number)
    if own.basis is Basis.PERIOD:
        return _day(question, own)
    if own.is_equality:
        return "" if own.basis is Basis.BLANK else own.shown
    if own.rows[row] or own.test is not Test.IS_NOT or own.basis is Basis.BLANK:
        return None
    others = np.unique(column.codes[own.rows & column.filled])
    is_either_or = len(others) == 1 and column.distinct_share < 0.3
    return column.text(int(others[0])) if is_either_or else ""


def _written_like(column: Column, value: float) -> str:
    number = Decimal(f"{value:.{max(column.places, 2 * bool(value % 1))}f}")
    text = str(Amount(number, column.unit)) if column.unit else str(number)
    return text.translate(SWAPPED_MARKS) if column.decimal_comma else text


def _day(question: Question, condition: Condition) -> str | None:
    """A day with no year is the one nearest to when it was told."""
    days = next(
        each for each in question.periods if each.span == condition.span or each.span[0] == condition.span[0]
    )
    days, today = days.as_written_in(condition.column.order), question.today
    if days.first != days.last or not condition.is_equality:
        return None
    day = days.first
    if day.year == NO_YEAR and day_from(condition.column.bounds[1]).year > NO_YEAR:
        near = (day + relativedelta(year=today.year + shift) for shift in (-1, 0, 1))
        day = min(near, key=lambda each: abs(each - today))
    return f"{day.day} {day:%B}" + f" {day.year}" * (day.year > NO_YEAR)
