"""Proposes the conditions that a question's words could put on a table. The network chooses among them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import pairwise
from os.path import commonprefix

import numpy as np
from dateutil.relativedelta import relativedelta

from chatbot.knowledge.lexicon import Lexicon
from chatbot.knowledge.tables.cells import NO_YEAR, cell_words, day_from, day_number
from chatbot.knowledge.tables.profile import Profile, with_texts
from chatbot.knowledge.tables.queries import Basis, Condition, Test, compared
from chatbot.knowledge.tables.question import Days, Number, Question
from chatbot.knowledge.tables.table import Column, Indexes, Kind, Mask, Table, cell_numbers
from chatbot.text.words import informative

_COMPARISONS = (Test.IS, Test.MORE, Test.LESS, Test.AT_LEAST, Test.AT_MOST)
_MOST_LINKS, _MOST_READ_CELLS, _MOST_NAMED_ROWS, _MOST_NUMBERS = 10, 40, 2, 3
_SHORTEST_RESPELT = 6
_NEAR_ENOUGH = 0.55
_LAST_RANK, _OLDEST = 10, 110
_END_OF_DAY = 1 - 1e-6


def find_conditions(
    lexicon: Lexicon, question: Question, profile: Profile, columns: Sequence[Column] | None = None
) -> list[Condition]:
    """`columns` are those that numbers, dates and named rows are tried on; by default all."""
    table = profile.table
    columns = table.columns if columns is None else columns
    links = word_links(lexicon, question, table)
    links += _near_links(question, profile, links)
    found = [*links, *map(_negated, links)]
    for column in columns:
        if column.kind in (Kind.NUMBER, Kind.TIME):
            found += _number_conditions(question, column)
        elif column.kind is Kind.DATE:
            found += _date_conditions(question, column)
    if not question.is_statement:
        named = [link for link in links if link.count == 1 and link.column.distinct_share > 0.7]
        for link in named[:_MOST_NAMED_ROWS]:
            found += _row_conditions(lexicon, table, link, columns)
        found += _places(question, table)
    return found


def word_links(lexicon: Lexicon, question: Question, table: Table) -> list[Condition]:
    """The longest runs of words that a column's cells hold, and shorter ones that are a whole cell."""
    held = table.cells_holding(question.terms)
    terms, respelt = list(question.terms), set()
    for at, (token, word) in enumerate(zip(question.lower, question.words, strict=True)):
        may_be_misspelt = word.rarity == 1 and len(token) >= _SHORTEST_RESPELT and token.isalpha()
        if may_be_misspelt and not len(held[at]) and (term := table.first_held(lexicon.respelt(token))):
            terms[at], held[at] = term, table.cells_holding([term])[0]
            respelt.add(at)
    cells = [cell_numbers(entries) if len(entries) else None for entries in held]
    runs: dict[tuple[int, range], Indexes] = {}
    for start, common in enumerate(cells):
        stop = start + 1
        while common is not None and len(common):
            cuts = common.searchsorted(table.first_cells).tolist()
            for number, (first, last) in enumerate(pairwise(cuts)):
                if first < last:
                    runs[number, range(start, stop)] = common[first:last] - table.first_cells[number]
            stop += stop < len(cells) and question.lower[stop] in (",", "&", "%")
            stop += stop < len(cells) - 1 and question.lower[stop] == "and" and cells[stop] is None
            following = cells[stop] if stop < len(cells) else None
            common, stop = None if following is None else _shared(common, following), stop + 1
    links: list[Condition] = []
    for (number, span), codes in sorted(runs.items(), key=lambda run: -len(run[0][1])):
        column = table.columns[number]
        said = [at for at in span if cells[at] is not None]
        is_inside = any(
            each.column is column and span[0] in each.span and span[-1] in each.span for each in links
        )
        for link in _links(lexicon, question, column, span, [terms[at] for at in said], codes):
            if link.test is Test.IS or not is_inside:
                link.features["respelt"] = not respelt.isdisjoint(span)
                links.append(link)
    links.sort(key=lambda link: -link.features["share"] - link.features["weight"])
    return links[:_MOST_LINKS]


def _shared(one: Indexes, other: Indexes) -> Indexes:
    few, many = (one, other) if len(one) <= len(other) else (other, one)
    shared: Indexes = few[many.take(many.searchsorted(few), mode="clip") == few]
    return shared


