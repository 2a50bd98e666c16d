"""Commands that switch to another memory."""

from chatbot.answering.phrasing import counted
from chatbot.ui import completion
from chatbot.ui.chat_page import chat_page_of
from chatbot.ui.dialogs import Confirm, Prompt
from chatbot.ui.page import Page, close_from, open_pages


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


async def _switch(page: Page, name: str | None) -> None:
    app, chat = page.app, page.chat
    known = chat.memories()

    def switch_unless_facts_would_be_lost() -> int:
        # One call, so that no message sent after the command lands in the memory that is being left.
        if not (facts := 0 if chat.memory else chat.count()):
            chat.switch(name)
        return facts

    if facts := await app.queue(switch_unless_facts_would_be_lost):
        details = [f"Its {counted(facts, 'fact')} will be gone; /export keeps them."]
        if not await Confirm("Leave the throwaway memory?", "leave", details).ask():
            return
        await app.queue(lambda: chat.switch(name))
    close_from(next(iter(open_pages(app)[1:]), None))
    await chat_page_of(app).memory_switched()
    if name is None:
        app.say("Now in a throwaway memory: nothing here is kept. /memory goes back.")
    else:
        app.say(f"Now in the {'' if chat.memory in known else 'new '}memory {chat.memory}.")
