"""A scrolling list with a cursor. It draws only the visible lines and holds a bounded window of items."""

import asyncio
from bisect import bisect_right
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, dropwhile
from typing import ClassVar, Generic, Protocol, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from chatbot.errors import ChatbotError
from chatbot.ui.layout import Block, CellLine, Target
from chatbot.ui.themes import CHOSEN_ROW

PAGE, MOST_ITEMS = 60, 180
LIST_KEYS = {
    "up": "move(-1)",
    "down": "move(1)",
    "pageup": "turn_page(-1)",
    "pagedown": "turn_page(1)",
    "home": "jump(0)",
    "end": "jump(-1)",
    "enter": "open",
}
_NEAR_EDGE = 12
_AFTER_ITEMS = -1
_WIDEST = 132
_NO_LINE: list[CellLine] = []


class Rows(ScrollView, can_focus=True):
    """Shows the blocks that `lay_out` gives. Their keys keep the cursor and the view in place."""

    ALLOW_SELECT = False
    ALLOW_MAXIMIZE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding(*each) for each in LIST_KEYS.items()]

    @dataclass
    class Opened(Message):
        target: Target

    class Moved(Message):
        pass

    def __init__(self, *, from_end: bool = False) -> None:
        super().__init__()
        self.following = self._from_end = from_end
        self._blocks: dict[int, Block] = {}
        self._tops: list[int] = [0]
        self._lines: list[list[CellLine]] = []
        self._targets: list[tuple[int, Target]] = []
        self._strips: LRUCache[tuple[int, int, Target | None], tuple[list[CellLine], Strip]] = LRUCache(300)
        self._cursor: Target | None = None

    def lay_out(self, width: int) -> dict[int, Block]:
        raise NotImplementedError

    @property
    def target(self) -> Target | None:
        return self._cursor

    @property
    def targets(self) -> list[Target]:
        return [target for _, target in self._targets]

    def redraw(self) -> None:
        if not (width := min(self.scrollable_content_region.width, _WIDEST)):
            return
        old, old_tops, top, following = self._blocks, self._tops, self.scroll_offset.y, self.following
        old_targets = self._targets
        self._blocks = blocks = self.lay_out(width)
        self._tops = list(accumulate((len(block.lines) for block in blocks.values()), initial=0))
        self._lines = [line for block in blocks.values() for line in block.lines]
        self._targets = [(key, target) for key, block in blocks.items() for target in block.targets]
        if self._cursor:
            self._cursor = self._cursor_after_layout(old, old_targets)
        # The first item in view that is still there stays where it was.
        tops = dict(zip(blocks, self._tops, strict=False))
        in_view = list(zip(old, old_tops, strict=False))[max(bisect_right(old_tops, top) - 1, 0) :]
        top = next((tops[key] + top - was for key, was in in_view if key in tops), top)
        self.virtual_size = Size(width, len(self._lines))
        self.scroll_to(y=self.max_scroll_y if following else top, animate=False, force=True)
        self.following = following
        self.refresh()

    def select(self, target: Target | None, *, centre: bool = False) -> None:
        self._cursor = target
        if target and (
            rows := [y for y, line in enumerate(self._lines) if any(p.target is target for p in line)]
        ):
            top = (
                0 if target is self._targets[0][1] and rows[0] < self.size.height - 2 else max(rows[0] - 1, 0)
            )
            region = Region(0, top, 1, min(rows[-1] + 2 - top, self.size.height))
            self.scroll_to_region(region, animate=False, center=centre, force=True, immediate=True)
        self.refresh()
        self.post_message(self.Moved())

    def action_move(self, step: int) -> None:
        if not (targets := self.targets):
            self.scroll_relative(y=step, animate=False)
            return
        at = targets.index(self._cursor) + step if self._cursor in targets else -int(step < 0) % len(targets)
        if 0 <= at < len(targets):
            self.select(targets[at])
        else:
            self.scroll_relative(y=step, animate=False)

    def action_turn_page(self, step: int) -> None:
        before = self.scroll_offset.y
        self.scroll_to(y=before + step * max(self.size.height - 2, 1), animate=False)
        top = self.scroll_offset.y
        in_view = [
            p.target for line in self._lines[top + 1 : top + self.size.height - 1] for p in line if p.target
        ]
        if self._cursor and in_view:
            self.select(in_view[0 if step < 0 else -1])

    def action_jump(self, end: int) -> None:
        self.scroll_to(y=self.max_scroll_y if end else 0, animate=False)
        if self._targets:
            self.select(self.targets[end])

    def action_open(self) -> None:
        if self._cursor:
            self.post_message(self.Opened(self._cursor))

    def on_click(self, event: events.Click) -> None:
        if not (at := event.get_content_offset(self)):
            return
        y = at.y + self.scroll_offset.y
        line = self._lines[y] if y < len(self._lines) else []
        ends = accumulate(part.content.cell_length for part in line)
        if target := next((part.target for part, end in zip(line, ends, strict=True) if at.x < end), None):
            self.select(target)
            if event.chain > 1:
                self.action_open()

    def on_resize(self) -> None:
        self.redraw()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.following = self._from_end and new_value >= self.max_scroll_y

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        line, width = self._lines[y] if y < len(self._lines) else _NO_LINE, self.size.width
        key = id(line), width, self._cursor if any(part.target is self._cursor for part in line) else None
        if not (drawn := self._strips.get(key)):
            content = Content("").join(map(self._marked, line)).truncate(width, pad=True)
            # Holding the line keeps its id from passing to another.
            drawn = self._strips[key] = line, Visual.to_strips(self, content, width, 1, self.visual_style)[0]
        return drawn[1]

    def _cursor_after_layout(
        self, old: dict[int, Block], old_targets: list[tuple[int, Target]]
    ) -> Target | None:
        """The same place in the same item or, if that is gone, in the next item, or else the last."""
        for key, target in dropwhile(lambda each: each[1] is not self._cursor, old_targets):
            if key in self._blocks and (targets := self._blocks[key].targets):
                return targets[min(old[key].targets.index(target), len(targets) - 1)]
        return self._targets[-1][1] if self._targets else None

    def _marked(self, part: CellLine) -> Content:
        if part.target is None or part.target is not self._cursor:
            return part.content
        return (Content.styled("▌", "$primary") + part.content[1:]).stylize_before(CHOSEN_ROW)


