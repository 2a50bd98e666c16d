"""These download the public encoder, so they need the `train` extra and huggingface.co."""

import random

import numpy as np
import pytest

from chatbot.locations import CHECKPOINTS
from chatbot.story.encoder import Encoder
from chatbot.training.simulator import attribute_story
from chatbot.training.story.asking import Asked
from chatbot.training.story.examples import ExampleMaker

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.hub


@pytest.fixture(scope="module")
def encoder():
    return Encoder(CHECKPOINTS / "story")


@pytest.fixture(scope="module")
def examples(encoder):
    rng = random.Random(0)
    maker = ExampleMaker(encoder.layout, encoder.kinds, rng)
    return [maker.hop(asked, 0) for _ in range(3) for asked in Asked.all_of(attribute_story(rng), "")]


@pytest.fixture
def model():
    from chatbot.training.story.train import load_adapter

    return load_adapter(CHECKPOINTS / "story" / "adapter.safetensors")[0]


def test_the_shipped_graph_agrees_with_the_shipped_adapter(encoder, examples, model):
    gaps = []
    for passage in (example.passage for example in examples):
        inputs = model.words[passage.ids], torch.tensor(passage.features), torch.tensor(passage.membership())
        with torch.no_grad():
            expected = model(*(each[None] for each in inputs)).facts[0].exp().numpy()
        gaps += np.abs(expected - encoder.score(passage).facts).tolist()
    assert np.mean(gaps) < 0.015


def test_the_int8_training_path_gives_the_gradient_of_the_plain_one(examples, model):
    from chatbot.training.story.loss import losses
    from chatbot.training.transformer import quantize

    def gradient():
        model.zero_grad()
        losses(model, examples[:4]).sum().backward()
        return torch.cat(
            [each.grad.flatten() for name, each in model.named_parameters() if name.endswith(".up")]
        )

    plain = gradient()
    quantize(model)
    assert torch.cosine_similarity(plain, gradient(), 0) > 0.9
