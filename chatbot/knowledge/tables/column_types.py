"""Tells from its texts what kind a column is, and gives each text its value."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np

from chatbot.answering.amounts import Amount, in_like_units
from chatbot.knowledge.tables.cells import BLANKS, FLAGS, DateOrder, date_of, number_of, time_of
from chatbot.knowledge.tables.table import Kind, Values

_SAMPLE = 200
# A few remarks, such as "TBC", leave a column its kind.
_LEAST_SHARE = 0.66
_MOST_UNITS = 4
_COMMA_DECIMAL = re.compile(r"\D{0,5}\d[\d. ]*,(\d\d?|\d{4,})\D{0,8}|\D{0,5}\d{1,3}(\.\d{3}){2,}\D{0,8}")
_POINT_DECIMAL = re.compile(r"\D{0,5}\d[\d, ]*\.(\d\d?|\d{4,})\D{0,8}|\D{0,5}\d{1,3}(,\d{3}){2,}\D{0,8}")
_DAY_AND_MONTH = re.compile(r"^(\d\d?)[-/. ](\d\d?)[-/. ]\d\d", re.MULTILINE)
_PLAIN_NUMBERS = re.compile(r"(?:(?:-?(?:[1-9]\d{0,14}+|0)(?:\.\d++)?+)?+\n)*+")
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")


@dataclass
class Typed:
    """`values` has one entry for each text; `settings` are fields of `Column`."""

    kind: Kind
    values: Values
    settings: dict[str, Any] = field(default_factory=dict)


def sample_of(texts: Sequence[str]) -> list[str]:
    return [text for text in texts[:: 1 + len(texts) // _SAMPLE] if text not in BLANKS]


def has_decimal_comma(texts: Sequence[str]) -> bool | None:
    """None where nothing shows it, as with 1,200."""
    commas, points = (sum(map(bool, map(each.fullmatch, texts))) for each in (_COMMA_DECIMAL, _POINT_DECIMAL))
    return commas > points if commas or points else None


def date_order(texts: Sequence[str]) -> DateOrder | None:
    """None where no date shows it."""
    if not _DAY_AND_MONTH.search("\n".join(sample_of(texts))):
        return None
    pairs = set(_DAY_AND_MONTH.findall("\n".join(texts)))
    days_first, months_first = (any(int(pair[at]) > 12 for pair in pairs) for at in (0, 1))
    return None if days_first == months_first else "day-first" if days_first else "month-first"


def typed(texts: Sequence[str], decimal_comma: bool, order: DateOrder | None) -> Typed:
    """`decimal_comma` and `order` hold where the column's own texts do not show otherwise."""
    sample = sample_of(texts)

    def mostly(values: Sequence[object]) -> bool:
        return sum(value is not None for value in values) >= _LEAST_SHARE * len(sample)

    if sample and all(text.lower() in FLAGS for text in sample):
        return Typed(Kind.FLAG, _floats([FLAGS.get(text.lower()) for text in texts]))
    if any(any(map(str.isdigit, text)) for text in sample[:20]):
        if mostly([date_of(text, "day-first") or date_of(text, "month-first") for text in sample]):
            return _dates(texts, date_order(texts) or order)
        if mostly([time_of(text) for text in sample]):
            return Typed(Kind.TIME, _floats([time_of(text) for text in texts]))
        if (own := has_decimal_comma(sample)) is not None:
            decimal_comma = own
        numbers = [number_of(text, decimal_comma) for text in sample]
        units = Counter(number[1] for number in numbers if number)
        # "12 Elm" and "3 Oak" are addresses.
        if mostly(numbers) and len(units) <= min(_MOST_UNITS, 1 + units.total() // 2):
            return _numbers(texts, decimal_comma, units.most_common(1)[0][0])
    return Typed(Kind.TEXT, np.empty(0))


def _floats(values: Sequence[float | None]) -> Values:
    return np.array(values, np.float64)


def _dates(texts: Sequence[str], order: DateOrder | None) -> Typed:
    values = _floats([date_of(text, order or "day-first") for text in texts])
    unsure = not order and any(int(a) != int(b) for a, b in _DAY_AND_MONTH.findall("\n".join(texts)))
    if unsure:
        values = np.fmin(values, _floats([date_of(text, "month-first") for text in texts]))
    return Typed(Kind.DATE, values, {"order": order or "day-first", "unsure": unsure})


def _numbers(texts: Sequence[str], decimal_comma: bool, unit: str) -> Typed:
    settings: dict[str, Any] = {"decimal_comma": decimal_comma, "unit": unit}
    # Most long columns are plain but for their unit, and are read ten times as fast as a whole.
    bare = "\n".join([*texts, ""]).replace(unit, "")
    if not decimal_comma and _PLAIN_NUMBERS.fullmatch(bare := _THOUSANDS.sub("", bare)):
        values = np.array([float(text) if text else np.nan for text in bare.split("\n")[:-1]])
        places = next(n for n in range(16) if not re.search(rf"\.\d{{{n + 1}}}", bare) or n == 15)
        return Typed(Kind.NUMBER, values, settings | {"places": places})
    numbers = [number_of(text, decimal_comma) for text in texts]
    values = _floats([number and number[0] for number in numbers])
    places = max(number[2] for number in numbers if number)
    units = {number[1] for number in numbers if number} - {""}
    if len({each.lower().rstrip("s.") for each in units}) > 1:
        alike = in_like_units([Amount(Decimal(repr(number[0])), number[1]) for number in numbers if number])
        if len({amount.unit for amount in alike}) == 1:
            values[~np.isnan(values)] = [float(amount.value) for amount in alike]
            units, places = {alike[0].unit}, places + 3
        else:
            settings["mixed_units"] = True
    settings["unit"] = max(sorted(units), key=len, default="")
    return Typed(Kind.NUMBER, values, settings | {"places": places})
