import random

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from chatbot.knowledge.lexicon import Lexicon  # noqa: E402
from chatbot.runtime.graphs import open_graph  # noqa: E402
from chatbot.runtime.vectors import shipped_vectors  # noqa: E402
from chatbot.training.knowledge import train  # noqa: E402
from chatbot.training.knowledge.examples import collate, make_example  # noqa: E402
from chatbot.training.knowledge.prefilter import SCREENS, fit_screen  # noqa: E402
from chatbot.training.knowledge.tables import table_cases  # noqa: E402

RECIPE = {"seed": 0, "epochs": 4, "rate": 0.004}


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    torch.set_num_threads(1)
    rng, lexicon = random.Random(0), Lexicon(shipped_vectors(), ["what", "is", "the", "of"])
    cases = table_cases(tmp_path_factory.mktemp("tables"), ["anthem", "mascot"], 60, rng)
    return [example for case in cases if (example := make_example(case, lexicon, rng))]


def test_the_exported_graph_scores_each_question_as_torch_does_in_a_batch(examples, tmp_path):
    batch = collate(examples)
    model = train.fit([batch], tmp_path / "unfinished", RECIPE)
    train.export(model, [], [1, 0, 0], batch, tmp_path / "paths.onnx")
    graph = open_graph(tmp_path / "paths.onnx")
    alone = [train.graph_inputs(collate([example])) for example in examples]
    found = [graph.run(["scores"], {name: rows.numpy() for name, rows in each.items()})[0] for each in alone]
    assert np.allclose(np.concatenate(found), model(**train.graph_inputs(batch))[0].detach(), atol=1e-4)


def test_the_exported_screens_score_each_question_as_torch_does(examples, tmp_path):
    batch = collate(examples)
    train.train_screens([batch], tmp_path, seed=0)
    for file, kind in SCREENS.items():
        screen, graph = fit_screen(kind, [batch], seed=0), open_graph(tmp_path / file)
        for example in examples[:5]:
            inputs = {name: example[name] for name in kind.inputs}
            inputs = {
                name: rows.astype("f4") if rows.dtype.kind == "f" else rows for name, rows in inputs.items()
            }
            expected = screen(*map(torch.from_numpy, inputs.values())).detach()
            assert np.allclose(graph.run([kind.output], inputs)[0], expected, atol=1e-4)


def test_a_resumed_run_ends_with_the_same_weights(examples, tmp_path, monkeypatch):
    monkeypatch.setattr(train, "_SAVE_EVERY", 5)
    batches = [collate(examples[:8]), collate(examples[8:16])]
    whole = train.fit(batches, tmp_path / "unfinished", RECIPE).state_dict()
    steps, loss_of = [], train.loss_of
    monkeypatch.setattr(train, "loss_of", lambda *given: steps.append(1) or loss_of(*given))
    resumed = train.fit(batches, tmp_path / "unfinished", RECIPE).state_dict()
    assert len(steps) == 2 * RECIPE["epochs"] % 5
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)
