"""A box to type in, where Enter submits, and the list of completions that goes with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.widgets import Static, TextArea

from chatbot.text.cleaning import printable
from chatbot.ui.layout import literal, muted
from chatbot.ui.themes import CHOSEN_ROW

_EDITING_KEYS = {binding.key: binding.action for binding in Binding.make_bindings(TextArea.BINDINGS)}
_MOST_SHOWN = 8


@dataclass(frozen=True)
class Suggestion:
    text: str
    """What the whole box will hold."""
    label: str
    about: str = ""
    key: str = ""
    is_default: bool = False
    """Enter takes it even though the user has not moved to it."""


class Suggestions(Static):
    def __init__(self, suggest: Callable[[str], Sequence[Suggestion]]) -> None:
        super().__init__()
        self._suggest = suggest
        self._typed: str | None = None
        self._at: int | None = None
        self.offered: Sequence[Suggestion] = ()
        self.display = False

    @property
    def chosen(self) -> Suggestion | None:
        return None if self._at is None else self.offered[self._at]

    def offer(self, typed: str) -> None:
        if typed != self._typed:
            self._typed = typed
            self._show(self._suggest(typed))

    def hide(self, typed: str) -> None:
        """Offers nothing until the text changes."""
        self._typed = typed
        self._show(())

    def move(self, step: int) -> None:
        self._at = (min(step, 0) if self._at is None else self._at + step) % len(self.offered)
        self.refresh()

    def render(self) -> Content:
        first = max(0, (self._at or 0) - _MOST_SHOWN + 1)
        labels = [literal(each.label) for each in self.offered]
        column, width = max((label.cell_length for label in labels), default=0) + 2, self.size.width
        more_after = first + _MOST_SHOWN - 1 if self.offered[first + _MOST_SHOWN :] else None
        lines = []
        for at, each in list(enumerate(self.offered))[first : first + _MOST_SHOWN]:
            mark = Content.styled("▌" if at == self._at else "↓" if at == more_after else " ", "$primary")
            line = mark + labels[at].truncate(column, pad=True) + literal(each.about, "$text-muted")
            line = line.rstrip().truncate(max(width - len(each.key) - 2, 1), ellipsis=True, pad=True)
            lines.append((line + muted(f" {each.key} ")).stylize_before(CHOSEN_ROW if at == self._at else ""))
        return Content("\n").join(lines)

    def _show(self, offered: Sequence[Suggestion]) -> None:
        if offered or self.offered:
            self.offered = offered
            self._at = next((at for at, each in enumerate(offered) if each.is_default), None)
            self.display = bool(offered)
            self.styles.height = min(len(offered), _MOST_SHOWN)
            self.refresh()


class TextBox(TextArea, inherit_bindings=False):
    """Every key is handled here, in the order typed: a binding could be overtaken by the next letter."""

    @dataclass
    class Submitted(Message):
        text: str

    def __init__(
        self,
        text: str = "",
        *,
        placeholder: str = "",
        suggestions: Suggestions | None = None,
        passes: Sequence[str] = (),
    ) -> None:
        """`passes` names the keys that belong to the screen."""
        super().__init__(text, placeholder=Content(placeholder), highlight_cursor_line=False)
        self.cursor_blink = False
        self.suggestions = suggestions or Suggestions(lambda _: ())
        self._passes = passes

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)
        self.suggestions.offer(self.text)

    def on_text_area_changed(self) -> None:
        self.suggestions.offer(self.text)

    def put(self, text: str) -> None:
        self.load_text(printable(text))
        self.move_cursor(self.document.end)

    def submit(self, text: str) -> None:
        self.post_message(self.Submitted(text))

    def paste(self, text: str) -> None:
        self.move_cursor(self.replace(printable(text), *self.selection).end_location)

    async def press(self, key: str) -> bool:
        """Acts on a key that types no character, and says whether it did."""
        menu = self.suggestions
        menu.offer(self.text)
        if key == "enter":
            self.submit(menu.chosen.text if menu.chosen else self.text)
        elif menu.offered and key == "tab":
            self.put((menu.chosen or menu.offered[0]).text)
        elif menu.offered and key in ("up", "down"):
            menu.move(-1 if key == "up" else 1)
        elif key in _EDITING_KEYS and key not in self._passes:
            await self.run_action(_EDITING_KEYS[key])
        else:
            return False
        return True

    async def _on_key(self, event: events.Key) -> None:
        if not event.is_printable:
            event.prevent_default()
            if await self.press(event.key):
                event.stop()

    async def _on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        self.paste(event.text)
