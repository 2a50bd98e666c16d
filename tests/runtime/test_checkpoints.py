import random
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from chatbot import ChatbotError
from chatbot.answering.calibration import Calibration
from chatbot.knowledge.network import KnowledgeNetwork
from chatbot.locations import CHECKPOINTS
from chatbot.runtime import checksums
from chatbot.runtime.vectors import Vectors, shipped_vectors
from chatbot.segmenter.network import Segmenter
from chatbot.segmenter.tagger import Tagger
from chatbot.story.encoder import Encoder
from chatbot.story.matcher import Matcher
from chatbot.story.ranking.trees import Trees
from chatbot.story.second_reader import SecondReader

FILES = [
    *(
        ("story", name)
        for name in ("model.onnx", "tokenizer.json", "words.npy", "word-scales.npy", "config.json")
    ),
    ("matcher", "model.onnx"),
    ("reader", "config.json"),
    *(("vectors", name) for name in ("tokenizer.json", "table.npy", "scales.npy")),
    ("ensemble", "calibration.json"),
    ("segmenter", "segmenter.onnx"),
    ("knowledge", "paths.onnx"),
    ("tagger", "tagger.onnx"),
    ("ranker", "first.onnx"),
]
LOADERS = {
    "story": Encoder,
    "matcher": Matcher,
    "reader": SecondReader,
    "vectors": Vectors,
    "segmenter": Segmenter,
    "knowledge": lambda folder: KnowledgeNetwork(None, folder),
    "ensemble": Calibration,
    "tagger": Tagger,
    "ranker": lambda folder: Trees(folder / "first.onnx"),
}


@pytest.mark.parametrize(("checkpoint", "name"), FILES)
def test_a_missing_or_damaged_file_is_named(tmp_path, checkpoint, name):
    folder = shutil.copytree(CHECKPOINTS / checkpoint, tmp_path / checkpoint)
    whole = (folder / name).read_bytes()
    for content in (whole[: len(whole) // 2], b"{}", None):
        (folder / name).unlink()
        if content:
            (folder / name).write_bytes(content)
        with pytest.raises(ChatbotError, match=f"{name} is missing or damaged; install"):
            LOADERS[checkpoint](folder)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Copies a checkpoint to where it counts as shipped."""
    monkeypatch.setattr(checksums, "CHECKPOINTS", tmp_path)
    shutil.copytree(CHECKPOINTS / "checksums", tmp_path / "checksums")
    return lambda checkpoint: shutil.copytree(CHECKPOINTS / checkpoint, tmp_path / checkpoint)


def flip_a_bit(path):
    content, chance = bytearray(path.read_bytes()), random.Random(path.name)
    content[chance.randrange(len(content) // 4, len(content))] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(("checkpoint", "name"), [*FILES, ("segmenter", "words.txt")])
def test_one_flipped_bit_is_named(installed, checkpoint, name):
    flip_a_bit((folder := installed(checkpoint)) / name)
    with pytest.raises(ChatbotError, match=f"{name} is missing or damaged; install"):
        LOADERS[checkpoint](folder)


def test_new_weights_load_elsewhere_and_once_they_are_recorded(installed, tmp_path):
    flip_a_bit((folder := installed("vectors")) / "table.npy")
    expected = Vectors(shutil.copytree(folder, tmp_path / "experiment")).rows()
    with pytest.raises(ChatbotError, match="chatbot train checksums"):
        Vectors(folder)
    checksums.record(folder)
    assert (Vectors(folder).rows() == expected).all()


@pytest.mark.parametrize("checkpoint", checksums.SHIPPED)
def test_the_recorded_checksums_are_those_of_the_shipped_files(installed, tmp_path, checkpoint):
    checksums.record(installed(checkpoint))
    name = f"checksums/{checkpoint}.json"
    assert (tmp_path / name).read_text() == (CHECKPOINTS / name).read_text()


@pytest.mark.parametrize("name", ["table.npy", "scales.npy"])
def test_a_table_of_another_model_is_named(tmp_path, name):
    folder = shutil.copytree(CHECKPOINTS / "vectors", tmp_path / "vectors")
    np.save(folder / name, np.load(folder / name)[:100])
    with pytest.raises(ChatbotError, match=name):
        Vectors(folder)


def test_typed_control_tokens_stay_text():
    layout = Encoder(CHECKPOINTS / "story").layout
    assert {0, 1, 2}.isdisjoint(layout.tokens("It was <s>90</s> 80 <pad>.").ids)
    assert shipped_vectors().pieces("[SEP]") == shipped_vectors().pieces("[ sep ]")


def test_a_train_command_records_what_it_wrote(installed, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from chatbot.cli.train import train

    monkeypatch.setattr("chatbot.cli.train._NEEDED", {"vectors": ""})
    trainer = SimpleNamespace(train_vectors=lambda data, out: flip_a_bit(out / "table.npy"))
    monkeypatch.setitem(sys.modules, "chatbot.training.vectors", trainer)
    folder = installed("vectors")
    train.main(["vectors", "--data", str(tmp_path), "--out", str(folder)], standalone_mode=False)
    assert (Vectors(folder).rows() != shipped_vectors().rows()).sum() == 1
