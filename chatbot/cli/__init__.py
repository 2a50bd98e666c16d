"""The command line. A command's module is imported only when the command runs."""

import errno
import io
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from chatbot import __version__
from chatbot.cli import interrupts
from chatbot.cli.options import memory_options, open_chat
from chatbot.errors import ChatbotError

ERROR, INTERRUPTED = 2, 130

# Name: where it is defined, and its line in the help.
COMMANDS = {
    "tell": ("talk:tell", "Store what a message says and answer what it asks."),
    "ask": ("talk:ask", "Answer a question and show the facts behind the answer."),
    "why": ("talk:why", "Show how the latest answer was reached."),
    "facts": ("facts:facts", "List the facts, or those that contain some words."),
    "search": ("facts:search", "List the facts nearest in words and meaning."),
    "forget": ("facts:forget", "Erase facts for good."),
    "edit": ("facts:edit", "Reword a fact."),
    "split": ("facts:split", "Cut a fact in two."),
    "join": ("facts:join", "Make one fact of two."),
    "keep": ("facts:keep", "Store a line that was taken for small talk."),
    "undo": ("facts:undo", "Take back the latest change."),
    "import": ("files:import_files", "Read in notes, folders, chat logs, tables or an export."),
    "sources": ("files:sources", "List, sync and remove the imported paths."),
    "export": ("files:export", "Write the facts out."),
    "recover": ("files:recover", "Write out what can be read of a damaged memory."),
    "memories": ("memories:memories", "List the named memories."),
    "transcript": ("memories:transcript", "Show the conversation, or save it as a scenario."),
    "replay": ("replay:replay", "Play scenarios and check their answers."),
    "knowledge": ("knowledge:knowledge", "Add, list and remove knowledge packs."),
    "mcp": ("mcp:mcp", "Serve the memory to an assistant, over MCP."),
    "train": ("train:train", "Rebuild a checkpoint."),
    "paper": ("paper:paper", "Reproduce a published experiment."),
    "completion": ("completion:completion", "Print the script that completes commands in a shell."),
}


def _is_closed_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or on_windows


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, attribute = COMMANDS[cmd_name][0].split(":")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), attribute)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except OSError as error:  # click would exit with 1, which here means "I don't know"
            if not _is_closed_pipe(error):
                raise
            _drop_output()
            return None
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


@click.group(cls=_LazyGroup, invoke_without_command=True)
@click.version_option(__version__, message="chatbot %(version)s")
@memory_options
def chatbot() -> None:
    """Tell it things, ask about them, and see the facts behind each answer.

    With no command it opens the chat.
    """
    if click.get_current_context().invoked_subcommand:
        return
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()):
        raise ChatbotError("the chat needs a terminal; in a script, use `chatbot tell` and `chatbot ask`")
    from chatbot.ui import run

    run(open_chat())


def main() -> NoReturn:
    interrupts.watch()
    try:
        _run()
    except BaseException as error:
        # A library that is interrupted while it loads raises an error of its own.
        if isinstance(error, SystemExit) or not interrupts.happened():
            raise
        sys.exit(INTERRUPTED)
    finally:
        interrupts.ignore()


def _run() -> NoReturn:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # Whoever started the program closed it.
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # On Windows, click would expand the ? and * of a message as a file pattern.
        status = chatbot.main(prog_name="chatbot", standalone_mode=False, windows_expand_args=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = ERROR
    except click.ClickException as error:
        _fail(error.format_message())
    except click.Abort:
        _fail("cancelled")
    except ChatbotError as error:
        _fail(str(error))
    except OSError as error:
        _drop_output()
        _fail(f"{error.filename or 'cannot write the output'}: {error.strerror or error}")
    sys.exit(status if isinstance(status, int) else 0)


def _fail(message: str) -> NoReturn:
    from chatbot.text.cleaning import one_line

    if interrupts.happened():
        sys.exit(INTERRUPTED)
    click.echo(f"chatbot: {one_line(message)}", err=True)
    sys.exit(ERROR)


def _drop_output() -> None:
    """Python would try to flush it again on exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
