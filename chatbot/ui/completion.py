"""What Tab offers for a command's argument. Each function takes the argument as typed so far."""

import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from chatbot.chat import Chat
from chatbot.locations import user_path
from chatbot.scenarios import shipped_scenarios
from chatbot.ui.text_box import Suggestion
from chatbot.ui.themes import THEMES

_MOST_FILES = 200


def path_of(typed: str) -> Path:
    """A path as it is typed, or as a terminal writes a file that is dropped on it."""
    if len(typed) > 1 and typed[0] == typed[-1] in "'\"":
        typed = typed[1:-1]
    elif os.sep == "/":
        typed = typed.replace("\\ ", " ")
    return user_path(typed)


def split_encoding(typed: str) -> tuple[str, str | None]:
    """Takes `--encoding NAME` off the end of an argument."""
    found = re.fullmatch(r"(.*\S) +--encoding[ =](\S+)", typed)
    return (found[1], found[2]) if found else (typed, None)


def paths(typed: str) -> list[Suggestion]:
    start = typed.replace(os.sep, "/").rpartition("/")[2]
    folder = typed.removesuffix(start)
    try:
        with os.scandir(path_of(folder)) as entries:
            matches = (
                each for each in entries if each.name.startswith(start) and (start or each.name[0] != ".")
            )
            names = [each.name + os.sep * each.is_dir() for each in islice(matches, _MOST_FILES)]
    except (OSError, ValueError):
        return []
    return [Suggestion(folder + name, name) for name in sorted(names, key=str.casefold) if name.isprintable()]


def memories(chat: Chat, typed: str) -> list[Suggestion]:
    return _named(typed, ((name, "open now" if name == chat.memory else "") for name in chat.memories()))


def scenarios(typed: str) -> list[Suggestion]:
    shipped = _named(typed, ((each.name, each.title) for each in shipped_scenarios()))
    return shipped + (paths(typed) if typed else [])


def pack_sources(typed: str) -> list[Suggestion]:
    from chatbot.knowledge.downloads import KNOWN_SOURCES

    known = (
        (name, f"{each.title}, a download of {each.megabytes} MB") for name, each in KNOWN_SOURCES.items()
    )
    return _named(typed, known) + (paths(typed) if typed else [])


def themes(typed: str) -> list[Suggestion]:
    return _named(typed, ((name, "") for name in THEMES))


def _named(typed: str, named: Iterable[tuple[str, str]]) -> list[Suggestion]:
    return [Suggestion(name, name, about) for name, about in named if name.startswith(typed.lower())]
