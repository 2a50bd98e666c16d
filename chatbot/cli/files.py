"""import and export."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from chatbot.answering.phrasing import counted, import_summary
from chatbot.cli.options import json_option, memory_options, open_chat
from chatbot.cli.output import show
from chatbot.results import Progress
from chatbot.sources.exporting import line_of

_BAR_STEPS = 1000


@contextmanager
def _bar(label: str) -> Iterator[Progress]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(length=_BAR_STEPS, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield lambda done, total: bar.update(_BAR_STEPS * done // (total or 1) - bar.pos)
        bar.update(_BAR_STEPS - bar.pos)


@click.command("import")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@memory_options
def import_files(paths: tuple[Path, ...]) -> None:
    """Read in text, Markdown, exports and folders of notes: all of them, or nothing.

    A file that was imported before adds only what is new in it.
    """
    chat = open_chat()
    with _bar("Importing") as progress:
        imported = chat.import_files(paths, progress)
    show([import_summary(imported)])


@click.command()
@click.argument("file", default="-", type=click.Path(allow_dash=True))
@json_option
@click.option("--force", is_flag=True, help="Replace FILE even if it is not an earlier export.")
@memory_options
def export(file: str, as_json: bool, force: bool) -> None:
    """Write the facts with their dates to FILE or standard output: as text, or as JSON for a .jsonl file."""
    chat = open_chat(must_exist=True)
    if file == "-":
        sys.stdout.writelines(line_of(fact, as_json) for fact in chat.each_fact())
    else:
        with _bar("Exporting") as progress:
            written = chat.export(file, as_json=as_json, overwrite=force, progress=progress)
        click.echo(f"Exported {counted(written, 'fact')}", err=True)
