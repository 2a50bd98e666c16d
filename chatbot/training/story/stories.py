"""The form that every source of training stories takes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Kind = Literal["unknown", "span", "list", "word", "bridge"]
UNASKED = "unasked"  # the tag of a question that is there only for a follow-up to lean on


@dataclass(frozen=True)
class Question:
    """A question with its answer and its gold supports.

    By `kind`, `answer` holds nothing (unknown); one exact stretch of a support (span); several (list);
    a word that is not copied: yes, no, maybe, nothing, a count in digits, or "told" for the date of the
    support itself (word); or a stretch that names what a knowledge pack must be asked about (bridge).

    `hops` holds indices into the story's facts. The first hop is found from the question, each later one
    from the hop before. An unknown answer has no hops, or the start of a chain that leads nowhere.
    """

    text: str
    told: int  # how many facts came before it
    kind: Kind = "unknown"
    answer: tuple[str, ...] = ()
    hops: tuple[tuple[int, ...], ...] = ()
    tag: str = ""
    plan: str = ""  # where the text gives one; see data/FORMAT.md
    amounts: tuple[str, ...] = ()  # those compared for the most or the least
    asked: datetime | None = None

    @property
    def supports(self) -> list[int]:
        return sorted({fact for hop in self.hops for fact in hop})


@dataclass(frozen=True)
class Story:
    """Questions are in the order asked: a follow-up comes right after the question that it leans on."""

    facts: tuple[str, ...]
    questions: tuple[Question, ...]
    # For each fact, or empty.
    dates: tuple[datetime, ...] = ()
    contexts: tuple[tuple[str, ...], ...] = ()


def occurrences(answer: str, fact: str) -> list[tuple[int, int]]:
    """Where the answer stands in the fact as whole words, in any case."""
    text, wanted = fact.lower(), answer.lower()
    found = []
    start = text.find(wanted) if wanted and len(text) == len(fact) else -1
    while start >= 0:
        end = start + len(wanted)
        if not (start and text[start - 1 : start + 1].isalnum()) and not (
            text[end:] and text[end - 1 : end + 1].isalnum()
        ):
            found.append((start, end))
        start = text.find(wanted, start + 1)
    return found
