"""completion."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the completion script. Load it from your shell's start-up file:

    \b
        eval "$(chatbot completion bash)"
    """
    if completer := get_completion_class(shell):
        click.echo(completer(ctx.find_root().command, {}, "chatbot", "_CHATBOT_COMPLETE").source())
