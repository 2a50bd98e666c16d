"""mcp."""

import click

from chatbot.cli.extras import need_extra
from chatbot.cli.options import memory_options, open_chat


@click.command()
@click.option("--read-only", is_flag=True, help="Offer no tool that changes the memory.")
@memory_options
def mcp(read_only: bool) -> None:
    """Serve the memory to an assistant over standard input and output, by the Model Context Protocol."""
    need_extra("chatbot mcp", "mcp", "mcp")
    from chatbot.mcp.server import server_for

    server_for(open_chat(must_exist=read_only), read_only).run()
