"""The first screen: the conversation above the box."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult

from chatbot.answering.phrasing import counted
from chatbot.answering.proposal import Support
from chatbot.chat import Chat
from chatbot.errors import ChatbotError
from chatbot.results import Reply
from chatbot.ui.base_app import BaseApp
from chatbot.ui.command_syntax import command_in
from chatbot.ui.composer import Composer
from chatbot.ui.conversation import Conversation
from chatbot.ui.jobs import LatestOnly, run_soon
from chatbot.ui.layout import muted
from chatbot.ui.notices import precedents_notice
from chatbot.ui.page import Page
from chatbot.ui.requests import settle
from chatbot.ui.rows import LIST_KEYS
from chatbot.ui.segment_box import segments_line
from chatbot.ui.text_box import Suggestions, TextBox

if TYPE_CHECKING:
    from chatbot.segmenter.network import Segment

_SELECTING_KEYS = ("tab", "shift+tab")


class ChatPage(Page):
    rows: Conversation
    AUTO_FOCUS = "Composer"

    def __init__(self, chat: Chat) -> None:
        super().__init__(chat)
        self.rows = Conversation(chat, self.app.start)
        self.composer = Composer(self._cut, Suggestions(self.app.complete), self._navigate)
        self._facts: int | None = None
        self._is_loading = True
        self._shows_agenda = True
        self._refresh_agenda = LatestOnly(self._show_agenda)
        self._recount = LatestOnly(self._count)

    def compose(self) -> ComposeResult:
        yield from (
            self.heading,
            self.rows,
            self.notice,
            self.composer.suggestions,
            self.composer,
            self.hints,
        )

    def on_mount(self) -> None:
        self._show_title()
        self.app.start(self._open())

    async def memory_changed(self) -> None:
        self.rows.agenda = {}  # It may hold a fact that is gone.
        await self.rows.reload()
        self.composer.set_input_history(await asyncio.to_thread(self.chat.input_history))
        await self._recount(None)
        if self._shows_agenda and self._facts:
            run_soon(self, lambda: self._refresh_agenda(None))

    async def memory_switched(self) -> None:
        self._shows_agenda = True
        self._deselect()
        await self.rows.show_newest()
        await self.memory_changed()

    async def send(self, message: str, how: Callable[[str], Reply]) -> None:
        self._shows_agenda, self.rows.agenda = False, {}
        self.rows.waiting.append(message)
        self.rows.following = True
        self.rows.redraw()
        try:
            reply = await self.app.queue(lambda: how(message))
        except ChatbotError:
            self.rows.waiting.remove(message)
            self.rows.redraw()
            raise
        self.rows.waiting.remove(message)
        if reply.stored or reply.unstored:
            await self.rows.append(replace(reply, requests=()))
        else:
            self.rows.redraw()
        if reply.stored:
            await self._recount(None)
            await self._show_precedents(reply)
        for request in reply.requests:
            if typed := await settle(self, request):
                self.composer.put_back(typed)

    async def _show_precedents(self, reply: Reply) -> None:
        with suppress(ChatbotError):  # The message itself is stored.
            if found := await self.app.queue(lambda: self.chat.precedents(reply.stored)):
                self.say(precedents_notice(found))

    def show_hints(self) -> None:
        target = self.target
        if self.composer.segments and not target:
            self.hints.update(segments_line(self.composer.segments, self.size.width - 4), layout=False)
        elif not target:
            self.hint("help", "why", "facts", ("Tab", "select"), ("Ctrl+P", "commands"), "quit")
        elif target.fact:
            note = ["open"] * target.has_note
            self.hint(
                ("Esc", "back"), ("Enter", "in memory"), *note, "edit", "split", "join", "forget", "copy"
            )
        elif target.answer:
            self.hint(("Esc", "back"), ("↑↓", "move"), ("Enter", "why"), "copy")
        else:
            self.hint(("Esc", "back"), ("↑↓", "move"), "keep", "copy")

    def on_text_box_submitted(self, submitted: TextBox.Submitted) -> None:
        self.say()
        self.app.start(self._act_on(submitted.text))

    def on_segment_box_cut(self) -> None:
        self.show_hints()

    def on_text_area_changed(self) -> None:
        """The selection stays for a command to act on, and goes when a message is begun."""
        if self.composer.text[:1] not in ("", "/") and not self.composer.is_navigating:
            self._deselect()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.composer:
            self._deselect()
        elif self.target:
            self.composer.is_navigating = True

    async def _navigate(self, key: str) -> bool:
        """The box keeps the focus, so that no typing is lost, and hands on the conversation's keys."""
        is_navigating = self.composer.is_navigating and self.target is not None
        if key == "escape" or (key in _SELECTING_KEYS and is_navigating):
            self.say()
            self._deselect()
        elif key in _SELECTING_KEYS:
            self.rows.select_latest()
            self.composer.is_navigating = True
        elif key in LIST_KEYS and (is_navigating or key in ("pageup", "pagedown")):
            await self.rows.run_action(LIST_KEYS[key])
        else:
            return False
        return True

    def _deselect(self) -> None:
        self.composer.is_navigating = False
        if self.target:
            self.rows.select(None)

    async def _open(self) -> None:
        try:
            await self.memory_changed()
            await asyncio.to_thread(self.chat.load_models)
        finally:
            self._is_loading = False
            self._show_title()

    async def _act_on(self, typed: str) -> None:
        self.app.start(self.app.queue(lambda: self.chat.remember_input(typed)))
        command = command_in(typed)
        try:
            if command:
                await self.app.perform(*command)
                self._deselect()
            else:
                self._deselect()
                await self.send(typed, self.chat.tell)
        except (ChatbotError, OSError):
            # A command with no argument has nothing to put right, and would spoil the next one typed.
            is_bare = command and command[0] in self.app.actions and not command[1]
            if not command or (self.composer.is_empty and not is_bare):
                self.composer.put_back(typed)
            raise

    def _cut(self, text: str) -> Sequence[Segment]:
        return () if text == "/" or command_in(text) else self.chat.cut(text)

    async def _show_agenda(self, _: None) -> None:
        """What is on today and tomorrow stands under the conversation until a message is sent."""

        def ask() -> dict[str, Sequence[Support]]:
            today = self.chat.now().date()
            days = {"today": today, "tomorrow": today + timedelta(1)}
            return {name: facts for name, day in days.items() if (facts := self.chat.agenda(day))}

        with suppress(ChatbotError):  # The user's first question will name the cause.
            agenda = await asyncio.to_thread(ask)
            if self._shows_agenda and agenda != self.rows.agenda:
                self.rows.agenda = agenda
                self.rows.redraw()

    async def _count(self, _: None) -> None:
        self._facts = await asyncio.to_thread(self.chat.count)
        self._show_title()

    def _show_title(self) -> None:
        about = [self.chat.memory or "throwaway memory, not kept"]
        about += [] if self._facts is None else [counted(self._facts, "fact")]
        self.heading.show("chatbot", " · ".join(about), muted("Loading the models…" * self._is_loading))


def chat_page_of(app: BaseApp) -> ChatPage:
    return next(screen for screen in app.screen_stack if isinstance(screen, ChatPage))
