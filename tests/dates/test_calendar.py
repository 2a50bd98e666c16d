from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.dates.calendar import resolve, resolve_asked, resolve_routine
from chatbot.dates.periods import MONTHS, WEEKDAYS, Period

WEDNESDAY = date(2026, 3, 4)
days = st.dates(date(1990, 1, 1), date(2040, 1, 1))
tenses = st.sampled_from(["past", "coming"])


@pytest.mark.parametrize(
    ("words", "tense", "text"),
    [
        ("tmrw", "coming", "5 March 2026"),
        ("last night", "past", "3 March 2026"),
        ("the day after tomorrow", "coming", "6 March 2026"),
        ("Fri", "coming", "6 March 2026"),
        ("Fri", "past", "27 February 2026"),
        ("next Friday", "coming", "13 March 2026"),
        ("a week on Friday", "coming", "13 March 2026"),
        ("Tuesday last week", "past", "24 February 2026"),
        ("the 2nd", "coming", "2 April 2026"),
        ("the 31st", "past", "31 January 2026"),
        ("the twenty-first", "coming", "21 March 2026"),
        ("14 Jan", "coming", "14 January 2027"),
        ("Sept. 9th", "past", "9 September 2025"),
        ("May 6, 2012", "past", "6 May 2012"),
        ("2026-07-01", "coming", "1 July 2026"),
        ("19/3", "coming", "19 March 2026"),
        ("3/19", "coming", "19 March 2026"),
        ("three weeks ago", "past", "11 February 2026"),
        ("in a fortnight", "coming", "18 March 2026"),
        ("two years ago", "past", "2024"),
        ("last month", "past", "February 2026"),
        ("last week", "past", "the week before 4 March 2026"),
        ("June", "coming", "June 2026"),
        ("the end of June", "coming", "30 June 2026"),
        ("3-7 June", "coming", "3 June to 7 June 2026"),
        ("28 Dec to 3 Jan", "coming", "28 December 2026 to 3 January 2027"),
        ("Easter", "coming", "5 April 2026"),
        ("last Christmas", "past", "25 December 2025"),
    ],
)
def test_dates_as_people_type_them(words, tense, text):
    assert resolve(words, WEDNESDAY, tense).text() == text


@pytest.mark.parametrize("words", ["31 June", "8/9", "some day", "99/99", ""])
def test_an_impossible_or_ambiguous_date_is_not_guessed(words):
    assert resolve(words, WEDNESDAY, "coming") is None


@pytest.mark.parametrize(
    ("words", "tense", "first", "last"),
    [
        ("next week", "coming", "2026-03-09", "2026-03-15"),
        ("this weekend", "coming", "2026-03-07", "2026-03-08"),
        ("last weekend", "past", "2026-02-28", "2026-03-01"),
        ("since January", "past", "2026-01-01", "2026-03-04"),
        ("the next ten days", "coming", "2026-03-04", "2026-03-14"),
        ("the past month", "past", "2026-02-04", "2026-03-04"),
        ("the rest of the week", "coming", "2026-03-04", "2026-03-08"),
        ("between 27 April and 1 May", "coming", "2026-04-27", "2026-05-01"),
        ("January and February", "past", "2026-01-01", "2026-02-28"),
    ],
)
def test_the_period_of_a_question(words, tense, first, last):
    period = resolve_asked(words, WEDNESDAY, tense)
    assert (str(period.first), str(period.last)) == (first, last)


@pytest.mark.parametrize(
    ("words", "following"),
    [
        ("every tues", "2026-03-10"),
        ("Mondays and Thursdays", "2026-03-05"),
        ("Sat-Mon", "2026-03-07"),
        ("the first Monday of the month", "2026-04-06"),
        ("the 1st of every month", "2026-04-01"),
        ("9 Aug", "2026-08-09"),
        ("29 February", "2028-02-29"),
    ],
)
def test_a_routine_comes_round(words, following):
    assert str(resolve_routine(words).next(WEDNESDAY)) == following


@given(days, days, tenses)
def test_a_date_written_in_full_is_read_back(day, today, tense):
    for text in (Period.day(day).text(with_weekday=True), f"{MONTHS[day.month - 1]} {day.day}, {day.year}"):
        assert resolve(text, today, tense) == Period.day(day)


@given(days, st.sampled_from(WEEKDAYS), tenses)
def test_a_weekday_is_within_a_week_on_the_side_of_its_tense(today, name, tense):
    day = resolve(name, today, tense).first
    assert WEEKDAYS[day.weekday()] == name
    assert timedelta(0) < (today - day if tense == "past" else day - today) <= timedelta(7)


@given(
    st.lists(
        st.sampled_from(
            [
                "last",
                "next",
                "0",
                "31",
                "9999",
                "2nd",
                "feb",
                "mon",
                "-",
                "to",
                "of",
                "week",
                "years",
                "ago",
                "in",
                "3/4",
                "since",
            ]
        )
    ),
    days,
    tenses,
)
def test_no_words_raise(words, today, tense):
    text = " ".join(words)
    for period in (resolve(text, today, tense), resolve_asked(text, today, tense)):
        assert period is None or period.first <= period.last
    if routine := resolve_routine(text):
        assert routine.next(today) >= today
