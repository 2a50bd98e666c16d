"""tell, ask and why."""

import click

from chatbot.cli import output
from chatbot.cli.options import TAKES_TEXT, explain_option, json_option, memory_options, open_chat, text_of
from chatbot.cli.requests import settle
from chatbot.json_forms import answer_json, precedent_json, reply_json

DOES_NOT_KNOW = 1


@click.command(context_settings=TAKES_TEXT)
@click.argument("text", nargs=-1, required=True)
@json_option
@explain_option
@memory_options
def tell(text: tuple[str, ...], as_json: bool, explain: bool) -> None:
    """Store what TEXT says and answer what it asks. `-` reads standard input."""
    message = text_of(text)
    chat = open_chat()
    reply = chat.tell(message)
    precedents = chat.precedents(reply.stored)
    if as_json:
        output.show_json([reply_json(reply) | {"precedents": [*map(precedent_json, precedents)]}])
        return
    output.show(output.reply_lines(reply, explain, precedents))
    for request in reply.requests:
        settle(chat, request)


@click.command(context_settings=TAKES_TEXT)
@click.argument("text", nargs=-1, required=True)
@json_option
@explain_option
@memory_options
def ask(text: tuple[str, ...], as_json: bool, explain: bool) -> int:
    """Answer TEXT, whose last part is a question however it is worded. `-` reads standard input.

    Exits with 1 if it does not know.
    """
    message = text_of(text)
    chat = open_chat()
    reply = chat.send_question(message)
    if as_json:
        output.show_json([reply_json(reply)])
    else:
        output.show(line for answer in reply.answers for line in output.answer_lines(answer, explain))
        output.show(output.fact_lines("Stored", reply.stored))
        for request in reply.requests:
            settle(chat, request)
    return DOES_NOT_KNOW if reply.answers[-1].answer is None else 0


@click.command()
@json_option
@memory_options
def why(as_json: bool) -> None:
    """Show how the latest answer was reached: each hop's candidates, and what each memory proposed."""
    answer = open_chat(must_exist=True).why()
    if as_json:
        output.show_json([answer_json(answer)])
    else:
        output.show([answer.question, *output.answer_lines(answer, explain=True)])
