"""Fetches the public sources that are known by name. Nothing else in the chatbot uses the network."""

import hashlib
import http.client
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from chatbot.errors import ChatbotError
from chatbot.knowledge.library import Added, Library, Progress

_BLOCK = 1 << 18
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
    """Downloads a source and makes a pack of it."""
    file = download(source, library.folder.parent / "downloads", progress)
    try:
        added = library.add(file, name, source.form, replace, progress)
    except ChatbotError as error:
        raise ChatbotError(
            f"{error}; the download is kept for another try, unless you delete {file}"
        ) from error
    file.unlink()
    return added


def download(source: KnownSource, folder: Path, progress: Progress) -> Path:
    """Goes on from where an earlier try stopped, and returns the checked file."""
    whole = folder / source.address.rpartition("/")[2]
    partial = whole.with_name(whole.name + ".part")
    if whole.exists():
        return whole
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _fetch(source.address, partial, progress)
        if source.sha256:
            with partial.open("rb") as file:
                matches = hashlib.file_digest(file, "sha256").hexdigest() == source.sha256
            if not matches:
                partial.unlink()
                raise ChatbotError(f"{source.address} did not match its checksum and was discarded")
        return partial.replace(whole)
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", None) or getattr(error, "strerror", None) or error
        raise ChatbotError(f"Cannot download {source.address}: {cause}; run it again to resume") from error


def _fetch(address: str, partial: Path, progress: Progress) -> None:
    done = partial.stat().st_size if partial.exists() else 0
    request = urllib.request.Request(address, headers={"Range": f"bytes={done}-"} if done else {})
    try:
        response = urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS)
    except urllib.error.HTTPError as error:
        if error.code != http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE or not done:
            raise
        if error.headers.get("Content-Range") != f"bytes */{done}":
            partial.unlink()
            _fetch(address, partial, progress)
        return
    with response:
        if response.status != http.HTTPStatus.PARTIAL_CONTENT:
            done = 0
        total = done + response.length if response.length else 0
        with partial.open("ab" if done else "wb") as file:
            while block := response.read1(_BLOCK):
                done += file.write(block)
                progress("Downloading", done, total)
    if done < total:
        raise ConnectionError(f"the connection closed after {done:,} of {total:,} bytes")
