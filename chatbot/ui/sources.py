"""The imported paths: add, read again and remove."""

import asyncio
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from chatbot.answering.phrasing import counted
from chatbot.chat import Chat
from chatbot.results import ImportedPath
from chatbot.ui.dialogs import Confirm
from chatbot.ui.layout import NOTHING, Block, Cell, Target, literal, muted
from chatbot.ui.notices import import_notice
from chatbot.ui.page import Page
from chatbot.ui.rows import Rows


class SourceList(Rows):
    def __init__(self) -> None:
        super().__init__()
        self.sources: list[ImportedPath] | None = None

    def lay_out(self, width: int) -> dict[int, Block]:
        block = Block(width)
        for source in self.sources or ():
            missing = Content.styled("  missing", "$error") if source.missing else NOTHING
            sizes = [counted(source.files, "file")] if source.kind == "folder" else []
            sizes += [] if source.kind == "table" else [counted(source.facts, "fact")]
            text, lead = literal(source.path) + missing, muted(f"{source.kind:<12}")
            block.add(Cell(text, lead, muted(" · ".join(sizes)), Target(source.path)))
        if self.sources == []:
            block.add(Cell(muted("Nothing is imported. A adds a folder of notes or a file.")))
        return {0: block}


class Sources(Page):
    rows: SourceList
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close"),
        Binding("a", "app.perform('import')"),
        Binding("s", "sync"),
        Binding("delete,backspace", "remove"),
    ]

    def __init__(self, chat: Chat) -> None:
        super().__init__(chat)
        self.rows = SourceList()
        self.heading.show("Sources", "what was imported; the chat follows changes to it")

    def compose(self) -> ComposeResult:
        yield from (self.heading, self.rows, self.notice, self.hints)

    def on_mount(self) -> None:
        self.call_after_refresh(lambda: self.app.start(self.memory_changed()))

    def show_hints(self) -> None:
        self.hint(("Esc", "back"), ("↑↓", "move"), ("A", "add"), ("S", "read again"), ("Del", "remove"))

    async def memory_changed(self) -> None:
        self.rows.sources = await asyncio.to_thread(self.chat.sources)
        self.rows.redraw()
        if not self.target:
            self.rows.action_jump(0)

    def action_sync(self) -> None:
        self.app.start(self._sync())

    def action_remove(self) -> None:
        for source in self.rows.sources or ():
            if self.target and source.path == self.target.text:
                self.app.start(self._remove(source))

    async def _sync(self) -> None:
        with self.app.long_job("Reading") as job:
            imported = await self.app.change(lambda: self.chat.sync_sources(job.advance))
        self.app.show_notice(import_notice(imported))

    async def _remove(self, source: ImportedPath) -> None:
        what = (
            "this table" if source.kind == "table" else f"the {counted(source.facts, 'fact')} of this source"
        )
        details = [source.path, "The files are not touched."]
        if await Confirm(f"Erase {what} for good?", "erase", details).ask():
            await self.app.change(lambda: self.chat.remove_source(source.path))
            self.app.say(f"Removed {source.path}")
