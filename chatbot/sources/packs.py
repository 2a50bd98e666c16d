"""Adding a pack of knowledge, from a file or by download: one flow for every front."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING

from chatbot.errors import ChatbotError
from chatbot.locations import user_path
from chatbot.results import Progress

if TYPE_CHECKING:
    from chatbot.knowledge.downloads import KnownSource
    from chatbot.knowledge.library import Added, Library
    from chatbot.knowledge.tables.cells import DateOrder


def add(
    library: Library,
    source: str,
    name: str | None,
    form: str | None,
    replace: bool | Callable[[str], bool],
    download: bool | Callable[[KnownSource], bool],
    encoding: str | None,
    dates: DateOrder | None,
    progress: Progress,
    now: datetime,
) -> Added | None:
    """None if a question was answered with no."""
    from chatbot.knowledge.downloads import KNOWN_SOURCES, add_known
    from chatbot.knowledge.library import name_for

    path = user_path(source)
    known = None if path.is_file() else KNOWN_SOURCES.get(source.lower())
    if not known and source.replace("-", "").isalpha() and not path.exists():
        raise ChatbotError(f"{source} is neither a file nor one of: {', '.join(KNOWN_SOURCES)}")
    pack = library.claim(name or (source if known else name_for(path)), replace=True)
    if callable(replace):
        is_taken = any(each.name == pack for each in library.packs())
        if is_taken and not replace(pack):
            return None
        replace = is_taken
    if not known:
        return library.add(path, name, form, replace, progress, encoding=encoding, dates=dates, now=now)
    library.claim(pack, replace)
    if not (download(known) if callable(download) else download):
        return None
    return add_known(library, known, pack, replace, progress)
