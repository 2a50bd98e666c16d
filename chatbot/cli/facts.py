"""Listing and correcting facts."""

import sys
from collections.abc import Iterable
from datetime import datetime

import click

from chatbot.answering.phrasing import counted
from chatbot.cli.options import TAKES_TEXT, json_option, memory_options, open_chat, text_of, yes_option
from chatbot.cli.output import fact_lines, in_context, show, show_json, support_line
from chatbot.errors import ChatbotError
from chatbot.json_forms import fact_json, support_json
from chatbot.results import Fact, Mentions

_DAY = click.DateTime(["%Y-%m-%d"])


def _fact_id(text: str) -> int:
    if not (digits := text.removeprefix("#")).isdecimal():
        raise click.BadParameter(f"{text!r} is not a fact's number; `chatbot facts` shows them")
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
        show_json(map(fact_json, found))
    else:
        show(f"{fact.id:>5}  {fact.told.date()}  {in_context(fact)}" for fact in found)


@click.command(context_settings=TAKES_TEXT)
@click.argument("text", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=10, metavar="N", help="At most N facts (10).")
@click.option("--since", type=_DAY, metavar="YYYY-MM-DD", help="Only facts told on that day or later.")
@click.option("--until", type=_DAY, metavar="YYYY-MM-DD", help="Only facts told on that day or earlier.")
@json_option
@memory_options
def search(
    text: tuple[str, ...], limit: int, since: datetime | None, until: datetime | None, as_json: bool
) -> None:
    """List the facts nearest to TEXT in words and meaning, best first."""
    found = open_chat(must_exist=True).search(text_of(text), limit, since=since, until=until)
    if as_json:
        show_json(map(support_json, found))
    else:
        show(map(support_line, found))


@click.command()
@click.argument("given", metavar="ID...", nargs=-1)
@click.option("--words", metavar="WORDS", help="Erase every fact, question and typed line that has them.")
@yes_option
@memory_options
def forget(given: tuple[str, ...], words: str | None, yes: bool) -> None:
    """Erase facts, with their traces in the transcript and the input history. This cannot be undone."""
    if words is None and not given:
        raise click.UsageError("name the facts to forget by their numbers, or pass --words")
    ids = [] if words is not None else list(dict.fromkeys(map(_fact_id, given)))
    chat = open_chat(must_exist=True, one_change=True)
    if words is None:
        if not yes:
            _confirm_forgetting(counted(len(ids), "fact"), [chat.fact(fact) for fact in ids])
        show([f"Forgot {counted(len(chat.forget(*ids)), 'fact')}"])
        return
    words = text_of((words, *given))
    if not yes:
        found = chat.mentions(words)
        _confirm_forgetting(_counted_mentions(found), found.facts)
    show([f"Forgot {_counted_mentions(chat.forget_words(words))}"])


def _counted_mentions(found: Mentions) -> str:
    lines = counted(found.lines + found.typed, "line")
    return f"{counted(len(found.facts), 'fact')} and {lines} of the transcript and input history"


def _confirm_forgetting(what: str, doomed: Iterable[Fact]) -> None:
    if not sys.stdin.isatty():
        raise ChatbotError("forgetting cannot be undone; pass --yes to confirm it")
    for fact in doomed:
        click.echo(f"  #{fact.id}  {in_context(fact)}", err=True)
    click.confirm(f"Forget {what} for good?", abort=True, err=True)


@click.command(context_settings=TAKES_TEXT)
@click.argument("fact", metavar="ID", type=_fact_id)
@click.argument("text", nargs=-1, required=True)
@memory_options
def edit(fact: int, text: tuple[str, ...]) -> None:
    """Reword a fact. It keeps its number, place and date."""
    show(fact_lines("Now", [open_chat(must_exist=True, one_change=True).edit(fact, text_of(text))]))


@click.command(context_settings=TAKES_TEXT)
@click.argument("fact", metavar="ID", type=_fact_id)
@click.argument("words", nargs=-1, required=True)
@memory_options
def split(fact: int, words: tuple[str, ...]) -> None:
    """Cut a fact in two; the second part starts at WORDS."""
    show(fact_lines("Now", open_chat(must_exist=True, one_change=True).split(fact, text_of(words))))


@click.command()
@click.argument("fact", metavar="ID", type=_fact_id)
@click.argument("other", type=_fact_id, required=False)
@memory_options
def join(fact: int, other: int | None) -> None:
    """Join a fact to its neighbour OTHER, by default the fact after it."""
    show(fact_lines("Now", [open_chat(must_exist=True, one_change=True).join(fact, other)]))


@click.command(context_settings=TAKES_TEXT)
@click.argument("text", nargs=-1)
@memory_options
def keep(text: tuple[str, ...]) -> None:
    """Store the latest line that was taken for small talk or a question, or store TEXT as one fact."""
    chat = open_chat(one_change=True)
    show(fact_lines("Stored", [chat.store(text_of(text)) if text else chat.keep()]))


@click.command()
@memory_options
def undo() -> None:
    """Take back the latest tell, import, sync, edit, split or join."""
    undone = open_chat(must_exist=True, one_change=True).undo()
    removed = () if undone.action in ("edit", "split", "join") else undone.removed
    show([f"Undid the {undone.action}", *fact_lines("Removed", removed), *fact_lines("Now", undone.restored)])
