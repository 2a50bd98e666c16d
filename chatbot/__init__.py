"""A chatbot with a memory, built on Memory Networks."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from chatbot.chat import Chat
    from chatbot.errors import ChatbotError
    from chatbot.results import Answer, Fact, Reply

# onnxruntime reports to its maker from the moment that it is imported, unless it finds this set.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
__all__ = ["Answer", "Chat", "ChatbotError", "Fact", "Reply"]
_MODULES = {
    "Answer": "results",
    "Chat": "chat",
    "ChatbotError": "errors",
    "Fact": "results",
    "Reply": "results",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'chatbot' has no attribute {name!r}")
    return getattr(import_module(f"chatbot.{_MODULES[name]}"), name)
