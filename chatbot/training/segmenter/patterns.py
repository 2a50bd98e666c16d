"""Reads the segmenter's model-written lines, and fills their `{slots}` with random values."""

import re
from collections.abc import Callable
from functools import cache
from random import Random

from chatbot.training.simulator.lexicon import TEXT, words
from chatbot.training.simulator.names import coined_name, person_name, proper_name

_FOLDER = TEXT / "segmenter"
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday", "Mon", "Tues", "Fri")
_TIMES = ("{h}", "{h}pm", "{h} am", "{h}:30", "{h}.15", "{h}:45 pm", "half {h}", "{h} o'clock")
_SLOT = re.compile(r"\{(\w+)\}")


@cache
def _lines(name: str) -> list[str]:
    lines = (_FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("# ")]


@cache
def _slot_files() -> set[str]:
    return {path.stem for path in (_FOLDER / "slots").glob("*.txt")}


_SLOTS: dict[str, Callable[[Random], str]] = {
    "name": lambda rng: person_name(rng, rng.choice("fm")),
    "proper": proper_name,
    "n": lambda rng: str(rng.randint(2, rng.choice((9, 40, 900)))),
    "day": lambda rng: rng.choice(_DAYS),
    "time": lambda rng: rng.choice(_TIMES).format(h=rng.randint(1, 12)),
    "code": lambda rng: (
        rng.choice(("", "", "B", "KX-", f"{coined_name(rng)}-")) + str(rng.randint(100, 9999))
    ),
    "noun": lambda rng: re.sub(r"^(?:the|my|an?|our) ", "", rng.choice(words("thing"))),
}


def _filled(line: str, rng: Random) -> str:
    """A slot is listed above, or names a file in `slots/` or one of the simulator's word lists."""

    def value(slot: re.Match[str]) -> str:
        if slot[1] in _slot_files():
            return _filled(rng.choice(_lines(f"slots/{slot[1]}")), rng)
        return _SLOTS[slot[1]](rng) if slot[1] in _SLOTS else rng.choice(words(slot[1]))

    return _SLOT.sub(value, line)


def filled_lines(name: str, copies: int, rng: Random) -> list[str]:
    return [_filled(line, rng) for line in _lines(name) * copies]