def _links(
    lexicon: Lexicon, question: Question, column: Column, span: range, terms: list[int], codes: Indexes
) -> Iterator[Condition]:
    """Whole cells that are the words, and cells that only hold them."""
    is_few = len(codes) <= _MOST_READ_CELLS
    read = codes if is_few else column.shortest(codes, _MOST_READ_CELLS)
    words = {code: cell_words(column.text(code)[:400]) for code in read.tolist()}
    own = {code: [lexicon.word(word).term for word in each] for code, each in words.items()}
    typed = [question.lower[at] for at in span if question.lower[at] not in (",", "&", "%")]
    holding = [code for code in own if set(terms) <= set(own[code])] if is_few else codes.tolist()
    literal = [code for code in words if set(typed) <= set(words[code])]
    # William and Williams share a stem.
    if is_few and literal and column.distinct_share > 0.7:
        holding = literal
    kept = [code for code in own if code in holding] if is_few else list(own)
    whole = [code for code in kept if own[code] == terms] or [
        code for code in kept if sorted(own[code]) == sorted(terms)
    ]
    if not kept:
        return
    features = {
        "weight": min(sum(question.words[at].weight for at in span), 6) / 3,
        "literal": bool(literal),
        "leading": any(own[code][0] == terms[0] for code in kept),
    }
    if whole:
        select = partial(with_texts, column, whole, Test.IS)
        yield Condition(
            column,
            Basis.WORDS,
            Test.IS,
            column.text(whole[0]),
            select,
            span,
            whole,
            features=features | {"share": 1},
        )
    has_loose_end = (
        not informative(typed[-1:])
        and len(typed) > 1
        and not all(terms[-1] == own[code][-1] for code in kept)
    )
    if len(holding) > len(whole) and informative(typed) and not has_loose_end:
        features |= {
            "share": len(terms) / min(len(own[code]) for code in kept) - 0.01,
            "rival": bool(whole),
            "several": len(holding) > 1,
        }
        shown = column.text(holding[0]) if len(holding) == 1 else question.text_of(span)
        yield Condition(
            column,
            Basis.WORDS,
            Test.HAS,
            shown,
            partial(with_texts, column, holding, Test.HAS),
            span,
            holding,
            features=features,
        )


def _near_links(question: Question, profile: Profile, links: Sequence[Condition]) -> list[Condition]:
    """Categories in other words: "Italian" for Italy, "veggie" for Vegetarian."""
    categories, meanings = profile.categories
    linked = {at for link in links for at in link.span if link.test is Test.IS}
    found = []
    for at, (token, word) in enumerate(zip(question.lower, question.words, strict=True)):
        if categories and at not in linked and len(token) > 2 and token.isalpha() and informative([token]):
            likeness = meanings @ word.vector
            column, code, text = categories[best := int(likeness.argmax())]
            shared = len(commonprefix([text, token]))
            is_known = any(link.column is column and code in link.codes for link in links)
            if likeness[best] + 0.2 * (shared >= 3) >= _NEAR_ENOUGH and not is_known:
                codes = np.flatnonzero(column.groups == column.groups[code]).tolist()
                features = {
                    "likeness": float(likeness[best]),
                    "leading": min(shared, 4) / 4,
                    "weight": word.weight / 3,
                }
                select = partial(with_texts, column, codes, Test.IS)
                found.append(
                    Condition(
                        column,
                        Basis.WORDS,
                        Test.IS,
                        column.text(code),
                        select,
                        range(at, at + 1),
                        codes,
                        features=features,
                    )
                )
    return sorted(found, key=lambda link: -link.features["likeness"])[:2]


def _negated(link: Condition) -> Condition:
    return replace(link, test=Test.IS_NOT, select=lambda: ~link.rows)


def _number_conditions(question: Question, column: Column) -> Iterator[Condition]:
    numbers = [each for each in question.numbers if each.is_time == (column.kind is Kind.TIME)][
        :_MOST_NUMBERS
    ]
    low, high = column.bounds
    reach = 3 * max(abs(low), abs(high), 3)

    def condition(test: Test, first: Number, last: Number, sign: int) -> Condition:
        ends = sorted((sign * first.value, sign * last.value))
        texts = dict.fromkeys(("-" * (sign < 0) + each.text) for each in (first, last))
        features = {
            "within": low <= ends[0] <= high,
            "near": low / 3 <= ends[0] or low <= 0,
            "unit": (first.unit == column.unit) - 0.5 if first.unit else 0,
            "flipped": sign < 0,
            "ordinal": first.is_ordinal,
        }
        select = partial(compared, column.values, test, *ends)
        span = range(first.span.start, last.span.stop)
        return Condition(
            column,
            Basis.NUMBER,
            test,
            " and ".join(texts),
            select,
            span,
            number=sign * first.value,
            features=features,
        )

    # A bank statement shows spending as negative, and a question does not.
    for sign in (1, -1) if column.is_mostly_negative else (1,):
        for number in numbers:
            if sign > 0 or number.value > 0:
                is_plausible = abs(number.value) <= reach and not question.is_statement
                tests = (
                    _COMPARISONS
                    if is_plausible
                    else (Test.IS,)
                    if question.is_statement
                    else _COMPARISONS[:3]
                )
                yield from (condition(test, number, number, sign) for test in tests)
        for first, last in pairwise(numbers):
            if 0 <= last.span.start - first.span.stop <= 2:
                yield condition(Test.BETWEEN, first, last, sign)


