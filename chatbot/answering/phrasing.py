"""Puts a reply into words for a person. The answer itself is the networks' and stays as it is."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from chatbot.results import Fact, Imported, Line

if TYPE_CHECKING:
    from chatbot.knowledge.library import Added, PackInfo

UNKNOWN = "I don't know"

_VERDICTS = frozenset({"yes", "no", "maybe", "nothing"})
_RELATIVE_DATE = re.compile(
    r"""\b(?: today | tonight | tomorrow | tmrw? | yesterday | ago | weekend
      | (?:mon|tues|wednes|thurs|fri|satur|sun)day
      | (?:on|next|last|this|by)\ (?:mon|tues?|wed|thurs?|fri|sat)
      | (?:next|last|this|coming)\ (?:week|month|year|term|morning|afternoon|evening|night|spring|summer
                                     |autumn|fall|winter)
      | in\ (?:\w+\ ){1,3}(?:minute|hour|day|week|fortnight|month|year)s? )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_PLACE_WORDS = "in|on|at|under|behind|inside|beside|near|above|below|next to"
_DETERMINERS = "the|my|our"
_SECOND_PERSON = {
    "i": "you", "me": "you", "my": "your", "mine": "yours", "myself": "yourself",
    "we": "you", "us": "you", "our": "your", "ours": "yours", "ourselves": "yourselves",
    "i am": "you are", "i was": "you were", "i'm": "you're", "i've": "you've", "i'll": "you'll",
    "i'd": "you'd", "we're": "you're", "we've": "you've", "we'll": "you'll", "we'd": "you'd",
}  # fmt: skip
_FIRST_PERSON = re.compile(
    rf"(?<!\S)(?:{'|'.join(sorted(_SECOND_PERSON, key=len, reverse=True))})(?=[,.;!?]?(?:\s|$))",
    re.IGNORECASE,
)
_VERBATIM = re.compile(
    r"\b(?:pass ?(?:word|phrase|code)|login|username|motto|slogan|titled?)\b", re.IGNORECASE
)
_REMARKS = (
    (r"\b(?:thanks|thank you|thx|cheers)\b", "You're welcome."),
    (r"\b(?:bye|goodbye|good night|see you)\b", "Goodbye."),
    (r"^(?:hi|hello|hey|good (?:morning|afternoon|evening))\b", "Hello. Tell me something, or ask about it."),
    (
        r"\b(?:you|your|help)\b",
        "I only remember what you tell me and answer questions. I did not store that.",
    ),
)
_LONGEST_PLEASANTRY = 5


def phrase(question: str, answer: str | None, used: Sequence[Fact], told: datetime | None) -> str:
    """The answer with the small words that stand before it in its fact, turned towards the user."""
    if answer is None:
        return UNKNOWN
    worded = answer.capitalize() if answer in _VERDICTS else _in_context(question, answer, used)
    is_copied = answer in _VERDICTS or any(
        answer in fact.text for fact in used
    )  # otherwise its working says it
    return f"{worded} (told on {day(told)})" if told and is_copied else worded


def date_that_matters(question: str, answer: str | None, used: Sequence[Fact]) -> datetime | None:
    """When "tomorrow" or "on Friday" was said, if the exchange is about such a date."""
    if answer is None or not (_RELATIVE_DATE.search(f"{question} {answer}") or "when" in question.lower()):
        return None
    dated = [fact for fact in used if _RELATIVE_DATE.search(fact.text)]
    return next((fact.told for fact in [*(each for each in dated if answer in each.text), *dated]), None)


def remark(unstored: Sequence[Line]) -> str | None:
    said = " ".join(line.text for line in unstored if line.kind == "small talk").lower()
    if not said:
        return None
    # Anything longer may have held a fact, so the reply must say that it was not stored.
    if len(said.split()) <= _LONGEST_PLEASANTRY:
        for pattern, reply in _REMARKS:
            if re.search(pattern, said):
                return reply
    return "I took that for small talk and did not store it."


