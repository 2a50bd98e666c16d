import os
import queue
import shutil
import sqlite3
import threading
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot import Chat, ChatbotError
from chatbot.memory.index import NEWEST, WordIndex

OARS, SAIL, ROPE, PIN = (
    "The oars are in the loft.",
    "The sail is red.",
    "The rope is long.",
    "My pin is 4821.",
)
LOG = "[2023-05-08 13:56] Cy: I went to the pool.\n[2023-05-08 13:57] Me: I stayed at home.\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links or deep folders")


def write(path, *lines, year=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"- {line}\n" for line in lines), encoding="utf-8")
    if year:
        os.utime(path, (datetime(year, 6, 1).timestamp(),) * 2)
    return path


def texts(chat):
    return [fact.text for fact in chat.facts()]


def counts(imported):
    return imported.added, imported.removed, imported.moved


@pytest.fixture
def notes(tmp_path):
    return tmp_path.resolve() / "notes"


def test_unchanged_lines_keep_their_numbers_and_dates_and_undo_takes_a_sync_back(chat, notes):
    write(notes / "boat.md", OARS, SAIL, year=2020), write(notes / "gear.md", ROPE, year=2020)
    chat.import_files(notes)
    before = chat.facts()
    write(notes / "boat.md", "The mast is new.", "The sail is blue.", OARS, year=2021)
    (notes / "gear.md").unlink()
    imported = chat.import_files(notes)
    assert (counts(imported), [fact.text for fact in imported.first_removed]) == ((2, 2, 0), [SAIL, ROPE])
    after = chat.facts()
    assert [(f.id, f.told.year, f.line) for f in after] == [(1, 2020, 3), (4, 2021, 1), (5, 2021, 2)]
    undone = chat.undo()
    assert (chat.facts(), undone.removed, undone.restored) == (before, (*after[1:],), (*before[1:],))
    chat.redo()
    assert (chat.facts(), chat.sync_sources().changed) == (after, False)


def test_a_value_that_changes_back_and_a_ticked_task_are_news(chat, notes):
    for year, word, box in [(2020, "tulip", " "), (2021, "maple", " "), (2022, "tulip", "x")]:
        chat.import_files(write(notes / "a.md", f"The word is {word}.", f"[{box}] Pay the bill", year=year))
    assert [(f.text, f.context[-1], f.told.year) for f in chat.facts()] == [
        ("The word is tulip.", "a", 2022),
        ("Pay the bill", "done", 2022),
    ]


def test_a_repeated_line_keeps_its_own_date(chat, notes):
    chat.import_files(write(notes / "a.md", OARS, SAIL, year=2020))
    chat.import_files(write(notes / "a.md", OARS, SAIL, OARS, year=2021))
    chat.import_files(write(notes / "a.md", SAIL, OARS, year=2022))
    assert [(f.text, f.told.year) for f in chat.facts()] == [(SAIL, 2020), (OARS, 2021)]


def test_a_new_line_with_a_pronoun_stays_behind_its_name(chat, notes):
    chat.import_files(write(notes / "a.md", "Ada is a vet.", SAIL))
    chat.import_files(write(notes / "a.md", "Ada is a vet.", "She lives in York.", SAIL))
    assert texts(chat) == ["Ada is a vet.", "She lives in York.", SAIL]


def test_renamed_notes_moved_lines_and_moved_folders_keep_their_facts(chat, notes):
    write(notes / "inbox.md", OARS, SAIL, ROPE, year=2020), write(notes / "gear.md", PIN, year=2020)
    chat.import_files(notes)
    (notes / "inbox.md").unlink()
    write(notes / "boat.md", OARS, SAIL), write(notes / "gear.md", PIN, ROPE)
    assert counts(chat.sync_sources()) == (0, 0, 3)
    assert counts(chat.import_files(moved := notes.rename(notes.with_name("moved"))))[:2] == (0, 0)
    assert [(f.id, f.context, Path(f.origin).parent, f.told.year) for f in chat.facts()] == [
        (number, (name,), moved, 2020) for number, name in enumerate(["gear", "boat", "boat", "gear"], 1)
    ]
    assert [(each.path, each.files, each.facts) for each in chat.sources()] == [(str(moved), 2, 4)]


def test_what_is_missing_or_unreadable_removes_nothing(chat, notes):
    write(notes / "boat.md", OARS), write(notes / "gear.md", ROPE)
    chat.import_files(notes)
    (notes / "gear.md").write_bytes(b"\x89PNG\0\0\1")
    imported = chat.import_files(notes)
    assert (counts(imported), "gear.md" in imported.problems[0], imported.failed) == ((0, 0, 0), True, ())
    shutil.rmtree(notes)
    assert "does not exist" in chat.sync_sources().problems[0]
    with pytest.raises(ChatbotError, match="does not exist"):
        chat.import_files(notes)
    assert (texts(chat), chat.sources()[0].missing) == ([OARS, ROPE], True)


