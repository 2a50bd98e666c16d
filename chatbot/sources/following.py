"""Syncs the sources whenever they change."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from watchfiles import watch

from chatbot.errors import ChatbotError
from chatbot.memory import origins
from chatbot.memory.origins import shown
from chatbot.results import Imported, Progress
from chatbot.sources.walking import walk

# An editor saves in several steps, so a change counts once the files have been quiet for a moment.
_QUIET_MS, _LONGEST_WAIT_MS = 200, 1000
_LOOK_AGAIN_MS = 400


class _Stopped(Exception):
    pass


def until(stop: threading.Event) -> Progress:
    """Cancels a sync once `stop` is set."""

    def progress(done: int, total: int) -> None:
        if stop.is_set():
            raise _Stopped

    return progress


def follow(
    sources: Callable[[], Sequence[Path]], sync: Callable[[], Imported], stop: threading.Event
) -> Iterator[Imported]:
    """An error, such as a full disk, is one more problem: the next change is followed all the same."""

    def present() -> list[Path]:
        with suppress(ChatbotError):  # The chat may be switching to another memory.
            return [path for path in sources() if origins.exists(path)]
        return []

    reported: tuple[str, ...] = ()
    for _ in _changes(present, stop):
        try:
            imported = sync()
        except _Stopped:
            return
        except ChatbotError as error:
            imported = Imported(0, 0, 0, problems=(str(error),))
        new = tuple(problem for problem in imported.problems if problem not in reported)
        reported = imported.problems
        if (imported.changed or new) and not stop.is_set():
            yield replace(imported, problems=new)


def _changes(sources: Callable[[], Sequence[Path]], stop: threading.Event) -> Iterator[None]:
    """Yields once it is watching, and then after each change, until `stop` is set."""
    must_poll = None
    while not stop.is_set():
        roots = sources()
        if not (folders := _folders(roots)):
            stop.wait(_LOOK_AGAIN_MS / 1000)
            continue
        try:
            for number, events in enumerate(_watch(folders, stop, must_poll)):
                if events or not number:
                    yield
                if sources() != roots or (events and _is_stale(folders, roots, events)):
                    break
        except FileNotFoundError:
            continue  # A folder went before it could be watched.
        except (OSError, RuntimeError) as error:
            if must_poll:
                raise ChatbotError(f"cannot watch the sources: {error}") from error
            must_poll = True  # The system allows only so many watches.


def _watch(folders: set[str], stop: threading.Event, must_poll: bool | None) -> Iterator[set[str]]:
    for events in watch(
        *folders,
        watch_filter=None,
        debounce=_LONGEST_WAIT_MS,
        step=_QUIET_MS,
        stop_event=stop,
        rust_timeout=_LOOK_AGAIN_MS,
        yield_on_timeout=True,
        force_polling=must_poll,
        recursive=False,
        ignore_permission_denied=True,
    ):
        yield {path for _, path in events}


def _is_stale(folders: set[str], roots: Sequence[Path], events: set[str]) -> bool:
    """A folder that was replaced, or a new one, is not being watched."""
    has_new_folder = any(os.path.isdir(path) or os.path.islink(path) for path in events)  # noqa: PTH112, PTH114
    return not folders.isdisjoint(events) or (has_new_folder and _folders(roots) != folders)


def _folders(roots: Sequence[Path]) -> set[str]:
    """Each on its own, since a recursive watch would take in `.git` and miss linked folders."""
    folders: set[str] = set()
    for root in roots:
        with suppress(ChatbotError):
            folders |= walk(root).folders
    return {folder for folder in folders if shown(folder) == folder}
