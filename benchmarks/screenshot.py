"""Makes the README's picture by typing into the real chat. Needs rsvg-convert and DejaVu Sans Mono.

python -m benchmarks.screenshot [docs/screenshot.png]
"""

import argparse
import asyncio
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path

from textual.pilot import Pilot

from chatbot import Chat
from chatbot.ui.app import ChatApp

SIZE = (104, 28)
NOW = datetime(2026, 3, 4, 9, 30)
NOTES = {
    "Boat.md": "## Lockers\n\nThe flares are in the port locker.\n",
    "2026-03-02.md": "- The plumber is coming on Friday\n",
}
MESSAGES = (
    "Nadia picked up the telescope. Oscar went to the boat shed. Nadia climbed to the attic.",
    "Where is the telescope?",
    "Where are the flares?",
    "When is the plumber coming?",
    "What is the capital of Kenya?",
)
DRAFT = "Oscar walked to the orchard he dropped the oars where are the oars"


async def settle(pilot: Pilot[None]) -> None:
    await pilot.pause()
    while not all(worker.is_finished for worker in pilot.app.workers):
        await pilot.app.workers.wait_for_complete()
        await pilot.pause()


def save_png(app: ChatApp, path: Path) -> None:
    svg = app.export_screenshot().replace("Fira Code", "DejaVu Sans Mono")
    # rsvg would collapse spaces, and this font is a little narrower than the cells.
    svg = svg.replace("<text ", '<text xml:space="preserve" letter-spacing="0.16" ')
    subprocess.run(["rsvg-convert", "--output", path], input=svg.encode(), check=True)


async def shoot(path: Path) -> None:
    with tempfile.TemporaryDirectory() as home, Chat(home=home, clock=lambda: NOW) as chat:
        (folder := Path(home, "notes")).mkdir()
        for name, text in NOTES.items():
            (folder / name).write_text(text, encoding="utf-8")
        chat.import_files(folder)
        app = ChatApp(chat)
        async with app.run_test(size=SIZE) as pilot:
            for message in MESSAGES:
                app.chat_page.composer.paste(message)
                await pilot.press("enter")
                await settle(pilot)
            app.chat_page.composer.paste(DRAFT)
            await settle(pilot)
            save_png(app, path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, default=Path("docs/screenshot.png"))
    asyncio.run(shoot(parser.parse_args().path))
