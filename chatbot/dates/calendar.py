"""Works out which days some words name. A model has found the words, and said if they look back or ahead."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta
from dateutil.rrule import MONTHLY, WEEKLY, YEARLY, weekday

from chatbot.dates.periods import Period, Routine, Tense, written
from chatbot.dates.spelling import MONTH, UNIT, WEEKDAY, month_number, plain, weekday_number

_Rule = Callable[[re.Match[str], date, Tense], Period | None]
_RULES: list[tuple[re.Pattern[str], _Rule]] = []
_NEAR_DAYS = {"today": 0, "tomorrow": 1, "yesterday": -1}
_SHIFTS = {"last": -1, "this": 0, "next": 1}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_SLACK = timedelta(3)  # a date this near is meant even if its tense points the other way
_DAY = r"(?P<day>[0-3]?\d)(?:th)?"
_YEAR = r"(?: (?P<year>(?:1[5-9]|2[01])\d\d|'\d\d)| (?P<shift>last|this|next) year)?"
_LONGEST = 80


def _rule(pattern: str) -> Callable[[_Rule], _Rule]:
    """Rules are tried in this file's order, each anywhere in the words."""

    def register(rule: _Rule) -> _Rule:
        _RULES.append((re.compile(rf"(?<![\w/.])(?:{pattern})(?![\w/]|\.\d)"), rule))
        return rule

    return register


def resolve(words: str, today: date, tense: Tense) -> Period | None:
    """The days that the words named when they were said; None if that is not certain."""
    return _resolve(plain(words), today, tense) if len(words) <= _LONGEST else None


def _resolve(text: str, today: date, tense: Tense) -> Period | None:
    for pattern, rule in _RULES:
        if found := pattern.search(text):
            with suppress(ValueError, OverflowError):  # 31 June
                return rule(found, today, tense)
            return None
    return None


def _nearest(
    periods: Iterable[Period], today: date, tense: Tense, slack: timedelta = _SLACK
) -> Period | None:
    """`periods` are in order."""
    if tense == "coming":
        return next((each for each in periods if each.last >= today - slack), None)
    return next((each for each in reversed([*periods]) if each.first <= today + slack), None)


def _full_year(digits: str, today: date) -> int:
    year = int(digits.lstrip("'"))
    return year if year > 99 else year + (2000 if year + 2000 <= today.year + 20 else 1900)


def _in_year(
    found: re.Match[str],
    today: date,
    tense: Tense,
    period: Callable[[int], Period],
    slack: timedelta = _SLACK,
) -> Period | None:
    groups = found.groupdict()
    if groups.get("year"):
        return period(_full_year(found["year"], today))
    if groups.get("shift"):
        return period(today.year + _SHIFTS[found["shift"]])
    periods = []
    for year in range(today.year - 4, today.year + 5):
        with suppress(ValueError):  # 29 February
            periods.append(period(year))
    if groups.get("which") == "last":
        return next((each for each in reversed(periods) if each.last < today), None)
    if groups.get("which") == "next":
        return next((each for each in periods if each.first > today), None)
    return _nearest(periods, today, tense, slack)


def _shifted(today: date, count: int, unit: str) -> date:
    if unit in ("month", "year"):
        return today + relativedelta(months=count * (12 if unit == "year" else 1))
    return today + timedelta(count * {"day": 1, "night": 1, "fortnight": 14}.get(unit, 7))


def _weekend(day: date, name: str = "") -> Period:
    sunday = day + timedelta(6 - day.weekday())
    return Period(sunday - timedelta(1), sunday, name or f"the weekend of {written(sunday - timedelta(1))}")


@_rule(r"(\d{4})[-/](\d\d?)[-/](\d\d?)")
def _iso(found: re.Match[str], today: date, tense: Tense) -> Period:
    return Period.day(date(*map(int, found.groups())))