class Numbered(Protocol):
    @property
    def id(self) -> int: ...


Item = TypeVar("Item", bound=Numbered)


class PagedRows(Rows, Generic[Item]):
    """A window on a long run of items, which slides as the user scrolls."""

    def __init__(self, start: Callable[[Awaitable[None]], object]) -> None:
        super().__init__(from_end=True)
        self.items: list[Item] = []
        self.loaded = False
        self._start = start
        self._more_before = self._more_after = False
        self._laid_out: dict[int, tuple[tuple[Item, Item | None], Block]] = {}
        self._loading = asyncio.Lock()

    def fetch(self, limit: int, before: int | None, after: int | None) -> Sequence[Item]:
        """Runs in a thread. Gives the newest items before `before`, or the oldest after `after`."""
        raise NotImplementedError

    def draw(self, block: Block, item: Item, previous: Item | None) -> None:
        raise NotImplementedError

    def draw_end(self, block: Block) -> None:
        """Adds whatever stands after the last item."""

    def lay_out(self, width: int) -> dict[int, Block]:
        known, self._laid_out = self._laid_out, {}
        for pair in zip(self.items, [None, *self.items], strict=False):
            was, block = known.get(pair[0].id, (None, None))
            if block is None or block.width != width or was != pair:
                self.draw(block := Block(width), *pair)
            self._laid_out[pair[0].id] = pair, block
        end = Block(width)
        if self.loaded and not self._more_after:
            self.draw_end(end)
        return {key: block for key, (_, block) in self._laid_out.items()} | {_AFTER_ITEMS: end}

    def clear_layout_cache(self) -> None:
        """For when `draw` would now draw the same items differently."""
        self._laid_out = {}

    async def show_newest(self) -> None:
        async with self._loading:
            await self._load_newest(follow=True)

    async def show_around(self, item: Item) -> None:
        async with self._loading:
            before, after = await self._page(before=item.id), await self._page(after=item.id)
            self.following = False
            self._show([*before, item, *after], len(before) == PAGE, len(after) == PAGE)

    async def append(self, item: Item) -> None:
        async with self._loading:
            if self._more_after or not self.loaded:
                await self._load_newest(follow=True)
            elif not self.items or item.id > self.items[-1].id:
                most = PAGE if self.following else MOST_ITEMS
                self._show([*self.items, item][-most:], self._more_before or len(self.items) >= most, False)
            else:
                self.redraw()

    async def reload(self) -> None:
        """Reads the window again, because what it shows may have been changed or forgotten."""
        async with self._loading:
            limit = max(len(self.items), PAGE)
            for last in self.items[:-4:-1] if self._more_after else ():
                try:
                    items = await self._page(limit - 1, before=last.id)
                except ChatbotError:  # That very item is gone.
                    continue
                if items:
                    self._show(items + await self._page(1, after=items[-1].id), len(items) == limit - 1, True)
                    return
            await self._load_newest(limit)

    def action_jump(self, end: int) -> None:
        self._start(self._jump(end))

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.following &= not self._more_after
        if not self._loading.locked() and any(self._edges_near()):
            self._start(self._load_more())

    async def _jump(self, end: int) -> None:
        if end and self._more_after:
            await self.show_newest()
        super().action_jump(end)

    def _edges_near(self) -> tuple[bool, bool]:
        return (
            self._more_before and self.scroll_y < _NEAR_EDGE and not self.following,
            self._more_after and self.scroll_y > self.max_scroll_y - _NEAR_EDGE,
        )

    async def _load_more(self) -> None:
        async with self._loading:
            start, end = self._edges_near()
            if start:
                items = [*(page := await self._page(before=self.items[0].id)), *self.items]
                self._show(items[:MOST_ITEMS], len(page) == PAGE, self._more_after or len(items) > MOST_ITEMS)
            elif end:
                items = [*self.items, *(page := await self._page(after=self.items[-1].id))]
                more_before = self._more_before or len(items) > MOST_ITEMS
                self._show(items[-MOST_ITEMS:], more_before, len(page) == PAGE)

    async def _load_newest(self, limit: int = PAGE, *, follow: bool = False) -> None:
        items = await self._page(limit)
        self.following |= follow
        self._show(items, len(items) == limit, False)

    async def _page(
        self, limit: int = PAGE, before: int | None = None, after: int | None = None
    ) -> list[Item]:
        return list(await asyncio.to_thread(self.fetch, limit, before, after))

    def _show(self, items: list[Item], more_before: bool, more_after: bool) -> None:
        self.items, self._more_before, self._more_after, self.loaded = items, more_before, more_after, True
        self.redraw()
