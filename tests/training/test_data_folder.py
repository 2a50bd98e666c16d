import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from random import Random

import pytest

from benchmarks.accuracy.cases import WRITERS
from benchmarks.accuracy.cases.drawing import Draw
from chatbot import ChatbotError
from chatbot.scenarios import read_scenario
from chatbot.training.data_files import lines_of, records_of, rows_of
from chatbot.training.published import DATA_SETS

make_data_folder = pytest.importorskip("chatbot.training.data_folder").make_data_folder


@pytest.fixture(autouse=True)
def served(published, tmp_path, monkeypatch):
    """The folder behind every set's addresses."""
    folder = shutil.copytree(published, tmp_path / "served")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        for name, each in DATA_SETS.items():
            local = [f"http://127.0.0.1:{server.server_port}/{a.rpartition('/')[2]}" for a in each.addresses]
            monkeypatch.setitem(DATA_SETS, name, replace(each, addresses=local))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder
        server.shutdown()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_no_two_sets_look_for_the_same_file():
    names = [a.rpartition("/")[2] for each in DATA_SETS.values() for a in each.addresses]
    names += [name for each in DATA_SETS.values() for name in each.by_hand]
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    ("path", "place", "row"),
    [
        ("ud-ewt/dev.tsv.gz", 1, "email/box-1|1|Did you see it = there?"),
        ("ud-ewt/dev.tsv.gz", 2, "email/box-1|2|Thanks."),
        ("sgd/turns.tsv.gz", 2, "1_0|USER|GOODBYE,THANK_YOU|Thanks, bye."),
        ("sq-wikidata-labels/test.tsv.gz", 6, "Norby|place of birth|Ada Marsh|who was born in Norby|R19"),
        ("kgconv-templates/templates.tsv.gz", 0, "P19|place of birth|where was {} born?|automatic"),
        ("kgconv-templates/templates.tsv.gz", -1, "P19|place of birth|{} was born where?|annotator"),
        ("fb15k237/triples.tsv.gz", 1, "Boris Quill|/people/person/place_of_birth|Eastwick"),
        ("conceptnet/train100k.txt.gz", 0, "IsA|lamp|tool|1"),
    ],
)
def test_tables_get_their_columns(data, path, place, row):
    assert rows_of(data / path)[place] == row.split("|")


def test_records_and_texts_get_their_forms(data):
    asked = {"sentence": "Ada rang a bell .", "question": "Who rang a bell?", "answers": ["Ada"]}
    assert records_of(data / "qasrl/qasrl-v2_1_orig_dev.jsonl.gz") == [asked]
    (table,) = records_of(data / "wikitablequestions/test.jsonl.gz")
    assert table["rows"][:2] == [["Name", "Home town", "Points"], ['Ada "Ace"', "Norby", "1,200"]]
    assert table["qas"][1]["answers"] == ["Norby", "Kel so"]
    assert lines_of(data / "gutenberg/war-and-peace.txt.gz") == ["It rained all", "night. The road flooded."]
    assert (data / "persona/persona_sentences.txt").read_text() == "I am a nurse.\nI keep bees.\n"
    assert sorted(path.name for path in (data / "babi").iterdir()) == ["en", "en-10k"]


def test_what_is_reported_on_is_not_trained_on(data):
    def column(path, key):
        return {each[key] for each in records_of(data / path)}

    assert column("squad/test.jsonl.gz", "title") == {"Warsaw"}
    assert (
        column("squad/train-v1.1.jsonl.gz", "title")
        == column("squad/train-v2.0.jsonl.gz", "title")
        == {"Oxygen"}
    )
    test, train = (column(f"squadshifts/{name}.jsonl.gz", "context") for name in ("test", "train-reddit"))
    assert (len(test), len(train), test & train) == (2, 4, set())


def test_locomo_becomes_a_log_and_a_scenario(data):
    assert (data / "locomo/logs/26.txt").read_text() == "[2023-05-08 13:56] Ada: I bought a kayak.\n"
    steps = read_scenario(data / "locomo/26.txt").steps
    assert [(step.expected, step.tag) for step in steps] == [("2023", "when"), ("?", "unknown")]
    assert f"{steps[0].before[0]:%d %B}" == "09 May"


@pytest.mark.parametrize("name", WRITERS)
def test_a_seed_draws_the_same_cases_from_the_folder(data, tmp_path, name):
    for out in (first := tmp_path / "first", second := tmp_path / "second"):
        out.mkdir()
        WRITERS[name](Draw(data, out, Random(1), questions=10, each=2, words=50))
    assert contents(first) and contents(first) == contents(second)
    assert all(read_scenario(path).steps[-1].expected for path in first.glob("*.txt"))


def test_downloads_give_the_same_folder_and_leave_nothing_behind(data, tmp_path):
    make_data_folder(tmp_path / "made", names=["squad", "pararel"])
    assert sorted(path.name for path in (tmp_path / "made").iterdir()) == ["pararel", "squad"]
    assert contents(tmp_path / "made/squad") == contents(data / "squad")


def test_each_failure_is_named_and_a_second_run_finishes_the_rest(published, served, tmp_path):
    (served / "dev-v2.0.json").write_text("<html>Moved</html>")
    (served / "locomo10.json").unlink()
    names, folder = ["squad", "locomo", "metaqa", "babi", "qamr"], tmp_path / "made"
    causes = "squad: not in the published form.*locomo: Cannot download.*metaqa: get kb.txt.*babi: .*checksum"
    with pytest.raises(ChatbotError, match=causes):
        make_data_folder(folder, names=names)
    assert [name for name in names if (folder / name).exists()] == ["qamr"]
    make_data_folder(folder, published, names)
    assert sorted(path.name for path in folder.iterdir()) == sorted(names)


def test_the_command_makes_the_named_sets(command, published, tmp_path):
    pytest.importorskip("torch")
    run = command("train", "data", tmp_path / "made", "metaqa", "--from", published)
    assert (run.returncode, run.stderr) == (0, "")
    assert lines_of(tmp_path / "made/metaqa/kb.txt.gz")[0] == "Low Tide|directed_by|Ada Marsh"
    run = command("train", "data", tmp_path / "made", "metaqua")
    assert (run.returncode, run.stderr.count("\n")) == (2, 1) and "no set metaqua" in run.stderr
