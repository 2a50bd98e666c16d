"""Each recipe runs for a few steps on a tiny data folder, and the runtime opens what it exports."""

import json
import shutil
from datetime import date
from itertools import islice
from random import Random

import numpy as np
import pytest

from chatbot.locations import CHECKPOINTS
from chatbot.training.recipes import load_recipe

torch = pytest.importorskip("torch")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_vectors(data, out, tmp_path):
    from transformers import BertConfig, BertModel

    from chatbot.runtime.vectors import Vectors
    from chatbot.training.vectors import train_vectors

    config = BertConfig(hidden_size=16, num_hidden_layers=1, num_attention_heads=1, intermediate_size=16)
    BertModel(config).save_pretrained(teacher := tmp_path / "teacher")
    shutil.copy(CHECKPOINTS / "vectors/tokenizer.json", teacher)
    train_vectors(data, out, teacher=str(teacher), width=8, epochs=1)
    vector = Vectors(out).embed("the spare key")
    assert vector.shape == (8,) and np.linalg.norm(vector) == pytest.approx(1)


@pytest.fixture
def short_vocabulary(monkeypatch):
    """Counting the words of tens of thousands of texts would be most of a short run."""
    from chatbot.training.word_model import vocabulary_of

    for model in ("segmenter", "tagger"):
        name = f"chatbot.training.{model}.train.vocabulary_of"
        monkeypatch.setattr(name, lambda words: vocabulary_of(islice(words, 2000)))


def test_segmenter_through_its_command(data, out, short_vocabulary, monkeypatch):
    from chatbot.cli.train import train
    from chatbot.segmenter.network import Segmenter

    monkeypatch.setattr("chatbot.training.segmenter.sources._SIMULATED_STORIES", 20)
    train.main(["segmenter", "--data", str(data), "--out", str(out), "--steps", "2"], standalone_mode=False)
    segments = Segmenter(out).cut("Joe left where is he")
    assert " ".join(each.text for each in segments) == "Joe left where is he"


def test_tagger(out, short_vocabulary):
    from chatbot.answering.plan import PLANS
    from chatbot.segmenter.tagger import Tagger
    from chatbot.training.tagger.train import train_tagger

    train_tagger(out, steps=2)
    _, chances = Tagger(out).question("what did I spend in May")
    assert len(chances) == len(PLANS) and np.isfinite(chances).all()


def test_ranker(data, out):
    import onnx

    from chatbot.story.ranking.trees import Trees
    from chatbot.training.ranker.train import train_ranker

    recipe, stages = load_recipe("ranker"), ("first", "second")
    train_ranker(
        data,
        out,
        lives=dict.fromkeys(recipe["lives"], 1),
        hops={name: dict.fromkeys(recipe["hops"][name], 2) for name in stages},
        trees={name: recipe["trees"][name] | {"num_iterations": 2} for name in stages},
        revisions=recipe["revisions"] | {"steps": 2},
    )
    for name in stages:
        (shipped,) = onnx.load(CHECKPOINTS / f"ranker/{name}.onnx").graph.input
        width = shipped.type.tensor_type.shape.dim[1].dim_value
        assert 0 < Trees(out / f"{name}.onnx")(np.zeros((1, width))) < 1
    with np.load(out / "revisions.npz") as trained, np.load(CHECKPOINTS / "ranker/revisions.npz") as shipped:
        assert {key: trained[key].shape for key in trained} == {key: shipped[key].shape for key in shipped}


def test_knowledge(data, out, home, monkeypatch):
    from chatbot.knowledge.library import Library
    from chatbot.knowledge.network import KnowledgeNetwork
    from chatbot.training.knowledge.curriculum import all_cases
    from chatbot.training.knowledge.train import train_knowledge

    def few_cases(*arguments):
        """Some sources are used whole, whatever the share."""
        return {name: cases[:30] for name, cases in all_cases(*arguments).items()}

    monkeypatch.setattr("chatbot.training.knowledge.train.all_cases", few_cases)
    train_knowledge(data, out, share=0.003, epochs=1)
    assert KnowledgeNetwork(Library(home), out).propose("What is the capital of France?").answer == "Paris"


def test_tables(data, out):
    from chatbot.knowledge.tables.network import TableNetwork
    from chatbot.training.tables.train import train_tables

    train_tables(data, out, sheets=6, questions_per_sheet=6, held_out=0.2, epochs=2)
    assert TableNetwork(out).read("how many rows are there", date(2026, 3, 4)).words


def test_ensemble(data, out):
    from chatbot.answering.calibration import CALIBRATION
    from chatbot.training.calibration import train_calibration

    train_calibration(data, out, lives=0, conversations=1, general_questions_each=2, passages=1, babi=0)
    trained, shipped = (
        json.loads((each / CALIBRATION).read_bytes()) for each in (out, CHECKPOINTS / "ensemble")
    )
    assert trained.keys() == shipped.keys() and all(trained.values())


@pytest.mark.hub
def test_matcher(data, out):
    from chatbot.story.matcher import Matcher, match
    from chatbot.training.matcher.train import train_matcher

    train_matcher(data, out, steps=2)
    matcher = Matcher(out)
    facts = matcher.encode_all(["The bins go out on Monday.", "My physician is Dr Halloran."])
    assert match(matcher.encode("Who is my doctor?"), facts).log_odds.argmax() == 1


@pytest.mark.hub
def test_second_reader(out):
    from chatbot.story.reader import best_span
    from chatbot.story.second_reader import SecondReader
    from chatbot.training.second_reader import export_second_reader
    from chatbot.training.story.asking import Asked
    from chatbot.training.story.stories import Question, Story

    export_second_reader(out, pretrained="deepset/tinyroberta-squad2")
    story = Story(("The ferry to Norby is run by Ada Lusk.",), (Question("Who runs the ferry?", 1),))
    for asked in Asked.all_of(story, ""):
        reading = SecondReader(out).read(asked.view, asked.query, asked.view.recent)
    assert best_span(reading.spans)[0].text == "Ada Lusk"


@pytest.mark.hub
def test_story_resumes_and_exports(data, out):
    from safetensors import safe_open

    from chatbot.story.encoder import Encoder
    from chatbot.training.progress import PROGRESS
    from chatbot.training.simulator import attribute_story
    from chatbot.training.story.asking import Asked
    from chatbot.training.story.examples import ExampleMaker
    from chatbot.training.story.export import export_story
    from chatbot.training.story.train import ADAPTER, train_story

    def steps_of(path):
        with safe_open(path, "pt") as file:
            return int(file.metadata()["step"])

    # The recipe's own start is in git's history, which a shallow clone lacks.
    out.mkdir()
    steps = steps_of(shutil.copy(CHECKPOINTS / "story" / ADAPTER, out / PROGRESS)) + 1
    train_story(data, out, steps=steps, workers=1, pool=2)
    export_story(data, out)
    encoder, rng = Encoder(out), Random(0)
    maker = ExampleMaker(encoder.layout, encoder.kinds, rng)
    example, *_ = [maker.hop(asked, 0) for asked in Asked.all_of(attribute_story(rng), "")]
    assert steps_of(out / ADAPTER) == steps
    assert encoder.score(example.passage).kinds.sum() == pytest.approx(1, abs=1e-3)
