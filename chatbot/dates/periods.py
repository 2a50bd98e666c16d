"""Stretches of days and recurring days, and how they are written."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal, Self

from dateutil.relativedelta import relativedelta
from dateutil.rrule import WEEKLY, rrule, weekday

Tense = Literal["past", "coming"]
# Not `strftime`, whose names follow the locale.
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def written(day: date, with_weekday: bool = False) -> str:
    return f"{WEEKDAYS[day.weekday()]} " * with_weekday + f"{day.day} {MONTHS[day.month - 1]} {day.year}"


@dataclass(frozen=True)
class Period:
    """The days from `first` to `last`. It has a `name` where no more than that is known: "March 2026"."""

    first: date
    last: date
    name: str = ""

    @classmethod
    def day(cls, day: date) -> Self:
        return cls(day, day)

    @classmethod
    def month(cls, day: date) -> Self:
        return cls(day.replace(day=1), day + relativedelta(day=31), f"{MONTHS[day.month - 1]} {day.year}")

    @classmethod
    def year(cls, year: int) -> Self:
        return cls(date(year, 1, 1), date(year, 12, 31), str(year))

    @classmethod
    def week(cls, day: date, name: str = "") -> Self:
        monday = day - timedelta(day.weekday())
        return cls(monday, monday + timedelta(6), name or f"the week of {written(monday)}")

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def text(self, with_weekday: bool = False) -> str:
        if self.name or self.days == 1:
            return self.name or written(self.first, with_weekday)
        start = written(self.first, with_weekday)
        return f"{start.removesuffix(f' {self.last.year}')} to {written(self.last, with_weekday)}"


@dataclass(frozen=True)
class Routine:
    """Days that recur, in the terms of an iCalendar rule."""

    frequency: Literal[0, 1, 2]
    weekdays: tuple[weekday, ...] = ()
    day: int | None = None
    month: int | None = None

    @property
    def is_weekly(self) -> bool:
        return self.frequency == WEEKLY

    def next(self, start: date) -> date | None:
        """Its first day from `start` on."""
        begin = datetime.combine(start, time())
        days = rrule(
            self.frequency,
            begin,
            count=1,
            byweekday=self.weekdays or None,
            bymonthday=self.day,
            bymonth=self.month,
        )
        return next((each.date() for each in days), None)
