"""Commands that change no fact."""

import asyncio

from chatbot.errors import ChatbotError
from chatbot.scenarios import read_scenario
from chatbot.ui import completion
from chatbot.ui.browser import Browser
from chatbot.ui.chat_page import chat_page_of
from chatbot.ui.dialogs import Prompt
from chatbot.ui.help import Help
from chatbot.ui.inspector import Inspector
from chatbot.ui.page import Page, close_from, open_pages
from chatbot.ui.player import Player
from chatbot.ui.themes import THEMES, save_theme


async def ask(page: Page, question: str) -> None:
    if question := question or await Prompt("Ask a question", "ask").ask() or "":
        await chat_page_of(page.app).send(question, page.chat.send_question)


async def why(page: Page, _: str) -> None:
    if not isinstance(page, Inspector):
        answer = (page.target and page.target.answer) or await page.app.read(page.chat.why)
        await page.app.push_screen(Inspector(page.chat, answer))


async def facts(page: Page, words: str) -> None:
    if words or not page.target or not (number := page.target.fact):
        await find(page, words)
        return
    fact = await asyncio.to_thread(page.chat.fact, number)
    if fact.text != page.target.text:
        raise ChatbotError("that fact is no longer in the memory")
    if isinstance(page, Browser):
        await page.show_place_of(fact)
    else:
        await page.app.push_screen(Browser(page.chat, fact=fact))


async def find(page: Page, words: str) -> None:
    if not isinstance(page, Browser):
        await page.app.push_screen(Browser(page.chat, words))


async def copy(page: Page, _: str) -> None:
    text = page.target.text if page.target else (await page.app.read(page.chat.why)).phrase
    page.app.copy_to_clipboard(text)
    page.app.say("Copied." if page.target else "Copied the latest answer.")


async def replay(page: Page, source: str) -> None:
    hint = "A story below, or a scenario or bAbI file"
    prompt = Prompt("Replay a scenario", "open", placeholder=hint, suggest=completion.scenarios)
    if source := source or await prompt.ask() or "":
        scenario = await asyncio.to_thread(read_scenario, completion.path_of(source))
        close_from(next((each for each in open_pages(page.app) if isinstance(each, Player)), None))
        await page.app.push_screen(Player(page.app.chat, scenario))


async def theme(page: Page, name: str) -> None:
    name = name.lower() or next(other for other in THEMES if other != page.app.theme)
    if name not in THEMES:
        raise ChatbotError(f"the themes are {' and '.join(THEMES)}")
    page.app.theme = name
    await asyncio.to_thread(save_theme, page.chat.home, name)


async def show_help(page: Page, _: str) -> None:
    if isinstance(page, Help):
        page.action_close()
    else:
        await page.app.push_screen(Help(page.chat))


async def leave(page: Page, _: str) -> None:
    await page.app.leave()
