"""Commands that put facts right."""

from collections.abc import Sequence

from chatbot.answering.phrasing import counted
from chatbot.errors import ChatbotError
from chatbot.results import Fact, Mentions
from chatbot.ui.commands.arguments import chosen_facts, fact_and_rest, fact_numbers
from chatbot.ui.dialogs import Confirm, Prompt, Split
from chatbot.ui.layout import muted
from chatbot.ui.notices import named, numbered, undo_notice
from chatbot.ui.page import Page

_QUOTES = "\"'“”"


async def undo(page: Page, _: str) -> None:
    undone = await page.app.change(lambda: page.chat.undo(own=True))
    page.app.show_notice(undo_notice("Undid", undone) + muted("   /redo brings it back"))


async def confirm_undo(page: Page, _: str) -> None:
    """The key is easily pressed for typing."""
    details = ["That is your latest message, import, edit, split or join in this chat."]
    if await Confirm("Take back your latest change?", "undo", details).ask():
        await undo(page, "")


async def redo(page: Page, _: str) -> None:
    page.app.show_notice(undo_notice("Redid", await page.app.change(page.chat.redo)))


async def edit(page: Page, argument: str) -> None:
    number, text = await fact_and_rest(page, argument)
    if not text:
        fact = await page.app.queue(lambda: page.chat.fact(number))
        text = await Prompt(f"Edit #{number}", "save", text=fact.text).ask() or fact.text
        if text == fact.text:
            return
    page.app.say(f"Now {named([await page.app.change(lambda: page.chat.edit(number, text))])}")


async def split(page: Page, argument: str) -> None:
    number, words = await fact_and_rest(page, argument)
    at: str | int | None = words
    if not at:
        fact = await page.app.queue(lambda: page.chat.fact(number))
        at = await Split(f"Split #{number}", fact.text).ask()
    if at:
        page.app.say(f"Now {named(await page.app.change(lambda: page.chat.split(number, at)))}")


async def join(page: Page, argument: str) -> None:
    numbers = fact_numbers(argument) or await chosen_facts(page, newest=2)
    if len(numbers) > 2:
        raise ChatbotError("/join takes one fact, or two neighbours")
    page.app.say(f"Now {named([await page.app.change(lambda: page.chat.join(*numbers))])}")


async def keep(page: Page, text: str) -> None:
    if page.target and not page.target.line and not text:
        raise ChatbotError("select a line that was not stored, or an answer to store its question")
    line = page.target.line if page.target else None
    fact = await page.app.change(lambda: page.chat.store(text) if text else page.chat.keep(line))
    page.app.say(f"Stored {named([fact])}")


async def forget(page: Page, argument: str) -> None:
    if any(character.isalpha() or character in _QUOTES for character in argument):
        await _forget_words(page, argument.strip(_QUOTES))
        return
    numbers = fact_numbers(argument) or await chosen_facts(page)
    facts = await page.app.queue(lambda: [page.chat.fact(number) for number in dict.fromkeys(numbers)])
    if await _confirm_forgetting(counted(len(facts), "fact"), facts):
        gone = await page.app.change(lambda: page.chat.forget(*numbers))
        page.app.say(f"Forgot {counted(len(gone), 'fact')}.")


async def _forget_words(page: Page, words: str) -> None:
    found = await page.app.queue(lambda: page.chat.mentions(words))
    if not (what := _counts(found)):
        raise ChatbotError(f"no fact or message has {words[:40]!r} as whole words")
    if await _confirm_forgetting(what, found.facts):
        gone = await page.app.change(lambda: page.chat.forget_words(words))
        page.app.say(f"Forgot {_counts(gone) or 'nothing'}.")


def _counts(found: Mentions) -> str:
    # The command itself is in the input history, and a message is both there and in the transcript.
    lines = found.lines or (0 if found.facts else found.typed - 1)
    counts = {"fact": len(found.facts), "typed line": lines}
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count > 0)


async def _confirm_forgetting(what: str, facts: Sequence[Fact]) -> bool | None:
    details = [*map(numbered, facts)] or ["No fact has those words."]
    return await Confirm(f"Forget {what} for good? This cannot be undone.", "forget", details).ask()
