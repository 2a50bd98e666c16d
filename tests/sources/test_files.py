import csv
import gzip
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Chat, ChatbotError
from chatbot.text.cleaning import one_line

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
        "The outboard was serviced by Hendry (https://example.org/h) last spring.",
        "The oars are in the loft.",
        "The spare_oar_pin is lost.",
        "Part: Bailer; Shelf: top",
        "Who has the anchor?",
    ]
    assert (imported.added, chat.fact(1).origin) == (6, str(path.resolve()))
    assert (chat.fact(3).context, chat.fact(3).line) == (("Boat",), 9)


def test_a_question_is_stored_with_the_sentence_that_answers_it(chat, tmp_path):
    sentences = ["The boiler is old.", "Where is the stopcock? It is under the sink.", "Who has the key?"]
    chat.import_files(write(tmp_path / "house.txt", " ".join(sentences)))
    assert texts(chat) == sentences


def test_a_folder_is_read_in_natural_order(chat, tmp_path):
    for name in ("day 10.txt", "day 2.MD", ".hidden.txt", "photo.png"):
        write(tmp_path / "notes" / name, f"\ufeffThe count is {len(name)}.\r\n")
    steps = []
    imported = chat.import_files([tmp_path / "notes"], lambda *step: steps.append(step))
    assert texts(chat) == ["The count is 8.", "The count is 10."]
    assert (imported.files, len(imported.other_files)) == (2, 1)
    assert steps == sorted(steps) and steps[-1][0] == steps[-1][1]


