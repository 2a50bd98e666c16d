"""Merges the adapter into the encoder and writes the int8 graph that the chat runs."""

import json
import random
from pathlib import Path

import torch
from torch import Tensor, nn

from chatbot.story.features import FEATURE_COUNT
from chatbot.training.int8_export import reader_config, write_int8_graph, write_words
from chatbot.training.recipes import load_recipe
from chatbot.training.story.model import ENCODER, MOST_FACT_TOKENS, WIDTH, StoryModel
from chatbot.training.story.train import ADAPTER, load_adapter, mixture_for, observe_inputs


class _WithChances(nn.Module):
    def __init__(self, model: StoryModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, words: Tensor, features: Tensor, members: Tensor) -> tuple[Tensor, ...]:
        scores = self.model(words, features, members)
        return scores.facts.exp(), scores.more.sigmoid(), scores.kinds.softmax(1), scores.edges


def export_story(data: Path, folder: Path) -> None:
    model, kinds, _ = load_adapter(folder / ADAPTER)
    shares = load_recipe("story")["stages"][-1]["shares"]
    observe_inputs(model, mixture_for(data, kinds, random.Random(0), shares))
    inputs = {
        "words": (torch.zeros(1, 9, WIDTH), {1: "tokens"}),
        "features": (torch.zeros(1, 9, FEATURE_COUNT).long(), {1: "tokens"}),
        "members": (torch.ones(1, 2, 9).bool(), {1: "facts", 2: "tokens"}),
    }
    outputs, properties = ["facts", "more", "kinds", "edges"], {"kinds": json.dumps(kinds)}
    write_int8_graph(_WithChances(model), inputs, outputs, properties, folder / "model.onnx")
    write_words(model.words, ENCODER, folder)
    reader_config(ENCODER, MOST_FACT_TOKENS).save(folder)
