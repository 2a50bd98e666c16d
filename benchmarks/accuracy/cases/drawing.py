"""What every kind of case shares: the settings of a draw, and the scenario format."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from random import Random

# Each message, with its answer if it is a question.
Story = list[tuple[str, str | None]]
FACTS = "facts.tsv"


@dataclass(frozen=True)
class Draw:
    data: Path
    out: Path
    rng: Random
    questions: int = 600
    each: int = 100
    """Questions for each bAbI task."""
    words: int = 1_000_000
    """Of filler in the haystack."""

    def write(self, name: str, text: str) -> None:
        (self.out / name).write_text(text, encoding="utf-8")


def as_scenario(story: Iterable[tuple[str, str | None]], tag: str) -> str:
    return "".join(f"> {text}\n" + (f"= {answer}\n@ {tag}\n" if answer else "") for text, answer in story)


def fits_an_answer_line(answers: Iterable[str]) -> bool:
    """There, & and | have a meaning."""
    return not any("&" in answer or "|" in answer for answer in answers)
