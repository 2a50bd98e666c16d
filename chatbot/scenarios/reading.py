"""Reads scenario files and bAbI files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from chatbot.chat import PathLike
from chatbot.errors import ChatbotError
from chatbot.locations import SCENARIOS, user_path
from chatbot.memory.clock import with_zone
from chatbot.text.cleaning import one_line, printable_cells
from chatbot.text.files import read_text

_BABI_LINE = re.compile(r"(\d{1,9})\s+(\S.*)")
_DIRECTIONS = {"n": "north", "s": "south", "e": "east", "w": "west"}
# bAbI spells counts out, and answers "wolf" where its facts say only "wolves".
_OTHER_FORMS = {"none": "0", "one": "1", "two": "2", "three": "3"}
_OTHER_FORMS |= {"wolf": "wolves", "mouse": "mice", "cat": "cats"}


@dataclass(frozen=True)
class Step:
    """One message, and what its last question should bring."""

    message: str
    expected: str | None = None
    evidence: tuple[str, ...] = ()
    tag: str | None = None
    line: int = 0
    starts_afresh: bool = False
    """A bAbI file holds many stories, each for an empty memory."""
    before: tuple[datetime | Path, ...] = ()
    """The `%` and `+` lines above it, in order: times to set the clock to, and files to bring in."""


@dataclass(frozen=True)
class Scenario:
    name: str
    title: str
    steps: tuple[Step, ...]


def shipped_scenarios() -> list[Scenario]:
    return [read_scenario(path.stem) for path in sorted(SCENARIOS.glob("*.txt"))]


def read_scenario(source: PathLike) -> Scenario:
    """Reads a scenario file, a bAbI file, or the shipped scenario of that name."""
    name, path = str(source), user_path(source)
    if not path.is_file() and name in {shipped.stem for shipped in SCENARIOS.glob("*.txt")}:
        path = SCENARIOS / f"{name}.txt"
    if not path.exists():
        raise ChatbotError(f"{name} is neither a file nor a shipped scenario; `replay --list` names those")
    cleaned = (printable_cells(line).strip() for line in read_text(path).split("\n"))
    lines = [(number, line) for number, line in enumerate(cleaned, 1) if line]
    is_babi = bool(lines and _BABI_LINE.fullmatch(lines[0][1]))
    steps = tuple(
        _babi_steps(name, lines, path.name.split("_")[0]) if is_babi else _steps(name, lines, path.parent)
    )
    if not steps:
        raise ChatbotError(f"{name} holds no message; a message is a line that starts with >")
    title = next((line.lstrip("# ") for _, line in lines if line.startswith("#")), path.stem)
    return Scenario(name, one_line(title), steps)


def _steps(name: str, lines: Iterable[tuple[int, str]], folder: Path) -> list[Step]:
    steps: list[Step] = []
    before: list[datetime | Path] = []
    for number, line in lines:
        mark, text, problem = line[0], line[1:].strip(), None
        if mark == "#":
            continue
        if mark not in ">=^@%+":
            problem = "a line must start with >, =, ^, @, %, + or #"
        elif not one_line(text):
            problem = f"nothing follows the {mark}"
        elif mark == ">":
            steps.append(Step(text, line=number, before=tuple(before)))
            before = []
        elif mark == "%":
            try:
                before.append(with_zone(datetime.fromisoformat(" ".join(text.split()))))
            except (ValueError, ChatbotError):
                problem = "expected a date and time like 2026-03-04 09:30"
        elif mark == "+":
            before.append((folder / user_path(text)).absolute())
        elif not steps:
            problem = f"a {mark} line must follow a message"
        elif mark == "=" and steps[-1].expected is not None:
            problem = "this message has an answer already; separate alternatives with |"
        elif mark == "=":
            steps[-1] = replace(steps[-1], expected=one_line(text))
        elif mark == "^":
            steps[-1] = replace(steps[-1], evidence=(*steps[-1].evidence, one_line(text)))
        else:
            steps[-1] = replace(steps[-1], tag=one_line(text))
        if problem:
            raise ChatbotError(f"{name}, line {number}: {problem}")
    return steps


def _babi_steps(name: str, lines: Iterable[tuple[int, str]], task: str) -> Iterator[Step]:
    """The numbers of the supporting facts are not checked: other chains often prove the same answer."""
    for number, line in lines:
        if not (found := _BABI_LINE.fullmatch(line)):
            raise ChatbotError(f"{name}, line {number}: a line of a bAbI file must start with its number")
        message, *rest = (cell.strip() for cell in found[2].split("\t"))
        if not rest and re.search(r"\? +\S", message):
            raise ChatbotError(f"{name}, line {number}: a tab must stand between a question and its answer")
        expected = _babi_answer(rest[0]) if rest and rest[0] else None
        yield Step(message, expected, (), task if expected else None, number, int(found[1]) == 1)


def _babi_answer(answer: str) -> str:
    items = answer.split(",")
    if all(item in _DIRECTIONS for item in items):  # A path, whose order counts.
        return f"{', '.join(items)} | {', '.join(_DIRECTIONS[item] for item in items)}"
    return f"{answer} | {_OTHER_FORMS[answer]}" if answer in _OTHER_FORMS else " & ".join(items)
