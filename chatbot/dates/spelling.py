"""One spelling for the many ways in which people type a date."""

import re
from functools import lru_cache

from chatbot.dates.periods import MONTHS, WEEKDAYS
from chatbot.text.numbers import with_digits

_MONTHS, _WEEKDAYS = ([name[:3].lower() for name in names] for names in (MONTHS, WEEKDAYS))
MONTH, WEEKDAY = (f"(?:{'|'.join(names)})" for names in (_MONTHS, _WEEKDAYS))
UNIT = "(?:day|night|week(?:end)?|fortnight|month|year)"

_SPELLINGS = {
    "": r"the|o'clock|about|around|roughly|early|late|mid-?|just",
    "today": r"tonight|tonite|tday|tdy|2day|2nite|this (?:morning|morn|afternoon|arvo|evening|eve|am|pm)",
    "tomorrow": r"tomm?orr?ow|tmrw?|tmw|tomo[rz]?|tomoro|2morr?ow?|tmoro?",
    "yesterday": r"yday|yest|ystd?y|last (?:night|nite|evening)",
    "christmas": r"xmas",
    "new year eve": r"nye",
    "new year": r"new years",
    "valentine": r"valentines",
    "last": r"past|previous|this last",
    "next": r"nxt",
    "this": r"(?:this )?coming(?! up)",
    "2": r"(?:a )?couple(?: of)?",
    "few": r"a few|several",
    "weekend": r"weekends|wke?nd|w/e",
    "week": r"weeks|wks?",
    "month": r"months|mos|mths?",
    "year": r"years|yrs?",
    "day": r"days",
    "night": r"nights",
    "mon": r"mons|mondays?",
    "fri": r"fris|fridays?",
    "sat": r"sats|saturdays?",
    "sun": r"suns|sundays?",
    "tue": r"tues|tuesdays?",
    "wed": r"weds|wednesdays?",
    "thu": r"thurs?|thursdays?",
    "sep": r"sept|september",
}
_SPELLINGS |= {
    name[:3].lower(): f"{name.lower()}s?" for name in MONTHS + WEEKDAYS if name[:3].lower() not in _SPELLINGS
}
_VARIANT = re.compile(rf"\b(?:{'|'.join(f'({each})' for each in _SPELLINGS.values())})(?!\w)")
_STANDARD = [*_SPELLINGS]


def month_number(name: str) -> int:
    return _MONTHS.index(name) + 1


def weekday_number(name: str) -> int:
    return _WEEKDAYS.index(name)


@lru_cache(maxsize=4096)
def plain(words: str) -> str:
    """Lower case, digits, three-letter names, singular units and "th" for every ordinal."""
    text = words.lower().translate(str.maketrans("’–—_", "'-- "))
    text = re.sub(r"'s\b|[,;!?()\[\]\"]|\.(?!\d)|(?<=[a-z])/(?=[a-z]{3})", " ", text)
    text = re.sub(r"(?<=\d)(?:st|nd|rd)\b", "th", with_digits(text))
    text = re.sub(r"(?<=\d)(?!th)(?=[a-z]{3})(?!day\b|nite|mor)", " ", text)
    text = _VARIANT.sub(lambda found: _STANDARD[(found.lastindex or 1) - 1], " ".join(text.split()))
    text = re.sub(rf"\ban? (?={UNIT})", "1 ", text)
    return re.sub(r"^(?:(?:on|in|at|for|from|between|during|over) )+", "", " ".join(text.split()))
