"""Notes on the screen: their context and place, the editor, the sources, and following changes."""

import sys
from pathlib import Path

import pytest

from chatbot.answering.proposal import Hop, Proposal, Support
from chatbot.results import Answer, Line, Reply
from chatbot.ui.editor import editor_command
from chatbot.ui.layout import Block
from chatbot.ui.turns import draw_turn


@pytest.fixture
def note(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (path := folder / "Boat.md").write_text(
        "---\ndate: 2026-03-04\n---\n## Gear\nThe oars are in the loft.\n"
    )
    return path


def texts(chat):
    return [fact.text for fact in chat.facts()]


async def test_a_support_and_the_browser_show_context_date_file_and_line(screen, note):
    async with screen(size=(120, 30)) as user:
        await user.send(f"/import {note.parent}", "Where are the oars?")
        assert "1 Boat › Gear: The oars are in the loft." in user.text
        assert "#2 story" in user.line_with("4 Mar 2026 · Boat.md:5")
        await user.press("f3")
        assert "Boat.md:5  2026-03-04" in user.line_with("Boat › Gear: The oars")


def drawn(chat, answer):
    """The left and the right column."""
    reply = Reply(1, chat.now(), "Who?", (), (answer,), (Line(1, "Who?", "question"),), None)
    draw_turn(block := Block(100), reply)
    lines = ["".join(part.content.plain for part in line) for line in block.lines]
    return (" ".join(" ".join(line.split("│")[side] for line in lines).split()) for side in (0, 1))


def test_a_set_of_facts_shows_them_all_with_its_working(chat):
    facts = [chat.store(f"Guest {number} is coming.") for number in range(120)]
    supports = tuple(Support.of(fact, 1, superseded=fact.id == 1) for fact in facts)
    phrase = ", ".join(f"Guest {number}" for number in range(120))
    answer = Answer("Who?", phrase, phrase, "story", 1, (Hop(supports, supports),), (), "", working="119 + 1")
    left, right = drawn(chat, answer)
    assert left == f"› Who? {phrase} 119 + 1"
    assert all(fact.text in right for fact in facts)
    assert right.count("superseded") == 1 and "Guest 0 is coming. superseded" in right


def test_the_nearest_facts_stand_beside_i_do_not_know(chat):
    near = Proposal("story", hops=(Hop((Support.of(chat.store("Bo may come."), 0.6),), ()),))
    left, right = drawn(chat, Answer("Who?", None, "I don't know", None, 0, (), (near,), ""))
    assert (left, right) == ("› Who? I don't know", "nearest facts ≈ Bo may come. #1 story 0.60")


@pytest.mark.skipif(sys.platform == "win32", reason="the editor is a shell script")
async def test_a_key_opens_the_note_at_its_line(screen, chat, note, tmp_path, monkeypatch):
    (editor := tmp_path / "editor").write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/called\n')
    editor.chmod(0o700)
    monkeypatch.setenv("VISUAL", f"{editor} -w")
    chat.import_files(note)
    async with screen(size=(120, 30)) as user:
        await user.press("f3")
        assert "Ctrl+E open" in user.lines[-1]
        await user.press("ctrl+e", "escape")
        assert (tmp_path / "called").read_text() == f"-w +5 {note.resolve()}\n"
        await user.send("The van is blue.", "/open")
        assert "was told here" in user.text
        monkeypatch.setenv("VISUAL", "no-such-editor")
        await user.send("/open 2")
        assert "no-such-editor was not found" in user.text


@pytest.mark.parametrize(
    ("editor", "arguments"), [("code", ["--goto", "a.md:7"]), ("hx", ["a.md:7"]), ("notepad", ["a.md"])]
)
def test_each_editor_gets_the_line_in_its_own_form(monkeypatch, editor, arguments):
    monkeypatch.setattr("shutil.which", str)
    monkeypatch.setenv("VISUAL", editor)
    assert editor_command(Path("a.md"), 7) == [editor, *arguments]


async def test_the_open_chat_follows_its_notes_and_undo_leaves_that_alone(screen, chat, note):
    async with screen() as user:
        await user.send(f"/import {note.parent}", "The van is blue.")
        note.write_text(note.read_text().replace("loft", "shed"))
        await user.until(lambda: "Your files changed: added 1 fact, removed 1 fact." in user.text)
        await user.send("/undo")
        assert texts(chat) == ["date: 2026-03-04", "The oars are in the shed."]
        note.with_name("photo.txt").write_bytes(b"\x89PNG\0\0\0\r")
        await user.until(lambda: "holds zero bytes" in " ".join(user.text.split()))


async def test_sources_are_listed_read_again_and_removed(screen, chat, note):
    async with screen(size=(140, 24)) as user:
        await user.send("/sources")
        assert "Nothing is imported" in user.text
        await user.press("a")
        await user.send(str(note.parent))
        assert "1 file · 2 facts" in user.text and "folder" in user.selected
        await user.press("s")
        assert "Imported 0 facts" in user.text
        await user.press("delete", "y")
        assert "Nothing is imported" in user.text and chat.count() == 0 and note.exists()


async def test_an_import_takes_an_encoding(screen, chat, tmp_path):
    (path := tmp_path / "my notes.txt").write_text("Иван is a vet.", "cp1251")
    async with screen() as user:
        await user.send(f"/import {path} --encoding cp1251")
        assert "as cp1251" in user.text and texts(chat) == ["Иван is a vet."]


async def test_the_player_sets_the_clock_and_brings_in_files(screen, chat, note):
    (story := note.with_name("story.txt")).write_text(
        "% 2026-03-09 09:30\n+ Boat.md\n> Where are the oars?\n= *\n^ in the loft\n"
    )
    async with screen() as user:
        await user.send(f"/replay {story}")
        await user.press("space")
        for shown in ("Monday 9 March 2026, 09:30", "Read in Boat.md", "✓ expected: 1 fact"):
            assert shown in user.text
    assert chat.count() == 0
