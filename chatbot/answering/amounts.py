"""Amounts with their units, and exact sums of them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from chatbot.text.numbers import with_digits

_SYMBOLS = "£$€¥₹₩₦₱₺₪₫฿₽"
# Each unit's spellings; the first is the one that stands for all.
_SPELLINGS = """£ gbp quid; $ usd dollar dollars buck bucks; € eur euro euros; ¥ jpy yen; p pence; cents cent
    ; ₹ inr rs rupee rupees; pounds pound lb lbs; kg kgs kilo kilos kilogram kilograms; g gram grams; cm; mm
    ; oz ounce ounces; km kms kilometre kilometres kilometer kilometers; m metre metres meter meters; ml; %
    ; miles mile mi; ft foot feet; litres l litre liter liters; gallons gal gallon; hours h hr hrs hour
    ; minutes min mins minute; days day; weeks week; aud; cad; nzd; chf franc francs; kr; sek; nok; dkk
    ; zł pln; R zar rand; R$ brl reais; pesos peso; RM rm myr ringgit; ksh kes shillings
    ; aed dirhams; kč czk"""
_UNITS = {word: group.split()[0] for group in _SPELLINGS.split(";") for word in group.split()}
# A smaller unit, where it stands beside the larger one, as a number of those.
_PARTS = {
    "p": {"£": 100}, "pounds": {"£": 1}, "cents": {"$": 100, "€": 100}, "minutes": {"hours": 60},
    "g": {"kg": 1000}, "m": {"km": 1000}, "cm": {"m": 100}, "ml": {"litres": 1000},
}  # fmt: skip
_AMOUNT = re.compile(
    rf"""(?P<minus>(?<!\S)[-−])?
    (?P<before>(?:\b[A-Z]{{1,2}})?[{_SYMBOLS}]\ ?|\b(?:(?i:rs\.?|rm|ksh|chf|aed|usd|eur|gbp|kr)\ ?|R))?
    (?(before)|(?<![\w.,]))
    (?:(?P<grouped>\d{{1,3}}(?:,\d{{2,3}})*,\d{{3}}(?!\d)(?:\.\d+)?)
      |(?P<comma>\d+(?:\.\d{{3}})*,\d{{1,2}}(?!\d))
      |(?P<plain>\d+(?:\.\d+)?))
    (?P<half>\ and\ a\ half|½)?
    (?P<thousands>k\b|\ grand\b)?
    (?=\ ?(?P<after>[{_SYMBOLS}%](?!\d)|[^\W\d_]+))?""",
    re.VERBOSE,
)
_HOURS_AND_MINUTES = re.compile(r"\b(\d+) ?h(?:ours?|rs?)? ?([0-5]\d)(?: ?m(?:in(?:ute)?s?)?)?\b")


@dataclass(frozen=True)
class Amount:
    value: Decimal
    unit: str = ""

    @property
    def is_money(self) -> bool:
        return self.unit[-1:] in set(_SYMBOLS) or self.unit.isupper()

    def __str__(self) -> str:
        value = self.value
        if value.as_tuple().exponent not in (0, -1, -2, -3):
            value = value.quantize(Decimal("0.01"), ROUND_HALF_UP)
        digits = f"{abs(value):,.2f}" if self.is_money and value % 1 else f"{abs(value):,f}"
        sign = "-" * (value < 0)
        if self.is_money:
            return f"{sign}{self.unit}{digits}"
        return f"{sign}{digits}{' ' * (self.unit not in ('', '%', 'p', 'k'))}{self.unit}"


def amounts_in(text: str) -> list[Amount]:
    """Every number in the text, with its unit if that is a known one."""
    text = _HOURS_AND_MINUTES.sub(lambda at: f"{int(at[1]) * 60 + int(at[2])} minutes", with_digits(text))
    amounts = []
    for found in _AMOUNT.finditer(text):
        digits = (
            found["plain"]
            or (found["grouped"] or "").replace(",", "")
            or found["comma"].replace(".", "").replace(",", ".")
        )
        value = Decimal(digits) + (Decimal("0.5") if found["half"] else 0)
        before = (found["before"] or "").strip(" .")
        unit = _UNITS.get(before.lower(), before) or _UNITS.get((found["after"] or "").lower(), "")
        if found["thousands"] == "k" and not unit:  # a run of 5k, or a salary of 40k
            unit = "k"
        elif found["thousands"]:
            value = (value * 1000).to_integral_value()
        amounts.append(Amount(-value if found["minus"] else value, unit))
    return amounts


def in_like_units(amounts: Sequence[Amount]) -> list[Amount]:
    """Turns pence into pounds and minutes into hours where both occur. A bare number takes the only unit."""
    units = {each.unit for each in amounts}

    def converted(amount: Amount) -> Amount:
        if amount.unit == "k" and len(units) > 1:
            is_distance = "km" in units or all(each.value < 200 for each in amounts)
            return replace(amount, unit="km") if is_distance else Amount(amount.value * 1000)
        for larger, parts in _PARTS.get(amount.unit, {}).items():
            if larger in units:
                return Amount(amount.value / parts, larger)
        return amount

    alike = [converted(each) for each in amounts]
    named = {each.unit for each in alike} - {""}
    return [replace(each, unit=min(named)) for each in alike] if len(named) == 1 else alike


def totals(amounts: Sequence[Amount]) -> list[Amount]:
    """One total for each unit: different currencies are never added."""
    sums: defaultdict[str, Decimal] = defaultdict(Decimal)
    for amount in in_like_units(amounts):
        sums[amount.unit] += amount.value
    return [Amount(value, unit) for unit, value in sums.items()]
