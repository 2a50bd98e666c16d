import shutil

import numpy as np
import pytest

from chatbot import ChatbotError, ensemble
from chatbot.locations import CHECKPOINTS
from chatbot.segmenter import Segmenter
from chatbot.story.encoder import Encoder
from chatbot.vectors import Vectors, shipped_vectors

FILES = [
    *(("story", name) for name in ("model.onnx", "tokenizer.json", "words.npy", "word-scales.npy")),
    *(("vectors", name) for name in ("tokenizer.json", "table.npy", "scales.npy")),
    ("ensemble", "calibration.json"),
    ("segmenter", "segmenter.onnx"),
]
LOADERS = {
    "story": Encoder,
    "vectors": Vectors,
    "segmenter": Segmenter,
    "ensemble": lambda _: ensemble.Ensemble(None, None),
}


@pytest.mark.parametrize(("checkpoint", "name"), FILES)
def test_a_missing_or_damaged_file_is_named(tmp_path, monkeypatch, checkpoint, name):
    monkeypatch.setattr(ensemble, "CHECKPOINTS", tmp_path)
    folder = shutil.copytree(CHECKPOINTS / checkpoint, tmp_path / checkpoint)
    whole = (folder / name).read_bytes()
    for content in (whole[: len(whole) // 2], b"{}", None):
        (folder / name).unlink()
        if content:
            (folder / name).write_bytes(content)
        with pytest.raises(ChatbotError, match=f"{name} is missing or damaged; install"):
            LOADERS[checkpoint](folder)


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
