"""Numbers that are written in words."""

import re

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_VALUES = {word: value for value, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 1_000_000}
_RANKS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}

_ONE_TO_NINE = "|".join(_SMALL.split()[1:10])
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -](?:{_ONE_TO_NINE})\b)?|{'|'.join(_SMALL.split())})\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_CARDINAL = re.compile(
    rf"\b(?:{_BELOW_100}|a(?= {_SCALE}))(?: {_SCALE}(?:(?: and)? {_BELOW_100})?)*", re.IGNORECASE
)
_ORDINAL = re.compile(rf"\b(?:(twenty|thirty)[ -])?({'|'.join(_RANKS)})\b", re.IGNORECASE)


def _value(found: re.Match[str]) -> str:
    total = group = 0
    for word in re.split(r"[ -]", found[0].lower()):
        if word in _SCALES:
            group = max(group, 1) * _SCALES[word]
            total, group = (total + group, 0) if _SCALES[word] >= 1000 else (total, group)
        else:
            group += _VALUES.get(word, 0)
    return str(total + group)


def with_digits(text: str) -> str:
    """Turns "two hundred and six" into "206", and "twenty-first" into "21th"."""
    text = _ORDINAL.sub(lambda at: f"{_VALUES.get((at[1] or '').lower(), 0) + _RANKS[at[2].lower()]}th", text)
    return _CARDINAL.sub(_value, text)
