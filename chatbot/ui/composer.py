"""The box in which messages and commands are written."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from textual.widgets.text_area import Edit, EditResult

from chatbot.ui.segment_box import SegmentBox
from chatbot.ui.text_box import Suggestions

if TYPE_CHECKING:
    from chatbot.segmenter.network import Segment

# A longer paste would make every keystroke slow, so it is held beside the box.
LONGEST_SHOWN_PASTE = 10_000


class Composer(SegmentBox):
    def __init__(
        self,
        cut: Callable[[str], Sequence[Segment]],
        suggestions: Suggestions,
        navigate: Callable[[str], Awaitable[bool]],
    ) -> None:
        """`navigate` is offered each key that types no character, and says whether it took it."""
        placeholder = "Tell me something, ask, or type / for commands"
        super().__init__(cut, placeholder=placeholder, suggestions=suggestions)
        self._navigate = navigate
        self._is_navigating = False
        self._long_paste = ""
        self._entries: list[str] = []
        self._recalled: int | None = None
        self._draft = ""

    @property
    def is_empty(self) -> bool:
        return not (self.text or self._long_paste)

    @property
    def is_navigating(self) -> bool:
        """Whether the arrows and Enter belong to the conversation. Any edit takes them back."""
        return self._is_navigating

    @is_navigating.setter
    def is_navigating(self, is_navigating: bool) -> None:
        self._is_navigating = is_navigating
        self.set_class(is_navigating, "navigating")

    def edit(self, edit: Edit) -> EditResult:
        self.is_navigating = False
        return super().edit(edit)

    def set_input_history(self, entries: list[str]) -> None:
        """A recalled line that has since been forgotten leaves the box too."""
        if self._recalled is not None:
            if self.text in entries:
                self._recalled = len(entries) - 1 - entries[::-1].index(self.text)
            else:
                if self.text == self._entries[self._recalled]:
                    self.put(self._draft)
                self._recalled = None
        self._entries = entries

    def discard(self) -> None:
        self._set_long_paste("")
        self._recalled, self._draft = None, ""
        self.put("")

    def put_back(self, text: str) -> None:
        """Returns a message that failed, ahead of whatever has been typed since."""
        whole = text if self.is_empty else f"{text}\n{self._long_paste}{self.text}"
        self.discard()
        self.paste(whole)
        self.suggestions.hide(self.text)

    def submit(self, text: str) -> None:
        whole = f"{self._long_paste}\n{text}" if self._long_paste else text
        self.discard()
        if whole.strip():
            if len(whole) <= LONGEST_SHOWN_PASTE and [whole] != self._entries[-1:]:
                self._entries.append(whole)
            super().submit(whole)

    def paste(self, text: str) -> None:
        if len(text) <= LONGEST_SHOWN_PASTE:
            super().paste(text)
            return
        self.is_navigating = False
        start, end = sorted(self.selection)
        self._set_long_paste(self._long_paste + self.get_text_range((0, 0), start) + text)
        self.load_text(self.get_text_range(end, self.document.end))

    async def press(self, key: str) -> bool:
        self.suggestions.offer(self.text)
        if self.suggestions.offered:
            if key != "escape":
                return await super().press(key)
            self.suggestions.hide(self.text)
        elif await self._navigate(key):
            pass
        elif key in ("ctrl+j", "shift+enter", "alt+enter"):
            self.paste("\n")
        elif key == "backspace" and self._long_paste and not self.text:
            self._set_long_paste("")
        elif key == "up" and self.navigator.is_first_wrapped_line(self.cursor_location):
            self._recall(-1)
        elif key == "down" and self.navigator.is_last_wrapped_line(self.cursor_location):
            self._recall(1)
        else:
            return await super().press(key)
        return True

    def _recall(self, step: int) -> None:
        if self._recalled is None:
            self._draft = self.text
        at = (len(self._entries) if self._recalled is None else self._recalled) + step
        if 0 <= at <= len(self._entries):
            self._recalled = at if at < len(self._entries) else None
            self.put([*self._entries, self._draft][at])
            self.suggestions.hide(self.text)

    def _set_long_paste(self, text: str) -> None:
        if text or self._long_paste:
            self._long_paste = text
            self.border_title = f"Pasted {len(text):,} characters · Backspace drops them" if text else None
