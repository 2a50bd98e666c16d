import json
import random
import threading
from pathlib import Path

from chatbot import Chat
from chatbot.scenarios import read_scenario
from chatbot.sources import export_forms, exporting
from chatbot.ui.actions import ACTIONS

KEYS = "I left my keys in the blue bowl."


async def test_the_inspector_shows_scores_runners_up_and_both_proposals(screen, chat):
    async with screen(size=(100, 40)) as user:
        await user.send(
            f"{KEYS} My coat is in the hall.", "Where are my keys?", "What is the capital of Peru?"
        )
        await user.press("tab", "up", "up", "enter")
        answer = chat.transcript()[1].answers[0]
        assert f"●{answer.supports[0].score:.2f}" in user.line_with(KEYS)
        assert "●" not in user.line_with("My coat is in the hall.")
        assert "blue bowl" in user.line_with("● story") and user.line_with("   knowledge ")
        assert answer.reason in user.text
        await user.press("down", "enter")
        assert "Memory" in user.lines[0] and KEYS in user.selected
        await user.press("escape", "escape", "escape")
        await user.send("Who gave me the bowl?", "/why")
        assert "Nearest facts" in user.text and chat.why().nearest[0].text in user.text


async def test_the_browser_searches_as_you_type_and_keeps_its_place(screen, chat, tmp_path):
    notes = tmp_path / "barn.jsonl"
    lines = (
        {"text": f"Crate {number} is full.", "told": "2026-05-04T09:30:00+01:00"} for number in range(1, 401)
    )
    notes.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    chat.import_files([notes])
    async with screen() as user:
        await user.press("ctrl+f")
        assert "barn.jsonl  2026-05-04" in user.line_with("Crate 400 ")
        await user.type("crate 123")
        assert [line.split()[-6] for line in user.lines if "is full" in line] == ["Crate"]
        await user.press("enter")
        assert "Crate 123 " in user.selected and "Crate 122 " in user.text and "Crate 124 " in user.text
        assert "Told on Monday 4 May 2026 at 09:30" in user.text
        await user.press("f8", "y")
        assert "Crate 123 " not in user.text and "Crate 124 " in user.selected and chat.count() == 399
        await user.type("[zebra")
        assert "No fact is near those words" in user.text


async def test_completion_palette_help_and_manual_all_follow_the_table(screen, chat):
    manual = (Path(__file__).parents[2] / "docs" / "chat.md").read_text(encoding="utf-8")
    assert len({action.key for action in ACTIONS.values()}) == len(ACTIONS)
    async with screen(size=(80, 48)) as user:
        await user.type("/th")
        assert "/throwaway" in user.selected
        await user.press("down", "tab", "l", "tab")
        assert user.draft == "/theme light"
        await user.press("ctrl+c", "ctrl+p")
        await user.type("keys")
        await user.until(lambda: "/help" in user.text and "/undo" not in user.text)
        await user.press("enter")
        await user.until(lambda: "Help" in user.lines[0])
        for name, action in ACTIONS.items():
            assert action.key_label in user.line_with(f"/{name} ")
            assert f"| `{f'/{name} {action.argument}'.strip()}` | {action.key_label} |" in manual


