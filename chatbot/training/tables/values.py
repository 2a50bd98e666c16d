"""Invents a column's cells from the `values` line of its kind."""

import random
from collections.abc import Sequence
from datetime import date, timedelta
from string import ascii_uppercase

from chatbot.knowledge.tables.cells import MONTHS
from chatbot.training.knowledge.phrasing import coined, first_name, word_list

TODAY = date(2026, 6, 17)
_DATE_FORMS = ("%Y-%m-%d", "%Y-%m-%d", "%d/%m/%Y", "%d %b %Y", "%B %d, %Y")
_FLAGS = (("Yes", "No"), ("Yes", "No"), ("Y", "N"), ("TRUE", "FALSE"), ("x", ""), ("yes", "no"), ("Yes", ""))
_STREETS = ("Road", "Street", "Lane", "Avenue", "Close", "Way")
_INCOME_SHARE = 0.12


def person(rng: random.Random) -> str:
    return f"{first_name(rng)} {coined(rng) if rng.random() < 0.3 else rng.choice(word_list('surname'))}"


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _recurring(pool: Sequence[str], count: int, rng: random.Random) -> list[str]:
    some = rng.sample(pool, min(len(pool), rng.randint(3, 8)))
    # The last rows are not in the table, and may hold a value that it lacks.
    return [*rng.choices(some, [1 + n for n in range(len(some))], k=count - 2), *rng.choices(pool, k=2)]


def _distinct(pool: Sequence[str], count: int, rng: random.Random) -> list[str]:
    chosen = rng.sample(pool, min(count, len(pool)))
    chosen += [f"{coined(rng)} {rng.choice(pool).lower()}" for _ in range(count - len(chosen))]
    return rng.sample(chosen, count)


def _work(rng: random.Random) -> str:
    one, other = (rng.choice(word_list(name)).split()[-1].title() for name in ("thing", "place"))
    colour = rng.choice(word_list(rng.choice(["colour", "material"]))).title()
    forms = (f"The {colour} {one}", f"{one} and {other}", f"A {one} for {first_name(rng)}", coined(rng))
    return rng.choice([*forms, f"The {other} of {coined(rng)}", *rng.sample(word_list("work"), 2)])


def texts(recipe: str, count: int, currency: str, rng: random.Random) -> list[str]:
    kind, _, rest = recipe.partition(" ")
    listed = rest.split(", ")
    if kind in ("some", "list"):
        pool = [*map(_capitalised, word_list(rest))]
        return (_recurring if kind == "some" else _distinct)(pool, count, rng)
    if kind in ("pick", "items"):
        return (_recurring if kind == "pick" else _distinct)(listed, count, rng)
    if kind == "people":
        names = [person(rng) for _ in range(count)]
        for _ in range(count // 6):
            one, other = rng.sample(range(count), 2)
            names[one] = f"{first_name(rng)} {names[other].split()[-1]}"
        # The last rows are not in the table, and may share a first name with one that is.
        names[-1] = f"{names[0].split()[0]} {rng.choice([names[-3], names[-1]]).split()[-1]}"
        return [name.split()[0] for name in names] if rng.random() < 0.12 else names
    if kind == "few":
        invent = rng.choice([person, person, first_name])
        pool = [invent(rng) for _ in range(count)]
        return _recurring(pool, count, rng) if rng.random() < 0.6 else rng.choices(pool, k=count)
    if kind == "titles":
        return _distinct(list(dict.fromkeys(_work(rng) for _ in range(2 * count))), count, rng)
    if kind == "tags":
        return [", ".join(rng.sample(listed, rng.choice([1, 1, 2]))) for _ in range(count)]
    if kind == "flag":
        return rng.choices(rng.choice(_FLAGS), k=count)
    if kind == "months":
        return [MONTHS[n % 12] for n in range(count)]
    if kind == "code":
        start = rng.choice([1, 101, 1001, 2040, 50017])
        letters = "".join(rng.choices(ascii_uppercase, k=rng.randint(1, 3)))
        prefix = rng.choice(["", "", letters, letters + "-"])
        return [f"{prefix}{start + n}" for n in range(count)]
    if kind in ("date", "log"):
        first, last = (int(365 * float(years)) for years in rest.split())
        days = [TODAY + timedelta(rng.randint(first, last)) for _ in range(count)]
        form = rng.choice(_DATE_FORMS)
        ordered = (
            sorted(days[:-2], reverse=rng.random() < 0.2) + days[-2:]
            if kind == "log" or rng.random() < 0.2
            else days
        )
        return [day.strftime(form) for day in ordered]
    if kind in ("int", "decimal", "money", "percent", "year", "signed", "spending", "serial"):
        return _numbers(kind, rest.split(), count, currency, rng)
    return [_patterned(kind, rng) for _ in range(count)]


def _patterned(kind: str, rng: random.Random) -> str:
    number, letters = rng.randint, "".join(rng.choices(ascii_uppercase, k=2))
    if kind == "phone":
        return rng.choice([f"07700 {number(900000, 900999)}", f"555-0{number(100, 199)}"])
    if kind == "email":
        return f"{coined(rng).lower()}@example.{rng.choice(['com', 'org'])}"
    if kind == "address":
        return f"{number(1, 140)} {rng.choice(word_list('surname'))} {rng.choice(_STREETS)}"
    if kind == "postcode":
        return f"{letters}{number(1, 29)} {number(1, 9)}{letters[::-1]}"
    if kind == "time":
        return f"{number(7, 21):02}:{rng.choice(['00', '00', '15', '30'])}"
    if kind == "duration":
        return f"{number(3, 59)}:{number(0, 59):02}"
    raise ValueError(f"no such values: {kind}")


def _numbers(kind: str, settings: Sequence[str], count: int, currency: str, rng: random.Random) -> list[str]:
    if kind == "serial":
        return [str(n + 1) for n in range(count)]
    low, high = int(settings[0]), int(settings[1])
    values = [low + (high - low) * rng.random() ** (1 if kind == "year" else 1.6) for _ in range(count)]
    if low == 0:
        values = [0 if rng.random() < 0.15 else value for value in values]
    if kind in ("int", "decimal", "year", "percent"):
        unit = "%" if kind == "percent" else f" {settings[2]}" if settings[2:] and rng.random() < 0.3 else ""
        return [f"{value:.{int(kind == 'decimal')}f}{unit}" for value in values]
    step = float(settings[2]) if settings[2:] else 0.01
    step = rng.choice([step, step, 1]) if step < 1 else step
    if kind == "spending" and rng.random() < 0.4:
        has_income = rng.random() < 0.7
        values = [8 * value if has_income and rng.random() < _INCOME_SHARE else -value for value in values]
    commas = rng.choice([",", ""])
    return [
        f"{'-' * (value < 0)}{currency}{round(abs(value) / step) * step:{commas}.{2 * (step < 1)}f}"
        for value in values
    ]
