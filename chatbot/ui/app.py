"""Holds the pages together: runs actions and notices other processes."""

import asyncio
import os
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import TextArea

from chatbot.chat import Chat
from chatbot.errors import ChatbotError
from chatbot.results import Imported
from chatbot.ui.actions import ACTIONS, complete
from chatbot.ui.base_app import BaseApp
from chatbot.ui.chat_page import ChatPage
from chatbot.ui.follower import Follower
from chatbot.ui.jobs import run_soon
from chatbot.ui.notices import sync_notice
from chatbot.ui.page import Page, open_pages
from chatbot.ui.palette import ActionProvider
from chatbot.ui.text_box import Suggestion
from chatbot.ui.themes import THEMES, saved_theme

_POLL_SECONDS = 0.5


class ChatApp(BaseApp):
    TITLE = "chatbot"
    CSS_PATH = Path(__file__).with_name("app.tcss")
    COMMANDS = {ActionProvider}
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(each.key, f"perform({name!r})", priority=True) for name, each in ACTIONS.items()),
        Binding("ctrl+c", "interrupt", priority=True),
    ]

    chat_page: ChatPage

    def __init__(self, chat: Chat) -> None:
        # Without `ansi_color`, Textual answers NO_COLOR with shades of grey.
        super().__init__(chat, ansi_color=True if "NO_COLOR" in os.environ else None)
        self._follower = Follower(chat, self)
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = saved_theme(chat.home)

    def get_default_screen(self) -> ChatPage:
        self.chat_page = ChatPage(self.chat)
        return self.chat_page

    def on_mount(self) -> None:
        self.set_interval(_POLL_SECONDS, self._poll)
        self.call_after_refresh(self._follower.start)

    async def on_unmount(self) -> None:
        await self._follower.stop()

    def on_follower_synced(self, synced: Follower.Synced) -> None:
        self.start(self._show_sync(synced.imported))

    def show_notice(self, text: Content) -> None:
        for page in open_pages(self)[-1:]:
            page.say(text)

    def clear_notices(self) -> None:
        for page in open_pages(self):
            page.say()

    async def memory_changed(self) -> None:
        for page in open_pages(self):
            if page.chat is self.chat:
                page.say()  # It may quote a fact that is gone.
                await page.memory_changed()

    def complete(self, typed: str) -> list[Suggestion]:
        return complete(self.chat, typed)

    async def perform(self, name: str, argument: str = "", *, by_key: bool = False) -> None:
        if not (action := ACTIONS.get(name)):
            raise ChatbotError(f"there is no command /{name}; to send it as a message, put a space before it")
        if argument and not action.argument:
            raise ChatbotError(f"/{name} takes nothing after it")
        page = open_pages(self)[-1]
        if page.chat is not self.chat and not action.in_replay:
            raise ChatbotError(f"/{name} works on your own memory; leave the replay first")
        page.say()
        await ((by_key and action.run_by_key) or action.run)(page, argument)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Dialogs keep their keys, and a box that has been typed in keeps its own undo."""
        if action not in ("perform", "interrupt", "command_palette") or parameters == ("quit",):
            return True
        box = self.focused
        if parameters == ("undo",) and isinstance(box, TextArea) and (box.text or box.history.undo_stack):
            return False
        if not isinstance(page := self.screen, Page):
            return False
        # With no fact selected, the key goes to the end of the line.
        return parameters != ("open",) or bool(page.target and page.target.fact)

    def action_interrupt(self) -> None:
        box = self.focused
        if self.job:
            self.job.cancelled = True
        elif isinstance(box, TextArea) and box.selected_text:
            box.action_copy()
        elif (page := open_pages(self)[-1]) is not self.chat_page:
            page.action_close()
        elif not self.chat_page.composer.is_empty:
            self.chat_page.composer.discard()
        else:
            self.start(self.leave())

    async def _show_sync(self, imported: Imported) -> None:
        await self.memory_changed()
        self.show_notice(sync_notice(imported))

    def _poll(self) -> None:
        run_soon(self, lambda: self.reporting_errors(self._look_for_changes()))

    async def _look_for_changes(self) -> None:
        if await asyncio.to_thread(self.chat.changed_elsewhere):
            await self.memory_changed()
