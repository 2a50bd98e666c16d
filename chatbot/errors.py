"""The one error that fronts show to the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ChatbotError(Exception):
    """Something that the user can put right; the message is one line that names the cause."""


@contextmanager
def loading(path: Path) -> Iterator[Path]:
    """Blames any failure inside on this file of a checkpoint."""
    try:
        yield path
    except Exception as error:  # The errors of onnxruntime and tokenizers share no narrower base.
        raise ChatbotError(f"{path} is missing or damaged; install the chatbot again") from error
