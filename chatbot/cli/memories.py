"""memories and transcript."""

import click

from chatbot.answering.phrasing import counted
from chatbot.cli import output
from chatbot.cli.options import json_option, memory_options, open_chat
from chatbot.json_forms import reply_json
from chatbot.text.cleaning import one_line

_USUAL_MESSAGES = 20


@click.command()
def memories() -> None:
    """List the named memories. `--memory NAME` makes a new one."""
    output.show(open_chat(throwaway=True).memories())


@click.command()
@click.option(
    "--last", type=click.IntRange(1), metavar="N", help="The newest N messages (20; all for --save)."
)
@click.option("--save", type=click.Path(), metavar="FILE", help="Write them to a new scenario file.")
@json_option
@memory_options
def transcript(last: int | None, save: str | None, as_json: bool) -> None:
    """Show the conversation, or save it as a scenario for `replay`."""
    replies = open_chat(must_exist=True).transcript(last or (None if save else _USUAL_MESSAGES))
    if save:
        from chatbot.scenarios import save_scenario

        click.echo(f"Saved {counted(save_scenario(replies, save), 'message')}", err=True)
    elif as_json:
        output.show_json(
            {"at": reply.at.isoformat(), "message": reply.message} | reply_json(reply, explain=False)
            for reply in replies
        )
    else:
        for reply in replies:
            output.show([f"> {one_line(reply.message)}", *output.reply_lines(reply), ""])
