import hashlib
import io
import tarfile
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from chatbot.errors import ChatbotError
from chatbot.papers import babi

STORIES = "".join(
    f"1 {person} ran to the {room}.\n2 Where is {person}? \t{room}\t1\n"
    for person in ("Ann", "Bob")
    for room in ("shed", "yard", "hall")
)
TRAIN = ("paper", "memn2n", "--task", 1, "--no-linear-start", "--epochs", 12)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Stands in for the archive's host, on this machine."""
    with tarfile.open(tmp_path / "babi.tar.gz", "w:gz") as archive:
        for name in ("en/qa1_one_train.txt", "en/qa1_one_test.txt", "hn/qa1_one_test.txt"):
            member = tarfile.TarInfo(f"tasks_1-20_v1-2/{name}")
            member.size = len(STORIES) * 20
            archive.addfile(member, io.BytesIO(STORIES.encode() * 20))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as local:
        digest = hashlib.sha256((tmp_path / "babi.tar.gz").read_bytes()).hexdigest()
        address = f"http://127.0.0.1:{local.server_port}/babi.tar.gz"
        monkeypatch.setattr(babi, "ARCHIVE", replace(babi.ARCHIVE, address=address, sha256=digest))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=local.serve_forever, args=(0.01,), daemon=True).start()
        yield tmp_path / "babi.tar.gz"
        local.shutdown()


def test_the_archive_is_downloaded_once_and_learned(server, home, run):
    cell = run(*TRAIN)[-1]
    assert (cell["column"], cell["accuracy"], cell["published"]) == ("task 1", 100, 100)
    kept = sorted(path.relative_to(home / "papers").as_posix() for path in home.rglob("*.*"))
    assert kept == ["babi/en/qa1_one_test.txt", "babi/en/qa1_one_train.txt"]
    server.unlink()
    assert run(*TRAIN, "--runs", 2)[-1]["runs"] == [100, 100]


def test_an_archive_with_another_hash_is_discarded(server, home):
    server.write_bytes(server.read_bytes() + b"\0")
    with pytest.raises(ChatbotError, match="did not match its checksum"):
        babi.fetch(home)
    assert list(home.iterdir()) == []


def test_a_data_folder_is_read_as_published(tmp_path):
    path = tmp_path / "babi" / "tasks_1-20_v1-2" / "en" / "qa8_lists_test.txt"
    path.parent.mkdir(parents=True)
    path.write_bytes(
        b"1 Al got tea.\r\n2 Al got jam.\r\n3 What has Al? \ttea,jam\t1 2\r\n"
        b"1 Al sat.\r\n2 How many?\tnone\t1\r\n"
    )
    assert {babi.find(folder, "1k", 8, "test") for folder in path.parents[:4]} == {path}
    read = [(len(each.facts), each.question, each.answer) for each in babi.read(path)]
    assert read == [(2, ("what", "has", "al"), "tea, jam"), (1, ("how", "many"), "none")]
    with pytest.raises(ChatbotError, match=r"holds no en-10k/qa8_\*_test.txt"):
        babi.find(tmp_path, "10k", 8, "test")
