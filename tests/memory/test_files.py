import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Chat, ChatbotError
from chatbot.text import one_line

DIARY = "Mary went to the kitchen.\nMary went to the garden.\nMary went to the kitchen.\n"
MARKDOWN = """\
---
place: Tarbert
---
# Boat

The **outboard** was serviced by
[Hendry](https://example.org/h) last spring.

-\xa0The oars are in the `loft`.
  - The spare_oar_pin is lost.

| Part | Shelf |
|---|---|
| Bailer | top |

Who has the anchor?
"""


def texts(chat):
    return [fact.text for fact in chat.facts()]


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def test_markdown_loses_its_markup_and_no_words(chat, tmp_path):
    imported = chat.import_files([path := write(tmp_path / "boat.md", MARKDOWN)])
    assert texts(chat) == [
        "place: Tarbert",
        "Boat",
        "The outboard was serviced by Hendry (https://example.org/h) last spring.",
        "The oars are in the loft.",
        "The spare_oar_pin is lost.",
        "Part: Bailer, Shelf: top",
    ]
    assert (imported.added, imported.questions, chat.fact(1).origin) == (6, 1, str(path.resolve()))


def test_a_folder_is_read_in_natural_order(chat, tmp_path):
    for name in ("day 10.txt", "day 2.MD", ".hidden.txt", "photo.png"):
        write(tmp_path / "notes" / name, f"\ufeffThe count is {len(name)}.\r\n")
    steps = []
    imported = chat.import_files([tmp_path / "notes"], lambda *step: steps.append(step))
    assert texts(chat) == ["The count is 8.", "The count is 10."]
    assert (imported.files, imported.other_files) == (2, 1)
    assert steps == sorted(steps) and steps[-1][0] == steps[-1][1]


def test_importing_again_adds_only_what_is_new(chat, tmp_path):
    path = write(tmp_path / "diary.txt", DIARY)
    assert chat.import_files([path]).added == 3
    again = chat.import_files([path, write(tmp_path / "copy.txt", DIARY)])
    assert (again.added, again.known) == (0, 6)
    write(path, DIARY + "Mary went to the garden.\n")
    assert chat.import_files([path]).added == 1
    assert chat.undo().action == "import"
    assert chat.import_files([path]).added == 1
    assert texts(chat) == path.read_text().splitlines()


def test_forgotten_and_edited_facts_do_not_come_back_with_their_file(chat, tmp_path):
    chat.import_files([path := write(tmp_path / "diary.txt", DIARY)])
    chat.forget(2)
    chat.edit(3, "Mary went to the cellar.")
    chat.import_files([write(path, DIARY + "John went to the shed.")])
    assert texts(chat) == ["Mary went to the kitchen.", "Mary went to the cellar.", "John went to the shed."]
    chat.forget(1, 3, 4)
    assert chat.import_files([path]).added == 4


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("latin.txt", "café".encode("latin-1"), "not UTF-8"),
        ("wide.txt", "cafe".encode("utf-16-le"), "not UTF-8"),
        ("cut.jsonl", b'{"text": "a"}\n{"text": "b', "line 2"),
        ("date.jsonl", b'{"text": "a", "told": 5}', "line 1: 5 is not a date"),
        ("page.rtf", b"{\\rtf1 hi}", "plain text"),
        ("table.csv", b"a,b,c", "knowledge add"),
        ("missing.txt", None, "does not exist"),
    ],
)
def test_one_bad_file_stops_the_whole_import(chat, tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    good = write(tmp_path / "good.txt", DIARY)
    with pytest.raises(ChatbotError, match=f"{name}.*{cause}"):
        chat.import_files([good, tmp_path / name])
    assert chat.count() == 0
    assert chat.import_files([good]).added == 3


FACTS = st.lists(
    st.tuples(st.text(min_size=1).filter(lambda text: one_line(text).strip()), st.integers(1, 3)), min_size=1
)


@given(FACTS, st.sampled_from(["out.txt", "out.jsonl"]))
def test_export_then_import_is_the_identity(tmp_path, dated, name):
    lines = (json.dumps({"text": text, "told": f"2020-01-0{day}T10:00:00+05:30"}) for text, day in dated)
    with Chat(None) as first, Chat(None) as second:
        first.import_files([write(tmp_path / "in.jsonl", "\n".join(lines))])
        assert first.export(tmp_path / name) == len(dated)
        second.import_files([tmp_path / name])
        exported, imported = (
            [(f.text, f.told.isoformat()) for f in each.facts()] for each in (first, second)
        )
        assert imported == exported
        assert first.import_files([tmp_path / name]).added == 0


def test_an_export_with_a_heading_keeps_its_dates(chat, tmp_path):
    chat.import_files([write(tmp_path / "old.txt", "# Backup\r\n2020-01-02 10:00:00+0100;Bo\xa0left.\r\n")])
    assert [(f.text, f.told.isoformat()) for f in chat.facts()] == [("Bo left.", "2020-01-02T10:00:00+01:00")]


@pytest.mark.parametrize("theirs", [DIARY, '{"id": 1, "text": "a data set"}\n'])
def test_export_replaces_an_export_but_not_other_files(chat, tmp_path, theirs):
    chat.store("=1+1")
    notes = write(tmp_path / "notes.txt", theirs)
    with pytest.raises(ChatbotError, match="not an export"):
        chat.export(notes)
    assert notes.read_text() == theirs
    assert chat.export(notes, overwrite=True) == chat.export(notes) == 1
    assert notes.read_text() == f"{chat.fact(1).told.isoformat()}\t=1+1\n"
