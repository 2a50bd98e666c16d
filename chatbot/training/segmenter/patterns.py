"""Reads the segmenter's model-written lines, and fills their `{slots}` with random values."""

import re
from collections.abc import Callable
from functools import cache
from random import Random

from chatbot.training.simulator.lexicon import TEXT, words
from chatbot.training.simulator.names import coined_name, person_name, proper_name

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday", "Mon", "Tues", "Fri")
_TIMES = ("{h}", "{h}pm", "{h} am", "{h}:30", "{h}.15", "{h}:45 pm", "half {h}", "{h} o'clock")


@cache
def _lines(name: str) -> list[str]:
    lines = (TEXT / "segmenter" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("# ")]


_SLOTS: dict[str, Callable[[Random], str]] = {
    "name": lambda rng: person_name(rng, rng.choice("fm")),
    "proper": proper_name,
    "attribute": lambda rng: rng.choice(_lines("attributes")),
    "verb": lambda rng: rng.choice(_lines("verbs")),
    "n": lambda rng: str(rng.randint(2, rng.choice((9, 40, 900)))),
    "day": lambda rng: rng.choice(_DAYS),
    "time": lambda rng: rng.choice(_TIMES).format(h=rng.randint(1, 12)),
    "code": lambda rng: (
        rng.choice(("", "", "B", "KX-", f"{coined_name(rng)}-")) + str(rng.randint(100, 9999))
    ),
    "noun": lambda rng: re.sub(r"^(?:the|my|an?|our) ", "", rng.choice(words("thing"))),
}


def filled_lines(name: str, copies: int, rng: Random) -> list[str]:
    """Any slot not listed above names one of the simulator's word lists."""

    def value(slot: re.Match[str]) -> str:
        return _SLOTS[slot[1]](rng) if slot[1] in _SLOTS else rng.choice(words(slot[1]))

    return [re.sub(r"\{(\w+)\}", value, line) for line in _lines(name) * copies]
