"""Listing and correcting facts."""

import sys

import click

from chatbot.answering.phrasing import counted
from chatbot.cli.options import TAKES_TEXT, json_option, memory_options, open_chat, text_of
from chatbot.cli.output import fact_lines, show, show_json
from chatbot.errors import ChatbotError
from chatbot.sources.exporting import fact_as_json


def _fact_id(text: str) -> int:
    if not (digits := text.removeprefix("#")).isdecimal():
        raise ValueError(f"{text!r} is not a fact's number; `chatbot facts` shows them")
    return int(digits)


@click.command(context_settings=TAKES_TEXT)
@click.argument("words", nargs=-1)
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@json_option
@memory_options
def facts(words: tuple[str, ...], last: int | None, as_json: bool) -> None:
    """List the facts in the order told, or those that contain all the WORDS."""
    chat, wanted = open_chat(must_exist=True), text_of(words)
    found = chat.facts(wanted, limit=last) if last else chat.each_fact(wanted)
    if as_json:
        show_json(map(fact_as_json, found))
    else:
        show(f"{fact.id:>5}  {fact.told.date()}  {fact.text}" for fact in found)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True, type=_fact_id)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@memory_options
def forget(ids: tuple[int, ...], yes: bool) -> None:
    """Erase facts, with their traces in the transcript and the input history. This cannot be undone."""
    chat = open_chat(must_exist=True)
    if not yes:
        doomed = [chat.fact(fact) for fact in dict.fromkeys(ids)]
        if not sys.stdin.isatty():
            raise ChatbotError("forgetting cannot be undone; pass --yes to confirm it")
        click.echo("\n".join(fact_lines(" ", doomed)), err=True)
        click.confirm(f"Forget {counted(len(doomed), 'fact')} for good?", abort=True, err=True)
    show([f"Forgot {counted(len(chat.forget(*ids)), 'fact')}"])


@click.command(context_settings=TAKES_TEXT)
@click.argument("fact", metavar="ID", type=_fact_id)
@click.argument("text", nargs=-1, required=True)
@memory_options
def edit(fact: int, text: tuple[str, ...]) -> None:
    """Reword a fact. It keeps its number, place and date."""
    show(fact_lines("Now", [open_chat(must_exist=True).edit(fact, text_of(text))]))


@click.command(context_settings=TAKES_TEXT)
@click.argument("fact", metavar="ID", type=_fact_id)
@click.argument("words", nargs=-1, required=True)
@memory_options
def split(fact: int, words: tuple[str, ...]) -> None:
    """Cut a fact in two; the second part starts at WORDS."""
    show(fact_lines("Now", open_chat(must_exist=True).split(fact, text_of(words))))


@click.command()
@click.argument("fact", metavar="ID", type=_fact_id)
@click.argument("other", type=_fact_id, required=False)
@memory_options
def join(fact: int, other: int | None) -> None:
    """Join a fact to its neighbour OTHER, by default the fact after it."""
    show(fact_lines("Now", [open_chat(must_exist=True).join(fact, other)]))


@click.command(context_settings=TAKES_TEXT)
@click.argument("text", nargs=-1)
@memory_options
def keep(text: tuple[str, ...]) -> None:
    """Store the latest line that was taken for small talk or a question, or store TEXT as one fact."""
    chat = open_chat()
    show(fact_lines("Stored", [chat.store(text_of(text)) if text else chat.keep()]))


@click.command()
@memory_options
def undo() -> None:
    """Take back the latest tell, import, edit, split or join."""
    undone = open_chat(must_exist=True).undo()
    changed = fact_lines("Now", undone.restored) if undone.restored else fact_lines("Removed", undone.removed)
    show([f"Undid the {undone.action}", *changed])
