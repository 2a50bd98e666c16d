"""Small questions put over a page. Escape answers each with None."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import ClassVar, TypeVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from chatbot.ui.jobs import LongJob
from chatbot.ui.layout import literal, muted
from chatbot.ui.text_box import Suggestion, Suggestions, TextBox

T = TypeVar("T")
_MOST_DETAILS = 1000
_DETAILS_IN_VIEW = 5
_CANCEL_SECONDS = 0.1
_SPLIT_CONTEXT = 200


class Dialog(ModalScreen[T | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c", "answer(None)")]

    def __init__(self, question: str, keys: dict[str, str], *body: Widget) -> None:
        super().__init__()
        hints = (Content(key) + muted(f" {does}") for key, does in (keys | {"Esc": "cancel"}).items())
        self._parts = [
            Static(literal(question, "bold"), classes="question"),
            *body,
            Static(Content("   ").join(hints), classes="keys"),
        ]

    async def ask(self) -> T | None:
        return await self.app.push_screen_wait(self)

    def compose(self) -> ComposeResult:
        yield Vertical(*self._parts)

    def action_answer(self, answer: T | None) -> None:
        if self.is_active:
            self.dismiss(answer)


class Confirm(Dialog[bool]):
    """Only Y agrees, so that an Enter too many destroys nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("y,Y", "answer(True)"), Binding("n,N", "answer(None)")]

    def __init__(self, question: str, verb: str, details: Sequence[str]) -> None:
        keys = {"Y": verb} | ({"↑↓": "scroll"} if details[_DETAILS_IN_VIEW:] else {})
        super().__init__(question, keys, _listing(details))


class Offer(Dialog[str]):
    """It may come unexpected, while the user types on. So no single key agrees: the reply is a line."""

    AUTO_FOCUS = "TextBox"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("up", "scroll(-1)"), Binding("down", "scroll(1)")]

    def __init__(self, question: str, details: Sequence[str], placeholder: str) -> None:
        self._details = _listing(details)
        keys = {"Enter": "reply"} | ({"↑↓": "scroll"} if details[_DETAILS_IN_VIEW:] else {})
        box = TextBox(placeholder=placeholder, passes=("up", "down"))
        super().__init__(question, keys, self._details, box)

    def action_scroll(self, lines: int) -> None:
        self._details.scroll_relative(y=lines, animate=False)

    def on_text_box_submitted(self, submitted: TextBox.Submitted) -> None:
        self.action_answer(submitted.text.strip())


def _listing(details: Sequence[str]) -> VerticalScroll:
    lines = [literal(line, most=200) for line in details[:_MOST_DETAILS]]
    lines += [muted(f"and {len(details) - _MOST_DETAILS:,} more")] if details[_MOST_DETAILS:] else []
    return VerticalScroll(Static(Content("\n").join(lines)))


def confirm_from_thread(
    app: App[None], job: LongJob, question: str, verb: str, details: Sequence[str]
) -> bool:
    """For a question that the engine asks during a job. Cancelling the job answers no."""
    answer: Future[bool | None] = Future()

    def show() -> None:
        app.push_screen(Confirm(question, verb, details), answer.set_result)

    app.call_from_thread(show)
    while not job.cancelled:
        with suppress(TimeoutError):
            return bool(answer.result(_CANCEL_SECONDS))
    return False


class Prompt(Dialog[str]):
    def __init__(
        self,
        question: str,
        verb: str,
        *,
        text: str = "",
        placeholder: str = "",
        suggest: Callable[[str], Sequence[Suggestion]] | None = None,
    ) -> None:
        box = TextBox(text, placeholder=placeholder, suggestions=Suggestions(suggest) if suggest else None)
        keys = {"Enter": verb} | ({"↑↓": "choose", "Tab": "complete"} if suggest else {})
        super().__init__(question, keys, box, box.suggestions)

    def on_text_box_submitted(self, submitted: TextBox.Submitted) -> None:
        if submitted.text.strip():
            self.action_answer(submitted.text.strip())


class Split(Dialog[int]):
    """Answers with the offset at which the second part starts."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,up", "move(-1)"),
        Binding("right,down", "move(1)"),
        Binding("enter", "split"),
    ]

    def __init__(self, question: str, text: str) -> None:
        self._preview = Static()
        super().__init__(question, {"←→": "move the cut", "Enter": "split"}, self._preview)
        self._text = text
        self._cuts = [gap.end() for gap in re.finditer(r"\s+", text)] or list(range(1, max(len(text), 2)))
        self._at = len(self._cuts) // 2

    def on_mount(self) -> None:
        self.action_move(0)

    def action_move(self, step: int) -> None:
        self._at = min(max(self._at + step, 0), len(self._cuts) - 1)
        cut = self._cuts[self._at]
        first = "…" * (cut > _SPLIT_CONTEXT) + self._text[:cut][-_SPLIT_CONTEXT:]
        parts = (
            Content.styled("+ ", "$primary") + literal(part, most=201) for part in (first, self._text[cut:])
        )
        self._preview.update(Content("\n").join(parts))

    def action_split(self) -> None:
        self.action_answer(self._cuts[self._at])
