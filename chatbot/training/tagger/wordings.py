"""Random wordings of dates and periods, to stand in for those of the written text."""

import re
from random import Random

from chatbot.dates.periods import MONTHS, WEEKDAYS

# A slot is a capital letter: a Weekday, Month, Day, Ordinal, month Number, Year, Unit or Count.
_EITHER = """W; W; W; W D M; W O; W the O; the O; the O; O; D M; D M; M D; M D; O M; M O; the O of M
    ; W, M D; M D, Y; D M Y; D/N; N/D; D/N/Y; Y-N-D; M; M; M Y; D-D M; M D-D; D M to D M; W to W; this W
    ; this week; this weekend; the weekend; this month; this year; Christmas; Easter; Christmas Eve
    ; the end of M; mid-M; early M; the summer"""
_FORMS = {
    "past": f"""{_EITHER}; today; today; today; today; this afternoon; this arvo
        ; earlier today
        ; yesterday; yesterday; yesterday; yday; last night; today; this morning; last W; last W
        ; last week; last weekend; last month; last year; last M; C Us ago; a U ago; a few Us ago
        ; a couple of Us ago; Y; last summer; the day before yesterday; the week before last
        ; W last week; this past W; the other day""",
    "coming": f"""{_EITHER}; tomorrow; tomorrow; tmrw; tmr; tomoz; tonight; today; next W; next W
        ; next week; next wk; next weekend; next month; next year; next M; in C Us; in a U
        ; in a fortnight; the day after tomorrow; the week after next; W next week; a week on W
        ; this coming W; next spring; the end of the month""",
    "past period": """since M; since W; since the O; before M; the last C Us; the past U; the past C Us
        ; so far this U; between M and M; the last few Us; the first week of M; this week; this month
        ; today; yesterday""",
    "coming period": """the next C Us; the next few Us; the rest of the U; the coming U; before W; by W
        ; this week; the first week of M; next week; tomorrow; today; this weekend""",
}
_COUNTS = ("two", "three", "four", "six", "ten", "2", "3", "5", "10", "30")


def _name(names: tuple[str, ...], rng: Random) -> str:
    name = rng.choice(names)
    short = {"Tuesday": "Tues", "Thursday": "Thurs", "September": "Sept"}.get(name, name[:3])
    return rng.choice((name, name, name, name[:3], short))


def _filled(slot: str, rng: Random) -> str:
    day = rng.randint(1, 31)
    suffix = "th" if day // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    return {
        "W": _name(WEEKDAYS, rng),
        "M": _name(MONTHS, rng),
        "D": str(day),
        "O": f"{day}{suffix}",
        "N": str(rng.randint(1, 12)),
        "Y": str(rng.randint(1950, 2032)),
        "U": rng.choice(("day", "week", "week", "month", "year")),
        "C": rng.choice(_COUNTS),
    }[slot]


def date_words(tense: str, rng: Random, as_period: bool = False) -> str:
    forms = _FORMS[f"{tense} period" if as_period and rng.random() < 0.4 else tense]
    return re.sub(
        r"\b[WMDONYUC](?=s?\b)", lambda slot: _filled(slot[0], rng), rng.choice(forms.split(";")).strip()
    )


def number_words(rng: Random) -> str:
    number = int(10 ** rng.uniform(0.3, 3.7))
    return rng.choice(
        (f"{number}", f"{number}", f"{number:,}", f"{number / 100:.2f}", f"£{number}", *_COUNTS[:2])
    )
