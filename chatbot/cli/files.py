"""import, sources, export and recover."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

import click

from chatbot.answering.phrasing import counted, import_summary
from chatbot.cli.options import (
    expand_wildcards,
    json_option,
    memory_name,
    memory_options,
    open_chat,
    yes_option,
)
from chatbot.cli.output import fact_lines, show, show_json
from chatbot.errors import ChatbotError
from chatbot.locations import user_home, user_path
from chatbot.memory.clock import system_clock
from chatbot.memory.names import memory_path
from chatbot.results import Fact, Imported, Progress
from chatbot.sources.export_forms import line_of
from chatbot.text.cleaning import one_line

_BAR_STEPS = 1000
_MOST_FILES_NAMED = 5


@contextmanager
def _bar(label: str) -> Iterator[Progress]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(length=_BAR_STEPS, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield lambda done, total: bar.update(_BAR_STEPS * done // (total or 1) - bar.pos)
        bar.update(_BAR_STEPS - bar.pos)


def _warn(line: str) -> None:
    click.echo(one_line(line), err=True)


def _some(paths: Sequence[str]) -> str:
    rest = len(paths) - _MOST_FILES_NAMED
    return ", ".join(paths[:_MOST_FILES_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def _report(imported: Imported) -> None:
    show([one_line(import_summary(imported))])
    if imported.known or imported.removed:
        show(fact_lines("Added", imported.first_added, imported.added))
        show(fact_lines("Removed", imported.first_removed, imported.removed))
    for table in imported.tables:
        for each in table.skipped:
            _warn(f"Skipped {counted(each.rows, 'row')} like line {each.first_line}, which {each.reason}.")
    if imported.encodings:
        _warn(f"If letters are wrong, pass --encoding for {_some([path for path, _ in imported.encodings])}")
    if imported.other_files:
        _warn(f"Not notes; a table is read if you name it: {_some(imported.other_files)}")
    if imported.outdated:
        _warn("To remove the facts that the notes no longer have, import them again with --yes")
    for problem in imported.problems:
        if problem not in imported.failed[-1:]:
            _warn(f"Left out: {problem}")
    if imported.failed:
        raise ChatbotError(imported.failed[-1])


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--encoding", metavar="NAME", help="The code page of the files that are not Unicode: cp1251.")
@yes_option
@memory_options
def import_files(paths: tuple[str, ...], encoding: str | None, yes: bool) -> None:
    """Read in notes, folders, chat logs, tables and exports.

    For notes and tables that were read before, it makes the memory agree with them. Chat logs and exports
    only add. `chatbot undo` takes an import back.
    """

    def confirm(outdated: Sequence[Fact]) -> bool:
        if yes or not sys.stdin.isatty():
            return yes
        click.echo("\n".join(["", *fact_lines(" ", outdated)]), err=True)
        what = counted(len(outdated), "fact")
        return click.confirm(f"Remove {what} from earlier imports that the notes no longer have?", err=True)

    chat = open_chat(one_change=True)
    with _bar("Importing") as progress:
        imported = chat.import_files(expand_wildcards(paths), progress, encoding=encoding, confirm=confirm)
    _report(imported)


@click.group(invoke_without_command=True)
@json_option
@memory_options
def sources(as_json: bool) -> None:
    """List the imported paths, read them all again, or remove one."""
    if click.get_current_context().invoked_subcommand:
        return
    listed = open_chat(must_exist=True).sources()
    if as_json:
        show_json(map(asdict, listed))
        return
    for each in listed:
        size = "" if each.kind == "table" else counted(each.facts, "fact")
        show([f"{each.kind:<11}{size:>15}  {each.path}{'  (missing)' if each.missing else ''}"])


@sources.command()
@memory_options
def sync() -> None:
    """Make the memory agree with every source. One that is missing keeps its facts."""
    chat = open_chat(must_exist=True, one_change=True)
    with _bar("Syncing") as progress:
        imported = chat.sync_sources(progress)
    _report(imported)


@sources.command()
@click.argument("path", type=click.Path(readable=False))
@yes_option
@memory_options
def remove(path: str, yes: bool) -> None:
    """Erase for good the facts that came from PATH, and stop following it. Its files are not touched."""
    chat = open_chat(must_exist=True, one_change=True)
    if not yes and sys.stdin.isatty() and sys.stderr.isatty():
        click.confirm(f"Erase the facts from {one_line(path)} for good?", abort=True, err=True)
    show([f"Removed {one_line(path)} and {counted(len(chat.remove_source(path)), 'fact')}"])


@click.command()
@click.argument("file", default="-", type=click.Path(allow_dash=True))
@json_option
@click.option(
    "--force", is_flag=True, help="Replace FILE even if it is not an earlier export of this memory."
)
@memory_options
def export(file: str, as_json: bool, force: bool) -> None:
    """Write the facts with their dates to FILE or standard output: as text, or as JSON for a .jsonl file."""
    chat = open_chat(must_exist=True, one_change=True)
    if file == "-":
        sys.stdout.writelines(line_of(fact, as_json) for fact in chat.each_fact())
    else:
        with _bar("Exporting") as progress:
            written = chat.export(file, as_json=as_json, overwrite=force, progress=progress)
        _warn(f"Exported {counted(written, 'fact')}")


@click.command()
@click.argument("file", type=click.Path())
@json_option
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@memory_options
def recover(file: str, as_json: bool, force: bool) -> None:
    """Write the facts that can still be read of a damaged memory to FILE, as an export.

    The memory is left as it is. Move it away, then import FILE.
    """
    from chatbot.sources import exporting

    if (name := memory_name(must_exist=True)) is None:
        raise ChatbotError("a throwaway memory has no file to recover")
    memory = memory_path(user_home(), name)
    recovered = exporting.recover(memory, user_path(file), as_json, force, system_clock())
    lost = f"; at least {recovered.lost:,} could not be read" if recovered.lost else ""
    redated = f"; {recovered.redated:,} have a neighbour's date" if recovered.redated else ""
    _warn(f"Saved {counted(recovered.saved, 'fact')}{lost}{redated}. Move {memory} away, then import {file}")
