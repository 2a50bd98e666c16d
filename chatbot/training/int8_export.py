"""Writes an adapted transformer as the chat runs it: a quantized graph, and its word embeddings beside it."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoTokenizer

from chatbot.story.reader_config import ReaderConfig
from chatbot.training.lora import LoRALinear

Inputs = dict[str, tuple[Tensor, dict[int, str]]]  # each with an example and its free axes
_MOST_QUESTION_TOKENS = 64


def export_graph(model: nn.Module, inputs: Inputs, outputs: list[str]) -> onnx.ModelProto:
    """In float32, with the low-rank updates merged in. The layers must have seen some real inputs."""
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
        return onnx.load(full)


def write_int8_graph(
    model: nn.Module, inputs: Inputs, outputs: list[str], properties: dict[str, str], path: Path
) -> None:
    graph = export_graph(model, inputs, outputs)
    onnx.helper.set_model_props(graph, properties)
    layers = [node.name for node in graph.graph.node if "/layers." in node.name]
    # reduce_range keeps the sums from overflowing on processors without VNNI.
    options = {"per_channel": True, "reduce_range": True, "nodes_to_quantize": layers}
    quantize_dynamic(graph, path, op_types_to_quantize=["MatMul"], **options)


def tokenizer_of(pretrained: str) -> Tokenizer:
    tokenizer: Tokenizer = AutoTokenizer.from_pretrained(pretrained).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def reader_config(pretrained: str, most_fact_tokens: int) -> ReaderConfig:
    """Of a RoBERTa, whose first two positions are not used."""
    config = AutoConfig.from_pretrained(pretrained)
    opening, closing = [config.bos_token_id], [config.eos_token_id]
    (full_stop,) = tokenizer_of(pretrained).encode(".", add_special_tokens=False).ids
    sizes = config.max_position_embeddings - 2, most_fact_tokens, _MOST_QUESTION_TOKENS
    return ReaderConfig(*sizes, opening, 2 * closing, closing, full_stop)


def write_words(words: Tensor, pretrained: str, folder: Path) -> None:
    """These never change, so a new checkpoint adds only its graph to git."""
    scales = words.abs().amax(1).clamp(min=1e-9) / 127
    np.save(folder / "words.npy", (words / scales[:, None]).round().to(torch.int8).numpy())
    np.save(folder / "word-scales.npy", scales.numpy())
    tokenizer_of(pretrained).save(str(folder / "tokenizer.json"), pretty=False)
