import random
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot import Chat, ChatbotError
from chatbot.memory import changes, facts
from chatbot.memory.index import NEWEST, WordIndex
from chatbot.memory.texts import wipe_after_commit
from chatbot.text.words import term_of


def texts(chat):
    return [fact.text for fact in chat.facts()]


def on_disk(home):
    """Call it with the memory closed: closing a file drops the process's locks on it."""
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()


@pytest.fixture
def three():
    with Chat() as chat:
        for text in ("Ada left she took the lamp", "Bo is in", "the Café"):
            chat.store(text)
        yield chat


def test_split_join_and_edit_keep_order_and_dates_and_undo_in_turn(three):
    before = three.facts()
    assert [fact.id for fact in three.split(1, "She took")] == [1, 4]
    assert three.join(3, 2).text == "Bo is in the Café"
    assert three.edit(4, "she took the map").told == before[0].told
    assert texts(three) == ["Ada left", "she took the map", "Bo is in the Café"]
    assert [three.undo().action for _ in range(3)] == ["edit", "join", "split"]
    assert three.facts() == before
    assert three.undo().removed == (before[2],)


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda chat: chat.forget(1, 9), "no fact 9"),
        (lambda chat: chat.forget(10**30), "no fact"),
        (lambda chat: chat.edit(1, " "), "empty"),
        (lambda chat: chat.edit(1, "x" * 100_001), "limit"),
        (lambda chat: chat.split(1, "Ada"), "after its first word"),
        (lambda chat: chat.split(1, 0), "empty"),
        (lambda chat: chat.join(1, 3), "not neighbours"),
        (lambda chat: chat.join(3), "last one"),
        (lambda chat: chat.keep(), "no small talk"),
    ],
)
def test_a_refusal_changes_nothing(three, act, cause):
    before = three.facts()
    with pytest.raises(ChatbotError, match=cause):
        act(three)
    assert three.facts() == before


def test_forgetting_is_final_and_ids_are_not_reused(three):
    three.forget(3)
    with pytest.raises(ChatbotError, match="nothing to undo"):
        three.undo()
    assert three.store("new").id == 4


def test_finding(three):
    assert [fact.id for fact in three.facts("THE cafe")] == [3]
    assert [fact.id for fact in three.facts("lam")] == [1]
    assert three.facts("%") == three.facts("_") == []
    assert [fact.id for fact in three.facts(limit=2)] == [2, 3]
    assert [fact.id for fact in three.facts(limit=1, before=3)] == [2]
    assert [fact.id for fact in three.facts(limit=1, after=1)] == [2]


def test_forgotten_words_leave_every_file_even_while_the_memory_is_open_elsewhere(chat, home, command):
    for typed in ("Zanzibelle went to the kitchen.", "John went to the garden.", "Where is Zanzibelle?"):
        chat.remember_input(typed)
        chat.tell(typed)
    chat.remember_input("/find zanzibelle")
    chat.edit(1, "Zanzibelle went to the Scullérie.")
    chat.ask("Where is John?")
    assert command("forget", 1, "--yes").returncode == 0
    disk = on_disk(home)
    assert b"garden" in disk
    assert [word for word in (b"zanzibel", b"kitchen", b"scull") if word in disk] == []
    assert [reply.message for reply in chat.transcript()] == ["John went to the garden.", "Where is John?"]
    assert chat.input_history() == ["John went to the garden."]
    assert "zanzibel" not in repr(chat.transcript()).lower()
    assert chat.ask("Where is Zanzibelle?").answer is None


def test_no_copy_is_left_in_a_memory_that_is_not_rebuilt(home, tmp_path, monkeypatch):
    monkeypatch.setattr("chatbot.memory.texts.ALWAYS_REBUILT_BYTES", 0)
    monkeypatch.setattr("chatbot.memory.texts.wipe_after_commit", lambda db, _: wipe_after_commit(db, False))
    chance = random.Random(0)
    lines = (
        f'{{"text": "secret{n}x {"é" * chance.randrange(3000 if n % 50 else 99)}"}}\n' for n in range(1, 601)
    )
    (export := tmp_path / "many.jsonl").write_text("".join(lines), encoding="utf-8")
    gone = chance.sample(range(1, 601), 500)
    with Chat() as chat:
        chat.import_files([export])
        for fact in gone[:20]:
            chat.split(fact, 3)
            chat.join(fact)
        chat.forget(*gone)
    disk = on_disk(home)
    assert {n for n in range(1, 601) if f"ret{n}x".encode() in disk} == set(range(1, 601)) - set(gone)


def test_no_hash_of_a_forgotten_word_is_left_however_large_the_memory(home, monkeypatch):
    """Without the rebuild, about one in 200 of these stays where SQLite moved it from."""
    monkeypatch.setattr("chatbot.memory.texts.ALWAYS_REBUILT_BYTES", 0)
    with Chat() as chat:
        told = [chat.store(" ".join(f"secret{n}x{word}" for word in range(20))) for n in range(200)]
        chat.forget(*random.Random(0).sample(range(1, 201), 100))
        kept = {word for text in texts(chat) for word in text.split()}
    disk = (home / "memories" / "default.sqlite").read_bytes()
    four_bytes = {word for fact in told for word in fact.text.split() if term_of(word) >= 1 << 24}
    assert {word for word in four_bytes if term_of(word).to_bytes(4) in disk} == kept & four_bytes


