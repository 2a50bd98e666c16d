"""Words a query's result as an answer, and the query itself as its working."""

from datetime import date
from decimal import Decimal

import numpy as np
from dateutil.relativedelta import relativedelta

from chatbot.answering.amounts import Amount
from chatbot.answering.phrasing import counted
from chatbot.knowledge.tables.cells import NO_YEAR, day_from
from chatbot.knowledge.tables.queries import (
    MOST_CELLS,
    Basis,
    Condition,
    Operation,
    Order,
    Query,
    Result,
    Test,
    clauses,
    units_of,
)
from chatbot.knowledge.tables.table import Column, Indexes, Kind

MOST_LISTED = 25

_TESTS = {
    Test.IS: "is",
    Test.HAS: "has",
    Test.IS_NOT: "is not",
    Test.MORE: "is more than",
    Test.LESS: "is less than",
    Test.AT_LEAST: "is at least",
    Test.AT_MOST: "is at most",
    Test.BETWEEN: "is between",
}
_TESTS_OF_TIME = _TESTS | {
    Test.MORE: "is after",
    Test.LESS: "is before",
    Test.AT_LEAST: "is not before",
    Test.AT_MOST: "is not after",
}
_OPERATIONS = {
    Operation.LIST: "{column}",
    Operation.TOP: "{column} of the {order}",
    Operation.NEXT: "{column} of the row after that",
    Operation.PREVIOUS: "{column} of the row before that",
    Operation.COUNT: "count of rows",
    Operation.DISTINCT: "count of different {column}",
    Operation.EXISTS: "any row",
    Operation.IS_TOP: "whether the {order} is",
    Operation.TOTAL: "total of {column}",
    Operation.AVERAGE: "average of {column}",
    Operation.DIFFERENCE: "difference in {column}",
    Operation.COUNT_DIFFERENCE: "difference in the count of rows",
    Operation.AGE: "years since {column}",
    Operation.COMMONEST: "{place}commonest {column}",
    Operation.RAREST: "{place}rarest {column}",
    Operation.TOP_TOTAL: "{column} with the {order}",
}


def answer_of(query: Query, result: Result, today: date) -> str | None:
    (operation, column, _, _), (value, rows) = query.head, result
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        assert column is not None
        count = len(np.unique(column.codes[rows])) if len(value) == MOST_CELLS else len(value)
        listed = ", ".join(value[:MOST_LISTED])
        return f"{listed} and {count - MOST_LISTED:,} more" if count > MOST_LISTED else listed
    if column is None or operation is Operation.DISTINCT:
        return f"{value:,}"
    if operation is Operation.AGE:
        born = day_from(float(value))
        return (
            str(relativedelta(today, born).years)
            if len(rows) == 1 and born.year > NO_YEAR and born <= today
            else None
        )
    return column.cell(int(rows[0])) if len(rows) == 1 else _amount(value, column, rows)


def _amount(value: Decimal, column: Column, rows: Indexes) -> str:
    if column.kind is Kind.DATE:
        return counted(round(value), "day")
    if column.kind is Kind.TIME:
        whole, sixtieths = divmod(round(value * 60), 3600)
        return f"{whole}:{sixtieths // 60:02}" + f":{sixtieths % 60:02}" * bool(sixtieths % 60)
    shown = value.quantize(Decimal(1).scaleb(-max(2, column.places)))
    if shown == value.quantize(rounder := Decimal(1).scaleb(-column.places)):
        shown = value.quantize(rounder)
    shown = shown if column.places <= 3 else Decimal(f"{shown.normalize():f}")
    return str(Amount(shown, min(units_of(column, rows)) if column.mixed_units else column.unit))


def working_of(query: Query, result: Result) -> str:
    """Such as "total of Amount where Category is Car: 4 rows"."""
    (operation, column, order, key), conditions = query
    place = "".join(f"{each.shown} " for each in conditions if each.basis in (Basis.RANK, Basis.LIMIT))
    ordered = ""
    if order is not None:
        is_dated = key and key.kind is Kind.DATE
        word = ("latest" if order is Order.HIGHEST else "earliest") if is_dated else order.name.lower()
        ordered = (
            f"{place}{word} {'total ' * (operation is Operation.TOP_TOTAL)}{key.title if key else 'row'}"
        )
    wording = "{order}" if operation is Operation.TOP and column is key else _OPERATIONS[operation]
    doing = wording.format(column=column and column.title, order=ordered, place=place)
    tests = " and ".join(
        " or ".join([_test(first), *(each.shown for each in others)])
        for first, *others in clauses(conditions)
    )
    found = (
        "none"
        if result.value is False and operation is Operation.EXISTS
        else counted(len(result.rows), "row")
    )
    return f"{doing}{' where ' * bool(tests)}{tests}: {found}"


def _test(condition: Condition) -> str:
    column, shown = condition.column, condition.shown
    if condition.other and condition.basis is not Basis.COLUMN:
        return f"{condition.other.title} is {shown}"
    if condition.basis is Basis.AGE:
        return f"the age by {column.title} {_TESTS[condition.test]} {shown}"
    if condition.basis is Basis.FLAG:
        return f"{column.title} is {shown}"
    test = (_TESTS_OF_TIME if column.kind in (Kind.DATE, Kind.TIME) else _TESTS)[condition.test]
    is_stretch = condition.basis is Basis.PERIOD and condition.test is Test.IS and condition.features["share"]
    return f"{column.title} {test}{' in' * bool(is_stretch)} {shown}"