@_rule(r"^(.*?\w)(?: ?- ?| (?:to|till?|until|through|thru|and|&) )(\w.*)")
def _range(found: re.Match[str], today: date, tense: Tense) -> Period | None:
    start, end = found.groups()
    if re.fullmatch(r"\d\d?-\d\d?-\d+", found[0]):
        return _resolve(found[0].replace("-", "/"), today, tense)
    bare = rf"(?:{WEEKDAY} )?\d\d?(?:th)?"
    if re.fullmatch(bare, start) and (month := re.search(rf"{MONTH}.*", end)):  # 3-7 June
        start = f"{start} {month[0]}"
    if (year := re.search(r"\d{4}$", end)) and not re.search(r"\d{4}", start):
        start = f"{start} {year[0]}"
    if start.isdigit() and len(start) < 3:
        start += "th"
    if not (first := _resolve(start, today, tense)):
        return _resolve(end, today, tense)
    last = _resolve(f"{end}th" if end.isdigit() and len(end) < 3 else end, first.first, "coming")
    if re.search("today|tomorrow|yesterday|this|next|last", end):
        last = _resolve(end, today, tense)
    return Period(first.first, last.last) if last and first.first <= last.last else first


@_rule(rf"{_DAY} ?(?:of )?(?P<month>{MONTH}){_YEAR}")
@_rule(rf"(?P<month>{MONTH}) ?{_DAY}{_YEAR}")
def _day_and_month(found: re.Match[str], today: date, tense: Tense) -> Period | None:
    return _on(found, today, tense, month_number(found["month"]), int(found["day"]))


def _on(found: re.Match[str], today: date, tense: Tense, month: int, day: int) -> Period | None:
    return _in_year(found, today, tense, lambda year: Period.day(date(year, month, day)))


@_rule(r"(\d\d?)[/.](\d\d?)(?:[/.](?P<year>\d{4}|\d\d))?")
def _numeric(found: re.Match[str], today: date, tense: Tense) -> Period | None:
    """Either number may be the month. A reading is taken only if the other is impossible or far off."""
    readings = []
    for month, day in {(int(found[1]), int(found[2])), (int(found[2]), int(found[1]))}:
        with suppress(ValueError):
            readings.append(_on(found, today, tense, month, day))
    possible = [each for each in readings if each]
    near = [each for each in possible if abs(each.first - today).days < 45]
    return possible[0] if len(possible) == 1 else near[0] if len(near) == 1 else None


@_rule(r"(\d\d?)/(20\d\d)")
def _numeric_month(found: re.Match[str], today: date, tense: Tense) -> Period:
    return Period.month(date(int(found[2]), int(found[1]), 1))


@_rule(rf"(?P<rank>[1-4]th|last) (?P<unit>week(?:end)?|{WEEKDAY}) (?:of|in) (?P<rest>.+)")
def _nth_of_month(found: re.Match[str], today: date, tense: Tense) -> Period | None:
    if not (month := _resolve(found["rest"], today, tense)):
        return None
    rank = -1 if found["rank"] == "last" else int(found["rank"][0])
    number = {"week": 3, "weekend": 5}.get(found["unit"]) or weekday_number(found["unit"])
    day = (month.last if rank < 0 else month.first) + relativedelta(weekday=weekday(number, rank))
    return {"week": Period.week(day), "weekend": _weekend(day)}.get(found["unit"], Period.day(day))


@_rule(
    rf"{_DAY}(?<=th)(?: (?:of )?(?P<shift>last|this|next) month)?|{WEEKDAY} (?P<bare>[0-3]?\d)(?! ?[ap]m|:)"
)
def _day_of_month(found: re.Match[str], today: date, tense: Tense) -> Period | None:
    number = int(found["day"] or found["bare"])
    shifts = [_SHIFTS[found["shift"]]] if found["shift"] else range(-2, 3)
    days = [Period.day(today + relativedelta(months=shift, day=number)) for shift in shifts]
    days = [each for each in days if each.first.day == number]
    return days[0] if len(days) == 1 else _nearest(days, today, tense, timedelta())


