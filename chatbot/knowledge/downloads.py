"""Fetches the public sources that are known by name. Nothing else in the chatbot uses the network."""

import hashlib
import http.client
import re
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from chatbot.errors import ChatbotError
from chatbot.knowledge.library import Added, Library
from chatbot.results import Progress

_BLOCK = 1 << 18
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class KnownSource:
    title: str
    address: str
    megabytes: int
    licence: str
    form: str
    sha256: str | None = None


KNOWN_SOURCES = {
    "wordnet": KnownSource(
        "WordNet 3.0",
        "https://wordnetcode.princeton.edu/3.0/WNdb-3.0.tar.gz",
        11,
        "the WordNet 3.0 licence",
        "wordnet",
        "658b1ba191f5f98c2e9bae3e25c186013158f30ef779f191d2a44e5d25046dc8",
    ),
    "english-wordnet": KnownSource(
        "Open English WordNet 2024",
        "https://en-word.net/static/english-wordnet-2024.xml.gz",
        13,
        "CC BY 4.0",
        "wordnet",
    ),
    "conceptnet": KnownSource(
        "ConceptNet 5.7",
        "https://s3.amazonaws.com/conceptnet/downloads/2019/edges/conceptnet-assertions-5.7.0.csv.gz",
        498,
        "CC BY-SA 4.0",
        "conceptnet",
        "accd65fe94038584295574ddc26e1500c1919c8c4532bf771811cafd0948af7e",
    ),
    "reverb": KnownSource(
        "ReVerb ClueWeb extractions 1.1",
        "http://reverb.cs.washington.edu/reverb_clueweb_tuples-1.1.txt.gz",
        826,
        "ReVerb's terms, for academic use only",
        "reverb",
    ),
}


def add_known(library: Library, source: KnownSource, name: str, replace: bool, progress: Progress) -> Added:
    """Downloads a source and makes a pack of it. `progress` counts the download, then the reading."""
    file = download(source, library.folder.parent / "downloads", progress)
    try:
        added = library.add(file, name, source.form, replace, progress)
    except ChatbotError as error:
        if not source.sha256:
            # Nothing shows that the file is sound, and a bad one would fail again at every try.
            file.unlink()
            raise ChatbotError(f"{error}; the download was discarded") from error
        raise ChatbotError(
            f"{error}; the download is kept for another try, unless you delete {file}"
        ) from error
    file.unlink()
    return added


def download(source: KnownSource, folder: Path, progress: Progress) -> Path:
    """Goes on from where an earlier try stopped, and returns the checked file."""
    whole = folder / source.address.rpartition("/")[2]
    partial = whole.with_name(whole.name + ".part")
    try:
        if not whole.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _fetch(source, partial, progress)
            partial.replace(whole)
            _version_file(partial).unlink(missing_ok=True)
        if source.sha256:
            with whole.open("rb") as file:
                matches = hashlib.file_digest(file, "sha256").hexdigest() == source.sha256
            if not matches:
                whole.unlink()
                raise ChatbotError(f"{source.address} did not match its checksum and was discarded")
        return whole
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", None) or getattr(error, "strerror", None) or error
        raise ChatbotError(f"Cannot download {source.address}: {cause}; run it again to resume") from error


def _version_file(partial: Path) -> Path:
    """It holds the ETag or date of the file that `partial` is the start of."""
    return partial.with_suffix(".version")


def _version_of(response: http.client.HTTPResponse) -> str:
    tag = response.headers.get("ETag", "")
    # If-Range takes no weak tag.
    return tag if tag.startswith('"') else response.headers.get("Last-Modified", "")


def _fetch(source: KnownSource, partial: Path, progress: Progress) -> None:
    def start_again() -> None:
        partial.unlink()
        _fetch(source, partial, progress)

    version = _version_file(partial).read_text("latin-1") if _version_file(partial).exists() else ""
    # With neither a version nor a checksum, the rest of a changed file could not be told from the right one.
    done = partial.stat().st_size if partial.exists() and (version or source.sha256) else 0
    headers = {"Range": f"bytes={done}-"} | ({"If-Range": version} if version else {}) if done else {}
    try:
        request = urllib.request.Request(source.address, headers=headers)
        response = urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS)
    except urllib.error.HTTPError as error:
        if error.code != http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE or not done:
            raise
        if error.headers.get("Content-Range") != f"bytes */{done}":
            start_again()
        return
    with response:
        if response.status == http.HTTPStatus.PARTIAL_CONTENT:
            stated = _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", ""))
            changed = done and version and _version_of(response) not in ("", version)
            if not stated or int(stated[1]) != done or changed:
                if not done:
                    raise ConnectionError("the server sent another part than was asked for")
                start_again()
                return
            total = int(stated[2])
        else:
            done, total = 0, response.length or 0
            partial.write_bytes(b"")
            _version_file(partial).write_text(_version_of(response), "latin-1")
        with partial.open("ab") as file:
            while block := response.read1(_BLOCK):
                done += file.write(block)
                progress(done, total)
    if total and done != total:
        if done > total:
            partial.unlink()
        raise ConnectionError(f"the server sent {done:,} of {total:,} bytes")
