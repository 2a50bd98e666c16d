"""Values that are generated rather than listed: dates, prices, codes, addresses."""

from collections.abc import Callable
from random import Random
from string import ascii_uppercase, digits

from chatbot.training.simulator.lexicon import words
from chatbot.training.simulator.names import coined_name, listed_or_coined, person_name, proper_name


def _one_of(rng: Random, options: str) -> str:
    return rng.choice(options.split("|"))


def _shaped(rng: Random, shapes: str) -> str:
    """One of the shapes, with a digit for each # and a capital for each @."""
    alphabets = {"#": digits, "@": ascii_uppercase}
    return "".join(rng.choice(alphabets.get(mark, mark)) for mark in _one_of(rng, shapes))


def _date(rng: Random) -> str:
    day = rng.randint(1, 28)
    ordinal = f"{day}{ {1: 'st', 2: 'nd', 3: 'rd', 21: 'st', 22: 'nd', 23: 'rd'}.get(day, 'th') }"
    month = _one_of(
        rng, "January|February|March|April|May|June|July|August|September|October|November|December"
    )
    return _one_of(
        rng,
        f"{day} {month}|{month} {day}|{ordinal} {month}|{month} {ordinal}|the {ordinal} of {month}"
        f"|{day} {month[:3]}|{month[:3]} {day}|{day}/{rng.randint(1, 12)}",
    )


def _time(rng: Random) -> str:
    hour, minutes, half = (
        rng.randint(1, 11),
        _one_of(rng, "05|10|15|20|30|30|40|45|50"),
        _one_of(rng, "am|pm"),
    )
    return _one_of(
        rng,
        f"{hour}{half}|{hour} {half}|{hour}:{minutes}|{hour}:{minutes} {half}|{hour}.{minutes}{half}"
        f"|{hour + 12}:{minutes}|{hour} o'clock|half past {hour}|quarter to {hour}",
    )


def _price(rng: Random) -> str:
    amount = _one_of(
        rng,
        f"{rng.randint(3, 99)}|{rng.randint(10, 199) * 5}|{rng.randint(1, 90)}.{rng.randint(10, 99)}"
        f"|{rng.randint(20, 200) * 50:,}",
    )
    if rng.random() < 0.6:
        return rng.choice("$$££€₹") + amount
    return f"{amount} {_one_of(rng, 'dollars|pounds|euros|quid|bucks|rupees|kr|EUR|francs')}"


def _small_number(rng: Random) -> str:
    if rng.random() < 0.35:
        return _one_of(rng, "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve")
    return str(rng.randint(2, rng.choice((9, 20))))


def _big_number(rng: Random) -> str:
    return format(rng.randint(30, rng.choice((300, 2000, 90000))), rng.choice(("d", ",")))


def _code(rng: Random) -> str:
    if rng.random() < 0.6:
        return _shaped(rng, "####|####|#####|######|@@###|@@-####|@#@#@#|###-@@@|@@## @@@|##-##-##|@####@")
    word = rng.choice((coined_name(rng), rng.choice(words("event_things")).split()[-1]))
    return word + _shaped(rng, "-####|##|###|_##|##!|-@#")


def _email(rng: Random) -> str:
    user = person_name(rng, rng.choice("fm")) + _one_of(rng, f"|.{proper_name(rng)}|{rng.randint(1, 99)}")
    return f"{user}@{coined_name(rng)}.{_one_of(rng, 'com|org|net|co.uk|io|de')}".lower().replace(" ", "")


def _address(rng: Random) -> str:
    street = _one_of(rng, "Street|Road|Lane|Avenue|Close|Drive|Way|St|Rd|Terrace|Square|Court")
    return f"{rng.randint(1, rng.choice((40, 400)))} {proper_name(rng)} {street}"


def _room(rng: Random) -> str:
    number = f"{rng.randint(1, 9)}{_shaped(rng, '|#|##|@|.##')}"
    return _one_of(rng, f"room {number}|Room {number}|studio {number}|the {proper_name(rng)} Room")


GENERATED: dict[str, Callable[[Random], str]] = {
    "town": lambda rng: listed_or_coined(rng, "town"),
    "surname": lambda rng: listed_or_coined(rng, "surname"),
    "weekday": lambda rng: _one_of(rng, "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday"),
    "date": _date,
    "time": _time,
    "year": lambda rng: str(rng.randint(1950, 2026)),
    "price": _price,
    "small_number": _small_number,
    "big_number": _big_number,
    "code": _code,
    "phone": lambda rng: _shaped(rng, "07### ######|555-####|###-###-####|+## ### ### ###|0## #### ####"),
    "email": _email,
    "address": _address,
    "room": _room,
}


def draw_value(rng: Random, kind: str) -> str:
    return GENERATED[kind](rng) if kind in GENERATED else rng.choice(words(kind))