def test_an_edit_a_split_and_a_join_stay_until_their_line_changes(chat, notes):
    chat.import_files(path := write(notes / "a.md", OARS, SAIL, ROPE, PIN))
    chat.edit(1, "The oars are lost."), chat.split(2, "is"), chat.join(3)
    corrected = texts(chat)
    chat.import_files(write(path, "Bo left.", OARS, SAIL, ROPE, PIN))
    assert texts(chat) == [*corrected, "Bo left."]
    chat.import_files(write(path, "The oars are new.", ROPE))
    assert texts(chat) == ["The oars are new.", ROPE]


@pytest.mark.parametrize("fate", ["grows", "is renamed", "is copied", "moves away", "loses it to another"])
def test_a_forgotten_line_stays_out_until_its_source_is_removed(chat, notes, fate):
    chat.import_files(write(notes / "a.md", PIN, OARS, SAIL).parent)
    chat.forget(1)
    if fate == "moves away":
        notes = notes.rename(notes.with_name("moved"))
    elif fate == "is renamed":
        (notes / "a.md").unlink()
    elif fate == "loses it to another":
        chat.import_files(write(notes / "a.md", OARS, SAIL).parent)
    lines = [PIN] if fate == "loses it to another" else [PIN, OARS, SAIL, ROPE]
    write(notes / ("a.md" if fate in ("grows", "moves away") else "b.md"), *lines)
    assert (chat.import_files(notes).forgotten, chat.facts("4821")) == (1, [])
    chat.remove_source(notes)
    assert (chat.facts(), chat.sources()) == ([], [])
    chat.import_files(notes)
    assert chat.facts("4821")


def test_forgetting_a_line_does_not_keep_it_out_of_an_unrelated_note(chat, notes):
    chat.import_files(write(notes / "dal.md", "Serves four.", OARS, SAIL).parent)
    chat.forget(1)
    write(notes / "soup.md", "Serves four.", ROPE)
    assert chat.sync_sources().added == 2


def test_a_forgotten_fact_leaves_no_context_or_file_name_that_no_other_needs(chat, notes, home):
    write(notes / "boat.md", OARS)
    (notes / "Quorvath.md").write_text("## Mirblesk\n\nZanzibelle left.\n")
    chat.import_files(notes)
    chat.forget(chat.facts("zanzibelle")[0].id)
    assert not chat.sync_sources().changed
    chat.close()
    disk = b"".join(path.read_bytes() for path in (home / "memories").iterdir()).lower()
    assert [word for word in (b"quorvath", b"mirblesk", b"zanzibelle", b"oars") if word in disk] == [b"oars"]


def test_deleting_every_note_removes_their_facts(chat, notes):
    chat.import_files([note := write(notes / "a.md", OARS), notes])
    note.unlink()
    assert (chat.import_files(notes).removed, len(chat.sources())) == (1, 1)


def test_a_folder_and_a_path_inside_it_are_one_source(chat, notes):
    inner = write(notes / "sub" / "a.md", OARS)
    write(notes / "b.md", SAIL)
    for path in (inner, notes, inner.parent, inner):
        chat.import_files(path)
    assert ([each.path for each in chat.sources()], texts(chat)) == ([str(notes)], [OARS, SAIL])
    inner.unlink(), (notes / "b.md").unlink()
    assert counts(chat.import_files(inner.parent)) == (0, 1, 0)
    with pytest.raises(ChatbotError, match="part of"):
        chat.remove_source(inner.parent)


@posix_only
def test_linked_folders_are_followed_without_loops_and_a_broken_link_removes_nothing(chat, notes):
    write(notes / "a.md", OARS)
    shared = write(notes.with_name("elsewhere") / "b.md", SAIL).parent
    write(notes.with_name("outside.md"), PIN)
    for link, target in [
        (notes / "s", shared),
        (notes / "t", shared),
        (shared / "back", notes),
        (notes / "up", ".."),
    ]:
        link.symlink_to(target)
    chat.import_files(notes)
    shutil.rmtree(shared)
    assert (chat.sync_sources().removed, texts(chat)) == (0, [OARS, SAIL])


@posix_only
def test_a_folder_deeper_than_the_limit_on_recursion(chat, notes):
    folders = [notes.joinpath(*"d" * depth) for depth in range(1100)]
    for folder in folders:
        folder.mkdir()
    note = write(folders[-1] / "a.md", OARS)
    try:
        assert chat.import_files(notes).added == 1
    finally:  # `shutil.rmtree` would recurse.
        note.unlink()
        for folder in reversed(folders):
            folder.rmdir()


def test_a_chat_log_only_adds(chat, notes):
    notes.mkdir()
    (log := notes / "chat.txt").write_text(LOG)
    chat.import_files(notes)
    chat.forget(2)
    (notes / "later.txt").write_text(LOG + "[2023-05-09 08:00] Cy: I went to the pool.\n")
    log.write_text("")
    assert counts(chat.sync_sources()) == (1, 0, 0)
    assert [(f.context, f.told.day) for f in chat.facts()] == [(("Cy",), 8), (("Cy",), 9)]


