import hashlib
import sqlite3
from contextlib import closing

import pytest

from chatbot import Chat
from chatbot.memory import derived
from chatbot.models import Models


def slot_of(fact):
    return hashlib.sha384(repr((fact.context, fact.text)).encode()).digest()


@pytest.fixture
def opened(home, monkeypatch):
    monkeypatch.setattr(Models, "derive", lambda _, facts: b"".join(map(slot_of, facts)))
    with Chat() as chat, closing(sqlite3.connect(home / "memories" / "default.sqlite")) as db:
        yield chat, db


def filled(db):
    data = derived.blocks(db, 0)
    slots = {at // 48: data[at : at + 48] for at in range(0, len(data), 48)}
    return {number: slot for number, slot in slots.items() if any(slot)}


def test_slots_follow_every_change_and_only_new_facts_keep_the_generation(opened):
    chat, db = opened
    for changes_a_slot, act in [
        (False, lambda: chat.store("Ada left she took the lamp", speaker="Cy")),
        (False, lambda: chat.store("Bo is in")),
        (True, lambda: chat.split(1, "she")),
        (True, lambda: chat.edit(2, "Bo is out")),
        (True, lambda: chat.join(3)),
        (True, chat.undo),
        (True, lambda: chat.forget(1)),
    ]:
        before = derived.generation(db)
        act()
        assert filled(db) == {fact.id: slot_of(fact) for fact in chat.facts()}
        assert (derived.generation(db) != before, derived.stale(db, 9)) == (changes_a_slot, [])


def test_a_fact_that_changed_meanwhile_is_skipped(opened):
    chat, db = opened
    old = chat.store("Bo is in")
    new = chat.edit(1, "Bo is out")
    derived.mark_stale(db, [1])
    derived.fill(db, [old], slot_of(old))
    assert (filled(db), derived.stale(db, 9)) == ({1: slot_of(new)}, [new])


def test_no_copy_of_a_forgotten_slot_stays_in_a_file_that_is_not_rebuilt(opened, home, tmp_path, monkeypatch):
    monkeypatch.setattr("chatbot.memory.texts.ALWAYS_REBUILT_BYTES", 0)
    chat, _ = opened
    (export := tmp_path / "many.jsonl").write_text(
        "".join(f'{{"text": "{n} {n // 2}"}}\n' for n in range(1500))
    )
    chat.import_files(export)
    kept, gone = chat.fact(9), chat.forget(1, 2, 3, 512, 513, 514)
    chat.close()
    disk = b"".join(path.read_bytes() for path in (home / "memories").iterdir())
    assert [fact for fact in [kept, *gone] if slot_of(fact) in disk] == [kept]
