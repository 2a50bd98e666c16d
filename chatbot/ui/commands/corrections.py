"""Commands that put facts right."""

from collections.abc import Sequence

from chatbot.answering.phrasing import counted
from chatbot.errors import ChatbotError
from chatbot.results import Fact
from chatbot.ui.commands.arguments import chosen_facts, fact_and_rest, fact_numbers
from chatbot.ui.dialogs import MOST_DETAILS, Confirm, Prompt, Split
from chatbot.ui.page import Page

_MOST_NAMED = 2


async def undo(page: Page, _: str) -> None:
    undone = await page.app.change(page.chat.undo)
    label, facts = ("Now", undone.restored) if undone.restored else ("Removed", undone.removed)
    page.app.say(f"Undid the {undone.action}. {label} {_named(facts)}")


async def confirm_undo(page: Page, _: str) -> None:
    """The key is easily pressed for typing, and an undo cannot itself be undone."""
    details = ["That is the latest message with facts, import, edit, split or join."]
    if await Confirm("Take back the latest change to the memory?", "undo", details).ask():
        await undo(page, "")


async def edit(page: Page, argument: str) -> None:
    number, text = await fact_and_rest(page, argument)
    if not text:
        fact = await page.app.queue(lambda: page.chat.fact(number))
        text = await Prompt(f"Edit #{number}", "save", text=fact.text).ask() or fact.text
        if text == fact.text:
            return
    page.app.say(f"Now {_named([await page.app.change(lambda: page.chat.edit(number, text))])}")


async def split(page: Page, argument: str) -> None:
    number, words = await fact_and_rest(page, argument)
    at: str | int | None = words
    if not at:
        fact = await page.app.queue(lambda: page.chat.fact(number))
        at = await Split(f"Split #{number}", fact.text).ask()
    if at:
        page.app.say(f"Now {_named(await page.app.change(lambda: page.chat.split(number, at)))}")


async def join(page: Page, argument: str) -> None:
    numbers = fact_numbers(argument) or await chosen_facts(page, newest=2)
    if len(numbers) > 2:
        raise ChatbotError("/join takes one fact, or two neighbours")
    page.app.say(f"Now {_named([await page.app.change(lambda: page.chat.join(*numbers))])}")


async def keep(page: Page, text: str) -> None:
    if page.target and not page.target.line and not text:
        raise ChatbotError("select a line that was not stored, or an answer to store its question")
    line = page.target.line if page.target else None
    fact = await page.app.change(lambda: page.chat.store(text) if text else page.chat.keep(line))
    page.app.say(f"Stored {_named([fact])}")


async def forget(page: Page, argument: str) -> None:
    if any(map(str.isalpha, argument)):
        numbers = await _holding(page, argument)
    else:
        numbers = fact_numbers(argument) or await chosen_facts(page)
    facts = await page.app.queue(lambda: [page.chat.fact(number) for number in dict.fromkeys(numbers)])
    question = f"Forget {counted(len(facts), 'fact')} for good? This cannot be undone."
    if await Confirm(question, "forget", [_named([fact]) for fact in facts]).ask():
        gone = await page.app.change(lambda: page.chat.forget(*numbers))
        page.app.say(f"Forgot {counted(len(gone), 'fact')}.")


async def _holding(page: Page, words: str) -> list[int]:
    """No more than the dialog can show, so that nothing is forgotten unseen."""
    found = await page.app.queue(lambda: page.chat.facts(words, limit=MOST_DETAILS + 1))
    if not found:
        raise ChatbotError(f"no fact has {words[:40]!r}")
    if len(found) > MOST_DETAILS:
        raise ChatbotError(f"over {MOST_DETAILS} facts have {words[:40]!r}; /find shows them to choose from")
    return [fact.id for fact in found]


def _named(facts: Sequence[Fact]) -> str:
    if len(facts) > _MOST_NAMED:
        return f"{counted(len(facts), 'fact')}."
    return "  ·  ".join(f"#{fact.id} {fact.text}" for fact in facts)
