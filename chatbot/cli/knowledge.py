"""`chatbot knowledge`: adds, lists, removes and switches tables and packs of facts."""

import json
import sys
import time
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, get_args

import click

from chatbot.answering.phrasing import counted, date_advice, held
from chatbot.knowledge.library import Added, Library
from chatbot.knowledge.tables.cells import DateOrder
from chatbot.locations import user_home
from chatbot.text.decoding import is_unicode

if TYPE_CHECKING:
    from chatbot.knowledge.downloads import KnownSource

_FORMATS = ("triples", "table", "ntriples", "conceptnet", "wordnet", "reverb")
_DATE_ORDERS = get_args(DateOrder)


class _StatusLine:
    """Progress on standard error: one line redrawn in a terminal, a line now and then in a log."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._due = time.monotonic() + (0.2 if self._live else 5)
        self._drawn = False

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() >= self._due or (self._drawn and not done):
            text = f"Read {done / total:.0%} of {_size(total)}" if total else "Working..."
            click.echo(f"\r{text:40}" if self._live else text, err=True, nl=not self._live)
            self._due = time.monotonic() + (0.1 if self._live else 5)
            self._drawn = True

    def clear(self) -> None:
        if self._live and self._drawn:
            click.echo(f"\r{'':40}\r", err=True, nl=False)


@click.group()
def knowledge() -> None:
    """Manage your tables and the packs of general knowledge."""


@knowledge.command()
@click.argument("source")
@click.option("--name", help="What to call the pack. The default is the file's name.")
@click.option("--format", "form", type=click.Choice(_FORMATS), help="How to read the file, if it is unclear.")
@click.option("--replace", is_flag=True, help="Replace the pack of the same name.")
@click.option("--dates", type=click.Choice(_DATE_ORDERS), help="How to read a date such as 03/04/2026.")
@click.option("--encoding", help="The file's encoding, such as cp1251. The default is to guess.")
@click.option("--yes", is_flag=True, help="Download without asking.")
def add(
    source: str,
    name: str | None,
    form: str | None,
    replace: bool,
    dates: DateOrder | None,
    encoding: str | None,
    yes: bool,
) -> None:
    """Add a spreadsheet or a file of facts, or download wordnet, english-wordnet, conceptnet or reverb."""
    from chatbot.chat import Chat

    def download(known: "KnownSource") -> bool:
        click.echo(
            f"{known.title}: about {known.megabytes} MB under {known.licence}, from {known.address}", err=True
        )
        return (
            yes or not sys.stdin.isatty() or click.confirm("Download it?", default=True, abort=True, err=True)
        )

    status = _StatusLine()
    try:
        with Chat(None) as chat:
            read = partial(
                chat.add_knowledge,
                source,
                name,
                form=form,
                encoding=encoding,
                replace=replace,
                progress=status,
            )
            added = read(dates=dates, download=download)
            if added and added.date_question and sys.stdin.isatty():
                status.clear()
                orders = click.Choice(_DATE_ORDERS)
                added = read(
                    dates=click.prompt(added.date_question, type=orders, show_choices=False, err=True)
                )
    finally:
        status.clear()
    if added:
        _report(added, guessed=encoding is None)
    if not Library(user_home()).on:
        click.echo("All knowledge is off; to use it: chatbot knowledge on", err=True)


def _report(added: Added, guessed: bool) -> None:
    for each in added.skipped:
        count = counted(each.rows, "row")
        click.echo(f"Skipped {count} like line {each.first_line}, which {each.reason}.", err=True)
    repeats = f", without {counted(added.repeated, 'repeat')}" if added.repeated else ""
    sheets = f" in {added.sheets} sheets" if added.sheets > 1 else ""
    click.echo(f"Added {added.name}: {held(added)}{sheets}{repeats}, read as {added.read_as}.")
    click.echo(f"For example: {added.example}")
    if guessed and added.encoding and not is_unicode(added.encoding):
        click.echo(f"It was read as {added.encoding}; if letters are wrong, pass --encoding.", err=True)
    if added.date_question:
        click.echo(date_advice(added.date_question), err=True)


@knowledge.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line per pack.")
def list_packs(as_json: bool) -> None:
    """List the packs, and check each for damage."""
    packs = Library(user_home()).packs(check=True)
    width = max(len(pack.name) for pack in packs)
    for pack in packs:
        about = pack.problem or f"{held(pack):>18}  {_size(pack.bytes):>8}  {pack.source}"
        line = f"{pack.name:{width}}  {'on ' if pack.on else 'off'}  {about}"
        click.echo(json.dumps(asdict(pack)) if as_json else line)


@knowledge.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete a pack. The file that it came from is not touched."""
    Library(user_home()).remove(name)
    click.echo(f"Removed {name}.")


@knowledge.command()
@click.argument("name", required=False)
def on(name: str | None) -> None:
    """Switch a pack on, or with no name undo switching all knowledge off."""
    library = Library(user_home())
    library.switch(name, True)
    if library.on:
        click.echo(f"{name or 'Knowledge'} is on.")
    else:
        click.echo(f"{name} will be on once all knowledge is: chatbot knowledge on")


@knowledge.command()
@click.argument("name", required=False)
def off(name: str | None) -> None:
    """Switch a pack off, or with no name all knowledge."""
    Library(user_home()).switch(name, False)
    click.echo(f"{name or 'Knowledge'} is off.")


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 100_000 else f"{size / 1e3:.0f} kB"
