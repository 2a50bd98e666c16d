"""The attributes that subjects can have, with the phrasings that state and ask them."""

import re
import warnings
from dataclasses import dataclass
from functools import cache

from chatbot.training.simulator.lexicon import Phrasings, read_blocks, words
from chatbot.training.simulator.values import GENERATED

SUBJECT_TYPES = frozenset(
    (
        "person",
        "pet",
        "thing",
        "vehicle",
        "place",
        "event",
        "organisation",
        "project",
        "account",
        "dish",
        "work",
    )
)

_HEADER = re.compile(r"\[(.+)\]\s*(\w+)\s*->\s*(\w+)(.*)")
_KNOWN_SLOTS = re.compile(r"\{(S|O|Ss|V|OLD|[^{}|]*\|[^{}|]*)\}")
_SUBJECT_SLOT = re.compile(r"\{(S|O|Ss)\}")
_WITHOUT_VALUE = ("ask", "count", "value")
_WITH_VALUE = ("say", "change", "deny", "check", "who", "subject")
_GENDERED = {
    "f": re.compile(r"\b(sister|wife|mother|mum|daughter|aunt|niece|grandmother|girlfriend|landlady)\b"),
    "m": re.compile(r"\b(brother|husband|father|dad|son|uncle|nephew|grandfather|boyfriend|best man)\b"),
}


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    subject_type: str
    value_kind: str
    changes: bool
    many: bool
    groups: frozenset[str]  # attributes that share one imply or blur each other
    phrasings: Phrasings

    @property
    def links(self) -> bool:
        """Whether its values can be subjects in turn."""
        return self.value_kind in SUBJECT_TYPES

    @property
    def value_gender(self) -> str:
        return next((gender for gender, nouns in _GENDERED.items() if nouns.search(self.name)), "")

    def __getitem__(self, key: str) -> list[str]:
        return self.phrasings.get(key, [])


def _well_formed(key: str, phrasing: str) -> bool:
    has_value = "{V}" in phrasing
    return not (
        re.search("[{}<>]", _KNOWN_SLOTS.sub("", phrasing))
        or ("{OLD}" in phrasing and key != "change")
        or (key in _WITH_VALUE and not has_value)
        or (key in _WITHOUT_VALUE and has_value)
        or bool(_SUBJECT_SLOT.search(phrasing)) == (key in ("who", "subject"))
    )


def _attribute(header: str, block: Phrasings) -> Attribute | None:
    """Warns of whatever it leaves out."""
    match = _HEADER.fullmatch(header)
    if not match or match[2] not in SUBJECT_TYPES or not {"say", "ask"} <= block.keys():
        warnings.warn(f"{header}: malformed block", stacklevel=2)
        return None
    name, subject_type, value_kind, rest = match.groups()
    for kind in (subject_type, value_kind):
        if kind != "person" and kind not in GENERATED and not words(kind):
            warnings.warn(f"{header}: no word list {kind}", stacklevel=2)
            return None
    usable: Phrasings = {}
    for key, phrasings in block.items():
        for phrasing in phrasings:
            if _well_formed(key, phrasing):
                usable.setdefault(key, []).append(phrasing)
            else:
                warnings.warn(f"{header}: wrong slots in {key}: {phrasing}", stacklevel=2)
    flags = [flag.strip() for flag in rest.split(";")]
    groups = [group for flag in flags if flag.startswith("group ") for group in re.split("[ ,]+", flag)[1:]]
    many = "many" in flags
    changes = "changes" in flags and not many
    return Attribute(name, subject_type, value_kind, changes, many, frozenset([name, *groups]), usable)


@cache
def load_attributes(pattern: str = "attributes-*.txt") -> tuple[Attribute, ...]:
    attributes = (_attribute(header, block) for header, block in read_blocks(pattern))
    return tuple(attribute for attribute in attributes if attribute)


@cache
def attributes_of(subject_type: str) -> tuple[Attribute, ...]:
    return tuple(attribute for attribute in load_attributes() if attribute.subject_type == subject_type)
