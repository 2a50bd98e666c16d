"""The packs of general knowledge: switch, add and remove."""

import asyncio
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from chatbot.answering.phrasing import counted, date_advice, held
from chatbot.chat import Chat
from chatbot.errors import ChatbotError
from chatbot.ui import completion
from chatbot.ui.dialogs import Confirm, Prompt, confirm_from_thread
from chatbot.ui.layout import Block, Cell, Target, literal, muted
from chatbot.ui.page import Page
from chatbot.ui.rows import Rows
from chatbot.ui.themes import MUTED

if TYPE_CHECKING:
    from chatbot.knowledge.downloads import KnownSource
    from chatbot.knowledge.library import PackInfo


class PackList(Rows):
    def __init__(self) -> None:
        super().__init__()
        self.packs: list[PackInfo] = []

    def lay_out(self, width: int) -> dict[int, Block]:
        block = Block(width)
        for pack in self.packs:
            switch = Content.styled("● on   ", "$secondary") if pack.on else muted("○ off  ")
            about = literal(pack.problem, "$error") if pack.problem else literal(pack.source, MUTED)
            text = literal(pack.name, "bold" if pack.on else "") + "  " + about
            block.add(Cell(text, switch, muted(counted(pack.facts, "fact")), Target(pack.name)))
        return {0: block}


class Packs(Page):
    rows: PackList
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close"),
        Binding("space", "switch"),
        Binding("a", "add"),
        Binding("delete,backspace", "remove"),
    ]

    def __init__(self, chat: Chat) -> None:
        super().__init__(chat)
        self.rows = PackList()
        self.heading.show("Knowledge", "packs of general facts, shared by all your memories")

    def compose(self) -> ComposeResult:
        yield from (self.heading, self.rows, self.notice, self.hints)

    def on_mount(self) -> None:
        self.call_after_refresh(lambda: self.app.start(self._list()))

    def show_hints(self) -> None:
        self.hint(("Esc", "back"), ("↑↓", "move"), ("Space", "on or off"), ("A", "add"), ("Del", "remove"))

    def on_rows_opened(self, opened: Rows.Opened) -> None:
        self.action_switch()

    def action_switch(self) -> None:
        if pack := self._selected():
            self.app.start(self._switch(pack))

    def action_add(self) -> None:
        self.app.start(self.add(""))

    def action_remove(self) -> None:
        if pack := self._selected():
            self.app.start(self._remove(pack))

    async def add(self, typed: str) -> None:
        hint = "A table, a file of facts, or a source to download"
        prompt = Prompt("Add a pack", "add", placeholder=hint, suggest=completion.pack_sources)
        given, encoding = completion.split_encoding(typed or await prompt.ask() or "")
        if not given:
            return
        with self.app.long_job("Reading") as job:

            def replace(name: str) -> bool:
                details = ["It will hold only the new facts."]
                return confirm_from_thread(self.app, job, f"Replace the pack {name}?", "replace", details)

            def download(known: "KnownSource") -> bool:
                details = [f"About {known.megabytes} MB under {known.licence}, from", known.address]
                return confirm_from_thread(self.app, job, f"Download {known.title}?", "download", details)

            added = await asyncio.to_thread(
                self.chat.add_knowledge,
                completion.path_of(given),
                encoding=encoding,
                replace=replace,
                download=download,
                progress=job.advance,
            )
        if not added:
            return
        skipped = "".join(
            f" Skipped {counted(each.rows, 'row')} like line {each.first_line}, which {each.reason}."
            for each in added.skipped
        )
        advice = f" {date_advice(added.date_question)}" if added.date_question else ""
        self.app.say(
            f"Added {added.name}: {held(added)}, read as {added.read_as}, such as {added.example}."
            f"{skipped}{advice}"
        )
        await self._list()

    def _selected(self) -> "PackInfo | None":
        return next((pack for pack in self.rows.packs if self.target and pack.name == self.target.text), None)

    async def _switch(self, pack: "PackInfo") -> None:
        def switch() -> None:
            self.chat.switch_knowledge(pack.name, not pack.on)
            self.chat.switch_knowledge(None, True)

        self.say()
        await asyncio.to_thread(switch)
        await self._list()

    async def _remove(self, pack: "PackInfo") -> None:
        if pack.shipped:
            raise ChatbotError(f"the {pack.name} pack is built in; Space switches it off")
        details = ["The file that it came from is not touched."]
        if await Confirm(f"Remove the pack {pack.name}?", "remove", details).ask():
            await asyncio.to_thread(self.chat.remove_knowledge, pack.name)
            self.app.say(f"Removed {pack.name}.")
            await self._list()

    async def _list(self) -> None:
        self.rows.packs = await asyncio.to_thread(self.chat.knowledge)
        self.rows.redraw()
        if not self.target:
            self.rows.action_jump(0)
