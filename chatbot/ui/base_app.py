"""What a page may ask of the app. It knows no page, so that the pages can import it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from textual.app import App
from textual.content import Content

from chatbot.actions import LABELS
from chatbot.chat import Chat
from chatbot.errors import ChatbotError
from chatbot.ui.jobs import LongJob, SerialQueue
from chatbot.ui.layout import bar, literal, muted
from chatbot.ui.notices import error_notice
from chatbot.ui.text_box import Suggestion

T = TypeVar("T")
_PROGRESS_SECONDS = 0.2


class BaseApp(App[None]):
    """Runs the engine's work off the thread that reads keys, and shows its progress and errors."""

    actions = LABELS

    def __init__(self, chat: Chat, ansi_color: bool | None) -> None:
        super().__init__(ansi_color=ansi_color)
        self.chat = chat
        self.queue = SerialQueue()
        self.job: LongJob | None = None
        self._errors = 0
        self._is_leaving = False

    def show_notice(self, text: Content) -> None:
        """Shows it on the top page until the next one."""
        raise NotImplementedError

    def clear_notices(self) -> None:
        raise NotImplementedError

    async def memory_changed(self) -> None:
        """Has each page read the memory again."""
        raise NotImplementedError

    async def perform(self, name: str, argument: str = "", *, by_key: bool = False) -> None:
        raise NotImplementedError

    def complete(self, typed: str) -> list[Suggestion]:
        raise NotImplementedError

    async def on_unmount(self) -> None:
        if self.job:
            self.job.cancelled = True
        self.queue.close()

    def action_perform(self, name: str) -> None:
        self.start(self.perform(name, by_key=True))

    def say(self, text: str) -> None:
        self.show_notice(literal(text))

    def show_error(self, cause: str) -> None:
        self._errors += 1
        self.show_notice(error_notice(cause))

    def start(self, work: Awaitable[object]) -> None:
        self.run_worker(self.reporting_errors(work))

    async def reporting_errors(self, work: Awaitable[object]) -> None:
        """Shows a failure that the user can put right as one notice."""
        try:
            await work
        except ChatbotError as error:
            self.show_error(str(error))
        except OSError as error:
            self.show_error(f"cannot use {error.filename}: {error.strerror}")

    def read(self, call: Callable[[], T]) -> Awaitable[T]:
        """Reads after the messages already sent, but does not wait for an import."""
        return asyncio.to_thread(call) if self.job else self.queue(call)

    async def change(self, call: Callable[[], T]) -> T:
        """Changes the memory after the messages already sent, and shows it as it then stands."""
        try:
            return await self.queue(call)
        finally:  # A wipe that is held up fails after the change is saved.
            await self.memory_changed()

    @contextmanager
    def long_job(self, name: str) -> Iterator[LongJob]:
        if self.job:
            raise ChatbotError(f"{self.job.name.lower()} is not finished; wait, or cancel it with Ctrl+C")
        self.job = job = LongJob(name)
        timer = self.set_interval(_PROGRESS_SECONDS, lambda: self._show_progress(job))
        try:
            yield job
        finally:
            self.job = None
            timer.stop()
            self.clear_notices()

    async def leave(self) -> None:
        """Waits for what was sent, and stays if that fails. Asked a second time, it leaves at once."""
        errors = self._errors
        if not self._is_leaving:
            self._is_leaving = True
            if self.job:
                self.job.cancelled = True
                errors += 1
            self.say("Finishing what you sent…")
            await self.queue(lambda: None)
            self._is_leaving = False
        if self._errors <= errors:
            self.exit()

    def _show_progress(self, job: LongJob) -> None:
        share = "…" if job.share is None else " " + bar(job.share, 20, "$primary") + f" {job.share:.0%}"
        self.show_notice(Content(job.name) + share + muted("   Ctrl+C cancels"))
