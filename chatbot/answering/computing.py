"""Lists, counts and sums of the items that the reader marked. Exact, and never across units."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from chatbot.answering.amounts import Amount, amounts_in, in_like_units, totals
from chatbot.story.reader import Span
from chatbot.story.slots import with_context
from chatbot.story.view import View

_LIKELY = 0.5
# The hop has already vouched for the fact, so its best item needs less than even odds.
_ENOUGH_IN_A_SUPPORT = 0.12
_MOST_TERMS_SHOWN = 12


@dataclass(frozen=True)
class Result:
    answer: str
    working: str | None = None
    chance: float = 1.0


def marked(items: Mapping[Span, float], least: float = _ENOUGH_IN_A_SUPPORT) -> tuple[list[Span], float]:
    """The items that count, and the chance that none is misjudged."""
    return [item for item, chance in items.items() if chance > least], min(
        (max(chance, 1 - chance) for chance in items.values()), default=0.0
    )


def listed(items: Mapping[Span, float], least: float) -> Result | None:
    found, chance = marked(items, least)
    texts = {item.text.lower(): item.text for item in found}
    return Result(", ".join(texts.values()), None, chance) if found else None


def counted(items: Mapping[Span, float]) -> Result | None:
    found, chance = marked(items)
    return Result(str(len(found)), _joined([item.text for item in found], ", "), chance) if found else None


def _amount(view: View, item: Span) -> Amount | None:
    """With the sign and unit that stand beside it, which the reader may have left out."""
    text = with_context(view.fact(item.fact))
    before = re.search(r"(?:[^\s\d(,:;=@/]{1,3}|\b(?:Rs|RM|CHF|KSh|AED)\.? )$", text[: item.start])
    after = re.match(r"[\d.,]*k?(?: ?(?:[^\W\d]+|\S))?", text[item.end :])
    found = amounts_in(f"{before[0] if before else ''}{item.text}{after[0] if after else ''}")
    return next((each for each in found if each.unit), found[0]) if amounts_in(item.text) and found else None


def amounts_of(view: View, items: Mapping[Span, float]) -> tuple[dict[Span, Amount], float]:
    found = {item: amount for item in items if (amount := _amount(view, item))}
    kept, chance = marked(
        {item: chance for item, chance in items.items() if item in found or chance > _LIKELY}
    )
    if not found.keys() >= set(kept):  # a sum without one of its parts would be wrong
        return {}, 0.0
    # Beside "4.1kg" in one fact, a bare "67" is no weight.
    measured = {item.fact for item in kept if found[item].unit and not found[item].is_money}
    kept = [item for item in kept if found[item].unit or item.fact not in measured]
    return dict(zip(kept, in_like_units([found[item] for item in kept]), strict=True)), chance


def _joined(terms: list[str], sign: str) -> str:
    if len(terms) <= _MOST_TERMS_SHOWN:
        return sign.join(terms)
    return f"{sign.join([*terms[:3], '…', *terms[-2:]])} ({len(terms)} in all)"


def calculated(kind: str, amounts: list[Amount], chance: float) -> Result | None:
    """A total, a mean or a difference. The last takes the others from the largest."""
    sums, terms = totals(amounts), [*map(str, amounts)]
    if kind == "total" and sums:
        return Result(" and ".join(map(str, sums)), _joined(terms, " + ") if len(terms) > 1 else None, chance)
    if len(sums) != 1 or len(amounts) < 2:
        return None
    if kind == "mean":
        mean = Amount(sums[0].value / Decimal(len(amounts)), sums[0].unit)
        return Result(str(mean), f"({_joined(terms, ' + ')}) ÷ {len(terms)}", chance)
    largest = max(amounts, key=lambda each: each.value)
    terms.insert(0, terms.pop(amounts.index(largest)))
    left = Amount(2 * largest.value - sums[0].value, largest.unit)
    return Result(str(left), _joined(terms, " − "), chance) if left.value >= 0 else None


def extreme(kind: str, amounts: Mapping[Span, Amount]) -> tuple[Span, str] | None:
    """The item with the most or the least, and the working."""
    if len({each.unit for each in amounts.values()}) != 1:
        return None
    best = (max if kind == "max" else min)(amounts, key=lambda item: amounts[item].value)
    word = "most" if kind == "max" else "least"
    return best, f"the {word} of {_joined([*map(str, amounts.values())], ', ')}"
