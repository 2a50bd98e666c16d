"""Plays a scenario and judges its replies."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

from chatbot.chat import Chat
from chatbot.errors import ChatbotError
from chatbot.results import Answer, Reply
from chatbot.scenarios import judging
from chatbot.scenarios.reading import Scenario, Step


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
        self._time: datetime | None = None
        self._told = " ".join(step.message for step in scenario.steps)
        brings_files = any(isinstance(each, Path) for step in scenario.steps for each in step.before)
        self._packs = tempfile.TemporaryDirectory(ignore_cleanup_errors=True) if brings_files else None
        packs = Path(self._packs.name) if self._packs else None
        self.chat = chat.throwaway(lambda: self._time or chat.now(), packs)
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
            for setting in step.before:
                if isinstance(setting, datetime):
                    self._time = setting
                else:
                    self._bring_in(setting)
            reply = self.chat.tell(step.message)
        except ChatbotError as error:
            raise ChatbotError(f"{self.scenario.name}, line {step.line}: {error}") from error
        self.position += 1
        return judge(step, reply, self._told)

    def _bring_in(self, path: Path) -> None:
        if self._packs and path.suffix == ".pack" and path.is_file():
            shutil.copy(path, self._packs.name)
        elif path.name.lower().endswith((".nt", ".nt.gz")):
            self.chat.add_knowledge(path, replace=True)
        else:
            self.chat.import_files(path)

    def __iter__(self) -> Iterator[Outcome]:
        while self.upcoming:
            yield self.step()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.chat.close()
        if self._packs:
            self._packs.cleanup()


def judge(step: Step, reply: Reply, told: str = "") -> Outcome:
    """`told` is the text of all the scenario's messages."""
    if step.expected is None:
        return Outcome(step, reply, None)
    if not reply.answers:
        return Outcome(step, reply, False, step.evidence)
    given = reply.answers[-1]
    supports = [support.text for support in given.supports]
    if step.expected == judging.SET_MARK:
        right = given.answer is not None and judging.lists_the_facts(supports, step.evidence)
        return Outcome(step, reply, right, judging.missing([" ".join(supports)], step.evidence))
    # A pack may know more than the scenario lists.
    may_list_more = step.tag == "knowledge"
    right = judging.matches(given.answer, step.expected, step.message, may_list_more=may_list_more, told=told)
    return Outcome(
        step, reply, right, judging.missing(supports if judging.is_brief(supports) else [], step.evidence)
    )
