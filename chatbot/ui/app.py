"""Holds the pages together: runs actions, reports failures and notices other processes."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, TypeVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import TextArea

from chatbot.chat import Chat
from chatbot.errors import ChatbotError
from chatbot.ui import actions
from chatbot.ui.chat_page import ChatPage
from chatbot.ui.jobs import LongJob, Queue, run_soon
from chatbot.ui.layout import bar, muted, words
from chatbot.ui.page import Page
from chatbot.ui.palette import ActionProvider
from chatbot.ui.text_box import Suggestion
from chatbot.ui.themes import THEMES, saved_theme

T = TypeVar("T")
_POLL_SECONDS, _PROGRESS_SECONDS = 0.5, 0.2


class ChatApp(App[None]):
    TITLE = "chatbot"
    CSS_PATH = Path(__file__).with_name("app.tcss")
    COMMANDS = {ActionProvider}
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(each.key, f"perform({name!r})", priority=True) for name, each in actions.ACTIONS.items()),
        Binding("ctrl+c", "interrupt", priority=True),
    ]

    command_in = staticmethod(actions.command_in)
    chat_page: ChatPage

    def __init__(self, chat: Chat) -> None:
        # Without `ansi_color`, Textual answers NO_COLOR with shades of grey.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.chat = chat
        self.actions = actions.ACTIONS
        self.queue = Queue()
        self._job: LongJob | None = None
        self._failures = 0
        self._is_leaving = False
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = saved_theme(chat.home)

    def get_default_screen(self) -> ChatPage:
        self.chat_page = ChatPage(self.chat)
        return self.chat_page

    def on_mount(self) -> None:
        self.set_interval(_POLL_SECONDS, self._poll)

    def on_unmount(self) -> None:
        if self._job:
            self._job.cancelled = True
        self.queue.close()

    @property
    def pages(self) -> list[Page]:
        """The open pages, from the conversation up."""
        return [screen for screen in self.screen_stack if isinstance(screen, Page)]

    def close_from(self, page: Page | None) -> None:
        """Closes a page and whatever lies over it."""
        while page in self.screen_stack:
            self.pop_screen()

    # Work

    def start(self, work: Awaitable[object]) -> None:
        self.run_worker(self.guarded(work))

    async def guarded(self, work: Awaitable[object]) -> None:
        """Shows a failure that the user can put right as one notice."""
        try:
            await work
        except ChatbotError as error:
            self._complain(str(error))
        except OSError as error:
            self._complain(f"cannot use {error.filename}: {error.strerror}")

    def look(self, call: Callable[[], T]) -> Awaitable[T]:
        """Reads after the messages already sent, but does not wait for an import."""
        return asyncio.to_thread(call) if self._job else self.queue(call)

    @contextmanager
    def long_job(self, name: str) -> Iterator[LongJob]:
        if self._job:
            raise ChatbotError(f"{self._job.name.lower()} is not finished; wait, or cancel it with Ctrl+C")
        self._job = job = LongJob(name)
        timer = self.set_interval(_PROGRESS_SECONDS, lambda: self._show_progress(job))
        try:
            yield job
        finally:
            self._job = None
            timer.stop()
            for page in self.pages:
                page.say()

    async def memory_changed(self) -> None:
        for page in self.pages:
            if page.chat is self.chat:
                page.say()  # It may quote a fact that is gone.
                await page.memory_changed()

    def say(self, text: str) -> None:
        self.pages[-1].say(words(text))

    # Actions

    def complete(self, typed: str) -> list[Suggestion]:
        return actions.complete(self.chat, typed)

    async def perform(self, name: str, argument: str = "", *, by_key: bool = False) -> None:
        if not (action := self.actions.get(name)):
            raise ChatbotError(f"there is no command /{name}; to send it as a message, put a space before it")
        if argument and not action.argument:
            raise ChatbotError(f"/{name} takes nothing after it")
        page = self.pages[-1]
        if page.chat is not self.chat and not action.in_replay:
            raise ChatbotError(f"/{name} works on your own memory; leave the replay first")
        page.say()
        await ((by_key and action.run_by_key) or action.run)(page, argument)

    def action_perform(self, name: str) -> None:
        self.start(self.perform(name, by_key=True))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Dialogs keep their keys, and a box that has been typed in keeps its own undo."""
        if action not in ("perform", "interrupt", "command_palette") or parameters == ("quit",):
            return True
        box = self.focused
        if parameters == ("undo",) and isinstance(box, TextArea) and (box.text or box.history.undo_stack):
            return False
        return isinstance(self.screen, Page)

    def action_interrupt(self) -> None:
        box = self.focused
        if self._job:
            self._job.cancelled = True
        elif isinstance(box, TextArea) and box.selected_text:
            box.action_copy()
        elif (page := self.pages[-1]) is not self.chat_page:
            page.action_close()
        elif not self.chat_page.composer.is_empty:
            self.chat_page.composer.discard()
        else:
            self.start(self.leave())

    async def leave(self) -> None:
        """Waits for what was sent, and stays if that fails. Asked a second time, it leaves at once."""
        failures = self._failures
        if not self._is_leaving:
            self._is_leaving = True
            if self._job:
                self._job.cancelled = True
                failures += 1
            self.say("Finishing what you sent…")
            await self.queue(lambda: None)
            self._is_leaving = False
        if self._failures <= failures:
            self.exit()

    def _complain(self, cause: str) -> None:
        self._failures += 1
        if self.pages:
            self.pages[-1].say(Content.styled("! ", "bold $error") + words(cause, "$error"))

    def _show_progress(self, job: LongJob) -> None:
        share = "…" if job.share is None else " " + bar(job.share, 20, "$primary") + f" {job.share:.0%}"
        self.pages[-1].say(Content(job.name) + share + muted("   Ctrl+C cancels"))

    def _poll(self) -> None:
        run_soon(self, lambda: self.guarded(self._look_for_changes()))

    async def _look_for_changes(self) -> None:
        if await asyncio.to_thread(self.chat.changed_elsewhere):
            await self.memory_changed()
