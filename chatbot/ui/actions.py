"""The one table of actions. It feeds the keys, slash commands, completion, palette and help."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from chatbot.chat import Chat
from chatbot.ui import completion
from chatbot.ui.base_app import ActionLabel
from chatbot.ui.command_syntax import COMMAND
from chatbot.ui.commands import corrections, files, memories, views
from chatbot.ui.page import Page
from chatbot.ui.text_box import Suggestion

Run = Callable[[Page, str], Awaitable[None]]
Complete = Callable[[Chat, str], Sequence[Suggestion]]


@dataclass(frozen=True)
class Action(ActionLabel):
    run: Run
    complete: Complete | None = None
    run_by_key: Run | None = None
    in_replay: bool = False
    """Whether it may be used while a scenario's memory is on the screen."""


def _offer(suggest: Callable[[str], Sequence[Suggestion]]) -> Complete:
    return lambda _, typed: suggest(typed)


_PATHS = _offer(completion.paths)

# fmt: off
ACTIONS = {action.name: action for action in (
    Action("Look", "help", "", "f1", "List the commands and keys", views.show_help, in_replay=True),
    Action("Look", "why", "", "f2", "Show how an answer was reached", views.why, in_replay=True),
    Action("Look", "facts", "WORDS", "f3", "Browse the memory, from the selected fact", views.facts,
           in_replay=True),
    Action("Look", "find", "WORDS", "ctrl+f", "Search the memory as you type", views.find, in_replay=True),
    Action("Look", "ask", "WORDS", "ctrl+l", "Take the words as a question", views.ask),
    Action("Look", "open", "ID", "ctrl+e", "Open a fact's note in your editor", files.open_note,
           in_replay=True),
    Action("Look", "copy", "", "ctrl+y", "Copy the selection, or the latest answer", views.copy,
           in_replay=True),
    Action("Correct", "undo", "", "ctrl+z", "Take back your latest change", corrections.undo,
           run_by_key=corrections.confirm_undo),
    Action("Correct", "redo", "", "f10", "Bring back what was undone", corrections.redo),
    Action("Correct", "edit", "ID TEXT", "f4", "Reword a fact", corrections.edit),
    Action("Correct", "split", "ID WORDS", "f5", "Cut a fact in two, before the words", corrections.split),
    Action("Correct", "join", "ID", "f6", "Join a fact to the next, or the newest two", corrections.join),
    Action("Correct", "keep", "TEXT", "f7", "Store small talk after all, or the text uncut",
           corrections.keep),
    Action("Correct", "forget", "ID...", "f8", "Erase facts for good, by number or words",
           corrections.forget),
    Action("Files", "import", "PATH", "ctrl+o", "Read in notes, a folder or an export", files.import_notes,
           _PATHS),
    Action("Files", "sources", "", "ctrl+b", "List, read again and remove imports", files.sources),
    Action("Files", "export", "FILE", "ctrl+s", "Write the facts to a file", files.export, _PATHS),
    Action("Files", "memory", "NAME", "ctrl+n", "Switch to a named memory, or make one", memories.memory,
           completion.memories),
    Action("Files", "throwaway", "", "f12", "Switch to a memory that is not kept", memories.throwaway),
    Action("Files", "knowledge", "SOURCE", "ctrl+g", "Switch, add and remove packs", files.knowledge,
           _offer(completion.pack_sources)),
    Action("More", "replay", "SCENARIO", "f9", "Watch a scenario play", views.replay,
           _offer(completion.scenarios), in_replay=True),
    Action("More", "save", "FILE", "ctrl+r", "Save the conversation as a scenario", files.save, _PATHS),
    Action("More", "theme", "NAME", "ctrl+t", "Switch between dark and light", views.theme,
           _offer(completion.themes), in_replay=True),
    Action("More", "quit", "", "ctrl+q", "Leave the chat", views.leave, in_replay=True),
)}
# fmt: on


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
