"""The one error that fronts show to the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ChatbotError(Exception):
    """Something that the user can put right; the message is one line that names the cause."""


@contextmanager
def loading(path: Path) -> Iterator[Path]:
    """Checks a file of a checkpoint against its checksum, and blames any failure inside on it."""
    from chatbot.runtime.checksums import is_intact

    try:
        if not is_intact(path):
            raise ValueError("its checksum differs")
        yield path
    except Exception as error:  # The errors of onnxruntime and tokenizers share no narrower base.
        raise ChatbotError(
            f"{path} is missing or damaged; install the chatbot again "
            "or, if you replaced it yourself, run `chatbot train checksums`"
        ) from error
