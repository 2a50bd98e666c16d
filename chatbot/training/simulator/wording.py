"""Fills phrasings: pronouns, agreement, tense and articles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import TypeVar

from chatbot.training.simulator.lexicon import words

T = TypeVar("T")


@dataclass(frozen=True)
class Mention:
    """The forms of one way to refer to something. A long description has no possessive."""

    subject: str
    object: str
    possessive: str | None

    @classmethod
    def of(cls, phrase: str) -> "Mention":
        return cls(phrase, phrase, f"{phrase}'s")


PRONOUNS = {
    "I": Mention("I", "me", "my"),
    "she": Mention("she", "her", "her"),
    "he": Mention("he", "him", "his"),
    "it": Mention("it", "it", "its"),
}


@dataclass(frozen=True)
class Entity:
    """Anything a fact can be about or give as a value. A plain value has no pronoun."""

    name: str
    type: str
    pronoun: str = ""

    @property
    def mention(self) -> Mention:
        return PRONOUNS["I"] if self.pronoun == "I" else Mention.of(self.name)

    @property
    def span(self) -> str:
        """What an answer copies."""
        return self.name.removeprefix("the ")


SPEAKER = Entity("I", "person", "I")

_AGREEMENT = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")
_VERB = re.compile(r"<(\w+)>")
_SLOT = re.compile(r"(\ban? )?\{(\w+)\}")
_TAKES_AN = re.compile(r"(?!uni|uk|eu|one\b|use)[aeiou8]|1[18]\b|hour", re.IGNORECASE)
_NEEDS_A_NOUN = re.compile(r"\{[SO]\}(:|,| -| =)|^\{O\}")


@cache
def _irregular_pasts() -> dict[str, str]:
    return dict(line.split() for line in words("event_past_tenses"))


def _inflect(verb: str, past: bool, first_person: bool) -> str:
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", verb)
    if past:
        return _irregular_pasts().get(verb, stem.removesuffix("e") + "ed")
    if first_person:
        return verb
    return stem + ("es" if verb.endswith(("s", "sh", "ch", "o", "x")) else "s")


def fill(phrasing: str, who: Mention | None = None, past: bool = True, **slots: str) -> str:
    """`{S}`, `{O}` and `{Ss}` are forms of `who`, `{is|am}` agrees with it, and `<go>` takes the tense."""
    first_person = who == PRONOUNS["I"]
    if who:
        slots |= {"S": who.subject, "O": who.object, "Ss": who.possessive or ""}

    def slot(match: re.Match[str]) -> str:
        text = slots[match[2]]
        if not match[1] or text.startswith(("the ", "my ", "our ", "a ", "an ")):
            return text
        return ("an " if _TAKES_AN.match(text) else "a ") + text

    phrasing = _AGREEMENT.sub(lambda match: match[2 if first_person else 1], phrasing)
    phrasing = _VERB.sub(lambda match: _inflect(match[1], past, first_person), phrasing)
    return _SLOT.sub(slot, phrasing)


class Unfit(Exception):
    """The story so far does not allow this fact or question, or no phrasing suits it."""


def require(condition: object) -> None:
    if not condition:
        raise Unfit


def pick(rng: Random, options: Sequence[T]) -> T:
    require(options)
    return rng.choice(options)


def suited(phrasings: Sequence[str], who: Mention) -> Sequence[str]:
    """The phrasings that read well with this mention."""
    if who.possessive is None:
        return [phrasing for phrasing in phrasings if "{Ss}" not in phrasing]
    if who in PRONOUNS.values():
        return [phrasing for phrasing in phrasings if not _NEEDS_A_NOUN.search(phrasing)]
    return phrasings


def find_span(span: str, text: str) -> str | None:
    """The span as it stands in the text, as whole words. It may have gained a capital there."""
    for form in (span, span[0].upper() + span[1:]):
        at = text.find(form)
        while at >= 0:
            if not text[at - 1 : at].isalnum() and not text[at + len(form) :][:1].isalnum():
                return form
            at = text.find(form, at + 1)
    return None
