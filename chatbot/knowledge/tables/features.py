"""Lays out the candidate queries on one table, with their features, as the scorer's inputs.

A query is a head (what is done), a filter (up to three conditions that the question spells out) and perhaps
one implied condition. Each is made of parts, and the scorer reads each part against the question only once.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from enum import IntEnum, auto
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatbot.knowledge.lexicon import Lexicon
from chatbot.knowledge.tables.linking import find_conditions
from chatbot.knowledge.tables.profile import Profile
from chatbot.knowledge.tables.queries import (
    Basis,
    Condition,
    Head,
    Operation,
    Order,
    Query,
    Test,
    rows_meeting,
)
from chatbot.knowledge.tables.question import Question
from chatbot.knowledge.tables.table import Column, Kind
from chatbot.runtime.vectors import Floats

Inputs = dict[str, NDArray[Any]]

MOST_COLUMNS = 20
MOST_CONDITIONS = 3
_MOST_FILTERS = 400


class Role(IntEnum):
    SHOWN = 0
    GROUPED = auto()
    MEASURED = auto()
    CHANGED = auto()


# Part 0 is of kind 0, and stands for "none" wherever a part is named.
_FIRST_OPERATION = 1
_FIRST_ROLE = _FIRST_OPERATION + len(Operation)
_FIRST_ORDER = _FIRST_ROLE + len(Role)
_FIRST_CONDITION = _FIRST_ORDER + len(Order)
PART_KINDS = _FIRST_CONDITION + len(Basis) * len(Test)
_LINK_FEATURES = (
    "share", "weight", "literal", "leading", "rival", "several", "respelt", "likeness",
    "within", "near", "unit", "flipped", "ordinal",
)  # fmt: skip
PART_FEATURES = len(_LINK_FEATURES) + 4
WORD_FEATURES = 13
FILTER_FEATURES = 6
_ROLES = {
    **dict.fromkeys((Operation.LIST, Operation.TOP, Operation.NEXT, Operation.PREVIOUS), Role.SHOWN),
    **dict.fromkeys(
        (Operation.DISTINCT, Operation.COMMONEST, Operation.RAREST, Operation.TOP_TOTAL), Role.GROUPED
    ),
    **dict.fromkeys((Operation.TOTAL, Operation.AVERAGE, Operation.DIFFERENCE, Operation.AGE), Role.MEASURED),
    Operation.CHANGE: Role.CHANGED,
}


class Candidates:
    def __init__(self, lexicon: Lexicon, question: Question, profile: Profile) -> None:
        self.question, self.profile = question, profile
        matches = np.array([profile.matches(token) for token in question.lower]).transpose(1, 0, 2)
        columns = _columns_in_play(profile, matches)
        self.conditions = find_conditions(lexicon, question, profile, columns)
        self.filters = list(islice(_filters(self.conditions), _MOST_FILTERS))
        fixed = _fixed_parts(profile, columns, question.today, question.is_statement)
        self.heads = fixed.heads
        spelt = {(each.column, each.codes[0]) for each in self.conditions if len(each.codes) == 1}
        implied = {
            each: part
            for each, part in fixed.implied.items()
            if not (each.codes and (each.column, each.codes[0]) in spelt)
        }
        self.implied: list[Condition | None] = [None, *implied]
        numbers = {each: part for part, each in enumerate(self.conditions, len(fixed.parts))}
        own_parts = np.array([_condition_part(profile, each) for each in self.conditions], np.int64).reshape(
            -1, 6
        )
        own_features = np.array([self._part_features(each) for each in self.conditions], "f4").reshape(
            -1, PART_FEATURES
        )
        self.inputs: Inputs = {
            "words": np.array([word.vector for word in question.words]),
            "word_ids": np.array([word.learned_id for word in question.words]),
            "word_features": self._word_features(),
            "columns": profile.vectors,
            "column_features": profile.features,
            "title_lengths": np.array([*map(len, profile.title_words)], "f4"),
            "matches": matches,
            "values": fixed.values,
            "parts": np.concatenate([fixed.parts, own_parts]),
            "part_features": np.concatenate(
                [np.zeros((len(fixed.parts), PART_FEATURES), "f4"), own_features]
            ),
            "heads": fixed.head_parts,
            "filters": np.array(
                [[*map(numbers.get, each), 0, 0, 0][:MOST_CONDITIONS] for each in self.filters]
            ),
            "filter_features": self._filter_features(),
            "implied": np.array([0, *implied.values()]),
        }

    def query(self, head: int, chosen_filter: int, implied: int) -> Query:
        extra = self.implied[implied]
        return Query(self.heads[head], self.filters[chosen_filter] + ((extra,) if extra else ()))

    def _word_features(self) -> Floats:
        question = self.question
        features = np.zeros((len(question), WORD_FEATURES), "f4")
        features[:, :7] = [
            (
                1,
                word.rarity,
                word.weight / 2,
                at > 0 and typed[0].isupper(),
                typed[0].isdigit(),
                at == 0,
                question.is_statement,
            )
            for at, (word, typed) in enumerate(zip(question.words, question.typed, strict=True))
        ]
        for column, mentions in ((7, question.numbers), (8, question.periods)):
            for mention in mentions:
                features[mention.span.start : mention.span.stop, column] = 1
        for each in self.conditions:
            own = features[each.span.start : each.span.stop]
            if each.basis is Basis.WORDS and each.test is not Test.IS_NOT:
                own[:, 9 if "likeness" in each.features else 10 if each.test is Test.IS else 11] = 1
                own[:, 12] += each.column is self.profile.name_column and not own[0, 12]
        return features

    def _part_features(self, condition: Condition) -> list[float]:
        span = condition.span
        is_counted = condition.is_equality and condition.basis <= Basis.PERIOD
        count = condition.count if is_counted else -1
        is_inside = any(
            len(each.span) > len(span) and span[0] in each.span and span[-1] in each.span
            for each in self.conditions
            if each.test is not Test.BETWEEN
        )
        features = [condition.features.get(name, 0) for name in _LINK_FEATURES]
        return [*features, count == 0, count == 1, count == len(condition.column.codes), is_inside]

    def _filter_features(self) -> Floats:
        @lru_cache(None)
        def count(equalities: tuple[Condition, ...]) -> int:
            if len(equalities) < 2:
                return equalities[0].count if equalities else -1
            return int(np.count_nonzero(rows_meeting(self.profile.table, equalities)))

        rows = []
        for conditions in self.filters:
            equalities = tuple(
                each for each in conditions if each.is_equality and each.basis is not Basis.ROW
            )
            found, columns = count(equalities), {each.column for each in conditions}
            rows.append(
                (1, found == 0, found == 1, found > 1, len(conditions) / 2, len(conditions) - len(columns))
            )
        return np.array(rows, "f4")


def _columns_in_play(profile: Profile, matches: Floats) -> tuple[Column, ...]:
    """Of a wide table, the name column and those whose titles are most like the question's words."""
    columns = profile.table.columns
    if len(columns) <= MOST_COLUMNS:
        return tuple(columns)
    merit = matches[1:, :, 0].sum(1) + matches[1:, :, 1:4].sum(2).max(1)
    merit += [9 * (column is profile.name_column) for column in columns]
    return tuple(columns[number] for number in sorted(np.argsort(-merit)[:MOST_COLUMNS]))


