import os
import random
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from chatbot import Chat, ChatbotError
from chatbot.memory import database, migrations

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions or limits")


@pytest.fixture
def file(home):
    """A memory as the first release wrote it."""
    (home / "memories").mkdir(parents=True)
    return Path(
        shutil.copy(Path(__file__).with_name("version1.sqlite"), home / "memories" / "default.sqlite")
    )


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_the_oldest_file_opens(file):
    with Chat() as chat:
        assert [fact.text for fact in chat.facts("oars")] == ["The oars are in the loft."]
        assert chat.input_history() == ["/facts"]
        assert chat.store("The boat leaks.").id == 3


def test_a_migration_that_fails_leaves_the_earlier_version(file, monkeypatch):
    before = file.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, ("DELETE FROM entries", "nonsense")))
        with pytest.raises(ChatbotError):
            Chat()
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.write_bytes(b"my only notes\n" * 99), "damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:9000]), "damaged"),
        (lambda file: file.write_bytes(file.read_bytes().replace(b"loft", b"\xff\xfe\xff\xfe")), "damaged"),
        (lambda file: run_sql(file, "UPDATE entries SET told = 'x'"), "damaged"),
        (lambda file: run_sql(file, "PRAGMA user_version = 99"), "newer chatbot"),
        (lambda file: run_sql(file, "PRAGMA application_id = 7"), "another program"),
    ],
)
def test_an_unusable_file_is_named_and_left_alone(file, spoil, cause):
    spoil(file)
    before = file.read_bytes()
    with pytest.raises(ChatbotError, match=f"default.sqlite.*{cause}"), Chat() as chat:
        chat.facts()
    assert file.read_bytes() == before


def test_a_home_that_cannot_be_made(home):
    home.write_text("a file")
    with pytest.raises(ChatbotError, match="set CHATBOT_HOME"):
        Chat()


@posix_only
def test_only_the_owner_may_read(home):
    with Chat() as chat:
        chat.store("private")
        assert {path.stat().st_mode & 0o077 for path in [home, *home.rglob("*")]} == {0}


def run_with_little_room(*arguments):
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000))\n"
        "from chatbot.cli import main; main()"
    )
    return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)


@posix_only
def test_a_full_disk_leaves_no_half_of_a_scenario(tmp_path):
    with Chat() as chat:
        chat.store("word " * 19_000)
    run = run_with_little_room("transcript", "--save", tmp_path / "story.txt")
    assert (run.returncode, "cannot write" in run.stderr, (tmp_path / "story.txt").exists()) == (
        2,
        True,
        False,
    )


@posix_only
@pytest.mark.skipif(os.name == "posix" and os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_memory_is_named_and_left_alone(file, command):
    before = file.read_bytes()
    file.chmod(0o400)
    file.parent.chmod(0o500)
    run = command("keep", "The boat leaks.")
    file.parent.chmod(0o700)
    assert (run.returncode, run.stderr.count("\n"), file.read_bytes()) == (2, 1, before)
    assert "check its permissions" in run.stderr


@posix_only
def test_a_full_disk_loses_nothing(file):
    run = run_with_little_room("keep", "word " * 19_000)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert "full" in run.stderr
    with Chat() as chat:
        assert chat.count() == 2


def test_eight_writers_on_a_new_memory_lose_nothing():
    def write(writer):
        with Chat() as chat:
            return [chat.store(f"writer {writer} fact {n}") for n in range(15)]

    with ThreadPoolExecutor(8) as pool:
        stored = [fact for each in pool.map(write, range(8)) for fact in each]
    with Chat() as chat:
        assert chat.facts() == sorted(stored, key=lambda fact: fact.id)


def test_an_open_chat_sees_what_another_stored():
    with Chat() as one, Chat() as other:
        one.store("mine")
        assert not one.changed_elsewhere()
        fact = other.store("theirs")
        assert (one.changed_elsewhere(), one.changed_elsewhere()) == (True, False)
        assert one.facts("theirs") == [fact]


def test_a_wipe_that_a_reader_holds_up_is_reported_and_finished_later(file, monkeypatch):
    monkeypatch.setattr(database, "_WIPE_PATIENCE_S", 0)
    with Chat() as chat, closing(sqlite3.connect(file, isolation_level=None)) as reader:
        fact = chat.store("xylophone")
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM state").fetchall()
        with pytest.raises(ChatbotError, match="another program uses"):
            chat.forget(fact.id)
        assert chat.store("Other work goes on.").id == fact.id + 1
        reader.execute("COMMIT")
        Chat().close()
        assert not any(b"xylophone" in path.read_bytes() for path in file.parent.iterdir())


def test_the_log_does_not_grow_without_end(file, monkeypatch):
    monkeypatch.setattr(database, "_LONGEST_LOG_BYTES", 200_000)
    with Chat() as chat:
        for _ in range(10):
            chat.store("word " * 19_000)
        assert file.with_suffix(".sqlite-wal").stat().st_size <= 200_000 < file.stat().st_size


def test_damage_anywhere_gives_facts_or_one_line(file):
    with Chat() as chat:
        for number in range(40):
            chat.store(f"Person {number} went to the room with that number.")
    whole, chance, refused = file.read_bytes(), random.Random(0), 0
    for trial in range(60):
        spoilt = bytearray(whole)
        for _ in range(20):
            spoilt[chance.randrange(len(whole))] = chance.randrange(256)
        file.with_stem(f"spoilt{trial}").write_bytes(spoilt)
        try:
            with Chat(f"spoilt{trial}") as chat:
                assert all(isinstance(fact.text, str) for fact in chat.facts())
                chat.transcript()
                chat.undo()
        except ChatbotError:
            refused += 1
    assert refused


def test_a_fact_whose_words_are_lost_is_not_exported_as_none(file, tmp_path):
    with Chat() as chat:
        chat.store("kept")
        with closing(sqlite3.connect(file, isolation_level=None)) as db:
            db.execute("DELETE FROM texts")
        with pytest.raises(ChatbotError, match="damaged"):
            chat.export(tmp_path / "all.txt")