@_rule(
    r"(?:(?P<which>last|next) )?"
    rf"(?P<name>christmas(?: eve)?|boxing day|new year(?: eve)?|halloween|valentine|easter|good fri){_YEAR}"
)
def _holiday(found: re.Match[str], today: date, tense: Tense) -> Period | None:
    fixed = {
        "christmas": (12, 25), "christmas eve": (12, 24), "boxing day": (12, 26), "new year": (1, 1),
        "new year eve": (12, 31), "halloween": (10, 31), "valentine": (2, 14),
    }  # fmt: skip

    def period(year: int) -> Period:
        if found["name"] in fixed:
            return Period.day(date(year, *fixed[found["name"]]))
        return Period.day(easter(year) - timedelta(0 if found["name"] == "easter" else 2))

    return _in_year(found, today, tense, period, timedelta())


@_rule(r"day (?P<side>after|before) (?P<rest>.+)")
def _day_beside(found: re.Match[str], today: date, tense: Tense) -> Period | None:
    day = _resolve(found["rest"], today, tense)
    return day and Period.day(day.first + timedelta(1 if found["side"] == "after" else -1))


@_rule(rf"(?P<count>\d+) week (?:on |from )?(?P<day>today|tomorrow|{WEEKDAY})")
@_rule(rf"(?P<day>{WEEKDAY}|tomorrow) (?:week|after next)$(?P<count>)")
def _weeks_on(found: re.Match[str], today: date, tense: Tense) -> Period | None:
    day = _resolve(found["day"], today, "coming")
    return day and Period.day(day.first + timedelta(7 * int(found["count"] or 1)))


@_rule(rf"(?P<count>\d+|few) (?P<unit>{UNIT})(?P<back> ago| back| earlier)?")
def _counted(found: re.Match[str], today: date, tense: Tense) -> Period:
    sign, unit = -1 if found["back"] or tense == "past" else 1, found["unit"]
    if found["count"] == "few":
        first, last = sorted(_shifted(today, sign * count, unit) for count in (2, 5))
        return Period(first, last, f"a few {unit}s {'before' if sign < 0 else 'after'} {written(today)}")
    day = _shifted(today, sign * int(found["count"]), unit)
    coarse = {"year": Period.year(day.year), "month": Period.month(day), "weekend": _weekend(day)}
    return coarse.get(unit, Period.day(day))


@_rule(r"today|tomorrow|yesterday")
def _near_day(found: re.Match[str], today: date, tense: Tense) -> Period:
    return Period.day(today + timedelta(_NEAR_DAYS[found[0]]))


@_rule(
    rf"(?:(?P<which>last|this|next)(?P<week> week)? (?:on )?)?(?P<day>{WEEKDAY})"
    r"(?: (?:of )?(?P<of>last|this|next) week)?"
)
def _weekday(found: re.Match[str], today: date, tense: Tense) -> Period:
    ahead = weekday_number(found["day"]) - today.weekday()
    which = found["of"] or found["which"]
    if found["of"] or found["week"] or which == "next":
        return Period.day(today + timedelta(ahead + 7 * _SHIFTS[which]))
    if which == "this" and ahead == 0:
        return Period.day(today)
    looks_back = which == "last" or tense == "past"
    return Period.day(today + timedelta(-(-ahead % 7 or 7) if looks_back else ahead % 7 or 7))


@_rule(rf"(?:(?P<which>last|next) )?(?P<name>{MONTH}|{'|'.join(_SEASONS)})(?: of)?{_YEAR}")
def _month_or_season(found: re.Match[str], today: date, tense: Tense) -> Period | None:
    def period(year: int) -> Period:
        if found["name"] not in _SEASONS:
            return Period.month(date(year, month_number(found["name"]), 1))
        first = date(year, _SEASONS[found["name"]], 1)
        return Period(first, first + relativedelta(months=2, day=31), f"{found['name']} {year}")

    named = _in_year(found, today, tense, period, timedelta())
    return Period.day(named.last) if named and found.string.startswith("end of") else named


