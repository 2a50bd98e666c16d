"""Keeps the open chat in step with the user's notes."""

import asyncio
import threading
from dataclasses import dataclass

from textual.message import Message
from textual.message_pump import MessagePump

from chatbot.chat import Chat
from chatbot.errors import ChatbotError
from chatbot.results import Imported

_STOP_SECONDS = 2


class Follower(threading.Thread):
    """It has a thread of its own, since it runs for as long as the chat is open."""

    @dataclass
    class Synced(Message):
        imported: Imported

    def __init__(self, chat: Chat, app: MessagePump) -> None:
        super().__init__(name="follower")
        self._chat, self._app = chat, app
        self._stopping = threading.Event()

    def run(self) -> None:
        try:
            for imported in self._chat.follow(self._stopping):
                self._app.post_message(self.Synced(imported))
        except ChatbotError as error:
            self._app.post_message(self.Synced(Imported(0, 0, 0, problems=(str(error),))))

    async def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            await asyncio.to_thread(self.join, _STOP_SECONDS)
