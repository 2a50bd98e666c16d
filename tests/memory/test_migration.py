"""The files in `first_release` were made by version 0.1.0.

It imported `notes`, edited fact 5, forgot fact 3, was told 8 and 9, answered two questions and wrote both
exports. Then it edited 9 and 4, stored 10, split it and joined it again. Into another memory it
imported `pets.md`, and forgot the facts with "wombat".
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from chatbot import Chat

MADE = Path(__file__).with_name("first_release")
TOLD = ["Mary went to the kitchen.", "The key is in the loft.", "Ada left Bo came"]
NOTED = [
    "The oars are in the loft.",
    "The sail is in the attic.",
    "The anchor is in the cellar.",
    "The rope is in the shed.",
    "The kayak is in the garage.",
]


def texts(chat):
    return [fact.text for fact in chat.facts()]


@pytest.fixture
def notes(tmp_path):
    return Path(shutil.copytree(MADE / "notes", tmp_path / "notes")).resolve()


def install(memory, home, notes):
    (home / "memories").mkdir(parents=True)
    with closing(sqlite3.connect(shutil.copy(MADE / f"{memory}.sqlite", home / "memories"))) as db, db:
        for row, path in db.execute("SELECT id, path FROM imports").fetchall():
            db.execute("UPDATE imports SET path = ? WHERE id = ?", (str(notes / Path(path).name), row))


@pytest.fixture
def old(home, notes, models):
    install("default", home, notes)
    with Chat(**models) as chat:
        yield chat


def test_the_facts_transcript_history_and_undo_stack_are_whole(old, notes):
    assert texts(old) == ["Boat", *NOTED, *TOLD]
    assert (old.fact(7).origin, old.input_history()) == (str(notes / "gear.txt"), ["Where is Mary?"])
    _, mary, peru, thanks, _ = old.transcript()
    assert [(fact.id, fact.text) for fact in mary.answers[0].supports] == [(8, TOLD[0])]
    assert (peru.answers[0].answer, peru.answers[0].supports[0].pack) == ("Lima", "starter")
    assert thanks.unstored[0].text == "Thanks!"
    assert "loft" in old.ask("Where are the oars?").answer
    assert [old.undo().action for _ in range(5)] == ["join", "split", "tell", "edit", "edit"]
    assert texts(old)[-2:] == ["Mary went to the kitchen.", "The key is in the shed."]
    assert [fact.id for fact in old.undo().removed] == [8, 9]


@pytest.mark.parametrize("name", ["export.txt", "export.jsonl"])
def test_an_old_export_doubles_nothing_undoes_no_edit_and_opens_whole(old, name):
    assert old.import_files(MADE / name).added == 0
    with Chat(None) as new:
        assert new.import_files(MADE / name).added == 8
        assert [fact.told for fact in new.facts()] == [fact.told for fact in old.facts()[:8]]
        assert {fact.origin for fact in new.facts()} == {str((MADE / name).resolve())}


def test_old_notes_are_not_synced_until_imported_and_lose_facts_only_after_a_yes(old, notes):
    before = {fact.id: fact.told for fact in old.facts()}
    (notes / "gear.txt").unlink()
    boat = notes / "boat.md"
    boat.write_text(boat.read_text().replace("rope is in the shed", "rope is in the hold"))
    assert {each.kind for each in old.sources()} == {"not synced"}
    assert not old.sync_sources().changed

    first = old.import_files(notes)
    assert (first.added, first.removed, first.outdated, first.forgotten) == (1, 0, 3, 2)
    assert texts(old) == ["Boat", *NOTED, *TOLD, "The rope is in the hold."]
    assert (old.fact(4).context, old.fact(4).line) == (("Boat",), 7)
    assert not old.sync_sources().changed

    asked = []
    assert old.import_files(notes, confirm=lambda facts: not asked.extend(facts)).removed == 3
    assert [fact.id for fact in asked] == [1, 6, 7]
    assert texts(old) == [*NOTED[:3], *TOLD, "The rope is in the hold."]
    assert all(before[fact.id] == fact.told for fact in old.facts()[:-1])
    assert not old.import_files(notes).changed
    assert [each.kind for each in old.sources()] == ["folder"]
    old.undo(), old.undo()
    assert texts(old) == ["Boat", *NOTED, *TOLD]


def test_what_was_forgotten_stays_out_although_its_markup_is_now_read_differently(home, tmp_path, models):
    note = Path(shutil.copy(MADE / "pets.md", tmp_path)).resolve()
    install("pets", home, note.parent)
    with Chat("pets", **models) as chat:
        assert (chat.import_files(note).forgotten, texts(chat)) == (4, ["The hutch is blue."])


def test_old_notes_that_have_moved_are_not_doubled(old, notes):
    assert old.import_files(notes.rename(notes.with_name("moved"))).added == 0
    assert Path(old.fact(7).origin).parent.name == "moved"


def test_an_old_backup_is_replaced_by_its_own_memory(old, tmp_path):
    assert old.export(shutil.copy(MADE / "export.txt", tmp_path)) == 9
