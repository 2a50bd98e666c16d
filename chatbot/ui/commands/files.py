"""Commands that read, write and open files."""

import subprocess
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from chatbot.answering.phrasing import counted
from chatbot.errors import ChatbotError
from chatbot.results import Fact
from chatbot.scenarios import save_scenario
from chatbot.text.files import format_of, is_gzipped
from chatbot.ui import completion
from chatbot.ui.commands.arguments import fact_and_rest
from chatbot.ui.dialogs import Confirm, Prompt, confirm_from_thread
from chatbot.ui.editor import editor_command
from chatbot.ui.notices import import_notice, numbered
from chatbot.ui.packs import Packs
from chatbot.ui.page import Page
from chatbot.ui.sources import Sources


async def import_notes(page: Page, typed: str) -> None:
    typed, encoding = completion.split_encoding(typed)
    hint = "A folder of notes, a document, a chat log, a table or an export"
    if not (path := await _path(page, typed, "Import notes", "import", hint)):
        return
    with page.app.long_job("Importing") as job:

        def confirm(facts: Sequence[Fact]) -> bool:
            question = f"Remove {counted(len(facts), 'fact')} that these notes no longer have?"
            return confirm_from_thread(page.app, job, question, "remove", [*map(numbered, facts)])

        imported = await page.app.change(
            lambda: page.chat.import_files(path, job.advance, encoding=encoding, confirm=confirm)
        )
    page.app.show_notice(import_notice(imported))


async def sources(page: Page, _: str) -> None:
    if not isinstance(page, Sources):
        await page.app.push_screen(Sources(page.chat))


async def export(page: Page, typed: str) -> None:
    if not (path := await _path(page, typed, "Export the facts", "export", "facts.txt, or facts.jsonl")):
        return
    replaces = path.is_file()
    if replaces and not await Confirm("Replace this file?", "replace", [str(path)]).ask():
        return
    with page.app.long_job("Exporting") as job:
        written = await page.app.queue(
            lambda: page.chat.export(path, overwrite=replaces, progress=job.advance)
        )
    page.app.say(f"Exported {counted(written, 'fact')} to {path.absolute()}")


async def save(page: Page, typed: str) -> None:
    if path := await _path(
        page, typed, "Save the conversation as a scenario", "save", "A new file, such as story.txt"
    ):
        saved = await page.app.queue(lambda: save_scenario(page.chat.transcript(None), path))
        page.app.say(f"Saved {counted(saved, 'message')} to {path.absolute()}")


async def knowledge(page: Page, source: str) -> None:
    if not isinstance(page, Packs):
        await page.app.push_screen(page := Packs(page.app.chat))
    if source:
        await page.add(source)


async def open_note(page: Page, argument: str) -> None:
    from chatbot.sources.notes import DOCUMENTS

    number, _ = await fact_and_rest(page, argument)
    fact = await page.app.read(lambda: page.chat.fact(number))
    if not fact.origin:
        raise ChatbotError(f"#{number} was told here, so it has no note; /edit rewords it")
    if not (path := Path(fact.origin)).is_file():
        raise ChatbotError(f"{path} is no longer there")
    if is_gzipped(path) or format_of(path) in DOCUMENTS:
        raise ChatbotError(f"{path} is not plain text; open it in its own program")
    command = editor_command(path, fact.line or 1)
    with nullcontext() if page.app.is_headless else page.app.suspend():
        try:
            status: int | str | None = subprocess.call(command)
        except OSError as error:  # Raised from here, it would leave the screen suspended.
            status = error.strerror
    page.app.refresh(layout=True)
    if status:
        raise ChatbotError(f"the editor {command[0]} failed ({status})")


async def _path(page: Page, typed: str, question: str, verb: str, hint: str) -> Path | None:
    prompt = Prompt(question, verb, placeholder=hint, suggest=completion.paths)
    given = typed or await prompt.ask()
    return completion.path_of(given) if given else None
