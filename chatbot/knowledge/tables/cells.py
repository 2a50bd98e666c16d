"""Reads a cell as a number, a date, a time or a tick, and cuts it into words."""

import re
from datetime import date
from typing import Literal

from chatbot.text.words import unaccented

DateOrder = Literal["day-first", "month-first"]

BLANKS = frozenset({"", "-", "--", "–", "—", "?", "n/a", "N/A", "#N/A", "NULL", "null", "NaN"})
FLAGS = {
    **dict.fromkeys(("yes", "y", "true", "x", "✓", "✔", "✅", "☑"), 1.0),
    **dict.fromkeys(("no", "n", "false", "✗", "✘", "❌", "☐"), 0.0),
}
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
MONTH_NUMBERS = {"sept": 9} | {
    name[:length].lower(): number for number, name in enumerate(MONTHS, 1) for length in (3, 9)
}
# A date with no year is put in a leap year, so that 29 February has a place.
NO_YEAR = 4
CURRENCIES = "£$€¥₹₩₦₱₺₪₫฿₽"

# A sign that ends a word is part of it: O- is not O, nor is C++ C. Tables on disk hold these words' hashes.
WORD = r"\d+(?:\.\d+)?|[^\W\d_]+(?:[+#]+(?!\w)|-(?![\w-]))?"
_WORD = re.compile(WORD)
_NUMBER = re.compile(
    rf"""(?P<open>\()?(?P<sign>[-−–+])?\ ?
    (?P<before>[A-Z]{{0,2}}[{CURRENCIES}]
      |(?:USD|EUR|GBP|CHF|AUD|CAD|NZD|INR|SEK|NOK|DKK|Rs\.?|kr\.?|R(?=\ )))?\ ?
    (?P<inner>[-−–])?
    (?P<digits>\d+(?:[.,]\d+|[\ ’']\d{{3}})*|\.\d+)
    (?P<after>\ ?[{CURRENCIES}%]|\ ?°[CF]?|\ [^\W\d]{{1,10}}[²³.]?(?:/\w{{1,5}})?|[a-z]{{1,4}}|K|[KMGT]B|L)?
    (?P<trailing>-)?(?(open)\))""",
    re.VERBOSE,
)
_WITH_POINT = re.compile(r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d{1,3}(?:[ ’']\d{3})+|\d*)(?:\.\d+)?")
SWAPPED_MARKS = str.maketrans(".,", ",.")
_UNGROUPED = str.maketrans("", "", ", ’'")
_NARROWED = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x202F: 0x20, 0x2009: 0x20}
_EXPONENT = re.compile(r"-?\d(?:\.\d+)?[eE](?:-0?\d|\+0?\d|\+1[0-4])")
_MOST_PLACES = 9
_SCALES = {"k": 1e3, "K": 1e3, "million": 1e6, "bn": 1e9, "billion": 1e9}
_MOST_DIGITS = 15
_CLOCK = r"(\d{1,3})(?::(\d\d(?:\.\d+)?))?(?::(\d\d(?:\.\d+)?))? ?(?i:([ap])\.?m\.?)?"
_TIME = re.compile(_CLOCK)
_DATE = re.compile(
    r"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"(\d{1,4}|[A-Za-z]{3,9})(?:st|nd|rd|th)?(?: of |[-/., ]{1,2})(\d{1,4}|[A-Za-z]{3,9})(?:st|nd|rd|th)?"
    r"(?:[-/., ]{1,2}(\d{4}|\d\d?)(?![\d:]))?(?:(?:T|,? )(\d\d?:\d\d.{0,20}))?"
)
_EPOCH = date(1970, 1, 1).toordinal()
# A year of two digits is before this one.
_LAST_SHORT_YEAR = 2045


def cell_words(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def folded(text: str) -> str:
    return unaccented(text.casefold()).replace("−", "-")


def number_of(text: str, decimal_comma: bool = False) -> tuple[float, str, int] | None:
    """The value, the unit and the number of decimal places."""
    text = text if text.isascii() else text.translate(_NARROWED)
    if not (found := _NUMBER.fullmatch(text)):
        return (float(text), "", _MOST_PLACES) if _EXPONENT.fullmatch(text) else None
    opened, sign, before, inner, digits, after, trailing = found.groups()
    if decimal_comma:
        digits = digits.translate(SWAPPED_MARKS)
    if not _WITH_POINT.fullmatch(digits):
        return None
    whole, _, fraction = (digits := digits.translate(_UNGROUPED)).partition(".")
    # Telephone and card numbers are names, not quantities.
    if len(whole) > _MOST_DIGITS or (whole[:1] == "0" and len(whole) > 1) or (sign == "+" and len(whole) > 9):
        return None
    value, after = float(digits), (after or "").strip()
    if after in _SCALES:
        value, after, fraction = value * _SCALES[after], "", ""
    elif after in ("st", "nd", "rd", "th"):
        after = ""
    elif after.lower() in MONTH_NUMBERS:
        return None
    is_negative = opened or inner or trailing or sign not in (None, "+")
    return -value if is_negative else value, before or after, len(fraction)


def time_of(text: str) -> float | None:
    """In sixtieths of the first figure: minutes for 14:30, and seconds for a song of 3:45."""
    found = _TIME.fullmatch(text)
    if not found or not (found[2] or found[4]):
        return None
    hours = int(found[1]) % 12 + 12 * (found[4].lower() == "p") if found[4] else int(found[1])
    return 60 * hours + float(found[2] or 0) + float(found[3] or 0) / 60


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH


def day_from(number: float) -> date:
    return date.fromordinal(int(number // 1) + _EPOCH)


def date_of(text: str, order: DateOrder) -> float | None:
    """In days since 1970. `order` matters only where day and month are both in digits, before the year."""
    if not (found := _DATE.fullmatch(text)):
        return None
    first, second, third, clock = found.groups()
    if first.isdigit() and second.isdigit():
        if len(first) == 4 and (third or "-" in text):
            year, month, day = first, second, third or "1"
        elif third and len(third) > 1:
            day, month, year = (first, second, third) if order == "day-first" else (second, first, third)
        else:
            return None
    else:
        day, name = (first, second) if first.isdigit() else (second, first)
        month, year = str(MONTH_NUMBERS.get(name.lower(), 0)), third
        if len(day) == 4:
            day, year = third or "1", day
    try:
        full_year = int(year) if year else NO_YEAR
        if year and len(year) <= 2:
            full_year += 2000 if full_year + 2000 <= _LAST_SHORT_YEAR else 1900
        whole_days = day_number(date(full_year, int(month), int(day)))
    except ValueError:
        return None
    minutes = time_of(next(_TIME.finditer(clock))[0].strip()) if clock else None
    return whole_days + min(minutes or 0, 1439.99) / 1440
