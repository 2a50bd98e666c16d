"""Saves and loads the published models: weights as safetensors, the rest as JSON in the same file."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import nn

from chatbot.errors import loading
from chatbot.papers import memn2n, memnn
from chatbot.papers.embedding_segmenter import EmbeddingSegmenter
from chatbot.runtime.checksums import record

MODEL, SEGMENTER = "model.safetensors", "segmenter.safetensors"


def _save(model: nn.Module, path: Path, **details: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(save(model.state_dict(), {"details": json.dumps(details)}))
    record(path.parent)


def _details(path: Path) -> Any:
    with loading(path), safe_open(path, "pt") as file:
        return json.loads(file.metadata()["details"])


def save_memnn(model: memnn.MemNN, segmenter: EmbeddingSegmenter, folder: Path) -> None:
    _save(model, folder / MODEL, vocabulary=[*model.vocabulary], settings=asdict(model.settings))
    _save(segmenter, folder / SEGMENTER, vocabulary=[*segmenter.vocabulary])


def load_memnn(folder: Path) -> tuple[memnn.MemNN, EmbeddingSegmenter]:
    details = _details(folder / MODEL)
    model = memnn.MemNN(details["vocabulary"], memnn.Settings(**details["settings"]))
    model.load_state_dict(load_file(folder / MODEL))
    segmenter = EmbeddingSegmenter(_details(folder / SEGMENTER)["vocabulary"])
    segmenter.load_state_dict(load_file(folder / SEGMENTER))
    return model, segmenter


def save_memn2n(model: memn2n.MemN2N, folder: Path) -> None:
    vocabulary, settings = [*model.vocabulary], asdict(model.settings)
    _save(model, folder / MODEL, vocabulary=vocabulary, longest=model.longest, settings=settings)


def load_memn2n(folder: Path) -> memn2n.MemN2N:
    details = _details(folder / MODEL)
    model = memn2n.MemN2N(details["vocabulary"], details["longest"], memn2n.Settings(**details["settings"]))
    model.load_state_dict(load_file(folder / MODEL))
    return model
