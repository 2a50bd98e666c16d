"""Scenarios: conversations with expected answers, to read, play and save."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from chatbot.chat import Chat, PathLike
from chatbot.errors import ChatbotError
from chatbot.locations import SCENARIOS, user_path
from chatbot.results import Answer, Reply
from chatbot.scenarios.judging import UNKNOWN_MARK, contains, matches
from chatbot.text.cleaning import one_line, printable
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


@dataclass(frozen=True)
class Scenario:
    name: str
    title: str
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Outcome:
    step: Step
    reply: Reply
    right: bool | None
    """Whether the answer is the expected one; None if the step expects nothing."""
    missing_evidence: tuple[str, ...] = ()

    @property
    def answer(self) -> Answer | None:
        return self.reply.answers[-1] if self.reply.answers else None

    @property
    def missed(self) -> bool:
        return self.right is False or bool(self.missing_evidence)


class Playback:
    """Plays a scenario a message at a time, in a throwaway memory, with the given chat's models and packs."""

    def __init__(self, chat: Chat, scenario: Scenario) -> None:
        self.scenario = scenario
        self.chat = chat.throwaway()
        self.position = 0

    @property
    def upcoming(self) -> Step | None:
        """What `step` will play; None at the end."""
        return self.scenario.steps[self.position] if self.position < len(self.scenario.steps) else None

    def step(self) -> Outcome:
        if (step := self.upcoming) is None:
            raise ChatbotError("the scenario has ended")
        if step.starts_afresh:
            self.chat.switch(None)
        try:
            reply = self.chat.tell(step.message)
        except ChatbotError as error:
            raise ChatbotError(f"{self.scenario.name}, line {step.line}: {error}") from error
        self.position += 1
        return judge(step, reply)

    def __iter__(self) -> Iterator[Outcome]:
        while self.upcoming:
            yield self.step()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.chat.close()


def judge(step: Step, reply: Reply) -> Outcome:
    if step.expected is None:
        return Outcome(step, reply, None)
    if not reply.answers:
        return Outcome(step, reply, False, step.evidence)
    given = reply.answers[-1]
    supports = [support.text for support in given.supports]
    # Commas in a stretch of one fact are no hedge, and a pack may know more than the scenario lists.
    may_list_more = step.tag == "knowledge" or any(given.answer and given.answer in text for text in supports)
    right = matches(given.answer, step.expected, given.question, may_list_more=may_list_more)
    missing = tuple(words for words in step.evidence if not any(contains(text, words) for text in supports))
    return Outcome(step, reply, right, missing)


def shipped_scenarios() -> list[Scenario]:
    return [read_scenario(path.stem) for path in sorted(SCENARIOS.glob("*.txt"))]


def read_scenario(source: PathLike) -> Scenario:
    """Reads a scenario file, a bAbI file, or the shipped scenario of that name."""
    name, path = str(source), user_path(source)
    if not path.is_file() and name in {shipped.stem for shipped in SCENARIOS.glob("*.txt")}:
        path = SCENARIOS / f"{name}.txt"
    if not path.exists():
        raise ChatbotError(f"{name} is neither a file nor a shipped scenario; `replay --list` names those")
    cleaned = ("\t".join(map(printable, line.split("\t"))).strip() for line in read_text(path).split("\n"))
    lines = [(number, line) for number, line in enumerate(cleaned, 1) if line]
    is_babi = bool(lines and _BABI_LINE.fullmatch(lines[0][1]))
    steps = tuple(_babi_steps(name, lines, path.name.split("_")[0]) if is_babi else _steps(name, lines))
    if not steps:
        raise ChatbotError(f"{name} holds no message; a message is a line that starts with >")
    title = next((line.lstrip("# ") for _, line in lines if line.startswith("#")), path.stem)
    return Scenario(name, one_line(title), steps)


def _steps(name: str, lines: Iterable[tuple[int, str]]) -> list[Step]:
    steps: list[Step] = []
    for number, line in lines:
        mark, text, problem = line[0], line[1:].strip(), None
        if mark == "#":
            continue
        if mark not in ">=^@":
            problem = "a line must start with >, =, ^, @ or #"
        elif not one_line(text):
            problem = f"nothing follows the {mark}"
        elif mark == ">":
            steps.append(Step(text, line=number))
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


def save_scenario(replies: Iterable[Reply], path: PathLike, title: str | None = None) -> int:
    """Writes a new file that expects the answers that were given, and returns the number of messages."""
    path = user_path(path)
    lines = [line for reply in replies for line in _lines_of(reply)]
    if not lines:
        raise ChatbotError("there is no conversation to save")
    try:
        path.touch(mode=0o600, exist_ok=False)
        try:
            path.write_text("\n".join([f"# {one_line(title or path.stem)}", *lines, ""]), encoding="utf-8")
        except BaseException:
            path.unlink()  # Half a scenario would play, and would be in the way of the next try.
            raise
    except OSError as error:
        raise ChatbotError(f"cannot write {path}: {error.strerror}") from error
    return sum(line.startswith(">") for line in lines)


def _lines_of(reply: Reply) -> Iterator[str]:
    """A message of several unpunctuated facts is saved a fact to a line, so that its cuts are kept."""
    if not reply.unstored and not all(fact.text[-1] in ".!?" for fact in reply.stored):
        yield from (f"> {fact.text}" for fact in reply.stored)
        return
    yield f"> {one_line(reply.message)}"
    for answer in reply.answers[-1:]:
        yield f"= {UNKNOWN_MARK if answer.answer is None else one_line(answer.answer)}"
        yield from (f"^ {one_line(support.text)}" for support in answer.supports)
