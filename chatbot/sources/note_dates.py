"""Reads the date in a note's name, front matter or heading. A date that could mean two days is not read."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_TIME = r"(?:(?:(?P<iso>T)|,? | at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::[\d.]+)? ?(?P<half>[ap]m)?)?"
# Only after a T, since "09:30-10:30" is a span of time.
_ZONE = r"(?(iso)(?P<zone>Z|[+-]\d\d:?\d\d)?)"
_FORMS = [
    re.compile(rf"(?<![^\W_]){form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"{_YEAR}(?P<gap>[-_./ ])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?){_TIME}{_ZONE}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:T?(?P<hour>\d\d)(?P<minute>\d\d)(?:\d\d)?)?",
        rf"{_DAY}(?: of |[-_ ]){_MONTH}(?:,?[-_ ]{_YEAR}{_TIME})?(?![a-z])",
        rf"{_MONTH}[-_ ]{_DAY}(?:,?[-_ ]{_YEAR}{_TIME})?",
        rf"(?P<first>\d\d?)(?P<gap>[-_./])(?P<second>\d\d?)(?P=gap){_YEAR}{_TIME}",
    )
]
_ANY_YEAR = re.compile(rf"\b{_YEAR}\b")
_WEEKDAY_OR_NOTHING = re.compile(
    r"\W*(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\W*)?"
)
_DATED_FOLDERS = re.compile(r"\d{4}/\d\d/\d\d(?!\d)")


def _matches(text: str) -> list[re.Match[str]]:
    return [found for form in _FORMS if (found := form.search(text))] if re.search(r"\d", text) else []


def _date(found: re.Match[str], year: str | int | None = None) -> datetime | None:
    parts = found.groupdict()
    if parts.get("first"):
        month, day = sorted((int(parts["first"]), int(parts["second"])))
        if month != day <= 12:
            return None
    else:
        name = parts["month"][:3].lower()
        month, day = _MONTHS.index(name) + 1 if name in _MONTHS else int(name), int(parts["day"])
    hour = hour_of_day(int(parts["hour"] or 0), parts.get("half"))
    try:
        date = datetime(int(parts["year"] or year or 0), month, day, hour, int(parts["minute"] or 0))
        if zone := parts.get("zone"):
            return datetime.fromisoformat(date.isoformat() + zone.upper())
        return date.astimezone()
    except (ValueError, OSError):
        return None


def hour_of_day(hour: int, half: str | None) -> int:
    """`half` starts with the a or p of a twelve-hour clock."""
    return hour % 12 + 12 * (half[0] in "pP") if half else hour


def find_date(text: str) -> datetime | None:
    return next(filter(None, map(_date, _matches(text))), None)


def file_date(path: Path) -> datetime | None:
    """From the file's name, or from folders such as 2026/03/04.md."""
    with_folders = "/".join(path.parts[-3:])
    return find_date(with_folders if _DATED_FOLDERS.match(with_folders) else path.name)


def is_date(text: str) -> bool:
    return any(_is_all(found) for found in _matches(text))


def _is_all(found: re.Match[str]) -> bool:
    rest = found.string[: found.start()] + found.string[found.end() :]
    return bool(_WEEKDAY_OR_NOTHING.fullmatch(rest.lower()))


def heading_date(text: str, context: Sequence[str], told: datetime | None, anywhere: bool) -> datetime | None:
    """A heading that is only a day and a month takes its year from what it stands under."""
    for found in _matches(text):
        if _is_all(found):
            years = _ANY_YEAR.findall(" ".join(context))
            date = _date(found, years[-1] if years else told.year if told else None)
        else:
            date = _date(found) if anywhere else None
        if date:
            return date
    return None
