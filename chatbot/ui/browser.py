"""The memory, in the order told, searched as the user types."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from chatbot.answering.phrasing import counted, day
from chatbot.chat import Chat
from chatbot.results import Fact
from chatbot.text.cleaning import one_line
from chatbot.text.words import terms_of
from chatbot.ui.fact_text import file_and_line, with_context
from chatbot.ui.jobs import LatestOnly
from chatbot.ui.layout import NOTHING, Block, Cell, literal, muted, target_of
from chatbot.ui.page import Page
from chatbot.ui.rows import LIST_KEYS, PagedRows
from chatbot.ui.text_box import TextBox
from chatbot.ui.themes import MUTED

_MOST_NEAR = 10  # facts shown for their meaning alone
_MOVING_KEYS = ("up", "down", "pageup", "pagedown")


class Facts(PagedRows[Fact], can_focus=False):
    def __init__(self, chat: Chat, start: Callable[[Awaitable[None]], object]) -> None:
        super().__init__(start)
        self._chat = chat
        self.search = ""

    def fetch(self, limit: int, before: int | None, after: int | None) -> Sequence[Fact]:
        """The matches in the order told or, where they fit one page, ranked, with the best last."""
        matches = self._chat.facts(self.search, limit=limit, before=before, after=after)
        if not self.search.strip() or before or after or len(matches) == limit:
            return matches
        from chatbot.answering.nearness import is_near

        found, ids = self._chat.search(self.search, limit), {fact.id for fact in matches}
        scores = {each.id: each.score for each in found}
        # Beside full matches, a fact with only some of the words is a look-alike that the rest rule out.
        terms = terms_of(self.search) if matches else set()
        others = (each for each in found if each.id not in ids and terms.isdisjoint(terms_of(each.text)))
        near = [each.id for each in others if is_near(self.search, each)]
        ranked = [*map(self._chat.fact, near[: min(_MOST_NEAR, limit - len(matches) - 1)][::-1])]
        return ranked + sorted(matches, key=lambda fact: scores.get(fact.id, 0))

    def draw(self, block: Block, item: Fact, previous: Fact | None) -> None:
        text = with_context(item)
        if wanted := self.search.split():
            found = re.compile("|".join(map(re.escape, wanted)), re.IGNORECASE)
            text = text.highlight_regex(found, style="bold $accent")
        origin = file_and_line(item) + "  " if item.origin else NOTHING
        note = origin + muted(str(item.told.date()))
        block.add(Cell(text, muted(f"#{item.id}".rjust(5) + "  "), note, target_of(item)))

    def draw_end(self, block: Block) -> None:
        if not self.items:
            empty = (
                "No fact is near those words." if self.search else "No facts yet. Tell one, or /import notes."
            )
            block.add(Cell(muted(empty), Content(" ")))


class Browser(Page):
    rows: Facts
    AUTO_FOCUS = "TextBox"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close"),
        *(Binding(key, f"list({key!r})") for key in _MOVING_KEYS),
    ]

    def __init__(self, chat: Chat, search: str = "", fact: Fact | None = None) -> None:
        """Opens on the matches of `search`, or on the place of `fact`."""
        super().__init__(chat)
        self.rows = Facts(chat, self.app.start)
        self.rows.search = one_line(search)
        self._box = TextBox(self.rows.search, placeholder="Search", passes=_MOVING_KEYS)
        self._details = Static(id="details")
        self._fact = fact
        self._search = LatestOnly(self._show_matches)

    def compose(self) -> ComposeResult:
        yield from (self.heading, self.rows, self._details, self.notice, self._box, self.hints)

    def on_mount(self) -> None:
        self.heading.show("Memory")
        self.call_after_refresh(lambda: self.app.start(self._open()))

    async def memory_changed(self) -> None:
        await self.rows.reload()
        self.show_hints()
        await self._show_title()

    async def show_place_of(self, fact: Fact) -> None:
        self.rows.search = ""
        self._box.put("")
        self.rows.clear_layout_cache()
        await self.rows.show_around(fact)
        self.rows.select(
            next((target for target in self.rows.targets if target.fact == fact.id), None), centre=True
        )

    def show_hints(self) -> None:
        fact, details = self._selected(), ""
        if fact:
            details = f"Told on {day(fact.told)} at {fact.told:%H:%M}"
            details += f", from {fact.origin}" if fact.origin else ""
            details += f", line {fact.line}" if fact.line else ""
        self._details.update(literal(details, MUTED), layout=False)
        move = ("Enter", "show in place") if self.rows.search else ("↑↓", "move")
        corrections = ["edit", "split", "join", "forget"] if self.chat is self.app.chat else []
        if fact:
            self.hint(("Esc", "back"), move, *(["open"] if fact.origin else []), *corrections, "copy")
        else:
            super().show_hints()

    async def action_list(self, key: str) -> None:
        await self.rows.run_action(LIST_KEYS[key])

    def on_text_area_changed(self) -> None:
        self.say()
        self.app.start(self._search(self._box.text))

    def on_text_box_submitted(self) -> None:
        self.app.start(self._leave_search())

    def _selected(self) -> Fact | None:
        return next((fact for fact in self.rows.items if self.target and fact.id == self.target.fact), None)

    async def _open(self) -> None:
        await (self.show_place_of(self._fact) if self._fact else self._show_newest())
        await self._show_title()

    async def _leave_search(self) -> None:
        await self._search(self._box.text)
        if fact := self._selected():
            await self.show_place_of(fact)

    async def _show_matches(self, search: str) -> None:
        if search != self.rows.search:
            self.rows.search = search
            self.rows.clear_layout_cache()
            await self._show_newest()

    async def _show_newest(self) -> None:
        await self.rows.show_newest()
        self.rows.select(self.rows.targets[-1] if self.rows.targets else None)

    async def _show_title(self) -> None:
        facts = counted(await asyncio.to_thread(self.chat.count), "fact")
        self.heading.show("Memory", f"{self.chat.memory or 'throwaway'} · {facts}")
