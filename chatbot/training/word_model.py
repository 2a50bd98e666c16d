"""The segmenter's and the tagger's network: a two-layer bidirectional LSTM over each word's features."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from chatbot.runtime.vectors import shipped_vectors
from chatbot.segmenter.features import COLUMNS, PREFIX, SUFFIX, UNKNOWN_WORD, WORD, spelling

WIDTH = 96
HIDDEN = 80
# Only the commonest words get an embedding of their own; all get a projection of their static vector.
OWN_EMBEDDINGS = 5000


def vocabulary_of(words: Iterable[str]) -> list[str]:
    """The commonest of the words, then every whole word that has a static vector."""
    counts: Counter[str] = Counter()
    for word, count in Counter(words).items():
        counts[spelling(word)] += count
    common = [word for word, _ in counts.most_common(OWN_EMBEDDINGS + 1) if word]
    pieces = sorted(shipped_vectors().tokenizer.get_vocab())
    return list(dict.fromkeys([*common, *(word for word in pieces if word.isascii() and word.isalpha())]))


def with_unknown_words(features: Tensor) -> Tensor:
    """Hides words, the rare ones most, so that unseen names and terms work."""
    rank = (features[:, WORD] - UNKNOWN_WORD).clamp(min=0)
    features[torch.rand(len(rank)) < 0.01 + 0.25 * rank / (rank + 800), WORD] = UNKNOWN_WORD
    respelt = torch.nonzero((features[:, WORD] == UNKNOWN_WORD) & (torch.rand(len(rank)) < 0.4))[:, 0]
    for column in (PREFIX, SUFFIX):
        features[respelt, column] = features[respelt[torch.randperm(len(respelt))], column]
    return features


class Tagger(nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(WIDTH, HIDDEN, num_layers=2, bidirectional=True)
        self.head = nn.Linear(2 * HIDDEN, outputs)

    def forward(self, words: Tensor) -> Tensor:
        """(words, messages, WIDTH) to logits (words, messages, outputs)."""
        logits: Tensor = self.head(self.lstm(words)[0])
        return logits


class WordModel(nn.Module):
    meanings: Tensor

    def __init__(self, vocabulary: Sequence[str], outputs: int) -> None:
        super().__init__()
        vectors = shipped_vectors()
        known = torch.stack([torch.from_numpy(vectors.embed(word)) for word in vocabulary])
        meanings = functional.pad(known * 8, (0, 0, UNKNOWN_WORD + 1, 0))
        self.register_buffer("meanings", meanings, persistent=False)
        self.projection = nn.Linear(known.shape[1], WIDTH, bias=False)
        self.embeddings = nn.Parameter(torch.randn(UNKNOWN_WORD + OWN_EMBEDDINGS + 2, WIDTH) * 0.1)
        self.tagger = Tagger(outputs)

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

    def __init__(self, model: WordModel, finish: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        table = model.embed(torch.arange(len(model.meanings))[:, None])
        self.register_buffer("scales", table.abs().amax(1, keepdim=True) / 127)
        self.register_buffer("table", (table / self.scales).round().to(torch.int8))
        self.tagger, self.finish = model.tagger, finish

    def forward(self, features: Tensor) -> Tensor:
        words = self.scales[features].transpose(2, 3) @ self.table[features].float()
        return self.finish(self.tagger(words[:, :, 0]))


@torch.no_grad()
def export(model: WordModel, path: Path, finish: Callable[[Tensor], Tensor]) -> None:
    """`finish` turns the logits into the graph's output."""
    axes = {0: "words", 1: "windows"}
    with warnings.catch_warnings(action="ignore"):  # only the older exporter keeps an LSTM's length free
        torch.onnx.export(
            _Exported(model, finish).eval(),
            (torch.zeros(5, 1, len(COLUMNS), dtype=torch.int64),),
            path,
            input_names=["features"],
            output_names=["scores"],
            dynamic_axes={"features": axes, "scores": axes},
            opset_version=17,
            dynamo=False,
        )