async def test_import_and_export(screen, chat, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my notes.md").write_text("- The oars are in the loft.\n")
    async with screen() as user:
        await user.press("ctrl+o", "m", "tab", "enter")
        assert "Imported 1 fact from 1 file" in user.text
        await user.send("/import 'my notes.md'")
        assert "1 fact imported before" in user.text
        await user.send("/export my\\ notes.md")
        await user.press("n")
        assert Path("my notes.md").read_text().startswith("- The oars")
        await user.send("/export out.jsonl")
        assert json.loads(Path("out.jsonl").read_text())["text"] == "The oars are in the loft."


async def test_an_import_shows_progress_and_can_be_cancelled(
    screen, models, tmp_path, release, held_segmenter
):
    (tmp_path / "notes.txt").write_text("The oars are in the loft.")
    with Chat(segmenter=held_segmenter, answerer=models["answerer"]) as chat:
        async with screen(chat) as user:
            user.burst(*f"/import {tmp_path / 'notes.txt'}", "enter")
            await user.until(lambda: "Ctrl+C cancels" in user.text)
            user.burst("ctrl+c", "x")
            await user.until(lambda: user.draft == "x")
            release.set()
            await user.settle()
            assert "cancelled" in user.text and chat.count() == 0


async def test_an_export_shows_progress_and_can_be_cancelled(screen, chat, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "_FACTS_PER_REPORT", 1)
    release, line_of = threading.Event(), export_forms.line_of

    def slow_line_of(fact, as_json):
        assert fact.id == 1 or release.wait(60)
        return line_of(fact, as_json)

    monkeypatch.setattr(export_forms, "line_of", slow_line_of)
    for text in ("one", "two", "three", "four"):
        chat.store(text)
    (folder := tmp_path / "out").mkdir()
    async with screen() as user:
        user.burst(*f"/export {folder / 'all.txt'}", "enter")
        await user.until(lambda: "Exporting" in user.text and "25%" in user.text)
        user.burst("ctrl+c", "x")
        await user.until(lambda: user.draft == "x")
        release.set()
        await user.settle()
        assert "cancelled" in user.text and list(folder.iterdir()) == []


async def test_a_message_sent_after_leaving_a_throwaway_memory_is_kept(screen, chat):
    chat.switch(None)
    release = threading.Event()
    async with screen() as user:
        busy = user.app.queue(release.wait)
        user.burst(*"/memory work", "enter", *"The gate is red.", "enter")
        await user.until(lambda: user.app.chat_page.rows.waiting)
        release.set()
        await busy
        await user.settle()
    assert (chat.memory, chat.count()) == ("work", 1)


async def test_named_and_throwaway_memories(screen, chat):
    async with screen() as user:
        await user.send("The shed is green.", "/memory Work")
        assert "work · 0 facts" in user.lines[0] and "shed" not in user.text
        await user.press("f12")
        await user.send("The gate is red.")
        await user.press("ctrl+n", "down", "enter")
        assert "Leave the throwaway memory?" in user.text
        await user.press("y")
        assert "default · 1 fact" in user.lines[0] and "shed" in user.text and "gate" not in user.text


async def test_packs_are_added_switched_and_removed(screen, models, tmp_path):
    (tmp_path / "lands.tsv").write_text("Zembla\tcapital\tOnhava\n")
    with Chat(segmenter=models["segmenter"]) as chat:
        async with screen(chat) as user:
            await user.send(f"/knowledge {tmp_path / 'lands.tsv'}")
            assert "● on" in user.line_with("lands  ")
            await user.press("a")
            await user.send(str(tmp_path / "lands.tsv"))
            assert "Replace the pack lands?" in user.text
            await user.press("y")
            assert "Added lands" in user.text
            await user.press("escape")
            await user.send("What is the capital of Zembla?")
            assert "lands knowledge" in user.text and "   Onhava" in user.text
            await user.press("ctrl+g", "down", "space", "escape")
            await user.send("What is the capital of Zembla?")
            assert chat.why().answer is None
            await user.press("ctrl+g", "down", "delete", "y")
            assert "lands  " not in user.text and "starter" in user.text


async def test_the_player_steps_plays_and_leaves_the_memory_alone(screen, chat, tmp_path):
    story = tmp_path / "story.txt"
    story.write_text(f"# Keys\n> {KEYS}\n> Where are my keys?\n= blue bowl\n> Where are my keys?\n= moon\n")
    chat.store("The shed is green.")
    async with screen() as user:
        await user.send(f"/replay {story}")
        await user.press("right")
        assert "1/3" in user.lines[0] and f"+ {KEYS}" in user.text
        await user.press("space")
        assert "1 of 2 as expected" in user.lines[0]
        assert "✓ expected: blue bowl" in user.text and "✗ expected: moon" in user.text
        await user.press("up", "f8")
        assert "leave the replay first" in user.text
        await user.press("f2")
        assert "●" in user.line_with(KEYS)
        await user.press("escape", "f3")
        assert KEYS in user.selected and "shed" not in user.text
        await user.press("escape", "r")
        assert "0/3" in user.lines[0]
        await user.press("escape")
        story.write_text("> Fine.\nnot fine\n")
        await user.send(f"/replay {story}")
        assert "line 2: a line must start" in " ".join(user.text.split())
    assert [fact.text for fact in chat.facts()] == ["The shed is green."]


async def test_a_conversation_is_saved_as_a_scenario(screen, tmp_path):
    async with screen() as user:
        await user.send(KEYS, "/ask my keys are where")
        await user.press("ctrl+r")
        await user.send(str(tmp_path / "keys.txt"))
    told, asked = read_scenario(tmp_path / "keys.txt").steps
    assert told.message == KEYS and "blue bowl" in asked.expected


async def test_keys_pressed_at_random_never_break_the_chat(screen, chat, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chat.tell(f"{KEYS} The shed is green. Where are my keys? Thanks!")
    # With no Y among them, nothing is downloaded or forgotten.
    keys = [action.key for name, action in ACTIONS.items() if name != "quit"]
    keys += 3 * ["escape", "enter", "tab", "up", "down"] + [
        "escape",
        "right",
        "end",
        "pageup",
        "space",
        "b",
        "ctrl+p",
    ]
    chance = random.Random(0)
    async with screen() as user:
        for _ in range(30):
            user.burst(*chance.choices(keys, k=chance.randint(1, 5)))
            await user.pilot.pause(0.005)
        while user.app.screen is not user.app.chat_page:
            user.burst("escape")
            await user.pilot.pause(0.005)
        await user.settle()
        user.app.chat_page.composer.discard()
        await user.send("The gate is red.")
        assert "+ The gate is red." in user.text