def _date_conditions(question: Question, column: Column) -> Iterator[Condition]:
    periods = [days.as_written_in(column.order) for days in question.periods[:_MOST_NUMBERS]]
    low, high = column.bounds

    def condition(test: Test, start: Days, end: Days) -> Condition:
        first, last = _in_column_years(start, column)[0], _in_column_years(end, column)[1]
        select = partial(compared, column.values, test, first, last + _END_OF_DAY)
        shown = " and ".join(dict.fromkeys((start.text, end.text)))
        if start.first.year == NO_YEAR and test is Test.IS:
            select = partial(_in_any_year, column, start)
        elif start.first.year == NO_YEAR < day_from(first).year and end.first.year == NO_YEAR:
            shown += f" {day_from(last).year}"
        features = {"within": first <= high and last >= low, "share": min(last - first, 400) / 400}
        return Condition(
            column,
            Basis.PERIOD,
            test,
            shown,
            select,
            range(start.span.start, end.span.stop),
            features=features,
        )

    for days in periods:
        yield from (
            condition(test, days, days)
            for test in (_COMPARISONS[:1] if question.is_statement else _COMPARISONS)
        )
    for start, end in pairwise(periods):
        if end.span.start - start.span.stop <= 1:
            yield condition(Test.BETWEEN, start, end)
    for number in question.numbers[:_MOST_NUMBERS]:
        if (
            not (number.unit or number.is_ordinal or number.is_time)
            and 0 < number.value < _OLDEST
            and number.value % 1 == 0
        ):
            born = [_years_before(question.today, int(number.value) + extra) for extra in (1, 0)]
            if low < born[1] and day_from(low).year > NO_YEAR:
                for test in _COMPARISONS:
                    select = partial(compared, -column.values, test, -born[1], -born[0] - 1)
                    yield Condition(
                        column, Basis.AGE, test, number.text, select, number.span, number=number.value
                    )


def _years_before(today: date, years: int) -> int:
    return day_number(date(today.year - years, today.month, min(today.day, 28 if today.month == 2 else 31)))


def _in_column_years(days: Days, column: Column) -> tuple[int, int]:
    """A period with no year takes the column's last in which it has begun. A column may have no years."""
    earliest, latest = map(day_from, column.bounds)
    year = days.first.year
    if latest.year == NO_YEAR or year == NO_YEAR:
        has_begun = (days.first.month, days.first.day) <= (latest.month, latest.day)
        year = latest.year - (not has_begun and earliest.year < latest.year)
    shift = year - days.first.year
    return day_number(days.first + relativedelta(years=shift)), day_number(
        days.last + relativedelta(years=shift)
    )


def _in_any_year(column: Column, days: Days) -> Mask:
    rows = np.zeros(len(column.values), bool)
    for year in range(day_from(column.bounds[0]).year, day_from(column.bounds[1]).year + 1):
        first, last = (day_number(day + relativedelta(year=year)) for day in (days.first, days.last))
        rows |= compared(column.values, Test.IS, first, last + _END_OF_DAY)
    return rows


def _row_conditions(
    lexicon: Lexicon, table: Table, link: Condition, columns: Sequence[Column]
) -> Iterator[Condition]:
    """What a named row's own cells can stand for."""
    row = int(link.rows.argmax())
    base = partial(Condition, span=link.span, through=(row,), features=link.features)
    for column in columns:
        if column is link.column or not column.filled[row] or column.is_name_part:
            continue
        shown = f"{link.shown}'s {column.cell(row)}"
        if column.kind in (Kind.NUMBER, Kind.DATE, Kind.TIME):
            for test in (Test.MORE, Test.LESS):
                value = column.values[row]
                yield base(
                    column, Basis.ROW, test, shown, partial(compared, column.values, test, value, value)
                )
        if column.distinct_share < 1 and column.kind is not Kind.FLAG:
            yield base(column, Basis.ROW, Test.IS, shown, partial(_alike, column, row))
        through: tuple[int, ...] = (row,)
        for basis in (Basis.LINK, Basis.SECOND_LINK) if not column.kind else ():
            name = column.cell(through[-1])
            code = table.code_of(link.column, name) if column.filled[through[-1]] else None
            if code is None:
                break
            onward = base(
                column,
                basis,
                Test.IS,
                name,
                partial(link.column.rows_with, [code]),
                through=through,
                other=link.column,
            )
            yield onward
            through += (int(onward.rows.argmax()),)


def _alike(column: Column, row: int) -> Mask:
    rows = column.rows_with([int(column.codes[row])])
    rows[row] = False
    return rows


def _places(question: Question, table: Table) -> Iterator[Condition]:
    for number in question.numbers[:_MOST_NUMBERS]:
        if number.value in range(2, _LAST_RANK + 1) and not (number.unit or number.is_time):
            basis = Basis.RANK if number.is_ordinal else Basis.LIMIT
            yield Condition(
                table.columns[0],
                basis,
                Test.IS,
                number.text,
                lambda: np.ones(len(table), bool),
                number.span,
                number=number.value,
            )
