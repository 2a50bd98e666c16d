"""Memories by name."""

import re
import unicodedata
from pathlib import Path

from chatbot.errors import ChatbotError

DEFAULT_MEMORY = "default"
_NAME = re.compile(r"\w(?:[\w -]{0,48}\w)?")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def memory_path(home: Path, name: str) -> Path:
    """Names ignore case, as many file systems do."""
    stem = unicodedata.normalize("NFC", name).lower()
    if not _NAME.fullmatch(stem) or _WINDOWS_DEVICE.fullmatch(stem):
        raise ChatbotError(
            f"{name[:60]!r} cannot name a memory; use up to 50 letters, digits, spaces, - and _"
        )
    return home / "memories" / f"{stem}.sqlite"


def memory_names(home: Path) -> list[str]:
    return sorted(path.stem for path in (home / "memories").glob("*.sqlite") if _NAME.fullmatch(path.stem))
