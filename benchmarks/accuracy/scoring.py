"""Plays a folder of scenarios and sums up how they were answered."""

import tempfile
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from chatbot import Chat
from chatbot.scenarios import Outcome, Playback, judging, read_scenario

SETS = Path(__file__).parents[1] / "sets"


class Score(NamedTuple):
    """Percentages, or None where no question counts towards one."""

    questions: int
    right: float | None
    wrong: float | None
    evidence: float | None
    f1: float | None
    declined: float | None


@contextmanager
def fresh_chat(packs: Iterable[Path] = ()) -> Iterator[Chat]:
    """The user's own memories and packs play no part."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, Chat(None, home=home) as chat:
        for pack in packs:
            chat.add_knowledge(pack)
        yield chat


def judged(chat: Chat, folder: Path) -> Generator[Outcome, None, None]:
    """The outcome of each question that has an expected answer."""
    for path in sorted(folder.glob("*.txt")):
        with Playback(chat, read_scenario(path)) as playback:
            yield from (outcome for outcome in playback if outcome.right is not None)


def said(outcome: Outcome) -> str | None:
    return outcome.answer.answer if outcome.answer else None


def token_f1(answer: str | None, expected: str) -> float:
    """Against the nearest alternative."""
    given = Counter(judging.key_words(answer or ""))
    options = (Counter(judging.key_words(option)) for option in expected.split(" | "))
    return max(2 * (given & each).total() / (given.total() + each.total() or 1) for each in options)


def _shows_evidence(outcome: Outcome) -> bool:
    supports = [each.text for each in outcome.answer.supports] if outcome.answer else []
    return judging.is_brief(supports) and not judging.missing(supports, outcome.step.evidence)


def _percent(values: Sequence[float]) -> float | None:
    return 100 * mean(values) if values else None


def score(outcomes: Sequence[Outcome]) -> Score:
    marks = (judging.UNKNOWN_MARK, judging.SET_MARK)
    worded = [each for each in outcomes if each.step.expected not in marks]
    return Score(
        len(outcomes),
        _percent([bool(each.right) for each in outcomes]),
        _percent([not each.right and said(each) is not None for each in outcomes]),
        _percent([_shows_evidence(each) for each in outcomes if each.step.evidence]),
        _percent([token_f1(said(each), each.step.expected or "") for each in worded]),
        _percent([bool(each.right) for each in outcomes if each.step.expected == judging.UNKNOWN_MARK]),
    )