@_rule(
    r"(?P<end>end of )?(?:(?P<which>last|this|next) )?(?P<unit>week(?:end)?|month|year)"
    r"(?P<far> after next| before last)?"
)
def _calendar_unit(found: re.Match[str], today: date, tense: Tense) -> Period:
    unit, which = found["unit"], found["which"]
    shift = {" after next": 2, " before last": -2}.get(found["far"]) or _SHIFTS[which or "this"]
    if unit == "weekend" and not shift and tense == "past" and today.weekday() < 5:
        shift = -1
    day = _shifted(today, shift, unit)
    if unit in ("month", "year"):
        period = Period.month(day) if unit == "month" else Period.year(day.year)
        return Period.day(period.last) if found["end"] else period
    name = f"the {unit} {'before' if shift < 0 else 'after'} {written(today)}" if abs(shift) == 1 else ""
    return Period.week(day, name) if unit == "week" else _weekend(day, name * (shift < 0))


@_rule(r"(?:1[5-9]|2[01])\d\d|'\d\d")
def _year(found: re.Match[str], today: date, tense: Tense) -> Period:
    return Period.year(_full_year(found[0], today))


@_rule(r"other day|recently|lately")
def _lately(found: re.Match[str], today: date, tense: Tense) -> Period:
    return Period(today - timedelta(7), today, f"shortly before {written(today)}")


def resolve_asked(words: str, today: date, tense: Tense) -> Period | None:
    """Like `resolve`, for the period that a question is limited to: "since March", "the next ten days"."""
    text = plain(words)[:_LONGEST]
    if found := re.search(rf"\b(last|next) (\d+|few) ({UNIT})\b|\b(last|next) (fortnight)", text):
        count = 4 if found[2] == "few" else min(int(found[2] or 1), 1000)
        other = _shifted(today, count * _SHIFTS[found[1] or found[4]], found[3] or found[5])
        return Period(min(today, other), max(today, other))
    if found := re.search(r"\b(?:the (last)|past|the (?:next|coming)) (week|month|year)$", words.lower()):
        other = _shifted(today, -1 if found[1] or "past" in found[0] else 1, found[2])
        return Period(min(today, other), max(today, other))
    if re.fullmatch(r"coming up|upcoming|soon|ahead", text):
        return Period(today, today + timedelta(14))
    side, _, rest = text.partition(" ")
    if side in ("since", "after", "before", "by", "until", "till", "rest"):
        if not (bound := _resolve(rest, today, "past" if side == "since" else tense)):
            return None
        start = today if tense == "coming" or side == "rest" else date.min
        first = {"since": bound.first, "after": bound.last + timedelta(1)}.get(side, start)
        last = {"since": today, "after": date.max, "before": bound.first - timedelta(1)}.get(side, bound.last)
        return Period(first, last) if first <= last else None
    return _resolve(text, today, tense)


def resolve_routine(words: str) -> Routine | None:
    text = plain(words)[:_LONGEST]
    if found := re.search(rf"\b([1-4]th|last) ({WEEKDAY})\b", text):
        return Routine(
            MONTHLY, (weekday(weekday_number(found[2]), -1 if found[1] == "last" else int(found[1][0])),)
        )
    leap_year = date(2000, 1, 15)
    if re.search(rf"{MONTH}|\d/\d", text) and (day := _resolve(text, leap_year, "coming")) and day.days == 1:
        return Routine(YEARLY, day=day.first.day, month=day.first.month)
    if found := re.search(r"\b([12]?\d|3[01])th\b", text):
        return Routine(MONTHLY, day=int(found[1]) or 1)
    days = [weekday_number(each) for each in re.findall(rf"\b{WEEKDAY}\b", text)]
    if len(days) == 2 and re.search(r"-|\b(?:to|through|thru)\b", text):
        days = [(days[0] + step) % 7 for step in range((days[1] - days[0]) % 7 + 1)]
    named = {
        "weekday|weeknight": range(5),
        "weekend": range(5, 7),
        r"daily|nightly|every (?:day|night|morning)": range(7),
    }
    days = days or next(([*span] for pattern, span in named.items() if re.search(pattern, text)), [])
    return Routine(WEEKLY, tuple(map(weekday, days))) if days else None
