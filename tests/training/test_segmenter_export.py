import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatbot.runtime.graphs import open_graph
from chatbot.segmenter.features import TOKEN, WordFeatures

torch = pytest.importorskip("torch")

WORDS = ["where", "is", "the", "key", "mary", "left"]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    from chatbot.training.segmenter.train import chances
    from chatbot.training.word_model import OWN_EMBEDDINGS, WordModel, export

    torch.manual_seed(0)
    model = WordModel([*WORDS, *(f"w{n}" for n in range(OWN_EMBEDDINGS))], 4).eval()
    with torch.no_grad():  # An untrained head says much the same of every word.
        model.tagger.head.weight *= 20
    export(model, path := tmp_path_factory.mktemp("segmenter") / "segmenter.onnx", chances)
    return model, open_graph(path)


@settings(max_examples=20)
@given(st.lists(st.sampled_from([*WORDS, "Mary", "key?", "left.", "Zorbé", "8:20"]), min_size=1, max_size=40))
def test_the_exported_graph_agrees_with_torch(exported, words):
    model, graph = exported
    features = WordFeatures(WORDS)(TOKEN.findall(" ".join(words)))
    (scores,) = graph.run(None, {"features": features[:, None]})
    with torch.no_grad():
        logits = model.tagger(model.embed(torch.from_numpy(features))[:, None])
    expected = torch.cat([logits[..., :2].sigmoid(), logits[..., 2:].log_softmax(-1)], -1)
    np.testing.assert_allclose(scores, expected.numpy(), atol=0.01)
