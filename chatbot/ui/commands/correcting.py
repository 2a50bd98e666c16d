"""Commands that put facts right."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from chatbot.answering.phrasing import counted
from chatbot.errors import ChatbotError
from chatbot.results import Fact
from chatbot.ui.dialogs import MOST_DETAILS, Confirm, Prompt, Split
from chatbot.ui.page import Page

T = TypeVar("T")
_NUMBER = re.compile(r"#?(\d{1,18})")
_MOST_NAMED = 2


async def undo(page: Page, _: str) -> None:
    undone = await _change(page, page.chat.undo)
    label, facts = ("Now", undone.restored) if undone.restored else ("Removed", undone.removed)
    page.app.say(f"Undid the {undone.action}. {label} {_named(facts)}")


async def undo_if_sure(page: Page, _: str) -> None:
    """The key is easily pressed for typing, and an undo cannot itself be undone."""
    details = ["That is the latest message with facts, import, edit, split or join."]
    if await Confirm("Take back the latest change to the memory?", "undo", details).ask():
        await undo(page, "")


async def edit(page: Page, argument: str) -> None:
    number, text = await _fact_and_rest(page, argument)
    if not text:
        fact = await page.app.queue(lambda: page.chat.fact(number))
        text = await Prompt(f"Edit #{number}", "save", text=fact.text).ask() or fact.text
        if text == fact.text:
            return
    page.app.say(f"Now {_named([await _change(page, lambda: page.chat.edit(number, text))])}")


async def split(page: Page, argument: str) -> None:
    number, words = await _fact_and_rest(page, argument)
    at: str | int | None = words
    if not at:
        fact = await page.app.queue(lambda: page.chat.fact(number))
        at = await Split(f"Split #{number}", fact.text).ask()
    if at:
        page.app.say(f"Now {_named(await _change(page, lambda: page.chat.split(number, at)))}")


async def join(page: Page, argument: str) -> None:
    numbers = _numbers(argument) or await _chosen(page, newest=2)
    if len(numbers) > 2:
        raise ChatbotError("/join takes one fact, or two neighbours")
    page.app.say(f"Now {_named([await _change(page, lambda: page.chat.join(*numbers))])}")


async def keep(page: Page, text: str) -> None:
    if page.pick and not page.pick.line and not text:
        raise ChatbotError("select a line that was not stored, or an answer to store its question")
    line = page.pick.line if page.pick else None
    fact = await _change(page, lambda: page.chat.store(text) if text else page.chat.keep(line))
    page.app.say(f"Stored {_named([fact])}")


async def forget(page: Page, argument: str) -> None:
    if any(map(str.isalpha, argument)):
        numbers = await _holding(page, argument)
    else:
        numbers = _numbers(argument) or await _chosen(page)
    doomed = await page.app.queue(lambda: [page.chat.fact(number) for number in dict.fromkeys(numbers)])
    question = f"Forget {counted(len(doomed), 'fact')} for good? This cannot be undone."
    if await Confirm(question, "forget", [_named([fact]) for fact in doomed]).ask():
        gone = await _change(page, lambda: page.chat.forget(*numbers))
        page.app.say(f"Forgot {counted(len(gone), 'fact')}.")


async def _change(page: Page, call: Callable[[], T]) -> T:
    try:
        return await page.app.queue(call)
    finally:  # A wipe that is held up fails after the change is saved.
        await page.app.memory_changed()


def _numbers(argument: str) -> list[int]:
    numbers = []
    for word in argument.replace(",", " ").split():
        if not (found := _NUMBER.fullmatch(word)):
            raise ChatbotError(f"{word[:40]!r} is not a fact's number; /find shows facts to choose from")
        numbers.append(int(found[1]))
    return numbers


async def _holding(page: Page, words: str) -> list[int]:
    """No more than the dialog can show, so that nothing is forgotten unseen."""
    found = await page.app.queue(lambda: page.chat.facts(words, limit=MOST_DETAILS + 1))
    if not found:
        raise ChatbotError(f"no fact has {words[:40]!r}")
    if len(found) > MOST_DETAILS:
        raise ChatbotError(f"over {MOST_DETAILS} facts have {words[:40]!r}; /find shows them to choose from")
    return [fact.id for fact in found]


async def _fact_and_rest(page: Page, argument: str) -> tuple[int, str]:
    first, rest = [*argument.split(None, 1), "", ""][:2]
    return (_numbers(first) or await _chosen(page))[0], rest


async def _chosen(page: Page, newest: int = 1) -> list[int]:
    """The selected fact or, in the conversation with nothing selected, the newest."""
    if page.pick and page.pick.fact:
        return [page.pick.fact]
    if page.pick or page is not page.app.chat_page:
        raise ChatbotError("select one of your own facts first")
    if not (facts := await page.app.queue(lambda: page.chat.facts(limit=newest))):
        raise ChatbotError("there are no facts yet")
    return [fact.id for fact in facts]


def _named(facts: Sequence[Fact]) -> str:
    if len(facts) > _MOST_NAMED:
        return f"{counted(len(facts), 'fact')}."
    return "  ·  ".join(f"#{fact.id} {fact.text}" for fact in facts)
