"""The command for knowledge packs."""

import asyncio
from importlib import import_module

from chatbot.ui.packs import Packs
from chatbot.ui.page import Page


async def knowledge(page: Page, source: str) -> None:
    if not isinstance(page, Packs):
        # It brings numpy with it, which the first screen should not wait for.
        library = await asyncio.to_thread(import_module, "chatbot.knowledge.library")
        await page.app.push_screen(page := Packs(page.app.chat, library.Library(page.chat.home)))
    if source:
        await page.add(source)
