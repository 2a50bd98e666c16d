"""A pack's file: a line of magic, a JSON header, then aligned arrays that are mapped rather than read."""

import json
import mmap
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatbot.errors import ChatbotError

Arrays = Mapping[str, NDArray[Any]]

_MAGIC = b"memnn-chatbot pack "
_VERSION = 1
_HEADER_BYTES = 4096
# A map holds its file open, which a small pack is not worth.
_UNMAPPED_BYTES = 1 << 20
# Checking costs about a millisecond for 3 MB, so a larger pack is checked only on request.
_ALWAYS_CHECKED_BYTES = 64 << 20


def damaged(path: Path) -> ChatbotError:
    return ChatbotError(
        f"The pack {path} is damaged; add it again, or run: chatbot knowledge off {path.stem}"
    )


def write_arrays(path: Path, about: Mapping[str, Any], arrays: Arrays) -> None:
    layout, checksum = {}, 0
    with path.open("wb") as file:
        file.seek(_HEADER_BYTES)
        for name, array in arrays.items():
            layout[name] = (array.dtype.str, file.tell(), array.size)
            for part in (np.ascontiguousarray(array).data, bytes(-array.nbytes % 8)):
                file.write(part)
                checksum = zlib.crc32(part, checksum)
        header = json.dumps({**about, "arrays": layout, "bytes": file.tell(), "checksum": checksum}).encode()
        file.seek(0)
        file.write(b"%s%d\n%d\n%s\n" % (_MAGIC, _VERSION, zlib.crc32(header), header))
        file.flush()
        os.fsync(file.fileno())


def map_arrays(path: Path, check: bool = False) -> tuple[dict[str, Any], Arrays]:
    try:
        with path.open("rb") as file:
            small = os.fstat(file.fileno()).st_size <= _UNMAPPED_BYTES
            mapped = file.read() if small else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        magic, header_checksum, header, _ = mapped[:_HEADER_BYTES].split(b"\n", 3)
        if int(magic.removeprefix(_MAGIC)) != _VERSION:
            raise ChatbotError(f"The pack {path} is from another version of the chatbot; add it again")
        if zlib.crc32(header) != int(header_checksum):
            raise damaged(path)
    except OSError as error:
        raise ChatbotError(f"Cannot read the pack {path}: {error.strerror}") from error
    except ValueError as error:
        raise damaged(path) from error
    about = json.loads(header)
    check = check or len(mapped) <= _ALWAYS_CHECKED_BYTES
    if len(mapped) != about["bytes"] or (
        check and zlib.crc32(memoryview(mapped)[_HEADER_BYTES:]) != about["checksum"]
    ):
        raise damaged(path)
    layout = about.pop("arrays").items()
    return about, {name: np.frombuffer(mapped, kind, size, start) for name, (kind, start, size) in layout}
