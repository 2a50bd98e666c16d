"""Plays a scenario: its words stream through the segmenter into a throwaway memory."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from chatbot.answering.phrasing import UNKNOWN, counted, day
from chatbot.chat import Chat
from chatbot.scenarios import Outcome, Playback, Scenario
from chatbot.scenarios.judging import SET_MARK, UNKNOWN_MARK
from chatbot.ui.composer import LONGEST_SHOWN_PASTE
from chatbot.ui.layout import Block, Cell, literal, muted
from chatbot.ui.page import Page
from chatbot.ui.rows import PagedRows
from chatbot.ui.segment_box import SegmentBox, segments_line
from chatbot.ui.themes import MUTED
from chatbot.ui.turns import INDENT, draw_turn

_WORD_SECONDS, _REST_SECONDS = 0.09, 0.8
_MOST_FRAMES = 40


@dataclass(frozen=True)
class Played:
    id: int
    outcome: Outcome


class Outcomes(PagedRows[Played]):
    def __init__(self, start: Callable[[Awaitable[None]], object]) -> None:
        super().__init__(start)
        self.played: list[Played] = []

    def fetch(self, limit: int, before: int | None, after: int | None) -> Sequence[Played]:
        return self.played[:before][-limit:] if after is None else self.played[after + 1 :][:limit]

    def draw(self, block: Block, item: Played, previous: Played | None) -> None:
        outcome, step = item.outcome, item.outcome.step
        if step.starts_afresh and item.id:
            block.add_beside([Cell(muted("A new story, in an empty memory")), Cell()], [])
        for setting in step.before:
            block.add_beside([Cell(literal(_described(setting), MUTED))], [])
        verdict = []
        if step.expected is not None:
            mark, colour = ("✓", "$success") if outcome.right else ("✗", "$error")
            marks = {UNKNOWN_MARK: UNKNOWN, SET_MARK: counted(len(step.evidence), "fact")}
            expected = marks.get(step.expected, step.expected)
            verdict.append(Cell(literal(f"expected: {expected}", colour), Content.styled(f"{mark} ", colour)))
        lead = Content.styled("✗ ", "$error")
        verdict += [
            Cell(literal(f"not among the facts: {each}", "$error"), lead) for each in outcome.missing_evidence
        ]
        draw_turn(block, outcome.reply, verdict)

    def draw_end(self, block: Block) -> None:
        if not self.items:
            block.add(
                Cell(muted("Space plays; → plays one message. Your own memory is not touched."), INDENT)
            )


def _described(setting: datetime | Path) -> str:
    return f"Read in {setting.name}" if isinstance(setting, Path) else f"{day(setting)}, {setting:%H:%M}"


class Player(Page):
    rows: Outcomes
    AUTO_FOCUS = "Outcomes"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close"),
        Binding("space", "play"),
        Binding("right", "step", priority=True),
        Binding("r", "restart"),
    ]

    def __init__(self, chat: Chat, scenario: Scenario) -> None:
        self._playback = Playback(chat, scenario)
        super().__init__(self._playback.chat)
        self.rows = Outcomes(self.app.start)
        self._box = SegmentBox(self.chat.cut)
        self._box.read_only, self._box.show_cursor, self._box.can_focus = True, False, False
        self._steps_wanted = self._checked = self._passed = 0
        self._is_playing = self._is_advancing = False

    def compose(self) -> ComposeResult:
        yield from (self.heading, self.rows, self.notice, self._box, self.hints)

    def on_mount(self) -> None:
        self._show_state()
        self.app.start(self.rows.show_newest())

    def on_unmount(self) -> None:
        self._is_playing, self._steps_wanted = False, 0
        asyncio.get_running_loop().run_in_executor(None, self._playback.close)

    def on_screen_suspend(self) -> None:
        self._is_playing = False
        self._show_state()

    def on_segment_box_cut(self) -> None:
        self._box.border_subtitle = (
            segments_line(cuts, self.size.width - 8) if (cuts := self._box.segments) else None
        )

    def show_hints(self) -> None:
        moves = (
            [("Space", "pause" if self._is_playing else "play"), ("→", "step")]
            if self._playback.upcoming
            else []
        )
        self.hint(("Esc", "back"), *moves, ("R", "restart"), ("↑↓", "select"), "why", "facts")

    def action_play(self) -> None:
        self._is_playing = not self._is_playing
        self._start_playing()

    def action_step(self) -> None:
        self._is_playing = False
        self._steps_wanted += 1
        self._start_playing()

    def action_restart(self) -> None:
        self.app.switch_screen(Player(self.app.chat, self._playback.scenario))

    def _start_playing(self) -> None:
        if not self._is_advancing:
            self._is_advancing = True
            self.run_worker(self.app.reporting_errors(self._advance()))
        self._show_state()

    async def _advance(self) -> None:
        try:
            while (step := self._playback.upcoming) and (self._is_playing or self._steps_wanted):
                self._steps_wanted = max(self._steps_wanted - 1, 0)
                await self._stream(step.message[:LONGEST_SHOWN_PASTE])
                outcome = await asyncio.to_thread(self._playback.step)
                self._box.put("")
                self._checked += outcome.right is not None
                self._passed += outcome.right is not None and not outcome.missed
                self.rows.played.append(played := Played(len(self.rows.played), outcome))
                await self.rows.append(played)
                self._show_state()
                if self._is_playing and self._playback.upcoming:
                    await self._wait(_REST_SECONDS)
        finally:
            self._is_playing = self._is_advancing = False
            self._steps_wanted = 0
        self._show_state()

    async def _stream(self, message: str) -> None:
        """Another step that is asked for meanwhile cuts it short."""
        ends = [word.end() for word in re.finditer(r"\S+", message)]
        for end in ends[:: -(len(ends) // _MOST_FRAMES + 1)][::-1]:
            if self._steps_wanted:
                return
            self._box.put(message[:end])
            await self._wait(_WORD_SECONDS)
        await self._wait(_REST_SECONDS / 2)

    async def _wait(self, seconds: float) -> None:
        await asyncio.sleep(0 if self.app.animation_level == "none" else seconds)

    def _show_state(self) -> None:
        playback, steps = self._playback, len(self._playback.scenario.steps)
        score = f"{self._passed} of {self._checked} as expected · " if self._checked else ""
        place = f"{playback.position}/{steps}" if playback.upcoming else "end"
        self.heading.show("Replay", playback.scenario.title, muted(score + place))
        left = f"{counted(steps - playback.position, 'message')} to go"
        self._box.placeholder = Content(left if playback.upcoming else "The end")
        self.show_hints()
