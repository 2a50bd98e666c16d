"""The one place where a user's bytes become text."""

import io
import logging
import math
import re
from itertools import islice

from chatbot.errors import ChatbotError

SAMPLE_BYTES = 4 << 20
# Says when a file was taken for Windows-1252. Unless a front listens, Python prints it on standard error.
NOTICES = logging.getLogger(__name__)

_WESTERN = "cp1252"
_MOST_CHAOS = 0.75  # Russian or Japanese read as Windows-1252 scores more, a list of prices less.
_ACCENTED = re.compile(r"(?<![^\s,;])[^\s,;]{0,20}[^\0-\x7f\xa0][^\s,;]{0,20}")


def not_text(name: object) -> ChatbotError:
    return ChatbotError(
        f"{name} holds zero bytes, or is not all in UTF-8, UTF-16 or Windows-1252; save it as UTF-8 text"
    )


def encoding_of(sample: bytes) -> str | None:
    """The codec of a file that begins with these `SAMPLE_BYTES`, or is shorter; None if it is no text."""
    from charset_normalizer import from_bytes

    if len(sample) >= SAMPLE_BYTES:  # Half a character at the end would rule out the right codec.
        ends = (end for end in range(SAMPLE_BYTES, 0, -4) if sample[end - 4 : end].isascii())
        sample = sample[: next(ends, 0)]
    # Left to choose among all codecs, or by its own score, it misreads short files, even valid UTF-8.
    codecs = ["utf_8", "utf_16", "utf_32", _WESTERN]
    readings = from_bytes(sample, cp_isolation=codecs, threshold=math.inf, preemptive_behaviour=False)
    found = min(readings, key=lambda reading: reading.encoding == _WESTERN, default=None)
    if found is None or "\0" in str(found):
        return None
    if found.encoding == _WESTERN:
        is_partly_utf8 = not sample.decode(errors="ignore").isascii()
        return None if is_partly_utf8 or found.chaos > _MOST_CHAOS else _WESTERN
    return "utf_8_sig" if found.encoding == "utf_8" else found.encoding


def as_text(stream: io.BufferedReader, name: object, *, quietly: bool = False) -> io.TextIOWrapper:
    """`stream` has a buffer of `SAMPLE_BYTES`. Reading raises `UnicodeError` if the rest is unlike those."""
    sample = stream.peek(SAMPLE_BYTES)
    if not (encoding := encoding_of(sample)):
        raise not_text(name)
    if encoding == _WESTERN and not quietly:
        _announce(sample.decode(encoding, "replace"), name)
    return io.TextIOWrapper(stream, encoding)


def _announce(text: str, name: object) -> None:
    """No file can prove that it is Windows-1252, so the user is shown what that makes of it."""
    words = ", ".join(dict.fromkeys(repr(found[0]) for found in islice(_ACCENTED.finditer(text), 3)))
    NOTICES.warning("Read %r as Windows-1252%s", str(name), f", which gives {words}" if words else "")
