"""A box that shows where the segmenter would cut what is in it."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from textual.content import Content
from textual.message import Message

from chatbot.answering.phrasing import counted
from chatbot.errors import ChatbotError
from chatbot.ui.jobs import LatestOnly, run_soon
from chatbot.ui.layout import literal, muted
from chatbot.ui.text_box import Suggestions, TextBox
from chatbot.ui.themes import MUTED, RULE

if TYPE_CHECKING:
    from rich.text import Text

    from chatbot.segmenter.network import Segment

_NAMES = {"statement": "fact", "doubtful": "fact"} | {
    kind: kind for kind in ("question", "request", "small talk")
}
_COLOURS = {"fact": "primary", "question": "accent", "request": "secondary", "small talk": "text-muted"}
_NARROWEST_SEGMENT = 18


class SegmentBox(TextBox):
    """Underlines each segment in the colour of its kind. The cuts follow the typing and never hold it up."""

    class Cut(Message):
        pass

    def __init__(
        self,
        cut: Callable[[str], Sequence[Segment]],
        *,
        placeholder: str = "",
        suggestions: Suggestions | None = None,
    ) -> None:
        super().__init__(placeholder=placeholder, suggestions=suggestions)
        self.segments: Sequence[Segment] = ()
        self._cut = cut
        self._recut = LatestOnly(self._show_cuts)

    def on_text_area_changed(self) -> None:
        run_soon(self, lambda: self._recut(self.text))

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        if self.segments:
            start = sum(len(before) + 1 for before in self.document.lines[:line_index])
            for segment in self.segments:
                if segment.end > start and segment.start < start + len(line):
                    colour = self.app.theme_variables[_COLOURS[_NAMES[segment.kind]]]
                    line.stylize(f"underline {colour}", max(segment.start - start, 0), segment.end - start)
        return line

    async def _show_cuts(self, text: str) -> None:
        try:
            self.segments = await asyncio.to_thread(self._cut, text) if text else ()
        except ChatbotError:  # Sending the message will name the cause.
            self.segments = ()
        self.notify_style_update()
        self.refresh()
        self.post_message(self.Cut())


def segments_line(segments: Sequence[Segment], width: int) -> Content:
    """Each segment with its kind or, where they do not fit, the number of each kind."""
    room = (width + 3) // len(segments) - 3
    if room < _NARROWEST_SEGMENT:
        kinds = Counter(_NAMES[segment.kind] for segment in segments).items()
        return muted(" · ").join(
            Content.styled(counted(number, kind.replace("small talk", "aside")), f"${_COLOURS[kind]}")
            for kind, number in kinds
        )
    cuts = [
        Content.styled(f"{_NAMES[each.kind]} ", f"${_COLOURS[_NAMES[each.kind]]}") + literal(each.text, MUTED)
        for each in segments
    ]
    if sum(cut.cell_length + 3 for cut in cuts) - 3 > width:
        cuts = [cut.truncate(room, ellipsis=True) for cut in cuts]
    return Content.styled(" │ ", RULE).join(cuts)