def test_importing_again_adds_only_what_is_new(chat, tmp_path):
    path = write(tmp_path / "diary.txt", DIARY)
    assert chat.import_files([path]).added == 3
    again = chat.import_files([path, path])
    assert (again.added, again.known) == (0, 3)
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
    assert chat.import_files([write(path, path.read_text() + "\n")]).added == 0
    chat.remove_source(path)
    assert chat.import_files([path]).added == 4


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("zeros.txt", b"cafe\0\0\0", "save it as UTF-8"),
        ("cut.jsonl", b'{"text": "a"}\n{"text": "b', "line 2"),
        ("date.jsonl", b'{"text": "a", "told": 5}', "line 1: 5 is not a date"),
        ("array.jsonl", b'[\n{"text": "a"}\n]', "line 1: expected one JSON object"),
        ("cell.txt", b'2020-01-02T10:00:00Z\t"two\nlines"', "line 1: a quoted fact"),
        ("page.rtf", b"{\\rtf1 hi}", "plain text"),
        ("missing.txt", None, "does not exist"),
    ],
)
def test_one_bad_file_is_named_and_gives_no_fact(chat, tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    good = write(tmp_path / "good.txt", DIARY)
    with pytest.raises(ChatbotError, match=f"{name}.*{cause}"):
        chat.import_files(tmp_path / name)
    imported = chat.import_files([tmp_path / name, good])
    assert (chat.count(), [name in problem for problem in imported.failed]) == (3, [True])
    assert [source.path for source in chat.sources()] == [str(good.resolve())]


WORDS = (st.text() | st.text("'\"=-#a ")).filter(lambda text: one_line(text).strip())
FACTS = st.lists(st.tuples(WORDS, st.integers(1, 3), st.lists(WORDS, max_size=2)), min_size=1)


@given(FACTS, st.sampled_from(["out.txt", "out.jsonl"]))
def test_export_then_import_is_the_identity(tmp_path, dated, name):
    lines = (
        json.dumps({"text": text, "told": f"2020-01-0{day}T10:00:00+05:30", "context": context})
        for text, day, context in dated
    )
    with Chat(None) as first, Chat(None) as second:
        first.import_files([write(tmp_path / "in.jsonl", "\n".join(lines))])
        assert first.export(tmp_path / name, overwrite=True) == len(dated)
        second.import_files([tmp_path / name])
        exported, imported = (
            [(f.text, f.told.isoformat(), f.context) for f in each.facts()] for each in (first, second)
        )
        assert imported == exported
        assert first.import_files([tmp_path / name]).added == 0


@pytest.mark.parametrize("line", ["3", '"3"', "3.0"])
def test_a_line_number_is_read_however_it_was_saved(chat, tmp_path, line):
    chat.import_files(
        write(tmp_path / "a.jsonl", f'{{"text": "Bo left.", "origin": "a.md", "line": {line}}}')
    )
    assert chat.fact(1).line == 3


def test_an_export_copied_from_a_terminal_keeps_its_dates(chat, tmp_path):
    chat.import_files(
        write(tmp_path / "a.txt", "\x1b[32m2020-01-02T10:00:00Z\tBo left.\x1b[0m\n#4 is mine\n")
    )
    assert (texts(chat), chat.fact(1).told.year) == (["Bo left.", "#4 is mine"], 2020)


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
    assert notes.read_text() == f"{chat.fact(1).told.isoformat()}\t'=1+1\n"


def test_no_exported_cell_is_a_formula(chat, tmp_path):
    told = ["=1+1", "+44 20", "-5 outside", "@Bo", '"=1+1"', "'=kept", "'tis plain", "a = b"]
    for text in told:
        chat.store(text)
    chat.export(path := tmp_path / "all.tsv")
    cells = [cell for _, cell in csv.reader(path.read_text().splitlines(), delimiter="\t")]
    assert cells == [*(f"'{text}" for text in told[:6]), *told[6:]]
    chat.switch(None)
    chat.import_files(path)
    assert texts(chat) == told


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_an_export_that_a_spreadsheet_saved_reads_the_same(chat, tmp_path, delimiter, quoting):
    rows = [("2020-01-02T10:00:00+01:00", text) for text in ('The "rope" is red.', "Rent; 1,200", "Bo left.")]
    with (path := tmp_path / "saved.txt").open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(rows)
    chat.import_files(path)
    assert [(fact.told.isoformat(), fact.text) for fact in chat.facts()] == rows


@pytest.mark.parametrize("row", ["{}\t", "{};", '"{}",""', ",", "\t"])
def test_a_row_that_was_cleared_in_a_spreadsheet_is_no_fact(chat, tmp_path, row):
    told = "2020-01-02T10:00:00+01:00"
    chat.import_files(write(tmp_path / "saved.txt", f"{told}\tBo left.\n{row.format(told)}\n"))
    assert texts(chat) == ["Bo left."]


@pytest.mark.parametrize("name", ["all.csv", "all.xlsx", "all.txt.gz", "home/memories/default.sqlite"])
def test_export_refuses_a_name_that_would_mislead_or_destroy(chat, tmp_path, name):
    chat.store("kept")
    with pytest.raises(ChatbotError, match="end its name|another folder"):
        chat.export(tmp_path / name, overwrite=True)
    with Chat() as again:
        assert texts(again) == ["kept"]


def test_an_export_replaces_its_own_backup_even_after_forgetting_but_not_another_memory_s(chat, tmp_path):
    chat.store("The sofa is red."), chat.store("The pin is 4821.")
    chat.export(backup := tmp_path / "backup.txt")
    chat.forget(2)
    assert chat.export(backup) == 1
    chat.switch("work")
    chat.store("The desk is oak.")
    with pytest.raises(ChatbotError, match="this memory lacks"):
        chat.export(backup)
    assert backup.read_text().endswith("The sofa is red.\n")


@pytest.mark.parametrize("unnamed", [True, False])
def test_a_killed_export_leaves_no_hidden_copy_and_the_next_one_leaves_none_at_all(chat, tmp_path, unnamed):
    chat.store("The sofa is red.")
    (folder := tmp_path / "out").mkdir()
    script = (
        f"import os, sys, chatbot\nif not {unnamed}: vars(os).pop('O_TMPFILE', None)\n"
        "os.fsync = lambda _: os._exit(9)\nchatbot.Chat().export(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, folder / "all.txt"]).returncode == 9
    left = [path.name.split("-")[0] for path in folder.iterdir()]
    assert left == ([] if unnamed and sys.platform == "linux" else ["all.txt.unfinished"])
    write(folder / ".all.txt.k2x_9abc", "2020-01-02T10:00:00+01:00\tLeft by the first release.\n")
    chat.export(folder / "all.txt")
    assert [path.name for path in folder.iterdir()] == ["all.txt"]


def test_an_export_does_not_overrule_a_later_edit(chat, tmp_path):
    chat.store("The key is in the shed.")
    for name, place in (("first.txt", "loft"), ("second.jsonl", "hall")):
        chat.export(tmp_path / name)
        chat.edit(1, f"The key is in the {place}.")
    assert chat.import_files([tmp_path / "first.txt", tmp_path / "second.jsonl"]).added == 0


@pytest.mark.parametrize("delimiter", "\t,;")
def test_context_and_source_survive_a_spreadsheet(chat, tmp_path, delimiter):
    told = "2020-01-02T10:00:00+01:00"
    rows = [
        (told, "Serves 4, or 5", "file: /notes/dal.md:7", "context: Dal; red"),
        (told, "Bo left.", "", ""),
    ]
    with (path := tmp_path / "saved.txt").open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    chat.import_files(path)
    assert [(fact.text, fact.origin, fact.line, fact.context) for fact in chat.facts()] == [
        ("Serves 4, or 5", "/notes/dal.md", 7, ("Dal; red",)),
        ("Bo left.", str(path.resolve()), None, ()),
    ]


def test_an_empty_memory_does_not_replace_a_backup(chat, tmp_path):
    chat.store("kept")
    chat.export(backup := tmp_path / "backup.txt")
    chat.switch("new")
    with pytest.raises(ChatbotError, match="memory is empty"):
        chat.export(backup)
    assert backup.read_text().endswith("kept\n")


def test_a_gzipped_file_is_read_as_what_it_holds_up_to_the_limit(chat, tmp_path, monkeypatch):
    (notes := tmp_path / "notes.md.GZ").write_bytes(gzip.compress(b"The **oars** are in the loft."))
    chat.import_files(notes)
    assert texts(chat) == ["The oars are in the loft."]
    monkeypatch.setattr("chatbot.text.files.MOST_FILE_CHARACTERS", 1000)
    (export := tmp_path / "all.jsonl.gz").write_bytes(gzip.compress(b'{"text": "a"}\n' * 100))
    with pytest.raises(ChatbotError, match="limit of 1,000"):
        chat.import_files(export)


def test_a_tilde_that_names_no_user_is_part_of_the_name(chat, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chat.store("kept")
    chat.export("~$draft.txt")
    assert chat.import_files("~$draft.txt").known == 1


PIECES = [
    *(each.encode() for each in "\n\t\r\0\"'#-|`*{}[] é?"),
    b"Bo left.",
    b"\xff",
    b'{"text": "a", "told": ',
]
DATES = [b"2020-01-02T10:00:00+01:00", b"0001-01-01T00:00:00+23:59", b"2020-19-02 10:00:00Z"]


@given(
    st.lists(st.sampled_from(PIECES + DATES)).map(b"".join) | st.binary(),
    st.sampled_from(["txt", "md", "jsonl", "gz"]),
)
def test_any_bytes_give_facts_or_an_error_that_names_the_file(tmp_path, models, content, suffix):
    (path := tmp_path / f"any.{suffix}").write_bytes(content)
    with Chat(None, **models) as chat:
        try:
            assert chat.import_files(path).added == chat.count()
        except ChatbotError as error:
            assert str(path) in str(error) and chat.count() == 0
