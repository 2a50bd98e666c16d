"""The one place where a user's bytes become text."""

import codecs
import io
import json
import re
from typing import BinaryIO

from chatbot.errors import ChatbotError

BLOCK_BYTES = 1 << 18
UTF_8 = "utf-8"
# It ends on an ASCII byte if it can, since the end of a block may cut a character in half.
_UP_TO_FIRST_NON_ASCII_LINE = re.compile(rb"[\0-\x7f]*+[\x80-\xff]*+(?:[^\n]*+\n|[^\n]*[\0-\x7f])?")
# ftfy's lenient codecs would pass bytes that stand for no character.
_STRICT = {"utf-8-variants": UTF_8, "sloppy-windows-1252": "windows-1252"}


def not_text(name: object, encoding: str | None = None) -> ChatbotError:
    """The error for zero bytes, or for bytes that are not in the encoding."""
    cause = f"is not {encoding} text" if encoding else "holds zero bytes or is not text in one encoding"
    return ChatbotError(
        f'{name} {cause}; save it as UTF-8 ("CSV UTF-8" in Excel), or name its encoding with --encoding'
    )


def is_unicode(encoding: str) -> bool:
    """Any other encoding may be a wrong guess, so it is named to the user."""
    return codecs.lookup(encoding).name.startswith("utf")


def guess_encoding(stream: BinaryIO) -> str:
    """Reads as far as the first line that is not ASCII, which may be the last of a long table."""
    block = stream.read(BLOCK_BYTES)
    # ftfy needs whole characters, which a block of UTF-16 may not hold, and takes UTF-32 for UTF-16.
    if (wide := json.detect_encoding(block)).startswith(("utf-16", "utf-32")):
        return wide
    while block and block.isascii():
        block = stream.read(BLOCK_BYTES)
    if not block:
        return UTF_8
    from ftfy import guess_bytes

    block += stream.readline(BLOCK_BYTES)
    guess = guess_bytes(next(_UP_TO_FIRST_NON_ASCII_LINE.finditer(block))[0])[1]
    return _STRICT.get(guess, guess)


def check_known(encoding: str) -> None:
    as_text(io.BufferedReader(io.BytesIO()), encoding)


def as_text(stream: io.BufferedReader, encoding: str | None = None) -> io.TextIOWrapper:
    """By default the encoding is guessed from the buffered bytes. Reading may raise `UnicodeError`."""
    encoding = encoding or guess_encoding(io.BytesIO(stream.peek(BLOCK_BYTES)))
    try:
        is_utf_8 = codecs.lookup(encoding).name == UTF_8
        return io.TextIOWrapper(stream, "utf-8-sig" if is_utf_8 else encoding)
    except LookupError:
        raise ChatbotError(f"{encoding!r} is not a known encoding; name one like cp1251 or utf-8") from None
