"""Every command and key, from the table of actions."""

from collections.abc import Iterable
from itertools import groupby
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from chatbot.actions import ActionLabel
from chatbot.chat import Chat
from chatbot.ui.layout import Block, Cell, muted
from chatbot.ui.page import Page
from chatbot.ui.rows import Rows

KEYS = {
    "Enter": "Send the message; a paste is one message",
    "Ctrl+J": "Start a new line",
    "↑ ↓": "Recall what you typed",
    "PgUp PgDn": "Scroll the conversation",
    "Tab": "Complete a command, or select in the conversation",
    "Ctrl+P": "Search the commands",
    "Ctrl+C": "Cancel a long job, else clear the box, else quit",
}


class HelpRows(Rows):
    def __init__(self, actions: Iterable[ActionLabel]) -> None:
        super().__init__()
        self._actions = list(actions)

    def lay_out(self, width: int) -> dict[int, Block]:
        block = Block(width)
        block.add(Cell(muted("A command without an ID works on the selected fact, or else on the newest.")))
        for group, actions in groupby(self._actions, lambda action: action.group):
            block.add(Cell(), Cell(Content.styled(group, "bold")))
            for action in actions:
                usage = Content.styled(f"/{action.name}", "$primary") + muted(f" {action.argument}")
                lead = usage.truncate(20, pad=True) + f"{action.key_label:<8}"
                block.add(Cell(muted(action.summary), lead))
        block.add(Cell(), Cell(Content.styled("Write", "bold")))
        block.add(*(Cell(muted(does), Content(f"{key:<28}")) for key, does in KEYS.items()))
        return {0: block}


class Help(Page):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close")]

    def __init__(self, chat: Chat) -> None:
        super().__init__(chat)
        self.rows = HelpRows(self.app.actions.values())
        self.heading.show("Help")

    def compose(self) -> ComposeResult:
        yield from (self.heading, self.rows, self.notice, self.hints)

    def show_hints(self) -> None:
        self.hint(("Esc", "back"), ("↑↓", "scroll"))
