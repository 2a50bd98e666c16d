"""The weights that a recipe goes on from, which carry the words that they have vectors for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import safe_open

from chatbot.locations import CHECKPOINTS

Recipe = Mapping[str, Any]


def start_of(checkpoint: str, recipe: Recipe) -> Path | None:
    return CHECKPOINTS / checkpoint / recipe["start"] if recipe["start"] else None


def vocabulary_of(start: Path | None) -> list[str]:
    if not start:
        return []
    with safe_open(start, "pt") as file:
        return list(file.metadata()["vocabulary"].split())
