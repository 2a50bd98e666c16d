"""What is known of a table before any question: the meaning of its titles, and what can be asked of it."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property, lru_cache, partial
from itertools import permutations

import numpy as np

from chatbot.knowledge.lexicon import Lexicon
from chatbot.knowledge.tables.cells import CURRENCIES, cell_words, day_number
from chatbot.knowledge.tables.queries import Basis, Condition, Test, compared
from chatbot.knowledge.tables.table import Column, Kind, Mask, Table
from chatbot.knowledge.words import relation_words
from chatbot.runtime.vectors import Floats

MATCHES = 5
COLUMN_FEATURES = len(Kind) + 20
_SAMPLE_ROWS, _SAMPLE_CELLS = 200, 6
_MOST_IMPLIED_VALUES, _MOST_NEAR_VALUES = 5, 60
_MOST_COMPARED_COLUMNS = 4
_TITLE_SIGNS = {"#": " number ", "%": " percent "}


class Profile:
    """In its arrays row 0 stands for the table as a whole, and row n for column n - 1."""

    def __init__(self, lexicon: Lexicon, table: Table) -> None:
        self._lexicon, self.table = lexicon, table
        self.places = {column: number for number, column in enumerate(table.columns, 1)}
        titles = [table.name, *(column.title for column in table.columns)]
        self.title_words = [_title_words(title) for title in titles]
        self._flat = [word for words in self.title_words for word in words]
        self._starts = np.cumsum([0, *map(len, self.title_words[:-1])])
        known = [lexicon.word(word) for word in self._flat]
        self.title_terms = np.array([word.term for word in known])
        self.word_vectors = np.array([word.vector for word in known])
        self.matches = lru_cache(2000)(self._matches)
        self.implied = lru_cache(1)(lambda today: list(self._implied(today)))

    @cached_property
    def _sample(self) -> slice:
        return slice(None, None, 1 + len(self.table) // _SAMPLE_ROWS)

    @cached_property
    def _cells(self) -> list[list[str]]:
        """A few of each column's texts."""
        codes = (
            [c for c in range(min(each.distinct, 2 * _SAMPLE_CELLS)) if c not in each.blanks]
            for each in self.table.columns
        )
        return [
            [*map(column.text, own[:_SAMPLE_CELLS])]
            for column, own in zip(self.table.columns, codes, strict=True)
        ]

    def meaning(self, text: str) -> Floats:
        return self._lexicon.blend([self._lexicon.word(word) for word in cell_words(text[:60])[:4]])

    @cached_property
    def vectors(self) -> Floats:
        """[columns + 1, 2, width]: the meaning of the title, and of what stands under it."""
        titles = [self._lexicon.blend([*map(self._lexicon.word, words)]) for words in self.title_words]
        below = [titles[1:]] + [
            [self.meaning(text) for text in texts if not column.kind]
            for column, texts in zip(self.table.columns, self._cells, strict=True)
        ]
        sums = np.array([sum(vectors, self._lexicon.nothing) for vectors in below])
        sums /= np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9
        return np.stack([np.array(titles), sums], axis=1)

    def _matches(self, token: str) -> Floats:
        """[columns + 1, MATCHES]: how the token resembles each title, and each column's cells."""
        word = self._lexicon.word(token)
        per_word = np.array(
            [
                self.title_terms == word.term,
                [_abbreviates(each, token) or _abbreviates(token, each) for each in self._flat],
                self.word_vectors @ word.vector,
            ],
            "f4",
        )
        return np.hstack([np.maximum.reduceat(per_word, self._starts, axis=1).T, self.vectors @ word.vector])

    @cached_property
    def name_column(self) -> Column | None:
        """The column that most looks as if it named the rows. The network takes it as a hint."""

        def merit(number: int) -> float:
            column, texts = self.table.columns[number], self._cells[number]
            has_code = _share([any(map(str.isdigit, text)) or "@" in text for text in texts])
            place = self.table.shown.index(number)
            return column.distinct_share * self._filled_share(column) - 0.6 * has_code - 0.08 * place

        worded = [number for number in self.table.shown if not self.table.columns[number].kind]
        return self.table.columns[max(worded, key=merit)] if worded else None

    def _filled_share(self, column: Column) -> float:
        return int(np.count_nonzero(column.filled)) / len(self.table)

    @cached_property
    def features(self) -> Floats:
        rows = [[0.0] * COLUMN_FEATURES]
        for number, (column, texts) in enumerate(zip(self.table.columns, self._cells, strict=True)):
            values = [value for value in column.values[self._sample].tolist() if not math.isnan(value)] or [
                0.0
            ]
            is_number = column.kind is Kind.NUMBER
            place = self.table.shown.index(number) if number in self.table.shown else -1
            rows.append(
                [
                    *(column.kind is kind for kind in Kind),
                    column.distinct_share,
                    column.distinct_share == 1,
                    min(column.distinct - len(column.blanks), 12) / 12,
                    self._filled_share(column),
                    place == 0,
                    1 / (1 + max(place, 0)),
                    column is self.name_column,
                    column.is_name_part,
                    is_number and (column.unit[-1:] in set(CURRENCIES) or column.unit.isupper()),
                    column.unit == "%",
                    is_number and not column.places,
                    is_number and _share([value < 0 for value in values]),
                    is_number and min(values) >= 1500 and max(values) <= 2100 and not column.unit,
                    is_number and min(math.log10(1 + abs(values[len(values) // 2])), 6) / 4,
                    len(values) > 2 and values == sorted(values),
                    len(values) > 2 and values == sorted(values, reverse=True),
                    _share([any(map(str.isdigit, text)) for text in texts]),
                    _share([min(text.count(" "), 4) / 2 for text in texts]),
                    _share([text.istitle() for text in texts]),
                    _share(["," in text or ";" in text for text in texts if not column.kind]),
                ]
            )
        return np.array(rows, "f4")

    @cached_property
    def categories(self) -> tuple[list[tuple[Column, int, str]], Floats]:
        """The short texts that recur, which a question may give in other words, and their meanings."""
        found = [
            (column, code, text.lower())
            for column in self.table.columns
            if not column.kind and column.distinct <= _MOST_NEAR_VALUES and not column.is_name_part
            if column.distinct_share < 0.8 or self._filled_share(column) < 0.6
            for code in range(column.distinct)
            if code not in column.blanks and (text := column.text(code)).count(" ") < 3
        ]
        meanings = [self.meaning(text) for _, _, text in found]
        return found, np.array(meanings, "f4").reshape(len(found), len(self._lexicon.nothing))

    def _implied(self, today: date) -> Iterator[Condition]:
        for column in self.table.columns:
            if column.kind is Kind.FLAG:
                for shown, test in (("yes", Test.IS), ("no", Test.IS_NOT)):
                    yield Condition(
                        column, Basis.FLAG, test, shown, partial(_ticked, column, test is Test.IS)
                    )
                if not (column.values == 0).any():
                    continue
                if column.blanks:
                    yield Condition(column, Basis.VALUE, Test.IS, "no", partial(np.equal, column.values, 0))
            if column.blanks and not column.is_name_part:
                yield Condition(column, Basis.BLANK, Test.IS, "blank", partial(np.logical_not, column.filled))
                yield Condition(column, Basis.BLANK, Test.IS_NOT, "blank", column.filled.copy)
            if column.kind is Kind.TEXT:
                yield from _implied_values(column)
            elif column.kind is Kind.DATE:
                for test in (Test.LESS, Test.AT_LEAST):
                    select = partial(compared, column.values, test, day_number(today), day_number(today))
                    yield Condition(column, Basis.TODAY, test, "today", select)
            elif column.kind is Kind.NUMBER and column.bounds[0] <= 0:
                for test in (Test.LESS if column.bounds[0] < 0 else Test.IS, Test.MORE):
                    yield Condition(
                        column, Basis.ZERO, test, "0", partial(compared, column.values, test, 0, 0)
                    )
        yield from self._column_comparisons()

    def _column_comparisons(self) -> Iterator[Condition]:
        numbers = [column for column in self.table.columns if column.kind is Kind.NUMBER]
        pairs = [
            (column, other)
            for column, other in permutations(numbers[: 2 * _MOST_COMPARED_COLUMNS], 2)
            if column.unit == other.unit
            if max(column.bounds[0], other.bounds[0]) <= min(column.bounds[1], other.bounds[1])
        ]
        pairs.sort(
            key=lambda pair: (
                abs(self.places[pair[0]] - self.places[pair[1]]) + abs(pair[0].places - pair[1].places)
            )
        )
        for column, other in pairs[: 2 * _MOST_COMPARED_COLUMNS]:
            select = partial(compared, column.values, Test.LESS, other.values, other.values)
            yield Condition(column, Basis.COLUMN, Test.LESS, other.title, select, other=other)


def _implied_values(column: Column) -> Iterator[Condition]:
    if column.distinct > 3 * _MOST_IMPLIED_VALUES or column.is_name_part:
        return
    groups = [code for code in dict.fromkeys(column.groups.tolist()) if code not in column.blanks]
    if len(groups) <= _MOST_IMPLIED_VALUES and (column.distinct_share < 1 or len(column.codes) <= 3):
        for group in groups:
            codes = np.flatnonzero(column.groups == group).tolist()
            for test in (Test.IS, Test.IS_NOT) if len(groups) + len(column.blanks) > 2 else (Test.IS,):
                select = partial(with_texts, column, codes, test)
                yield Condition(column, Basis.VALUE, test, column.text(group), select, codes=codes)


def with_texts(column: Column, codes: Sequence[int], test: Test) -> Mask:
    return ~column.rows_with(codes) if test is Test.IS_NOT else column.rows_with(codes)


def _ticked(column: Column, wanted: bool) -> Mask:
    ticked: Mask = column.values == 1
    return ticked if wanted else ~ticked


def _title_words(title: str) -> list[str]:
    for sign, word in _TITLE_SIGNS.items():
        title = title.replace(sign, word)
    return relation_words(re.sub(r"(?<=[^\W\d])(?=\d)|^/", " ", title)) or ["column"]


@lru_cache(1 << 16)
def _abbreviates(short: str, word: str) -> bool:
    """Loc and location; Qty and quantity."""
    if not 2 < len(short) < len(word) or short[0] != word[0]:
        return False
    letters = iter(word)
    has_few_vowels = sum(map(short[1:].count, "aeiou")) < 2 and len(short) < 5 and short[-1] not in "aeiou"
    return word.startswith(short) or (has_few_vowels and all(letter in letters for letter in short))


def _share(flags: Sequence[float]) -> float:
    return sum(flags) / max(1, len(flags))