def day(at: datetime) -> str:
    return f"{at:%A} {at.day} {at:%B %Y}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def held(pack: "Added | PackInfo") -> str:
    return counted(pack.facts, "fact") if pack.rows is None else counted(pack.rows, "row")


def date_advice(question: str) -> str:
    return f"{question} Add it again with `chatbot knowledge add --dates`; until then they are not compared."


def import_summary(imported: Imported) -> str:
    left_out = [
        counted(number, noun) + why
        for number, noun, why in (
            (imported.known - imported.moved, "fact", " imported before"),
            (imported.forgotten, "fact", " that you forgot"),
            (len(imported.other_files), "file", " of other kinds"),
            (len(imported.problems), "file", " that could not be read"),
        )
        if number
    ]
    tables = [
        f"Added {each.name}: {held(each)}, read as {each.read_as}"
        + (f" ({date_advice(each.date_question)})" if each.date_question else "")
        for each in imported.tables
    ]
    notes = imported.files - len(tables)
    parts = [
        *(
            [f"Imported {counted(imported.added, 'fact')} from {counted(notes, 'file')}"]
            if notes or not tables
            else []
        ),
        *tables,
        *([f"removed {counted(imported.removed, 'fact')}"] if imported.removed else []),
        *([f"moved {counted(imported.moved, 'fact')}"] if imported.moved else []),
        *(
            f"read {counted(files, 'file')} as {encoding}"
            for encoding, files in Counter(encoding for _, encoding in imported.encodings).items()
        ),
        *(
            [f"kept {counted(imported.outdated, 'fact')} that the notes no longer have"]
            if imported.outdated
            else []
        ),
        *([f"left out {', '.join(left_out)}"] if left_out else []),
    ]
    return "; ".join(parts)


def _in_context(question: str, answer: str, used: Sequence[Fact]) -> str:
    place = f"(?:(?:{_PLACE_WORDS}) )?" if re.search(r"\b(?:where|when)", question, re.IGNORECASE) else ""
    pattern = re.compile(rf"(?<!\w)(?i:{place}(?:(?:{_DETERMINERS}) )?){re.escape(answer)}(?!\w)")
    for fact in reversed(used):
        if found := pattern.search(fact.text):
            if _VERBATIM.search(f"{question} {fact.text[: found.start()]}"):
                return answer
            worded = _second_person(fact.text, *found.span())
            # The answer's own letters stay as they were typed: it may be a password.
            is_own_start = worded.split()[:1] == answer.split()[:1] and not re.match(
                rf"(?:{_PLACE_WORDS}) (?:{_DETERMINERS}) ", answer
            )
            return worded if is_own_start else worded[0].upper() + worded[1:]
    return re.sub(r"(^|, )my (?=[a-z])", r"\1your ", answer) if used else answer


def _second_person(fact: str, start: int, end: int) -> str:
    text = fact[start:end]

    def turn(found: re.Match[str]) -> str:
        word = found[0].lower()
        before = fact[: start + found.start()]
        previous = "".join(before.split()[-1:])
        following = "".join(fact[start + found.end() :].split()[:1])
        is_quoted = before.count('"') % 2 == 1 or before.count("“") > before.count("”")
        if word == "i":  # "Elizabeth I", "I Robot"
            is_name = following.istitle() or (found.start() > 0 and previous.istitle())
        else:  # "My Fair Lady", "the US", "the salt mine"
            is_name = (bool(before) and not word.startswith("i") and not found[0].islower()) or (
                word == "mine" and previous.lower() not in {"", "is", "was", "are", "were", "of", "at", "to"}
            )
        return text[found.start() : found.end()] if is_quoted or is_name else _SECOND_PERSON[word]

    pieces, done = [], 0
    for found in _FIRST_PERSON.finditer(text.replace("’", "'")):
        pieces += [text[done : found.start()], turn(found)]
        done = found.end()
    return "".join([*pieces, text[done:]])
