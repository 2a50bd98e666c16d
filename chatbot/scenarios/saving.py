"""Saves a conversation as a scenario."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from chatbot.chat import PathLike
from chatbot.errors import ChatbotError
from chatbot.locations import user_path
from chatbot.results import Reply
from chatbot.scenarios.judging import SET_HEADING, SET_MARK, UNKNOWN_MARK
from chatbot.text.cleaning import one_line


def save_scenario(replies: Iterable[Reply], path: PathLike, title: str | None = None) -> int:
    """Writes a new file that expects the answers that were given, and returns the number of messages."""
    path = user_path(path)
    lines = []
    for time, run in groupby(replies, lambda reply: f"{reply.at:%Y-%m-%d %H:%M}"):
        lines += [f"% {time}", *(line for reply in run for line in _lines_of(reply))]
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
        given = UNKNOWN_MARK if answer.answer is None else one_line(answer.answer)
        yield f"= {SET_MARK if SET_HEADING.fullmatch(given) else given}"
        yield from (f"^ {one_line(support.text)}" for support in answer.supports)
