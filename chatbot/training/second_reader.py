"""Exports the second reader. Nothing is trained."""

import logging
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from torch import Tensor, nn
from transformers import AutoModelForQuestionAnswering

from chatbot.story.second_reader import GRAPH
from chatbot.training.int8_export import export_graph, reader_config, tokenizer_of, write_words
from chatbot.training.recipes import load_recipe
from chatbot.training.transformer import Layer

_IN_INT8 = 4  # onnxruntime's name for the arithmetic that it does with 4-bit weights


class _Reader(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        pretrained = AutoModelForQuestionAnswering.from_pretrained(name)
        embeddings = pretrained.roberta.embeddings
        self.words = embeddings.word_embeddings.weight.data
        self.positions = (
            embeddings.position_embeddings.weight[2:] + embeddings.token_type_embeddings.weight[0]
        ).data
        self.norm, self.head = embeddings.LayerNorm, pretrained.qa_outputs
        self.layers = nn.ModuleList(Layer(layer) for layer in pretrained.roberta.encoder.layer)

    def forward(self, words: Tensor) -> Tensor:
        states = self.norm(words + self.positions[: words.shape[1]])
        for layer in self.layers:
            states = layer(states, None)
        edges: Tensor = self.head(states)
        return edges


@torch.no_grad()
def export_second_reader(out: Path, **changes: Any) -> None:
    """`changes` replace settings of the recipe."""
    recipe = load_recipe("reader") | changes
    logging.getLogger().setLevel(logging.WARNING)  # importing the quantizer lowers it
    out.mkdir(parents=True, exist_ok=True)
    model = _Reader(recipe["pretrained"])
    write_words(model.words, recipe["pretrained"], out)
    reader_config(recipe["pretrained"], recipe["most_fact_tokens"]).save(out)
    # The layers must see how large their inputs are.
    sample = tokenizer_of(recipe["pretrained"]).encode(*recipe["sample"]).ids
    model(words := model.words[torch.tensor([sample])])
    graph = export_graph(model, {"words": (words, {1: "tokens"})}, ["edges"])
    others = [node.name for node in graph.graph.node if "/layers." not in node.name]
    quantizer = MatMulNBitsQuantizer(
        graph,
        block_size=recipe["block"],
        is_symmetric=False,
        accuracy_level=_IN_INT8,
        nodes_to_exclude=others,
    )
    quantizer.process()
    onnx.save(quantizer.model.model, out / GRAPH)
