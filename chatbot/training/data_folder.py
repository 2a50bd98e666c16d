"""Makes the folder of public data that training and the benchmarks read."""

import csv
import gzip
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path

from tqdm import tqdm

from chatbot.errors import ChatbotError
from chatbot.knowledge.downloads import KnownSource, download
from chatbot.training.published import DATA_SETS
from chatbot.training.published.forms import DataSet, Files

_BAD_ARCHIVE = (EOFError, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile, zlib.error)
_BAD_CONTENT = (AttributeError, LookupError, TypeError, ValueError, csv.Error)


def _download(address: str, sha256: str | None, folder: Path) -> Path:
    with tqdm(desc=address.rpartition("/")[2], unit="B", unit_scale=True, leave=False, disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total or None
            bar.update(done - bar.n)

        return download(KnownSource("", address, 0, "", "", sha256), folder, progress)


def _gather(data_set: DataSet, downloaded: Path | None, downloads: Path) -> Files:
    addresses = {address.rpartition("/")[2]: address for address in data_set.addresses}
    files = {}
    for name in [*data_set.by_hand, *addresses]:
        if downloaded and (downloaded / name).is_file():
            files[name] = downloaded / name
        elif name in addresses:
            files[name] = _download(addresses[name], data_set.sha256, downloads)
        else:
            raise ChatbotError(f"get {name} as {data_set.page} says, and put it in the --from folder")
    return files


def _write(data_set: DataSet, files: Files, folder: Path) -> None:
    for name, content in data_set.convert(files):
        raw = content.encode() if isinstance(content, str) else content
        if not raw:
            raise ValueError(f"nothing for {name}")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(gzip.compress(raw, 6, mtime=0) if name.endswith(".gz") else raw)
    if not folder.exists():
        raise ValueError("none of the expected members")


def make_data_set(name: str, folder: Path, downloaded: Path | None = None) -> None:
    """The set's folder appears whole or not at all. A download that was cut short goes on next time."""
    unfinished, downloads = folder / f"{name}.part", folder / f"{name}.downloads"
    files = _gather(DATA_SETS[name], downloaded, downloads)
    shutil.rmtree(unfinished, ignore_errors=True)
    try:
        _write(DATA_SETS[name], files, unfinished)
    except (*_BAD_ARCHIVE, *_BAD_CONTENT) as error:
        # A bad download would fail again at every try.
        for leftover in (unfinished, downloads):
            shutil.rmtree(leftover, ignore_errors=True)
        raise ChatbotError(f"not in the published form: {', '.join(files)} ({error})") from error
    unfinished.rename(folder / name)
    shutil.rmtree(downloads, ignore_errors=True)


def make_data_folder(
    folder: Path, downloaded: Path | None = None, names: Collection[str] = DATA_SETS
) -> None:
    """Leaves the sets that are there alone, and goes on after one that fails."""
    if unknown := [name for name in names if name not in DATA_SETS]:
        raise ChatbotError(f"there is no set {unknown[0]}; the sets are {', '.join(DATA_SETS)}")
    failures = []
    for name in tqdm(list(names), desc="data", unit="set", leave=False, disable=None):
        try:
            if not (folder / name).exists():
                make_data_set(name, folder, downloaded)
        except ChatbotError as error:
            failures.append(f"{name}: {error}")
    if failures:
        raise ChatbotError(f"{folder} is not complete. {'. '.join(failures)}")
