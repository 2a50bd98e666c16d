"""What each entry in the table of actions does on the screen, and how it is completed."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from chatbot.actions import LABELS, ActionLabel
from chatbot.chat import Chat
from chatbot.ui import completion
from chatbot.ui.command_syntax import COMMAND
from chatbot.ui.commands import corrections, files, memories, views
from chatbot.ui.page import Page
from chatbot.ui.text_box import Suggestion

Run = Callable[[Page, str], Awaitable[None]]
Complete = Callable[[Chat, str], Sequence[Suggestion]]


@dataclass(frozen=True, kw_only=True)
class Action(ActionLabel):
    run: Run
    complete: Complete | None = None
    run_by_key: Run | None = None
    in_replay: bool = False
    """Whether it may be used while a scenario's memory is on the screen."""


def _offer(suggest: Callable[[str], Sequence[Suggestion]]) -> Complete:
    return lambda _, typed: suggest(typed)


_PATHS = _offer(completion.paths)


def _action(name: str, run: Run, complete: Complete | None = None, **more: Any) -> tuple[str, Action]:
    return name, Action(**asdict(LABELS[name]), run=run, complete=complete, **more)


ACTIONS = dict(
    (
        _action("help", views.show_help, in_replay=True),
        _action("why", views.why, in_replay=True),
        _action("facts", views.facts, in_replay=True),
        _action("find", views.find, in_replay=True),
        _action("ask", views.ask),
        _action("open", files.open_note, in_replay=True),
        _action("copy", views.copy, in_replay=True),
        _action("undo", corrections.undo, run_by_key=corrections.confirm_undo),
        _action("redo", corrections.redo),
        _action("edit", corrections.edit),
        _action("split", corrections.split),
        _action("join", corrections.join),
        _action("keep", corrections.keep),
        _action("forget", corrections.forget),
        _action("import", files.import_notes, _PATHS),
        _action("sources", files.sources),
        _action("export", files.export, _PATHS),
        _action("memory", memories.memory, completion.memories),
        _action("throwaway", memories.throwaway),
        _action("knowledge", files.knowledge, _offer(completion.pack_sources)),
        _action("replay", views.replay, _offer(completion.scenarios), in_replay=True),
        _action("save", files.save, _PATHS),
        _action("theme", views.theme, _offer(completion.themes), in_replay=True),
        _action("quit", views.leave, in_replay=True),
    )
)


def complete(chat: Chat, typed: str) -> list[Suggestion]:
    if re.fullmatch(r"/[a-zA-Z]*", typed):
        return [
            Suggestion(
                f"/{name}{' ' * bool(action.argument)}",
                f"/{name} {action.argument}",
                action.summary,
                action.key_label,
                is_default=True,
            )
            for name, action in ACTIONS.items()
            if name.startswith(typed[1:].lower())
        ]
    if not (found := COMMAND.fullmatch(typed)) or not (action := ACTIONS.get(found[1].lower())):
        return []
    offered = action.complete(chat, found[2]) if action.complete else ()
    return [replace(each, text=f"/{action.name} {each.text}") for each in offered]
