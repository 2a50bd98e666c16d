import random
import subprocess
import sys
from datetime import datetime
from types import SimpleNamespace
from typing import get_args

from rich.cells import cell_len

from chatbot import Chat
from chatbot.segmenter.network import Kind
from chatbot.ui.rows import MOST_ITEMS
from chatbot.ui.segment_box import segments_line

KEYS = "I left my keys in the blue bowl."


def texts(chat):
    return [fact.text for fact in chat.facts()]


async def test_the_first_start_says_what_to_try_and_that_works(screen, chat):
    async with screen() as user:
        first = [line.split("  ")[-1] for line in map(str.rstrip, user.lines[1:19]) if line]
        assert [line.strip() for line in first] == [KEYS, "Where are my keys?", "/replay"]
        await user.type(KEYS)
        await user.press("enter")
        assert "#1" in user.line_with(f"+ {KEYS}")
        await user.send("Where are my keys?")
        assert f"1 {KEYS}" in user.line_with("› Where are my keys?")
        assert f"#1 story {chat.why().supports[0].score:.2f}" in user.line_with("In the blue bowl")
        await user.send("What is the capital of Peru?", "Where is my scarf?")
        assert "starter knowledge" in user.text and "   Lima" in user.text
        assert "I don't know" in user.text


async def test_opening_the_chat_shows_what_is_on_today_and_tomorrow(screen, models, tmp_path):
    (note := tmp_path / "2026-03-03.md").write_text(
        "- Dentist tomorrow at 3\n- Vet on 5 March\n- Opera on 9 May\n"
    )
    with Chat(clock=lambda: datetime(2026, 3, 4, 9), **models) as chat:
        chat.import_files(note)
        async with screen(chat) as user:
            order = [user.text.index(each) for each in ("On today", "Dentist", "On tomorrow", "Vet")]
            assert order == sorted(order) and "Opera" not in user.text and chat.transcript() == []
            await user.send("/forget dentist")
            await user.press("y")
            assert "Dentist" not in user.text and "Vet" in user.text
            await user.send(KEYS)
            assert "On tomorrow" not in user.text


def test_the_screen_opens_without_importing_a_model():
    script = "import sys, chatbot.ui; sys.exit('numpy' in sys.modules or 'onnxruntime' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


async def test_supports_stand_in_hop_order(screen, chat):
    async with screen(size=(160, 48)) as user:
        await user.send(
            "Nadia picked up the telescope. Nadia climbed to the attic.", "Where is the telescope?"
        )
        supports = chat.why().supports
        rows = [
            user.lines.index(user.line_with(f"{hop} {fact.text}")) for hop, fact in enumerate(supports, 1)
        ]
        assert len(rows) == 2 and rows[0] + 1 == rows[1]


async def test_cuts_show_while_typing_and_store_nothing(screen, chat):
    async with screen() as user:
        await user.type("joe went to the mill where is joe")
        assert user.lines[-1].strip() == "fact joe went to the mill │ question where is joe"
        await user.press("ctrl+c")
        assert (user.draft, chat.count()) == ("", 0)
        assert "F1 help" in user.lines[-1]


async def test_a_paste_is_one_message_and_a_long_one_is_held_whole(screen, chat):
    async with screen() as user:
        await user.paste("The shed is green.\rThe gate is red.\r")
        assert chat.count() == 0
        await user.press("enter")
        await user.paste("".join(f"Crate {number} is in the barn.\n" for number in range(500)))
        assert "Pasted 12,890 characters" in user.text
        await user.type("The van is blue.")
        await user.press("enter")
        assert [len(reply.stored) for reply in chat.transcript()] == [2, 501]
        assert texts(chat)[-1] == "The van is blue."
        assert "and 493 more" in user.text


async def test_typing_waits_for_no_model_and_messages_keep_their_order(
    screen, models, release, held_segmenter
):
    with Chat(segmenter=held_segmenter, answerer=models["answerer"]) as chat:
        async with screen(chat) as user:
            user.burst(
                *"Bo is at the mill.", "enter", *"Al is at the quay.", "enter", *"ax", "backspace", "b"
            )
            await user.until(lambda: user.draft == "ab" and "› Al is at the quay." in user.text)
            assert chat.count() == 0
            user.burst("ctrl+q")
            await user.until(lambda: "Finishing" in user.text)
            release.set()
            await user.until(lambda: user.app.return_code == 0)
        assert texts(chat) == ["Bo is at the mill.", "Al is at the quay."]


