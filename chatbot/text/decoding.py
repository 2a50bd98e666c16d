"""The one place where a user's bytes become text."""

import io
import json

from chatbot.errors import ChatbotError


def not_text(name: object) -> ChatbotError:
    return ChatbotError(
        f'{name} holds zero bytes or is not Unicode text; save it as UTF-8 ("CSV UTF-8" in Excel)'
    )


def as_text(stream: io.BufferedReader) -> io.TextIOWrapper:
    """Reading raises `UnicodeError` on an 8-bit code page, since nothing in a file says which one it is."""
    return io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)))
