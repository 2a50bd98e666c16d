import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.text.cleaning import as_fact
from chatbot.text.unwrapping import unwrap

PROSE = (
    "The keeper of the light was a woman called Astrid Moen, who had come north from Bergen in 1931. "
    "She kept goats on the slope behind the tower and sold their milk to Captain Rusk whenever "
    "the supply boat called. Nobody on the island knew why she never went home."
)


def lines(text):
    return [" ".join(line.split()) for line in unwrap(text).split("\n") if line.strip()]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_wrapped_prose_becomes_one_line_at_any_width(ending):
    for width in range(40, 121):
        assert lines(ending.join(textwrap.wrap(PROSE, width))) == [PROSE], width


@pytest.mark.parametrize(
    "notes",
    [
        "milk\neggs\nbread",
        "my plumber is called Ivo and he lives on Quay Road\nthe gate code is 8812\nbins go out on monday",
        "Flight leaves from gate A\nHotel is the Regent",
        "Shopping\nWe need flour for the cake that Una asked for.",
        "the boiler was serviced by Hendry and Sons in May\nthe car is due in June\nThe cat is called Pim.",
    ],
)
def test_notes_stay_one_to_a_line(notes):
    assert lines(notes) == notes.split("\n")


def test_separate_accent_marks_do_not_make_a_line_look_wrapped():
    notes = unicodedata.normalize("NFD", "Rémi lives in Sète. Zoë: crème brûlée\nBo is a vet.")
    assert unwrap(notes) == notes


def test_list_markers_go_but_a_lone_number_or_sign_stays():
    assert lines("1. feed the cat\n2) call Bo about\n   Sunday\n* water") == [
        "feed the cat",
        "call Bo about Sunday",
        "water",
    ]
    assert lines("12. March was cold\n-5 at night") == ["12. March was cold", "-5 at night"]


@given(st.text(st.sampled_from("ab .,-1\n\r\t\x1b[m\u2028é")) | st.text())
def test_every_character_keeps_its_offset(text):
    unwrapped = unwrap(text)
    assert len(unwrapped) == len(text)
    assert all(new in (old, " ", "\n") for old, new in zip(text, unwrapped, strict=True))


def test_a_fact_cannot_drive_a_terminal():
    assert as_fact("\x1b]0;title\x07the \x1b[31mred\x1b[0m\tdoor\u202e\n") == "the red door"


def test_short_lower_case_notes_stay_apart_before_a_question():
    typed = "wifi pw plum77\ndentist tomorrow at 3\nneed to ring the vet\nwhen is the dentist?"
    assert unwrap(typed) == typed
