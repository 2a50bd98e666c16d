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

from chatbot.story.features import FEATURE_COUNT
from chatbot.training.recipes import load_recipe
from chatbot.training.story.lora import LoRALinear
from chatbot.training.story.model import ENCODER, WIDTH, StoryModel
from chatbot.training.story.train import ADAPTER, load_adapter, mixture_for, observe_inputs


class _WithChances(nn.Module):
    def __init__(self, model: StoryModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, words: Tensor, features: Tensor, members: Tensor) -> tuple[Tensor, ...]:
        scores = self.model(words, features, members)
        return scores.facts.exp(), scores.more.sigmoid(), scores.kinds.softmax(1), scores.edges


def write_int8_graph(
    model: nn.Module,
    inputs: dict[str, tuple[Tensor, dict[int, str]]],
    outputs: list[str],
    properties: dict[str, str],
    path: Path,
) -> None:
    """Each input has an example and its free axes. The layers must have seen some real inputs."""
    for layer in model.modules():
        if isinstance(layer, LoRALinear):
            layer.merge()
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model.eval(),
            tuple(example for example, _ in inputs.values()),
            full := Path(scratch, "full.onnx"),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
            opset_version=20,
            dynamo=False,
        )
        graph = onnx.load(full)
        onnx.helper.set_model_props(graph, properties)
        layers = [node.name for node in graph.graph.node if "/layers." in node.name]
        # reduce_range keeps the sums from overflowing on processors without VNNI.
        options = {"per_channel": True, "reduce_range": True, "nodes_to_quantize": layers}
        quantize_dynamic(graph, path, op_types_to_quantize=["MatMul"], **options)


def export_story(data: Path, folder: Path) -> None:
    model, kinds, _ = load_adapter(folder / ADAPTER)
    observe_inputs(model, mixture_for(data, kinds, random.Random(0), load_recipe("story")))
    inputs = {
        "words": (torch.zeros(1, 9, WIDTH), {1: "tokens"}),
        "features": (torch.zeros(1, 9, FEATURE_COUNT).long(), {1: "tokens"}),
        "members": (torch.ones(1, 2, 9).bool(), {1: "facts", 2: "tokens"}),
    }
    outputs, properties = ["facts", "more", "kinds", "edges"], {"kinds": json.dumps(kinds)}
    write_int8_graph(_WithChances(model), inputs, outputs, properties, folder / "model.onnx")

    # These never change, so a new checkpoint adds only the graph and the adapter to git.
    words = model.words.numpy()
    scales = np.abs(words).max(axis=1).clip(min=1e-9) / 127
    np.save(folder / "words.npy", np.round(words / scales[:, None]).astype(np.int8))
    np.save(folder / "word-scales.npy", scales)
    Tokenizer.from_pretrained(ENCODER).save(str(folder / "tokenizer.json"), pretty=False)
