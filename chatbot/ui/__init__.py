"""The chat in the terminal: a thin Textual front over `Chat`."""

from chatbot.chat import Chat
from chatbot.ui.app import ChatApp


def run(chat: Chat) -> None:
    """Shows the chat until the user quits."""
    app = ChatApp(chat)
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
