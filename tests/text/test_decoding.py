"""Every reader takes a file as Notepad, PowerShell and Excel save it, or says why not."""

import gzip
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Chat, ChatbotError
from chatbot.knowledge.library import Library
from chatbot.knowledge.pack import Pack
from chatbot.scenarios import read_scenario
from chatbot.text.decoding import BLOCK_BYTES
from chatbot.text.files import decode_file, read_text

FACT = "Zoë’s café charges £3."
SAVED = {
    "UTF-8": lambda text: text.encode(),
    "UTF-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "UTF-16, big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Windows-1252": lambda text: text.encode("cp1252"),
}


def imported(path, models):
    with Chat(None, **models) as chat:
        chat.import_files(path)
        return chat.facts()[-1].text


def replayed(path, _):
    return read_scenario(path).steps[0].message


def packed(path, _):
    library = Library(path.parent / "home")
    library.add(path, "read")
    if tables := library.tables():
        return tables[0].columns[1].cell(0)
    return next(Pack(library.folder / "read.pack").triples())[2]


READERS = [
    ("notes.txt", "{}\r\n", imported),
    ("notes.md", "# Prices\r\n\r\n- {}\r\n", imported),
    ("export.txt", "2020-01-02T10:00:00+01:00\t{}\r\n", imported),
    ("export.jsonl", '{{"text": "{}"}}\r\n', imported),
    ("story.txt", "> {}\r\n", replayed),
    ("qa1_story.txt", "1 {}\r\n", replayed),
    ("table.csv", "Name;Notes\r\nBo;{}\r\n", packed),
    ("facts.tsv", "Bo\tsays\t{}\r\n", packed),
    ("facts.nt", '<http://x.org/Bo> <http://x.org/says> "{}" .\r\n', packed),
]
every_reader = pytest.mark.parametrize(("name", "form", "read"), READERS, ids=[each[0] for each in READERS])


@every_reader
@pytest.mark.parametrize("encoding", SAVED)
def test_every_reader_gives_the_same_words(tmp_path, models, name, form, read, encoding):
    (path := tmp_path / name).write_bytes(SAVED[encoding](form.format(FACT)))
    assert read(path, models) == FACT


@every_reader
@pytest.mark.parametrize(
    "saved",
    [
        lambda form: form.format("田中さんは東京に住んでいます。").encode("shift_jis"),
        lambda form: form.format(FACT).encode() + form.format(FACT).encode("cp1252"),
        lambda form: form.format(FACT).encode() + form.format(FACT).encode("utf-16"),
        lambda form: form.format(FACT).encode("utf-16")[:-1],
    ],
    ids=["Japanese", "mixed", "appended by PowerShell", "cut short"],
)
def test_every_reader_refuses_what_it_would_garble(tmp_path, models, name, form, read, saved):
    (path := tmp_path / name).write_bytes(saved(form))
    with pytest.raises(ChatbotError, match=f"{name}.*save it as UTF-8"):
        read(path, models)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")) | st.text("€£5;½\né😀"))
def test_unicode_is_never_taken_for_anything_else(tmp_path, text):
    for encoding in ("UTF-8", "UTF-8 with a mark", "UTF-16", "UTF-16, big-endian"):
        (path := tmp_path / "any.txt.gz").write_bytes(gzip.compress(SAVED[encoding](text)))
        assert read_text(path) == text


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252"])
@pytest.mark.parametrize("before", [0, BLOCK_BYTES - 3, 3 * BLOCK_BYTES])
def test_the_first_accent_may_lie_anywhere(tmp_path, encoding, before):
    text = "a" * before + FACT + "\n"
    (path := tmp_path / "long.txt").write_text(text, encoding)
    assert decode_file(path) == (text, encoding)


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "utf-32", "utf-16-le"])
def test_a_named_encoding_overrides_the_guess(tmp_path, encoding):
    (path := tmp_path / "note.txt").write_text("Иван живёт в Москве.", encoding)
    assert decode_file(path, encoding) == ("Иван живёт в Москве.", encoding)


@pytest.mark.parametrize(
    ("encoding", "cause"), [("klingon", "not a known"), ("hex", "not a known"), ("ascii", "not ascii text")]
)
def test_a_wrong_encoding_is_named(tmp_path, encoding, cause):
    (path := tmp_path / "note.txt").write_text(FACT, "utf-8")
    with pytest.raises(ChatbotError, match=cause):
        read_text(path, encoding)


def test_standard_input():
    command = [sys.executable, "-m", "chatbot", "keep", "-"]
    run = subprocess.run(command, input=SAVED["UTF-16"](FACT), capture_output=True)
    assert run.stdout.decode().strip() == f"Stored #1  {FACT}"
