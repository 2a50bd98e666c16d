"""Keeps the engine off the thread that reads keys."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from textual.dom import DOMNode
from textual.worker import Worker

from chatbot.errors import ChatbotError

T = TypeVar("T")


def run_soon(node: DOMNode, begin: Callable[[], Awaitable[None]]) -> None:
    """Starts a worker that leaves no unawaited coroutine behind if the app ends first."""

    async def work() -> None:
        await begin()

    node.workers.add_worker(Worker[None](node, work), exclusive=False)


class SerialQueue:
    """Runs calls one at a time, in the order in which the user made them."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "engine")

    def __call__(self, call: Callable[[], T]) -> Awaitable[T]:
        return asyncio.get_running_loop().run_in_executor(self._thread, call)

    def close(self) -> None:
        self._thread.shutdown(wait=False)


class LatestOnly(Generic[T]):
    """Keeps up with typing: one run at a time, and then one more with the newest value only."""

    def __init__(self, run: Callable[[T], Awaitable[None]]) -> None:
        self._run = run
        self._waiting: list[T] = []
        self._lock = asyncio.Lock()

    async def __call__(self, value: T) -> None:
        self._waiting = [value]
        async with self._lock:
            if self._waiting:
                await self._run(self._waiting.pop())


class LongJob:
    """An import, export or download. Its thread reports progress; the screen reads it and may cancel."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.share: float | None = None
        self.cancelled = False

    def advance(self, done: int, total: int) -> None:
        self.report(self.name, done, total)

    def report(self, name: str, done: int, total: int) -> None:
        if self.cancelled:
            raise ChatbotError("cancelled; nothing was changed")
        self.name, self.share = name, done / total if total else None