def test_a_code_page_is_named_can_be_corrected_and_is_remembered(chat, notes):
    write(notes / "b.md", "Åsa left.")
    (path := notes / "a.md").write_bytes("- Иван живёт тут.".encode("cp1251"))
    assert chat.import_files(notes).encodings == ((str(path), "windows-1252"),)
    chat.import_files(notes, encoding="cp1251")
    path.write_bytes("- Иван живёт там.".encode("cp1251"))
    chat.sync_sources()
    assert texts(chat) == ["Åsa left.", "Иван живёт там."]
    with pytest.raises(ChatbotError, match="not a known encoding"):
        chat.import_files(notes, encoding="klingon")


def test_a_table_is_added_kept_in_step_undone_and_removed(chat, tmp_path):
    def sizes():
        return [pack.facts for pack in chat.knowledge() if not pack.shipped]

    (table := tmp_path / "parts.tsv").write_text("bailer\tshelf\ttop\n")
    assert (len(chat.import_files(table).tables), sizes()) == (1, [1])
    table.write_text("bailer\tshelf\ttop\nrudder\tshelf\tlow\n")
    assert (chat.sync_sources().changed, sizes(), chat.sync_sources().changed) == (True, [2], False)
    chat.undo()
    assert (sizes(), chat.sources()) == ([], [])
    chat.import_files(table)
    chat.remove_source(table)
    assert sizes() == []


def test_notes_that_came_by_an_export_are_not_doubled_by_their_import(chat, notes, tmp_path):
    chat.import_files(write(notes / "boat.md", OARS, SAIL, year=2020).parent)
    before = chat.facts()
    for name in ("all.txt", "all.jsonl"):
        chat.export(tmp_path / name)
        with chat.throwaway() as other:
            other.import_files(tmp_path / name)
            assert (other.facts(), other.import_files(notes).added, other.facts()) == (before, 0, before)


def test_the_memory_s_own_backup_among_the_notes_brings_nothing_back(chat, notes):
    chat.import_files(write(notes / "boat.md", OARS).parent)
    told = chat.store(PIN)
    chat.export(notes / "backup.txt")
    chat.forget(told.id)
    assert (chat.sync_sources().added, texts(chat)) == (0, [OARS])


def test_a_cancelled_import_changes_nothing(chat, notes):
    def cancel(done, total):
        if done == total:
            raise ChatbotError("cancelled")

    with pytest.raises(ChatbotError, match="cancelled"):
        chat.import_files(write(notes / "boat.md", OARS).parent, cancel)
    assert (chat.facts(), chat.sources()) == ([], [])


def test_following_notices_changes_and_new_folders_and_is_not_the_chat_s_own_change(chat, notes):
    stop, syncs = threading.Event(), queue.Queue()
    chat.import_files(write(notes / "boat.md", OARS).parent)
    write(notes / "boat.md", OARS, SAIL)
    mine = chat.store(PIN)
    thread = threading.Thread(target=lambda: [syncs.put(counts(each)) for each in chat.follow(stop)])
    thread.start()
    try:
        assert syncs.get(timeout=20) == (1, 0, 0)
        write(notes / "new" / "gear.md", ROPE)
        assert syncs.get(timeout=20) == (1, 0, 0)
        (notes / "new" / "gear.md").unlink()
        assert syncs.get(timeout=20) == (0, 1, 0)
    finally:
        stop.set()
        thread.join()
    assert (chat.undo(own=True).removed, texts(chat)) == ((mine,), [OARS, SAIL])


LINES = st.lists(
    st.sampled_from([OARS, SAIL, ROPE, "She left.", "It broke.", "[ ] Pay", "[x] Pay"]), max_size=5
)
FOLDERS = st.dictionaries(st.sampled_from(["a.md", "b.md", "c/a.md", "2020-01-02.md"]), LINES, min_size=1)


@settings(max_examples=40)
@given(st.lists(FOLDERS, min_size=2, max_size=4))
def test_any_changes_agree_with_a_fresh_import_and_undo_in_turn(tmp_path_factory, models, versions):
    def placed(chat):
        return sorted((fact.origin, fact.line, fact.text, fact.context) for fact in chat.facts())

    home, notes = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("notes")
    with Chat(home=home, **models) as chat, closing(sqlite3.connect(home / "memories/default.sqlite")) as db:
        states = []
        for files in versions:
            shutil.rmtree(notes)
            for name, lines in files.items():
                write(notes / name, *lines)
            before = {fact.id: fact.text for fact in chat.facts()}
            states += [before] if chat.import_files(notes).changed else []
            with chat.throwaway() as fresh:
                fresh.import_files(notes)
                assert placed(chat) == placed(fresh)
            postings = db.execute("SELECT * FROM postings").fetchall()
            db.execute("DELETE FROM postings")
            WordIndex(db).add(0, NEWEST)
            assert postings == db.execute("SELECT * FROM postings").fetchall()
            db.rollback()
        for state in reversed(states):
            chat.undo()
            assert {fact.id: fact.text for fact in chat.facts()} == state
