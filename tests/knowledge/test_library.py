import json

import pytest

from chatbot.errors import ChatbotError
from chatbot.knowledge.library import Library

FACTS = "Zorbia\tcapital\tQuuxton\nBlahland\tcapital\tXanport\n"
QUESTION = "What is the capital of Zorbia?"


def test_an_empty_home_has_the_starter_pack_and_is_left_alone(library, home):
    assert [(pack.name, pack.on, pack.shipped) for pack in library.packs()] == [("starter", True, True)]
    assert not home.exists()


def test_a_running_network_follows_changes_made_elsewhere(network, home, write):
    other = Library(home)

    def answers():
        network.refresh()
        return [network.propose(each).answer for each in (QUESTION, "What is the capital of Peru?")]

    assert answers() == [None, "Lima"]
    other.add(write("My lands (2).tsv", FACTS))
    assert answers() == ["Quuxton", "Lima"]
    other.switch("my-lands-2", on=False)
    assert answers() == [None, "Lima"]
    other.switch(None, on=False)
    assert answers() == [None, None]
    other.switch(None, on=True)
    assert answers() == [None, "Lima"]
    other.add(write("new.tsv", FACTS.replace("Quuxton", "Newton")), "my-lands-2", replace=True)
    assert answers() == ["Newton", "Lima"]
    other.remove("My-Lands-2")
    assert answers() == [None, "Lima"]


def test_a_failed_or_unasked_replacement_keeps_the_old_pack(library, network, write):
    library.add(write("lands.tsv", FACTS))
    with pytest.raises(ChatbotError, match="already a pack called lands"):
        library.add(write("lands.csv", "Name,Age\nAna,3\n"))
    with pytest.raises(ChatbotError, match="save it as UTF-8"):
        library.add(write("bad.tsv", FACTS.encode() * 9000 + b"\x81"), "lands", replace=True)
    assert network.propose(QUESTION).answer == "Quuxton"
    assert [path.name for path in library.folder.iterdir()] == ["lands.pack"]


@pytest.mark.parametrize("name", ["../up", "a/b", "a\\b", ".hidden", "starter", "NUL", "x" * 61])
def test_a_name_cannot_be_a_path(library, write, name):
    with pytest.raises(ChatbotError, match="cannot be called"):
        library.add(write("a.tsv", FACTS), name)
    with pytest.raises(ChatbotError):
        library.remove(name)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-8], lambda data: data[:-9] + b"\xff" * 9, lambda data: data[5:]],
)
def test_a_damaged_pack_is_named_and_can_be_removed(library, network, write, damage):
    library.add(write("lands.tsv", FACTS))
    path = library.folder / "lands.pack"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ChatbotError, match="lands.pack is damaged"):
        network.propose(QUESTION)
    assert "damaged" in library.packs()[1].problem
    library.remove("lands")
    assert network.propose(QUESTION).answer is None


def test_a_home_that_cannot_be_written(write):
    with pytest.raises(ChatbotError, match="Cannot change the packs"):
        Library(write("a file", "")).add(write("a.tsv", FACTS))


def test_the_commands(command, write):
    added = command("knowledge", "add", write("lands.tsv", FACTS + "stray\n"))
    assert added.stdout.startswith("Added lands: 2 facts, read as triples.")
    assert "Skipped 1 row like line 3, which has fewer than 3 cells." in added.stderr
    assert command("knowledge", "off", "lands").returncode == 0
    listed = map(json.loads, command("knowledge", "list", "--json").stdout.splitlines())
    assert {pack["name"]: pack["on"] for pack in listed} == {"starter": True, "lands": False}
    assert command("knowledge", "remove", "lands").returncode == 0
    for arguments in (("remove", "lands"), ("add", "nosuchname"), ("add", "missing.csv")):
        failed = command("knowledge", *arguments)
        assert (failed.returncode, len(failed.stderr.splitlines())) == (2, 1)
