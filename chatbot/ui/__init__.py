"""The chat in the terminal: a thin Textual front over `Chat`."""

import asyncio
import signal

from chatbot.chat import Chat
from chatbot.ui.app import ChatApp


def run(chat: Chat) -> None:
    """Shows the chat until the user quits."""
    app = ChatApp(chat)

    async def show() -> None:
        try:
            await app.run_async()
        finally:
            # Python now waits for any thread that loads a model. Ctrl+C ends that wait without a traceback.
            signal.signal(signal.SIGINT, signal.SIG_DFL)

    asyncio.run(show())
    if app.return_code:
        raise SystemExit(app.return_code)
