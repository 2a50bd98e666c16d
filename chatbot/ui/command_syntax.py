"""Tells a command from a message."""

import re

COMMAND = re.compile(r"/([a-zA-Z]+)(?:\s+(.*))?", re.DOTALL)
# What a newcomer types from habit. "exit" would otherwise be stored as a fact.
_ALIASES = {"help": "/help", "?": "/help", "quit": "/quit", "exit": "/quit", "/exit": "/quit"}


def command_in(typed: str) -> tuple[str, str] | None:
    """The name and argument, if it is a command. "/etc/hosts is mine" is a message."""
    found = COMMAND.fullmatch(_ALIASES.get(typed.rstrip().lower(), typed))
    return (found[1].lower(), (found[2] or "").strip()) if found else None
