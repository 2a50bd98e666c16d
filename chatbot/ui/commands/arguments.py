"""Finds the facts that a command is about."""

import re

from chatbot.errors import ChatbotError
from chatbot.ui.chat_page import ChatPage
from chatbot.ui.page import Page

_NUMBER = re.compile(r"#?(\d{1,18})")


def fact_numbers(argument: str) -> list[int]:
    numbers = []
    for word in argument.replace(",", " ").split():
        if not (found := _NUMBER.fullmatch(word)):
            raise ChatbotError(f"{word[:40]!r} is not a fact's number; /find shows facts to choose from")
        numbers.append(int(found[1]))
    return numbers


async def fact_and_rest(page: Page, argument: str) -> tuple[int, str]:
    first, rest = [*argument.split(None, 1), "", ""][:2]
    return (fact_numbers(first) or await chosen_facts(page))[0], rest


async def chosen_facts(page: Page, newest: int = 1) -> list[int]:
    """The selected fact or, in the conversation with nothing selected, the newest."""
    if page.target and page.target.fact:
        return [page.target.fact]
    if page.target or not isinstance(page, ChatPage):
        raise ChatbotError("select one of your own facts first")
    if not (facts := await page.app.queue(lambda: page.chat.facts(limit=newest))):
        raise ChatbotError("there are no facts yet")
    return [fact.id for fact in facts]