def _filters(conditions: Sequence[Condition]) -> Iterator[tuple[Condition, ...]]:
    """The shortest first."""
    later = {
        one: [other for other in conditions[at + 1 :] if _go_together(one, other)]
        for at, one in enumerate(conditions)
    }
    yield ()
    yield from ((one,) for one in conditions)
    yield from ((one, other) for one in conditions for other in later[one])
    for one in conditions:
        fitting = set(later[one])
        yield from ((one, other, third) for other in later[one] for third in later[other] if third in fitting)


def _go_together(one: Condition, other: Condition) -> bool:
    gap = max(one.span.start - other.span.stop, other.span.start - one.span.stop)
    if gap < 0 or (one.basis >= Basis.ROW and other.basis >= Basis.ROW):
        return False
    # Ana Ruiz and Bo Chen do not make an Ana Chen.
    return (
        one.column is not other.column
        or max(one.basis, other.basis) >= Basis.RANK
        or (gap > 0 and (one.is_equality == other.is_equality or one.basis is Basis.WORDS))
    )


def _condition_part(profile: Profile, condition: Condition, value: int = 0) -> tuple[int, ...]:
    """Its kind, its column, the other column, its value, and where its span starts and stops."""
    kind = _FIRST_CONDITION + condition.basis * len(Test) + condition.test
    column = 0 if condition.basis in (Basis.RANK, Basis.LIMIT) else profile.places[condition.column]
    other = profile.places[condition.other] if condition.other else 0
    return kind, column, other, value, condition.span.start, condition.span.stop


