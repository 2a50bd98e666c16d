"""Merges the adapter into the encoder and writes the int8 graph that the chat runs."""

import json
import random
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn

from chatbot.story.marks import FEATURE_COUNT
from chatbot.training.story.model import ENCODER, WIDTH, StoryModel
from chatbot.training.story.train import load_adapter, mixture_for, observe_inputs


class _WithChances(nn.Module):
    def __init__(self, model: StoryModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, words: Tensor, features: Tensor, members: Tensor) -> tuple[Tensor, ...]:
        scores = self.model(words, features, members)
        return scores.facts.exp(), scores.more.sigmoid(), scores.kinds.softmax(1), scores.edges


def export_story(data: Path, folder: Path) -> None:
    model, kinds, _ = load_adapter(folder)
    observe_inputs(model, mixture_for(data, kinds, random.Random(0)))
    for layer in model.adapted():
        layer.merge()
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        full = Path(scratch, "full.onnx")
        torch.onnx.export(
            _WithChances(model).eval(),
            (torch.zeros(1, 9, WIDTH), torch.zeros(1, 9, FEATURE_COUNT).long(), torch.ones(1, 2, 9).bool()),
            full,
            input_names=["words", "features", "members"],
            output_names=["facts", "more", "kinds", "edges"],
            dynamic_axes={
                "words": {1: "tokens"},
                "features": {1: "tokens"},
                "members": {1: "facts", 2: "tokens"},
            },
            opset_version=20,
            dynamo=False,
        )
        graph = onnx.load(full)
        onnx.helper.set_model_props(graph, {"kinds": json.dumps(kinds)})
        layers = [node.name for node in graph.graph.node if "/layers." in node.name]
        # reduce_range keeps the sums from overflowing on processors without VNNI.
        options = {"per_channel": True, "reduce_range": True, "nodes_to_quantize": layers}
        quantize_dynamic(graph, folder / "model.onnx", op_types_to_quantize=["MatMul"], **options)

    # These never change, so a new checkpoint adds only the graph and the adapter to git.
    words = model.words.numpy()
    scales = np.abs(words).max(axis=1).clip(min=1e-9) / 127
    np.save(folder / "words.npy", np.round(words / scales[:, None]).astype(np.int8))
    np.save(folder / "word-scales.npy", scales)
    Tokenizer.from_pretrained(ENCODER).save(str(folder / "tokenizer.json"), pretty=False)
