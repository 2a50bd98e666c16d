import threading
import time
from contextlib import asynccontextmanager

import pytest
from textual import events

from chatbot.ui.app import ChatApp
from chatbot.ui.dialogs import Dialog

PATIENCE_SECONDS = 60


class User:
    """Presses keys, waits for the work that they start, and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()] or [""]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def draft(self):
        return self.app.chat_page.composer.text

    def line_with(self, words):
        found = [line for line in self.lines if words in line]
        assert found, self.text
        return found[0]

    @property
    def selected(self):
        return " ".join(
            line.partition("▌")[2].partition("│")[0].strip() for line in self.lines if "▌" in line
        )

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            await self.pilot.pause(0)
            if condition():
                return
            assert time.monotonic() < deadline, self.text
            await self.pilot.pause(0.005)

    async def settle(self):
        """An open dialog has one worker waiting for its answer."""

        def is_idle():
            busy = sum(not worker.is_finished for worker in self.app.workers)
            return busy <= isinstance(self.app.screen, Dialog)

        for _ in range(3):
            await self.until(is_idle)

    def burst(self, *keys):
        """Keys as a terminal delivers them: with no wait for the one before."""
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))

    async def press(self, *keys):
        for key in keys:
            self.burst(key)
            await self.settle()

    async def type(self, text):
        self.burst(*text)
        await self.settle()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def send(self, *messages):
        for message in messages:
            self.app.post_message(events.Paste(message))
            await self.press("enter")


@pytest.fixture
def screen(chat):
    """`async with screen() as user:` opens the chat at 80x24."""

    @asynccontextmanager
    async def opened(chat=chat, size=(80, 24), settled=True):
        app = ChatApp(chat)
        app.animation_level = "none"
        async with app.run_test(size=size) as pilot:
            user = User(pilot)
            if settled:
                await user.settle()
            yield user

    return opened


@pytest.fixture
def release():
    return threading.Event()


@pytest.fixture
def held_segmenter(models, release):
    """The real segmenter, which waits until `release` is set."""

    class Held:
        def cut(self, text):
            assert release.wait(60)
            return models["segmenter"].cut(text)

    return Held()
