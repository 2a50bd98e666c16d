"""A small query on one table, and running it exactly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum, auto
from functools import cached_property, reduce
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from chatbot.knowledge.tables.cells import number_of
from chatbot.knowledge.tables.table import Column, Indexes, Kind, Mask, Table, Values

# More distinct cells than this are counted, not read.
MOST_CELLS = 1000


class Test(IntEnum):
    __test__ = False  # pytest would collect it

    IS = 0
    HAS = auto()
    IS_NOT = auto()
    MORE = auto()
    LESS = auto()
    AT_LEAST = auto()
    AT_MOST = auto()
    BETWEEN = auto()


class Basis(IntEnum):
    """What a condition compares a column with."""

    WORDS = 0
    NUMBER = auto()
    PERIOD = auto()
    AGE = auto()
    # The same column of a named row: "older than Ana".
    ROW = auto()
    # The row that a named row's cell names in turn: "Ana's manager", and "the manager of Ana's manager".
    LINK = auto()
    SECOND_LINK = auto()
    # No test, but a place in the order: "the second oldest", "the three oldest".
    RANK = auto()
    LIMIT = auto()
    # The rest are implied: no words of the question spell them out. "Overdue" is Due before today.
    VALUE = auto()
    FLAG = auto()
    BLANK = auto()
    ZERO = auto()
    TODAY = auto()
    COLUMN = auto()


class Operation(IntEnum):
    LIST = 0
    TOP = auto()
    NEXT = auto()
    PREVIOUS = auto()
    COUNT = auto()
    DISTINCT = auto()
    EXISTS = auto()
    IS_TOP = auto()
    TOTAL = auto()
    AVERAGE = auto()
    DIFFERENCE = auto()
    COUNT_DIFFERENCE = auto()
    AGE = auto()
    COMMONEST = auto()
    RAREST = auto()
    TOP_TOTAL = auto()
    # A statement gives a cell a new text.
    CHANGE = auto()


class Order(IntEnum):
    HIGHEST = 0
    LOWEST = auto()
    FIRST = auto()
    LAST = auto()


@dataclass(eq=False)
class Condition:
    """`shown` is what the column is compared with, in words. `span` is the tokens that say so."""

    column: Column
    basis: Basis
    test: Test
    shown: str
    select: Callable[[], Mask]
    span: range = range(0)
    codes: Sequence[int] = ()
    number: float = 0.0
    other: Column | None = None
    # The rows that were looked at on the way.
    through: tuple[int, ...] = ()
    features: dict[str, float] = field(default_factory=dict)

    @cached_property
    def rows(self) -> Mask:
        return self.select()

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.rows))

    @property
    def is_equality(self) -> bool:
        return self.test <= Test.HAS and self.basis not in (Basis.RANK, Basis.LIMIT)


class Head(NamedTuple):
    """What is done with the rows: `column` is shown, grouped or measured, and `key` orders them."""

    operation: Operation
    column: Column | None = None
    order: Order | None = None
    key: Column | None = None


class Query(NamedTuple):
    head: Head
    conditions: tuple[Condition, ...]


class Result(NamedTuple):
    """Cells, a number or a verdict, with the rows that it came from."""

    value: list[str] | Decimal | bool
    rows: Indexes


def compared(values: Values, test: Test, low: float | Values, high: float | Values) -> Mask:
    """Against the stretch from `low` to `high`: "after March" is after its last day."""
    if test is Test.MORE:
        return values > high
    if test is Test.LESS:
        return values < low
    if test is Test.AT_LEAST:
        return values >= low
    if test is Test.AT_MOST:
        return values <= high
    return (values < low) | (values > high) if test is Test.IS_NOT else (values >= low) & (values <= high)


def clauses(conditions: Sequence[Condition]) -> list[list[Condition]]:
    """All the clauses must hold, and one condition of each: two values of one column are alternatives."""
    found: list[list[Condition]] = []
    for condition in conditions:
        if condition.basis in (Basis.RANK, Basis.LIMIT):
            continue
        rivals = next((clause for clause in found if _are_alternatives(clause[0], condition)), None)
        if rivals:
            rivals.append(condition)
        else:
            found.append([condition])
    return found


def _are_alternatives(one: Condition, other: Condition) -> bool:
    if one.column is not other.column or not (one.is_equality and other.is_equality):
        return False
    are_parts = one.test is other.test is Test.HAS
    return not (are_parts and (one.rows & other.rows).any())


def rows_meeting(table: Table, conditions: Sequence[Condition]) -> Mask:
    masks = [reduce(or_, [each.rows for each in clause]) for clause in clauses(conditions)]
    return reduce(and_, masks) if masks else np.ones(len(table), bool)


def run(table: Table, query: Query) -> Result | None:
    """None where the table lacks a row or a cell that the answer needs."""
    (operation, column, order, key), conditions = query
    rows = np.flatnonzero(rows_meeting(table, conditions))
    if not _is_comparable(table, query, rows):
        return None
    if operation is Operation.EXISTS:
        return _verdict(table, conditions, rows)
    if operation is Operation.COUNT:
        names_no_row = any(
            each.is_equality and each.basis is Basis.NUMBER and not each.count for each in conditions
        )
        return None if names_no_row else Result(Decimal(len(rows)), rows)
    if not len(rows):
        return None
    if operation is Operation.IS_TOP:
        naming = min(conditions, key=lambda each: each.count, default=None)
        among = np.flatnonzero(rows_meeting(table, [each for each in conditions if each is not naming]))
        top = _top(among, _scores(among, order, key), conditions)
        return Result(bool(np.isin(top, rows).any()), np.union1d(top, rows)) if naming and len(top) else None
    if operation in (Operation.DIFFERENCE, Operation.COUNT_DIFFERENCE):
        return _difference(conditions, rows, column)
    assert column is not None
    if operation in (Operation.TOTAL, Operation.AVERAGE, Operation.AGE):
        if (total := _total(column, rows)) is None:
            return None
        rows = rows[~np.isnan(column.values[rows])]
        return Result(total if operation is Operation.TOTAL else total / len(rows), rows)
    if operation is Operation.TOP:
        rows = _top(rows, _scores(rows, order, key), conditions)
    elif operation in (Operation.NEXT, Operation.PREVIOUS):
        beside = rows[-1:] + 1 if operation is Operation.NEXT else rows[:1] - 1
        rows = beside[(beside >= 0) & (beside < len(table))]
    if not len(rows := rows[column.filled[rows]]):
        return None
    if operation in (Operation.LIST, Operation.TOP, Operation.NEXT, Operation.PREVIOUS):
        return Result(_cells(column, rows), rows)
    return _grouped(query, column, rows)


def _is_comparable(table: Table, query: Query, rows: Indexes) -> bool:
    """Dates that read two ways have no order, and neither have pounds beside dollars, nor "20 or 30"."""
    (operation, column, _, key), conditions = query
    for each in conditions:
        if each.column.kind and each.basis not in (Basis.WORDS, Basis.BLANK, Basis.RANK, Basis.LIMIT):
            if each.column.mixed_units or (each.column.unsure and not _is_as_written(query, each.column)):
                return False
            others = [other for other in conditions if other.column is not each.column]
            if (
                not each.is_equality
                and each.column.unread is not None
                and (each.column.unread & rows_meeting(table, others)).any()
            ):
                return False
    return not any(
        each.unsure
        or (each.unread is not None and each.unread[rows].any())
        or (each.mixed_units and len(units_of(each, rows)) > 1)
        for each in (key, column if Operation.TOTAL <= operation <= Operation.AGE else None)
        if each
    )


def _is_as_written(query: Query, column: Column) -> bool:
    own = [each for each in query.conditions if each.column is column]
    return all(
        each.is_equality and each.count and column.cell(int(each.rows.argmax())) == each.shown for each in own
    )


def units_of(column: Column, rows: Indexes) -> set[str]:
    texts = map(column.text, np.unique(column.codes[rows]).tolist())
    return {number[1] for text in texts if (number := number_of(text, column.decimal_comma))}


def _cells(column: Column, rows: Indexes) -> list[str]:
    codes = dict.fromkeys(column.codes[rows[: 20 * MOST_CELLS]].tolist())
    return [column.text(code) for code, _ in zip(codes, range(MOST_CELLS), strict=False)]


def _scores(rows: Indexes, order: Order | None, key: Column | None) -> Values:
    values = key.values[rows] if key else rows.astype(np.float64)
    return values if order in (Order.HIGHEST, Order.LAST) else -values


def _top(items: Indexes, scores: Values, conditions: Sequence[Condition]) -> Indexes:
    """The best, with any that tie; or as a rank or a limit among the conditions says."""
    known = ~np.isnan(scores)
    items, scores = items[known], scores[known]
    place = next((each for each in conditions if each.basis in (Basis.RANK, Basis.LIMIT)), None)
    count = int(place.number) if place else 1
    if len(items) < count:
        return items[:0]
    bar = np.partition(scores, -count)[-count] if place else scores.max()
    kept = np.flatnonzero(scores >= bar if place and place.basis is Basis.LIMIT else scores == bar)
    return items[kept[np.argsort(-scores[kept], kind="stable")]]


def _total(column: Column, rows: Indexes) -> Decimal | None:
    values = column.values[rows]
    unread = np.isnan(values)
    if unread.all():
        return None
    places = column.places if column.kind is Kind.NUMBER else 6
    scaled = np.rint(values[~unread] * 10.0**places)
    if np.abs(scaled).sum() < 2**53:
        return Decimal(int(scaled.sum())).scaleb(-places)
    return sum(map(Decimal, map(repr, values[~unread].tolist())), Decimal(0))


def _verdict(table: Table, conditions: Sequence[Condition], rows: Indexes) -> Result | None:
    """A "no" needs a row that is there, and that says something else."""
    if len(rows):
        return Result(True, rows) if conditions else None
    named = [each for each in conditions if each.is_equality and each.basis < Basis.RANK and each.count]
    subject = min(named, key=lambda each: (-round(each.column.distinct_share), each.count), default=None)
    is_missing = any(
        each.is_equality and each.basis is Basis.NUMBER and not each.count for each in conditions
    )
    if is_missing and not (subject and _names_a_row(subject, conditions)):
        return None
    about = np.flatnonzero(subject.rows) if subject else np.arange(len(table))
    tested = [each.column for each in conditions if each.basis not in (Basis.BLANK, Basis.FLAG)]
    return Result(False, about) if all(column.filled[about].any() for column in tested) else None


def _names_a_row(subject: Condition, conditions: Sequence[Condition]) -> bool:
    """Whether the row is named by `subject`, and not by a number that the table lacks."""
    return subject.column.distinct_share > 0.9 or not any(
        each.is_equality and not each.count and each.column.is_code for each in conditions
    )


def _difference(conditions: Sequence[Condition], rows: Indexes, column: Column | None) -> Result | None:
    pair = next((clause for clause in clauses(conditions) if len(clause) == 2), None)
    if pair:
        sides = [rows[each.rows[rows]] for each in pair]
    elif column and len(rows) == 2:
        sides = [rows[:1], rows[1:]]
    else:
        return None
    if column and column.kind is Kind.DATE and any(len(side) != 1 for side in sides):
        return None
    one, other = (_total(column, side) if column else Decimal(len(side)) for side in sides)
    return None if one is None or other is None else Result(abs(one - other), rows)


def _grouped(query: Query, column: Column, rows: Indexes) -> Result | None:
    operation, _, order, key = query.head
    groups = column.groups[column.codes[rows]]
    counts = np.bincount(groups)
    present = np.flatnonzero(counts)
    if operation is Operation.DISTINCT:
        return Result(Decimal(len(present)), rows)
    scores = counts[present].astype(np.float64)
    if key:
        if np.isnan(key.values[rows]).all():
            return None
        totals = np.bincount(groups, np.nan_to_num(key.values[rows]))
        scores = totals[present].astype(np.float64).round(key.places)
    is_lowest = operation is Operation.RAREST or order is Order.LOWEST
    best = _top(present, -scores if is_lowest else scores, query.conditions)
    if not len(best) or len(best) == len(present) > 2:
        return None
    return Result([column.text(code) for code in best[:MOST_CELLS].tolist()], rows[np.isin(groups, best)])
