from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.answering.amounts import Amount, amounts_in, totals
from chatbot.answering.arithmetic import calculate


@pytest.mark.parametrize(
    ("text", "sums"),
    [
        ("£18, £55", ["£73"]),
        ("£1,200.50, 80p", ["£1,201.30"]),
        ("0.10, 0.20", ["0.30"]),
        ("€48, 52.10", ["€100.10"]),
        ("3,50 €, 2 euros", ["€5.50"]),
        ("twelve hundred bucks, $1.5k", ["$2,700"]),
        ("1h30, 2 hours", ["3.5 hours"]),
        ("5k, 8 km", ["13 km"]),
        ("£20, €30, £5", ["£25", "€30"]),
        ("-£50, £20", ["-£30"]),
    ],
)
def test_totals_are_exact_and_never_cross_currencies(text, sums):
    assert [*map(str, totals(amounts_in(text)))] == sums


@given(st.integers(-(10**9), 10**9), st.sampled_from(["£", "$", "km", ""]))
def test_an_amount_is_read_as_it_is_written(hundredths, unit):
    amount = Amount(Decimal(hundredths) / 100, unit)
    assert amounts_in(str(amount)) == [amount]


@pytest.mark.parametrize(
    ("question", "result"),
    [
        ("what's 12 times 8?", "96"),
        ("15% of 80", "12"),
        ("20% off £45", "£36"),
        ("split $84 between five", "$16.80"),
        ("subtract 19 from 1,000", "981"),
        ("(3 + 4) x 2", "14"),
        ("1/0", None),
        ("9**9**9", None),
        ("£5 plus €5", None),
        ("room 12", None),
    ],
)
def test_plain_sums(question, result):
    found = calculate(question)
    assert (found and found[0]) == result
