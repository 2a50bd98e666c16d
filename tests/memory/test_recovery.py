import json

import pytest

from chatbot import Chat, ChatbotError
from chatbot.memory.clock import system_clock
from chatbot.memory.recovery import salvage

PAGE = 4096


@pytest.fixture
def memory(home, tmp_path):
    records = (
        {
            "text": f"Parcel {n} is on the shelf." + " Long." * (2000 if n == 7 else 0),
            "told": f"2020-01-01T10:{n // 60:02}:{n % 60:02}+00:00",
            "context": ["Depot", f"Row {n % 9}"][: n % 3],
        }
        for n in range(600)
    )
    (export := tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, records)))
    with Chat() as chat:
        chat.import_files(export)
        chat.forget(5)
        chat.remember_input("not a fact")
        chat.edit(9, "Parcel 8 is lost.")
        told = chat.facts()
    return home / "memories" / "default.sqlite", told


def test_a_sound_memory_gives_its_facts_even_from_its_log(memory):
    file, told = memory
    assert salvage(file, system_clock()) == (told, 0, 0)
    copy = file.with_name("copy.sqlite")
    with Chat() as chat:
        told.append(chat.store("Only the log has this."))
        for suffix in ("", "-wal"):
            copy.with_name(copy.name + suffix).write_bytes(file.with_name(file.name + suffix).read_bytes())
    assert salvage(copy, system_clock()).facts == told


def test_any_zeroed_page_costs_only_the_words_on_it_and_invents_nothing(memory):
    file, told = memory
    whole, known = file.read_bytes(), {fact.text: fact.told for fact in told}
    for start in range(0, len(whole), PAGE):
        file.write_bytes(whole[:start] + bytes(PAGE) + whole[start + PAGE :])
        found = salvage(file, system_clock())
        saved = {fact.text: fact.told for fact in found.facts}
        assert saved.keys() <= known.keys()
        assert len(saved.items() - known.items()) <= found.redated
        on_the_page = whole[start : start + PAGE].count(b"Parcel") or (
            b"Long." in whole[start : start + PAGE]
        )
        assert len(known) - len(saved) == found.lost <= on_the_page


def test_the_error_names_recover_which_leaves_the_memory_as_it_is(memory, command, tmp_path):
    file, told = memory
    file.write_bytes(spoilt := bytes(PAGE) + file.read_bytes()[PAGE:])
    with pytest.raises(ChatbotError, match="chatbot recover"):
        Chat()
    run = command("recover", saved := tmp_path / "saved.txt")
    assert (run.returncode, "Saved 599 facts" in run.stderr, file.read_bytes()) == (0, True, spoilt)
    assert command("recover", saved).returncode == 2
    with Chat(None) as chat:
        chat.import_files(saved)
        assert [(f.text, f.told, f.context) for f in chat.facts()] == [
            (f.text, f.told, f.context) for f in told
        ]
