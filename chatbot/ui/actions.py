"""The one table of actions. It feeds the keys, slash commands, completion, palette and help."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from chatbot.chat import Chat
from chatbot.ui import completion
from chatbot.ui.commands import correcting, keeping, looking
from chatbot.ui.page import Page
from chatbot.ui.text_box import Suggestion

Run = Callable[[Page, str], Awaitable[None]]
Complete = Callable[[Chat, str], Sequence[Suggestion]]
_COMMAND = re.compile(r"/([a-zA-Z]+)(?:\s+(.*))?", re.DOTALL)
# What a newcomer types from habit. "exit" would otherwise be stored as a fact.
_HABITS = {"help": "/help", "?": "/help", "quit": "/quit", "exit": "/quit", "/exit": "/quit"}


@dataclass(frozen=True)
class Action:
    group: str
    name: str
    argument: str
    key: str
    summary: str
    run: Run
    complete: Complete | None = None
    run_by_key: Run | None = None
    in_replay: bool = False
    """Whether it may be used while a scenario's memory is on the screen."""

    @property
    def key_label(self) -> str:
        return self.key.title()


def _offer(suggest: Callable[[str], Sequence[Suggestion]]) -> Complete:
    return lambda _, typed: suggest(typed)


_PATHS = _offer(completion.paths)

# fmt: off
ACTIONS = {action.name: action for action in (
    Action("Look", "help", "", "f1", "List the commands and keys", looking.show_help, in_replay=True),
    Action("Look", "why", "", "f2", "Show how an answer was reached", looking.why, in_replay=True),
    Action("Look", "facts", "WORDS", "f3", "Browse the memory, from the selected fact", looking.facts,
           in_replay=True),
    Action("Look", "find", "WORDS", "ctrl+f", "Search the memory as you type", looking.find, in_replay=True),
    Action("Look", "ask", "WORDS", "ctrl+l", "Take the words as a question", looking.ask),
    Action("Look", "copy", "", "ctrl+y", "Copy the selection, or the latest answer", looking.copy,
           in_replay=True),
    Action("Correct", "undo", "", "ctrl+z", "Take back the latest change", correcting.undo,
           run_by_key=correcting.undo_if_sure),
    Action("Correct", "edit", "ID TEXT", "f4", "Reword a fact", correcting.edit),
    Action("Correct", "split", "ID WORDS", "f5", "Cut a fact in two, before the words", correcting.split),
    Action("Correct", "join", "ID", "f6", "Join a fact to the next, or the newest two", correcting.join),
    Action("Correct", "keep", "TEXT", "f7", "Store small talk after all, or the text uncut", correcting.keep),
    Action("Correct", "forget", "ID...", "f8", "Erase facts for good, by number or words", correcting.forget),
    Action("Keep", "import", "PATH", "ctrl+o", "Read in notes, a folder or an export", keeping.import_notes,
           _PATHS),
    Action("Keep", "export", "FILE", "ctrl+s", "Write the facts to a file", keeping.export, _PATHS),
    Action("Keep", "memory", "NAME", "ctrl+n", "Switch to a named memory, or make one", keeping.memory,
           completion.memories),
    Action("Keep", "throwaway", "", "f12", "Switch to a memory that is not kept", keeping.throwaway),
    Action("Keep", "knowledge", "SOURCE", "ctrl+g", "Switch, add and remove knowledge packs", keeping.packs,
           _offer(completion.pack_sources)),
    Action("More", "replay", "SCENARIO", "f9", "Watch a scenario play", looking.replay,
           _offer(completion.scenarios), in_replay=True),
    Action("More", "save", "FILE", "ctrl+r", "Save the conversation as a scenario", keeping.save, _PATHS),
    Action("More", "theme", "NAME", "ctrl+t", "Switch between dark and light", looking.theme,
           _offer(completion.themes), in_replay=True),
    Action("More", "quit", "", "ctrl+q", "Leave the chat", looking.leave, in_replay=True),
)}
# fmt: on


def command_in(typed: str) -> tuple[str, str] | None:
    """The name and argument, if it is a command. "/etc/hosts is mine" is a message."""
    found = _COMMAND.fullmatch(_HABITS.get(typed.rstrip().lower(), typed))
    return (found[1].lower(), (found[2] or "").strip()) if found else None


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
    if not (found := _COMMAND.fullmatch(typed)) or not (action := ACTIONS.get(found[1].lower())):
        return []
    offered = action.complete(chat, found[2]) if action.complete else ()
    return [replace(each, text=f"/{action.name} {each.text}") for each in offered]
