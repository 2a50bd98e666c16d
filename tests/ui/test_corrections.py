import sqlite3
from contextlib import closing

import pytest

from chatbot import Chat
from chatbot.memory import database
from chatbot.ui.command_syntax import command_in

NOTES = "The shed is green. The safe code is zq7741. The gate is red."


def texts(chat):
    return [fact.text for fact in chat.facts()]


async def test_corrections_by_command(screen, chat):
    async with screen() as user:
        await user.send(NOTES, "/edit 1 The shed is [blue].", "/split #2 is", "/join")
        assert texts(chat) == ["The shed is [blue].", "The safe code", "is zq7741. The gate is red."]
        assert "+ The shed is [blue]." in user.text
        await user.send("/undo", "/undo")
        assert texts(chat)[1:] == ["The safe code is zq7741.", "The gate is red."]
        assert "Undid the split" in user.text


async def test_corrections_by_key_work_on_the_selected_fact(screen, chat):
    async with screen() as user:
        await user.send(NOTES)
        await user.press("tab", "up", "up")
        assert "The shed is green." in user.selected
        await user.press("f4", "backspace", "!", "enter", "f5", "right", "enter")
        assert texts(chat)[:2] == ["The shed is", "green!"]
        await user.press("f6")
        assert texts(chat)[0] == "The shed is green!"
        await user.press("ctrl+z", "y")
        assert chat.count() == 4
        await user.type("/edit")
        await user.press("enter")
        assert "Edit #1" in user.text
        await user.press("escape")
        await user.type("typo")
        await user.press("ctrl+z")
        assert (user.draft, chat.count(), user.selected) == ("", 4, "")


async def test_forgetting_by_words_shows_all_that_would_go(screen, chat):
    async with screen() as user:
        await user.send(NOTES, "/forget safe code")
        assert "Forget 1 fact" in user.text and "#2 The safe code" in user.text
        await user.press("y")
        assert texts(chat) == ["The shed is green.", "The gate is red."]
        for number in range(30):
            chat.store(f"Crate {number} is full.")
        await user.send("/forget crate")
        assert "Forget 30 facts" in user.text and "Crate 0 " in user.text
        await user.press("end")
        await user.until(lambda: "#33 Crate 29 " in user.text)
        await user.press("y")
        assert chat.count() == 2


@pytest.mark.parametrize(("secret", "typed"), [("quokka77", "quokka77"), ("480021", '"480021"')])
async def test_words_that_were_only_asked_can_be_forgotten(screen, home, secret, typed):
    async with screen() as user:
        await user.send(f"Is my pin {secret}?", f"/forget {typed}")
        await user.press("y", "up")
        assert "Forgot 1 typed line" in user.text and secret not in user.text
    assert not any(secret.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())


async def test_undo_takes_back_only_this_chats_change_and_redo_returns_it(screen, chat, models):
    async with screen() as user:
        await user.send("The shed is green.", "thanks", "/undo")
        assert "It stored nothing: thanks" in user.text and chat.count() == 1
        with Chat(**models) as other:
            other.tell("The gate is red.")
        await user.until(lambda: "2 facts" in user.lines[0])
        await user.send("/undo")
        assert "Removed #1 The shed is green." in user.text and texts(chat) == ["The gate is red."]
        await user.send("/redo")
        assert texts(chat) == ["The shed is green.", "The gate is red."]


async def test_help_and_exit_need_no_slash(screen, chat):
    async with screen() as user:
        await user.send("help")
        assert "Help" in user.lines[0]
        await user.press("escape")
        assert command_in("Exit") == ("quit", "")
        assert command_in(" exit") is command_in("exit code is 3") is None


async def test_forgetting_asks_and_then_leaves_no_trace(screen, chat, home):
    async with screen() as user:
        await user.send(NOTES, "What is the safe code?", "/forget 2")
        await user.press("enter", "escape")
        assert chat.count() == 3
        await user.send("/forget 2")
        await user.press("y")
        assert "Forgot 1 fact" in user.text
        for key in ("ctrl+z", "escape", "up", "up", "up", "f3"):
            await user.press(key)
            assert "zq7741" not in user.text
    assert texts(chat) == ["The shed is green.", "The gate is red."]
    assert not any(b"zq7741" in file.read_bytes() for file in home.rglob("*") if file.is_file())


async def test_small_talk_can_be_stored_after_all(screen, chat):
    async with screen() as user:
        await user.send("hello there", "thanks")
        assert "not stored" in user.line_with("~ hello there")
        await user.press("tab", "up", "f7")
        assert texts(chat) == ["hello there"]


@pytest.mark.parametrize(
    "mistakes",
    [
        {"/undo": "nothing that can be undone", "/edit": "no facts yet", "/why": "no answer to explain"},
        {
            "/join bo": "not a fact's number",
            "/forget keys": "no fact or message has",
            "/edit 9 x": "no fact 9",
            "/undo it": "takes nothing",
        },
        {
            "/import ~nobody-here/x": "does not exist",
            "/memory ../x": "cannot name",
            "/export " + "x" * 300: "too long",
        },
    ],
)
async def test_a_mistake_gets_one_notice(screen, mistakes):
    async with screen(size=(400, 12)) as user:
        for command, cause in mistakes.items():
            await user.send(command)
            assert cause in user.line_with("! ")
            assert user.draft == (command if " " in command else "")
            user.app.chat_page.composer.discard()


async def test_a_click_selects_and_a_message_drops_the_selection(screen, chat):
    async with screen() as user:
        await user.send(NOTES)
        await user.pilot.click(offset=(50, user.lines.index(user.line_with("+ The safe code"))))
        await user.press("up", "ctrl+y")
        assert user.app.clipboard == "The shed is green."
        user.burst(*"The van is blue.", "enter")
        await user.settle()
        assert (texts(chat)[-1], user.selected) == ("The van is blue.", "")


async def test_a_forgotten_fact_leaves_the_screen_even_if_the_wipe_is_held_up(
    screen, chat, home, monkeypatch
):
    monkeypatch.setattr(database, "_WIPE_PATIENCE_S", 0)
    chat.store("The gate is red.")
    with closing(sqlite3.connect(home / "memories" / "default.sqlite", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM texts").fetchall()
        async with screen() as user:
            await user.press("f8", "y")
            assert "the change is saved" in user.text and "gate" not in user.text
