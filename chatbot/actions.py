"""The one table of actions. It feeds the screen's keys, commands and help, and the answers about itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ActionLabel:
    group: str
    name: str
    argument: str
    key: str
    summary: str
    command: str = ""
    """What does the same in a shell, after `chatbot`."""
    keywords: str = ""
    """Other words by which people ask for it."""

    @property
    def key_label(self) -> str:
        return self.key.title()


# fmt: off
LABELS = {label.name: label for label in (
    ActionLabel("Look", "help", "", "f1", "List the commands and keys", "--help", "commands keys shortcuts"),
    ActionLabel("Look", "why", "", "f2", "Show how an answer was reached", "why", "explain reason came"),
    ActionLabel("Look", "facts", "WORDS", "f3", "Browse the memory, from the selected fact", "facts",
                "see view list browse show"),
    ActionLabel("Look", "find", "WORDS", "ctrl+f", "Search the memory as you type", "search TEXT", "search"),
    ActionLabel("Look", "ask", "WORDS", "ctrl+l", "Take the words as a question", "ask TEXT"),
    ActionLabel("Look", "open", "ID", "ctrl+e", "Open a fact's note in your editor", "", "editor"),
    ActionLabel("Look", "copy", "", "ctrl+y", "Copy the selection, or the latest answer", "", "clipboard"),
    ActionLabel("Correct", "undo", "", "ctrl+z", "Take back your latest change", "undo", "revert take"),
    ActionLabel("Correct", "redo", "", "f10", "Bring back what was undone"),
    ActionLabel("Correct", "edit", "ID TEXT", "f4", "Reword a fact", "edit ID TEXT",
                "change correct fix reword typo update"),
    ActionLabel("Correct", "split", "ID WORDS", "f5", "Cut a fact in two, before the words",
                "split ID WORDS"),
    ActionLabel("Correct", "join", "ID", "f6", "Join a fact to the next, or the newest two", "join ID",
                "merge combine"),
    ActionLabel("Correct", "keep", "TEXT", "f7", "Store small talk after all, or the text uncut",
                "keep TEXT"),
    ActionLabel("Correct", "forget", "ID...", "f8", "Erase facts for good, by number or words",
                "forget ID...", "delete remove erase rid"),
    ActionLabel("Files", "import", "PATH", "ctrl+o", "Read in notes, a folder or an export", "import PATH",
                "load read document pdf markdown spreadsheet excel csv obsidian"),
    ActionLabel("Files", "sources", "", "ctrl+b", "List, read again and remove imports", "sources", "sync"),
    ActionLabel("Files", "export", "FILE", "ctrl+s", "Write the facts to a file", "export FILE",
                "backup back move download"),
    ActionLabel("Files", "memory", "NAME", "ctrl+n", "Switch to a named memory, or make one",
                "--memory NAME", "switch separate new"),
    ActionLabel("Files", "throwaway", "", "f12", "Switch to a memory that is not kept", "--throwaway",
                "temporary incognito"),
    ActionLabel("Files", "knowledge", "SOURCE", "ctrl+g", "Switch, add and remove packs",
                "knowledge add SOURCE", "pack"),
    ActionLabel("More", "replay", "SCENARIO", "f9", "Watch a scenario play", "replay FILE", "demo example"),
    ActionLabel("More", "save", "FILE", "ctrl+r", "Save the conversation as a scenario",
                "transcript --save FILE", "conversation transcript"),
    ActionLabel("More", "theme", "NAME", "ctrl+t", "Switch between dark and light", "", "dark light colours"),
    ActionLabel("More", "quit", "", "ctrl+q", "Leave the chat", "", "exit close leave"),
)}
# fmt: on