def test_no_time_of_a_forgotten_fact_is_left_however_large_the_memory(home, monkeypatch):
    monkeypatch.setattr("chatbot.memory.texts.ALWAYS_REBUILT_BYTES", 0)
    chance = random.Random(0)
    times = [datetime(2020, 1, 1, tzinfo=UTC) + timedelta(hours=n) for n in chance.sample(range(9999), 600)]
    with Chat() as chat:
        for told in times:
            chat.store("Bo came by", told=told)
        chat.forget(*chance.sample(range(1, 601), 300))
        kept = {fact.told for fact in chat.facts()}
    disk = on_disk(home)
    assert {told for told in times if told.isoformat().lower().encode() in disk} == kept


STEPS = st.tuples(
    st.sampled_from(["store", "store", "split", "split", "join", "edit", "forget", "undo"]),
    st.integers(0, 99),
)


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=10, max_size=30))
def test_any_corrections_agree_with_a_plain_list_and_a_fresh_index(tmp_path_factory, monkeypatch, steps):
    monkeypatch.setattr(facts, "SPACING", 2)  # so that splits run out of room
    monkeypatch.setattr(changes, "MOST_CHANGES", 5)
    home = tmp_path_factory.mktemp("home")
    model, earlier = [], []
    with Chat(home=home) as chat:
        for turn, (action, pick) in enumerate(steps):
            at, before = pick % (len(model) or 1), list(model)
            fact = chat.facts()[at].id if model else None
            words = f"w{turn} {'she' if pick % 2 else 'Bo'} v{pick} u{turn}"
            if action == "undo" and earlier:
                chat.undo()
                model = earlier.pop()
            elif action == "forget" and model:
                chat.forget(fact)
                model, earlier = model[:at] + model[at + 1 :], []
            else:
                if action == "split" and model and " " in model[at]:
                    chat.split(fact, model[at].rindex(" "))
                    model[at : at + 1] = model[at].rsplit(" ", 1)
                elif action == "join" and model[at + 1 :]:
                    chat.join(fact)
                    model[at : at + 2] = [" ".join(model[at : at + 2])]
                elif action == "edit" and model:
                    model[at] = chat.edit(fact, words).text
                else:
                    model.append(chat.store(words).text)
                earlier = [*earlier, before][-5:]
            assert texts(chat) == model
    with closing(sqlite3.connect(home / "memories" / "default.sqlite")) as db:
        assert [text for (text,) in db.execute("SELECT text FROM facts ORDER BY id")] == model
        kept = db.execute("SELECT * FROM postings").fetchall()
        db.execute("DELETE FROM postings")
        WordIndex(db).add(0, NEWEST)
        assert kept == db.execute("SELECT * FROM postings").fetchall()


NAMES = ["Zanzibelle", "Quorvath", "Mirblesk"]
PLACES = ["scullery", "boathouse", "vestibule"]
ACTS = st.tuples(st.sampled_from(["ask", "edit", "split", "undo", "import", "restart"]), st.integers(0, 2))


@settings(max_examples=12)
@given(st.integers(0, 2), st.lists(ACTS, max_size=4), st.lists(ACTS, max_size=4))
def test_a_forgotten_fact_never_returns(tmp_path_factory, models, doomed, before, after):
    """The models are shared, so whatever they cache has seen the fact."""
    home, notes = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("notes") / "notes.txt"
    told = [f"{name} went to the {place}." for name, place in zip(NAMES, PLACES, strict=True)]
    notes.write_text("\n".join(told))
    name, place = NAMES[doomed], PLACES[doomed]

    def play(acts):
        for act, which in acts:
            with suppress(ChatbotError):  # nothing to undo, no such fact
                {
                    "ask": partial(chat.ask, f"Who went to the {PLACES[which - 1]}?"),
                    "edit": partial(chat.edit, which + 1, told[which].replace("went", "ran")),
                    "split": partial(chat.split, which + 1, "to"),
                    "undo": chat.undo,
                    "import": partial(chat.import_files, notes),
                    "restart": partial(chat.switch, "default"),
                }[act]()

    with Chat(home=home, **models) as chat:
        chat.import_files(notes)
        chat.forget(chat.store("so that undo stops here").id)
        chat.remember_input(f"Where is {name}?")
        assert place in repr(chat.ask(f"Where is {name}?"))
        play(before)
        chat.forget(*(fact.id for word in (name, place) for fact in chat.facts(word)))
        play(after)
        chat.ask(f"Who went to the {place}?")
        assert name not in repr([chat.facts(), chat.transcript(), chat.input_history()])
        assert name.lower().encode() not in on_disk(home)
