"""The sizes and token ids of a checkpoint that reads passages."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from chatbot.errors import loading

_FILE = "config.json"


@dataclass(frozen=True)
class ReaderConfig:
    most_tokens: int
    most_fact_tokens: int
    most_question_tokens: int
    opening: list[int]
    separator: list[int]  # between the question and the facts
    closing: list[int]
    full_stop: int

    @classmethod
    def load(cls, folder: Path) -> Self:
        with loading(folder / _FILE) as path:
            return cls(**json.loads(path.read_bytes()))

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(json.dumps(asdict(self)).encode() + b"\n")