def _heads(columns: Sequence[Column]) -> Iterator[Head]:
    keys = [column for column in columns if column.kind in (Kind.NUMBER, Kind.DATE, Kind.TIME)]
    orders = [(order, key) for key in keys for order in (Order.HIGHEST, Order.LOWEST)]
    yield from map(Head, (Operation.COUNT, Operation.EXISTS, Operation.COUNT_DIFFERENCE))
    yield from (Head(Operation.IS_TOP, None, *each) for each in orders)
    for column in columns:
        yield from (Head(each, column) for each in (Operation.LIST, Operation.NEXT, Operation.PREVIOUS))
        yield from (Head(Operation.TOP, column, *each) for each in orders)
        yield from (Head(Operation.TOP, column, order) for order in (Order.FIRST, Order.LAST))
        yield Head(Operation.DISTINCT, column)
        if column.distinct_share < 1:
            yield from (Head(each, column) for each in (Operation.COMMONEST, Operation.RAREST))
            if not column.kind:
                yield from (
                    Head(Operation.TOP_TOTAL, column, *each) for each in orders if each[1].kind is Kind.NUMBER
                )
    for key in keys:
        measures = (Operation.AGE,) if key.kind is Kind.DATE else (Operation.TOTAL, Operation.AVERAGE)
        yield from (Head(each, key) for each in (*measures, Operation.DIFFERENCE))


class _FixedParts:
    """The parts that do not depend on the question's words."""

    def __init__(
        self, profile: Profile, columns: tuple[Column, ...], today: date, is_statement: bool
    ) -> None:
        self.heads = (
            [Head(Operation.CHANGE, column) for column in columns] if is_statement else list(_heads(columns))
        )
        numbers = {(0, 0): 0}

        def part(kind: int, column: Column | None) -> int:
            return numbers.setdefault((kind, profile.places[column] if column else 0), len(numbers))

        self.head_parts = np.array(
            [
                (
                    part(_FIRST_OPERATION + operation, None),
                    part(_FIRST_ROLE + _ROLES[operation], column) if column else 0,
                    0 if order is None else part(_FIRST_ORDER + order, key),
                )
                for operation, column, order, key in self.heads
            ]
        )
        parts = [(kind, column, 0, 0, 0, 0) for kind, column in numbers]
        values = {"": 0}
        self.implied: dict[Condition, int] = {}
        for condition in profile.implied(today):
            if condition.column in columns:
                value = values.setdefault(
                    condition.shown if condition.basis is Basis.VALUE else "", len(values)
                )
                self.implied[condition] = len(parts)
                parts.append(_condition_part(profile, condition, value))  # type: ignore[arg-type]
        self.parts = np.array(parts, np.int64)
        self.values = np.array([*map(profile.meaning, values)])


def _fixed_parts(
    profile: Profile, columns: tuple[Column, ...], today: date, is_statement: bool
) -> _FixedParts:
    """The last ones for questions, and for statements, are kept with the table."""
    kept, key = profile.table.derived, (profile, is_statement)
    if key not in kept or kept[key][:2] != (columns, today):
        kept[key] = columns, today, _FixedParts(profile, columns, today, is_statement)
    fixed: _FixedParts = kept[key][2]
    return fixed
