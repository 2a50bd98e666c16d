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
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if self.server.resumes else 0
        self.server.starts.append(start)
        self.send_response(416 if start >= len(BODY) else 206 if start else 200)
        self.send_header("Content-Range", f"bytes */{len(BODY)}")
        self.send_header("Content-Length", str(len(BODY[start:])))
        self.end_headers()
        self.wfile.write(BODY[start : self.server.breaks_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """Stands in for every known source, on this machine."""
    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.starts, local.breaks_at, local.resumes = [], None, True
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
