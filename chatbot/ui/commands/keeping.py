"""Commands for files, memories and packs."""

import asyncio
from importlib import import_module
from pathlib import Path

from chatbot.answering.phrasing import counted, import_summary
from chatbot.scenarios import save_scenario
from chatbot.ui import completion
from chatbot.ui.dialogs import Confirm, Prompt
from chatbot.ui.packs import Packs
from chatbot.ui.page import Page


async def import_notes(page: Page, typed: str) -> None:
    if path := await _path(
        page, typed, "Import notes", "import", "A text or Markdown file, a folder or an export"
    ):
        with page.app.long_job("Importing") as job:
            imported = await page.app.queue(lambda: page.chat.import_files(path, job.advance))
        await page.app.memory_changed()
        page.app.say(f"{import_summary(imported)}.")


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


async def memory(page: Page, name: str) -> None:
    prompt = Prompt(
        "Switch memory",
        "open",
        placeholder="A memory below, or a new name",
        suggest=lambda typed: completion.memories(page.chat, typed),
    )
    if name := name or await prompt.ask() or "":
        await _switch(page, name)


async def throwaway(page: Page, _: str) -> None:
    await _switch(page, None)


async def packs(page: Page, source: str) -> None:
    if not isinstance(page, Packs):
        # It brings numpy with it, which the first screen should not wait for.
        library = await asyncio.to_thread(import_module, "chatbot.knowledge.library")
        await page.app.push_screen(page := Packs(page.app.chat, library.Library(page.chat.home)))
    if source:
        await page.add(source)


async def _switch(page: Page, name: str | None) -> None:
    app, chat = page.app, page.chat
    known = chat.memories()

    def switch_unless_facts_would_go() -> int:
        # One call, so that no message sent after the command lands in the memory that is being left.
        if not (facts := 0 if chat.memory else chat.count()):
            chat.switch(name)
        return facts

    if facts := await app.queue(switch_unless_facts_would_go):
        details = [f"Its {counted(facts, 'fact')} will be gone; /export keeps them."]
        if not await Confirm("Leave the throwaway memory?", "leave", details).ask():
            return
        await app.queue(lambda: chat.switch(name))
    app.close_from(next(iter(app.pages[1:]), None))
    await app.chat_page.memory_switched()
    if name is None:
        app.say("Now in a throwaway memory: nothing here is kept. /memory goes back.")
    else:
        app.say(f"Now in the {'' if chat.memory in known else 'new '}memory {chat.memory}.")


async def _path(page: Page, typed: str, question: str, verb: str, hint: str) -> Path | None:
    prompt = Prompt(question, verb, placeholder=hint, suggest=completion.paths)
    given = typed or await prompt.ask()
    return completion.path_of(given) if given else None
