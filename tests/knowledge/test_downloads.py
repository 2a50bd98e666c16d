import gzip
import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from chatbot.cli.knowledge import knowledge
from chatbot.errors import ChatbotError
from chatbot.knowledge import downloads

BODY = gzip.compress(b"/a/[/r/IsA/,/c/en/zorb/,/c/en/beast/]\t/r/IsA\t/c/en/zorb\t/c/en/beast\t{}\n")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, body = self.server, self.server.body
        tag = f'"{len(body)}"'
        resumes = server.resumes and self.headers.get("If-Range", tag) == tag
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if resumes else 0
        start = start and start + server.slip
        server.starts.append(start)
        sent = body[start : server.range_ends_at if start else None]
        self.send_response(416 if start >= len(body) else 206 if start else 200)
        part = f"{start}-{start + len(sent) - 1}" if sent else "*"
        self.send_header("Content-Range", f"bytes {part}/{len(body)}")
        self.send_header("ETag", tag)
        if server.states_length:
            self.send_header("Content-Length", str(len(sent)))
        self.end_headers()
        self.wfile.write(sent[: server.breaks_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """Stands in for every known source, on this machine."""
    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.starts, local.breaks_at, local.resumes = [], None, True
        local.body, local.slip, local.range_ends_at, local.states_length = BODY, 0, None, True
        address = f"http://127.0.0.1:{local.server_port}/assertions.csv.gz"
        source = replace(
            downloads.KNOWN_SOURCES["conceptnet"], address=address, sha256=hashlib.sha256(BODY).hexdigest()
        )
        monkeypatch.setattr(downloads, "KNOWN_SOURCES", {"conceptnet": source})
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=local.serve_forever, args=(0.01,), daemon=True).start()
        yield local
        local.shutdown()


def add():
    return CliRunner().invoke(knowledge, ["add", "conceptnet"], catch_exceptions=False)


def test_size_and_licence_are_said_and_the_download_is_not_kept(server, library, home):
    assert "498 MB under CC BY-SA 4.0" in add().stderr
    assert [(pack.name, pack.facts) for pack in library.packs()[1:]] == [("conceptnet", 1)]
    assert not list((home / "downloads").iterdir())


@pytest.mark.parametrize(("resumes", "starts"), [(True, [0, 30]), (False, [0, 0])])
def test_a_broken_download_goes_on(server, library, resumes, starts):
    server.breaks_at, server.resumes = 30, resumes
    with pytest.raises(ChatbotError, match="run it again to resume"):
        add()
    assert len(library.packs()) == 1
    server.breaks_at = None
    add()
    assert (server.starts, library.packs()[1].facts) == (starts, 1)


def test_a_download_that_was_whole_is_not_fetched_again(server, library, home):
    (home / "downloads").mkdir(parents=True)
    (home / "downloads/assertions.csv.gz.part").write_bytes(BODY)
    add()
    assert (server.starts, library.packs()[1].facts) == ([len(BODY)], 1)


def test_a_download_with_the_wrong_hash_is_discarded(server, library, home):
    downloads.KNOWN_SOURCES["conceptnet"] = replace(downloads.KNOWN_SOURCES["conceptnet"], sha256="0" * 64)
    with pytest.raises(ChatbotError, match="checksum"):
        add()
    assert len(library.packs()) == 1
    assert not list((home / "downloads").iterdir())


@pytest.fixture
def interrupted(server):
    """A source with no checksum, of which 30 bytes have come."""
    downloads.KNOWN_SOURCES["conceptnet"] = replace(downloads.KNOWN_SOURCES["conceptnet"], sha256=None)
    server.breaks_at = 30
    with pytest.raises(ChatbotError, match="30 of"):
        add()
    server.breaks_at = None
    return server


def test_a_file_that_changed_meanwhile_is_fetched_from_its_start(interrupted, library):
    interrupted.body = gzip.compress(gzip.decompress(BODY) + gzip.decompress(BODY).replace(b"zorb", b"quux"))
    add()
    assert (interrupted.starts, library.packs()[1].facts) == ([0, 0], 2)


def test_a_reply_that_starts_elsewhere_is_not_appended(interrupted, library):
    interrupted.slip = 5
    add()
    assert (interrupted.starts, library.packs()[1].facts) == ([0, 35, 0], 1)


@pytest.mark.parametrize("states_length", [True, False])
def test_a_short_reply_is_not_taken_for_the_whole(interrupted, library, states_length):
    interrupted.range_ends_at, interrupted.states_length = 40, states_length
    with pytest.raises(ChatbotError, match="40 of"):
        add()
    interrupted.range_ends_at = None
    add()
    assert (interrupted.starts, library.packs()[1].facts) == ([0, 30, 40], 1)


def test_a_cut_file_of_unstated_length_is_not_used_again(interrupted, library, home):
    interrupted.resumes, interrupted.states_length, interrupted.breaks_at = False, False, 40
    with pytest.raises(ChatbotError, match="discarded"):
        add()
    assert not list((home / "downloads").iterdir())
    interrupted.breaks_at = None
    add()
    assert library.packs()[1].facts == 1