async def test_odd_text_stays_text_and_wide_characters_line_up(screen, chat):
    async with screen() as user:
        await user.send("", "   ", "\x1b[31m\x07")
        assert chat.transcript() == []
        await user.send(
            "/keep [red]a[/] [/b] $x \x1b[2J", "/keep 田中さんは東京に住んでいます。猫が二匹います。🐈"
        )
        assert "+ [red]a[/] [/b] $x" in user.text and "\x1b" not in user.text
        assert {cell_len(line) for line in user.lines} == {80}
        assert len({cell_len(line.partition("│")[0]) for line in user.lines[2:12] if "│" in line}) == 1
        await user.send("/etc/hosts is [@click=app.quit]mine[/]")
        assert chat.transcript()[-1].message.startswith("/etc/hosts")


async def test_any_text_fits_any_size(screen, chat):
    chance = random.Random(1)
    for _ in range(12):
        chat.store(
            "x" + "".join(chance.choices("ab [/]\\ 東京é\u0301🐈'שלום", k=chance.choice((3, 40, 900))))
        )
    chat.ask("Where is 東京?")
    async with screen() as user:
        for key in ("escape", "f2", "f3"):
            await user.press(key)
            for size in ((20, 8), (59, 20), (61, 20), (201, 50)):
                await user.pilot.resize_terminal(*size)
                await user.settle()
                assert {cell_len(line) for line in user.lines} == {size[0]}


async def test_a_failure_names_its_cause_and_gives_the_text_back(screen, chat):
    async with screen() as user:
        await user.send("/nonsense [b]")
        assert "there is no command /nonsense" in user.text and user.draft == "/nonsense [b]"
        await user.press("ctrl+c")
        chat._database._writer.execute("PRAGMA query_only = ON")
        await user.send(KEYS)
        assert "cannot be written" in " ".join(user.text.split()) and user.draft == KEYS
        chat._database._writer.execute("PRAGMA query_only = OFF")
        await user.press("enter")
        assert texts(chat) == [KEYS]


async def test_the_transcript_and_the_input_history_come_back(screen, models):
    async with screen() as user:
        await user.send(KEYS, "Where are my keys?")
    with Chat(**models) as again:
        async with screen(again) as user:
            assert "In the blue bowl" in user.text
            await user.type("half")
            await user.press("up", "up")
            assert user.draft == KEYS
            await user.press("down", "down")
            assert user.draft == "half"
            await user.press("ctrl+y")
            assert user.app.clipboard == "In the blue bowl"


async def test_a_long_transcript_scrolls_both_ways_in_a_bounded_window(screen, models):
    with Chat(None, **models) as chat:
        for number in range(250):
            chat.store(f"Crate {number} is full.")
        async with screen(chat, size=(80, 70)) as user:
            seen = set()
            for key, end in (("pageup", "Crate 0 "), ("pagedown", "Crate 249 ")):
                for _ in range(14):
                    await user.press(key)
                    seen |= {int(line.split()[2]) for line in user.lines if "› Crate" in line}
                    assert len(user.app.chat_page.rows.items) <= MOST_ITEMS
                assert end in user.text
            assert seen == set(range(250))


async def test_another_process_is_seen_telling_and_forgetting(screen, models):
    async with screen() as user:
        with Chat(**models) as other:
            other.tell(KEYS)
            await user.until(lambda: "+ I left my keys" in user.text and "1 fact" in user.lines[0])
            await user.send("Where are my keys?", "/why")
            other.forget(1)
            await user.until(lambda: "0 facts" in user.lines[0])
            assert "Tell me something " in user.lines[2] and "story 0." not in user.text


async def test_the_theme_is_kept(screen):
    async with screen() as user:
        await user.press("ctrl+t")
    async with screen() as user:
        assert user.app.screen.styles.background.brightness > 0.9


async def test_no_color(screen, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with screen() as user:
        await user.send(KEYS, "Where are my keys?")
        for key in ("tab", "f2", "ctrl+p"):
            await user.press(key)
            styles = [part.style for strip in user.app.screen._compositor.render_strips() for part in strip]
            colours = [
                colour for style in styles if style for colour in (style.color, style.bgcolor) if colour
            ]
            assert colours and all(colour.is_default for colour in colours)


def test_every_kind_of_segment_has_a_name():
    for kind in get_args(Kind):
        assert segments_line([SimpleNamespace(kind=kind, text="the words")], 80).plain.endswith(" the words")
