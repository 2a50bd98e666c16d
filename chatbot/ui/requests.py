"""Puts a request in words to the user, and does it after a yes."""

from chatbot.answering import consent
from chatbot.answering.phrasing import counted
from chatbot.results import Request
from chatbot.ui.dialogs import Offer
from chatbot.ui.notices import named, numbered
from chatbot.ui.page import Page

_KEEP, _EDIT = "keep", "edit"
_NO = ("", "n", "no")


async def settle(page: Page, request: Request) -> str:
    """Returns what was typed if that was no reply, but the start of the next message."""
    app, chat = page.app, page.chat
    if not request.is_offer:
        app.say(f"{request.prompt} If that was a note, send it again after /keep.")
        return ""
    typed = await _dialog(request).ask() or ""
    if typed.lower() == _KEEP:
        app.say(f"Stored {named([await app.change(lambda: chat.store(request.text))])}")
    elif request.question and request.facts and typed.lower() == _EDIT:
        await app.perform("edit", str(request.facts[-1].id))
    elif request.question and typed:
        answer = consent.lettered(request).get(typed.lower(), typed)
        app.say(f"Stored {named(await app.change(lambda: chat.accept(request, answer)))}")
    elif agreed := consent.agreed(request, typed):
        changed = await app.change(lambda: chat.accept(agreed))
        if request.change:
            app.say("Taken back.   /redo brings it back")
        else:
            app.say(
                f"Stored {named(changed)}" if request.note else f"Forgot {counted(len(changed), 'fact')}."
            )
    else:
        app.say("Nothing was changed.")
        return "" if typed.lower() in _NO else typed
    return ""


def _dialog(request: Request) -> Offer:
    facts = [*map(numbered, request.facts)]
    if request.question:
        choices = [f"{letter})  {choice}" for letter, choice in consent.lettered(request).items()]
        ways = ["a letter"] * bool(choices) + ["the answer"] + [f'"{_EDIT}" to reword the fact'] * bool(facts)
        details = [*choices, *(f"I had it from {fact}" for fact in facts)]
    else:
        ways = ['"yes"', *["some numbers"] * consent.can_narrow(request), f'"{_KEEP}" if it was a note']
        details = facts
    return Offer(request.prompt, details, f"Type {', or '.join(ways)}")
