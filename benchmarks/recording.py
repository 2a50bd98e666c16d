"""Records the README's animation by typing into the real chat. Needs rsvg-convert and DejaVu Sans Mono.

python -m benchmarks.recording [docs/chat.gif]
"""

import argparse
import asyncio
import io
import re
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path

from PIL import Image
from textual.pilot import Pilot

from chatbot import Chat
from chatbot.ui.app import ChatApp

SIZE = (104, 28)
NOW = datetime(2026, 3, 4, 9, 30)
NOTES = {
    "Boat.md": "## Lockers\n\nThe flares are in the port locker.\n",
}
MESSAGES = (
    "paid £41 for diesel. dentist tomorrow at 3. paid £52 for diesel",
    "When is the dentist?",
    "How much have I spent on diesel?",
    "Where are the flares?",
    "Where is my scarf?",
)
_WORDS_A_FRAME = 3
_TYPING_MS, _READING_MS = 250, 1800


async def settle(pilot: Pilot[None]) -> None:
    await pilot.pause()
    while not all(worker.is_finished for worker in pilot.app.workers):
        await pilot.app.workers.wait_for_complete()
        await pilot.pause()


def picture(app: ChatApp) -> Image.Image:
    svg = app.export_screenshot().replace("Fira Code", "DejaVu Sans Mono")
    # rsvg would collapse spaces, and this font is a little narrower than the cells.
    svg = svg.replace("<text ", '<text xml:space="preserve" letter-spacing="0.16" ')
    command = ["rsvg-convert", "--background-color", "white"]
    png = subprocess.run(command, input=svg.encode(), stdout=subprocess.PIPE, check=True).stdout
    return Image.open(io.BytesIO(png)).convert("RGB")


async def record(path: Path) -> None:
    frames = []
    with tempfile.TemporaryDirectory() as home, Chat(home=home, clock=lambda: NOW) as chat:
        (folder := Path(home, "notes")).mkdir()
        for name, text in NOTES.items():
            (folder / name).write_text(text, encoding="utf-8")
        chat.import_files(folder)
        app = ChatApp(chat)
        async with app.run_test(size=SIZE) as pilot:
            for words in (re.findall(r"\S+ ?", message) for message in MESSAGES):
                for start in range(0, len(words), _WORDS_A_FRAME):
                    app.chat_page.composer.paste("".join(words[start : start + _WORDS_A_FRAME]))
                    await settle(pilot)
                    frames.append((picture(app), _TYPING_MS))
                await pilot.press("enter")
                await settle(pilot)
                frames.append((picture(app), _READING_MS))
    # The end comes first too, for a viewer that shows only one frame.
    (first, *rest), durations = zip(frames[-1], *frames, strict=True)
    palette = first.quantize(64)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in (first, *rest))
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, default=Path("docs/chat.gif"))
    asyncio.run(record(parser.parse_args().path))
