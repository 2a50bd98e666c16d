"""Names from the lists or newly coined, so that a model cannot learn them by heart."""

from random import Random

from chatbot.training.simulator.lexicon import words

# Each style has its onsets, vowels and endings.
_LATIN_STYLES = (
    ("b br c d dr f g gr h l m n p r s st t th w wh", "a e i o u ea oo", "n ck ll ley ton by wick ford rd m"),
    ("k s t n h m y r sh ch z", "a i u e o", "ko ra mi to shi na ki ro"),
    ("b c d f g l m n p r s t v z", "a e i o ia", "no na lli tta ro nte la zzo s"),
    ("b d dr g k kr l m p r sl v vl z zh", "a e i o u y", "v k nka slav vich ska mir na tsk"),
    ("b ch d f k kw l m mb n nd ng t w y z", "a e i o u", "la nde be si ka mba ya we"),
    ("bh ch d dh g j k l m n p pr r s sh v", "a aa i ee u e", "sh n ya pur nder ti l ka m"),
    ("b d f h j kh m n q r s sh t y z", "a i u ai ou", "d m r n ra f l h"),
    ("bj d f g h j k l m r s sk sv t v", "a e i o u ei y", "nd rg vik lf sen kka nen dal ke"),
    ("q x z v kr thr gl zy y j vr", "a e i o u y ae", "x th q rn z lk ph b"),
)
_OTHER_SCRIPTS = (
    ("б в г д з к л м н п р с т", "а е и о у", "н в на ра ск"),
    ("β γ δ κ λ μ ν π ρ σ τ", "α ε ι ο η", "ς να ρα κος"),
    ("क ग त द न प म र ल स", "ा ि ी ु े", "न र ल ता"),
    ("ب ت ج د ر س ك ل م ن", "ا و ي", "ن ر د ل"),
    ("李 王 林 高 山 田", "明 美 小 安 文", "华 子 川 平"),
)
_ACCENTS = {"a": "áäåã", "e": "éèë", "i": "íï", "o": "óöø", "u": "úü", "n": "ñ", "c": "çč", "s": "šş"}


def _syllables(rng: Random, style: tuple[str, str, str]) -> str:
    onsets, vowels, endings = (part.split() for part in style)
    stem = "".join(rng.choice(onsets) + rng.choice(vowels) for _ in range(rng.choice((1, 2, 2))))
    return (stem + rng.choice(endings)).capitalize()


def coined_name(rng: Random) -> str:
    roll = rng.random()
    if roll < 0.015:
        return _syllables(rng, rng.choice(_OTHER_SCRIPTS))
    style = rng.choice(_LATIN_STYLES)
    name = _syllables(rng, style)
    while len(name) < 5:  # shorter ones are too often English words
        name = _syllables(rng, style)
    if roll < 0.06:
        return f"{name}-{_syllables(rng, style)}"
    if roll < 0.14:
        at = rng.randrange(1, len(name))
        return name[:at] + rng.choice(_ACCENTS.get(name[at], name[at])) + name[at + 1 :]
    return name


def listed_or_coined(rng: Random, word_list: str) -> str:
    listed = words(word_list)
    return rng.choice(listed) if listed and rng.random() < 0.5 else coined_name(rng)


def person_name(rng: Random, gender: str) -> str:
    """A first name. `gender` is "f" or "female", "m" or "male"."""
    return listed_or_coined(rng, "female" if gender.startswith("f") else "male")


def proper_name(rng: Random) -> str:
    """A name that suits a family, a town, a pet or a firm."""
    return listed_or_coined(rng, rng.choice(("surname", "town")))


def shows_gender(name: str) -> bool:
    return name in words("female") or name in words("male")
