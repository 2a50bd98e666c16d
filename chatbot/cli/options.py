"""Options and arguments that several commands share."""

from __future__ import annotations

import glob
import io
import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

import click

from chatbot.cli import interrupts
from chatbot.cli.extras import need_train_extra
from chatbot.errors import ChatbotError
from chatbot.locations import user_home
from chatbot.memory.names import DEFAULT_MEMORY, memory_names, memory_path

if TYPE_CHECKING:
    from chatbot.chat import Chat

Command = TypeVar("Command", bound=Callable[..., object])

# Text such as "-5 degrees" is no option.
TAKES_TEXT = {"ignore_unknown_options": True}

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object to a line.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
explain_option = click.option("--explain", is_flag=True, help="Show each hop's candidates and scores.")


def _note(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
    if value not in (None, False):
        ctx.meta[f"chatbot.{parameter.name}"] = value


model_option = click.option(
    "--model",
    type=click.Choice(["memnn-2014", "memn2n"]),
    expose_value=False,
    callback=_note,
    help="Use a model as published, with a memory of that name. Needs the train extra.",
)


def memory_options(command: Command) -> Command:
    """They may stand before the command or after it; `open_chat` reads them."""
    named = click.option(
        "--memory",
        metavar="NAME",
        expose_value=False,
        callback=_note,
        shell_complete=lambda _, __, start: [
            name for name in memory_names(user_home()) if name.startswith(start)
        ],
        help="Use this memory, not the default one.",
    )
    throwaway = click.option(
        "--throwaway", is_flag=True, expose_value=False, callback=_note, help="Use a memory that is not kept."
    )
    return named(throwaway(model_option(command)))


def memory_name(*, must_exist: bool = False) -> str | None:
    """The memory that the options name; None for a throwaway one."""
    meta = click.get_current_context().meta
    if meta.get("chatbot.throwaway"):
        return None
    # A published model cuts facts crudely, so it writes to the user's own memory only when told to.
    default = meta.get("chatbot.model") or os.environ.get("CHATBOT_MEMORY") or DEFAULT_MEMORY
    name: str = meta.get("chatbot.memory", default)
    if must_exist and name.lower() != DEFAULT_MEMORY and not memory_path(user_home(), name).exists():
        raise ChatbotError(f"there is no memory named {name}; `chatbot memories` lists them")
    return name


def open_chat(*, throwaway: bool = False, must_exist: bool = False, one_change: bool = False) -> Chat:
    """The chat that the options name. It is closed when the command ends.

    A command that makes `one_change` cannot be interrupted once that is being saved, so status 130 always
    means that nothing was.
    """
    from chatbot.chat import Chat

    ctx, segmenter, answerer = click.get_current_context(), None, None
    name = None if throwaway else memory_name(must_exist=must_exist)
    if model := ctx.meta.get("chatbot.model"):
        need_train_extra(f"--model {model}")
        from chatbot.papers.chatting import published_models

        segmenter, answerer = published_models(model, user_home())
    chat = ctx.with_resource(Chat(name, segmenter=segmenter, answerer=answerer))
    if one_change:
        chat.before_saving(interrupts.ignore)
    return chat


def expand_wildcards(paths: Iterable[str]) -> list[str]:
    """Windows' shells leave this to the program. A pattern that matches nothing stays, to be reported."""
    if sys.platform != "win32":
        return list(paths)
    return [
        found
        for path in paths
        for found in sorted(glob.glob(os.path.expanduser(path).replace("[", "[[]"))) or [path]  # noqa: PTH111, PTH207
    ]


def text_of(words: tuple[str, ...]) -> str:
    """The words as one text, or standard input for `-`."""
    if words == ("-",):
        return _standard_input()
    for word in words:
        if re.fullmatch(r"--[a-z][\w-]*(=\S*)?|-[a-z]", word):
            raise click.NoSuchOption(word)
    return " ".join(words)


def _standard_input() -> str:
    from chatbot.text.cleaning import MOST_MESSAGE_CHARACTERS
    from chatbot.text.decoding import as_text, not_text

    # Read at once, since a terminal ends its input only once. No character takes over four bytes.
    given = io.BytesIO(sys.stdin.buffer.read(4 * (MOST_MESSAGE_CHARACTERS + 2)))
    try:
        return as_text(io.BufferedReader(given)).read(MOST_MESSAGE_CHARACTERS + 1)
    except UnicodeError:
        raise not_text("standard input") from None
