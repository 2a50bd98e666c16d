"""What every full screen has: a title, a notice, a line of hints, and a list with a cursor."""

from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from chatbot.chat import Chat
from chatbot.ui.base_app import BaseApp
from chatbot.ui.layout import NOTHING, Target, literal, muted
from chatbot.ui.rows import Rows

_HINTS_MARGIN = 2


class Title(Static):
    def __init__(self) -> None:
        super().__init__()
        self._left = self._right = NOTHING

    def show(self, name: str, about: str = "", right: Content = NOTHING) -> None:
        self._left, self._right = literal(name, "bold") + "  " + literal(about, "$text-muted"), right
        self.refresh()

    def render(self) -> Content:
        room = max(self.size.width - self._right.cell_length - 1, 1)
        return self._left.truncate(room, ellipsis=True, pad=True) + " " + self._right


class Page(Screen[None]):
    app: BaseApp
    rows: Rows
    ALLOW_SELECT = False

    def __init__(self, chat: Chat) -> None:
        """`chat` is the user's own or, under the player, the scenario's."""
        super().__init__()
        self.chat = chat
        self.heading = Title()
        self.notice = Static(id="notice")
        self.notice.display = False
        self.hints = Static(id="hints")

    @property
    def target(self) -> Target | None:
        return self.rows.target

    def say(self, text: Content = NOTHING) -> None:
        """Shows a notice until the next one; with no text, clears it."""
        if text or self.notice.display:
            self.notice.update(text)
            self.notice.display = bool(text)

    def hint(self, *hints: tuple[str, str] | str) -> None:
        """Shows as many as fit. Each is a key and what it does, or the name of an action."""
        line = NOTHING
        for each in hints:
            key, does = (self.app.actions[each].key_label, each) if isinstance(each, str) else each
            longer = line + Content(f"   {key}" if line else key) + muted(f" {does}")
            if longer.cell_length <= self.size.width - _HINTS_MARGIN:
                line = longer
        self.hints.update(line, layout=False)

    def show_hints(self) -> None:
        self.hint(("Esc", "back"))

    async def memory_changed(self) -> None:
        """Reads again whatever the page shows of the memory."""

    def action_close(self) -> None:
        if self.is_active:
            self.app.pop_screen()

    def on_resize(self) -> None:
        self.show_hints()

    def on_rows_moved(self) -> None:
        self.show_hints()

    def on_rows_opened(self, opened: Rows.Opened) -> None:
        if opened.target.fact:
            self.app.action_perform("facts")
        elif opened.target.answer:
            self.app.action_perform("why")


def open_pages(app: BaseApp) -> list[Page]:
    """From the conversation up, without the dialogs."""
    return [screen for screen in app.screen_stack if isinstance(screen, Page)]


def close_from(page: Page | None) -> None:
    """Closes a page and whatever lies over it."""
    while page and page in page.app.screen_stack:
        page.app.pop_screen()
