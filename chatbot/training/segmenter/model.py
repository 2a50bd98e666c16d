"""A two-layer bidirectional LSTM over the summed embeddings of each word's features."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from chatbot.runtime.vectors import shipped_vectors
from chatbot.segmenter.features import COLUMNS, UNKNOWN_WORD, WORD
from chatbot.segmenter.network import KINDS

WIDTH = 96
HIDDEN = 80
# Only the commonest words get an embedding of their own; all get a projection of their static vector.
OWN_EMBEDDINGS = 5000


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(WIDTH, HIDDEN, num_layers=2, bidirectional=True)
        self.head = nn.Linear(2 * HIDDEN, 1 + len(KINDS))

    def forward(self, words: Tensor) -> Tensor:
        """(words, messages, WIDTH) to logits (words, messages, end and kinds)."""
        logits: Tensor = self.head(self.lstm(words)[0])
        return logits


class SegmenterModel(nn.Module):
    meanings: Tensor

    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__()
        vectors = shipped_vectors()
        known = torch.stack([torch.from_numpy(vectors.embed(word)) for word in vocabulary])
        meanings = functional.pad(known * 8, (0, 0, UNKNOWN_WORD + 1, 0))
        self.register_buffer("meanings", meanings, persistent=False)
        self.projection = nn.Linear(known.shape[1], WIDTH, bias=False)
        self.embeddings = nn.Parameter(torch.randn(UNKNOWN_WORD + OWN_EMBEDDINGS + 2, WIDTH) * 0.1)
        self.tagger = Tagger()

    def embed(self, features: Tensor) -> Tensor:
        """(words, columns) to (words, WIDTH)."""
        own = functional.embedding_bag(
            features.clamp(max=len(self.embeddings) - 1), self.embeddings, mode="sum"
        )
        words: Tensor = own + self.projection(self.meanings[features[:, WORD]])
        return words


class _Exported(nn.Module):
    """The same network with its embeddings folded into one int8 table."""

    table: Tensor
    scales: Tensor

    def __init__(self, model: SegmenterModel) -> None:
        super().__init__()
        table = model.embed(torch.arange(len(model.meanings))[:, None])
        self.register_buffer("scales", table.abs().amax(1, keepdim=True) / 127)
        self.register_buffer("table", (table / self.scales).round().to(torch.int8))
        self.tagger = model.tagger

    def forward(self, features: Tensor) -> Tensor:
        words = self.scales[features].transpose(2, 3) @ self.table[features].float()
        logits = self.tagger(words[:, :, 0])
        return torch.cat([logits[..., :1].sigmoid(), logits[..., 1:].log_softmax(-1)], -1)


@torch.no_grad()
def export(model: SegmenterModel, path: Path) -> None:
    axes = {0: "words", 1: "windows"}
    with warnings.catch_warnings(action="ignore"):  # only the older exporter keeps an LSTM's length free
        torch.onnx.export(
            _Exported(model).eval(),
            (torch.zeros(5, 1, len(COLUMNS), dtype=torch.int64),),
            path,
            input_names=["features"],
            output_names=["scores"],
            dynamic_axes={"features": axes, "scores": axes},
            opset_version=17,
            dynamo=False,
        )
