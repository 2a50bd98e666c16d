"""Trains and exports the segmenter."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from chatbot.segmenter.features import TOKEN, WordFeatures, spelling
from chatbot.segmenter.network import END, FIRST_LABEL, GRAPH, LABELS, SUBJECT, VOCABULARY, WINDOW
from chatbot.training.progress import resumed_steps
from chatbot.training.recipes import load_recipe
from chatbot.training.segmenter.messages import Composer, Piece
from chatbot.training.segmenter.sources import load_sources
from chatbot.training.word_model import WordModel, export, vocabulary_of, with_unknown_words

_EXACT_LENGTHS = 48
_LONE_SEGMENT_WEIGHT = 3.0  # cutting up a single fact or question costs most


class Batch(NamedTuple):
    """Messages of one length, so that none is padded. Each tensor starts (words, messages)."""

    features: Tensor
    ends: Tensor
    end_weights: Tensor
    subjects: Tensor
    kinds: Tensor
    kind_weights: Tensor


def _labelled(message: list[Piece], features: WordFeatures) -> NDArray[np.int64]:
    """Per word: its features; whether it is an end, and a subject; its kind; its segment's length or 0."""
    tokens: list[str] = []
    labels: list[int] = []
    for piece in message:
        found = TOKEN.findall(piece.text + piece.gap)
        kind = [LABELS.index(piece.kind), len(found)] if piece.kind else [0, 0]
        tokens += found
        for place, token in enumerate(found, 1):
            named = bool(piece.subject) and spelling(token.strip()) in piece.subject
            labels += [place == len(found), named, *kind]
    return np.concatenate([features(tokens), np.array(labels).reshape(-1, 4)], axis=1)


def _batch(rows: Tensor) -> Batch:
    ends, subjects, kinds, lengths = rows[..., -4:].unbind(-1)
    end_weights = torch.where(lengths == len(rows), _LONE_SEGMENT_WEIGHT, 1.0)
    # A short segment's kind matters as much as a long one's.
    kind_weights = (lengths > 0) * 4 / (lengths + 2)
    return Batch(rows[..., :-4], ends.float(), end_weights, subjects.float(), kinds, kind_weights)


def _batches(composer: Composer, features: WordFeatures, words: int, rng: Random) -> Iterator[Batch]:
    waiting: dict[int, list[NDArray[np.int64]]] = defaultdict(list)
    while True:
        rows = _labelled([piece for piece in composer.message() if piece.text.strip()], features)
        if len(rows) > _EXACT_LENGTHS:  # cropped, like a window on a long message
            length = min(WINDOW, len(rows) // 16 * 16)
            start = rng.choice((0, len(rows) - length, rng.randint(0, len(rows) - length)))
            rows = rows[start : start + length]
        waiting[len(rows)].append(rows)
        if len(waiting[len(rows)]) >= min(128, max(8, words // len(rows))):
            yield _batch(torch.from_numpy(np.stack(waiting.pop(len(rows)), axis=1)))


def _loss(model: WordModel, batches: list[Batch]) -> Tensor:
    features, ends, end_weights, subjects, kinds, kind_weights = (
        torch.cat([each.flatten(0, 1) for each in column]) for column in zip(*batches, strict=True)
    )
    words = model.embed(with_unknown_words(features))
    words = words * (torch.rand_like(words) > 0.1) / 0.9
    parts = torch.split(words, [batch.ends.numel() for batch in batches])
    # Without the hardware for it, bfloat16 is many times slower than float32.
    with torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16"))):
        tagged = [
            model.tagger(part.view(*batch.ends.shape, -1)) for part, batch in zip(parts, batches, strict=True)
        ]
    logits = torch.cat([each.flatten(0, 1) for each in tagged]).float()
    end_loss = functional.binary_cross_entropy_with_logits(logits[:, END], ends, end_weights, reduction="sum")
    in_request = (kinds >= LABELS.index("forget")).float()
    subject_loss = functional.binary_cross_entropy_with_logits(
        logits[:, SUBJECT], subjects, 0.3 * in_request, reduction="sum"
    )
    kind_losses = functional.cross_entropy(logits[:, FIRST_LABEL:], kinds, reduction="none")
    return end_loss + subject_loss + (kind_losses * kind_weights).sum()


def chances(logits: Tensor) -> Tensor:
    return torch.cat([logits[..., :FIRST_LABEL].sigmoid(), logits[..., FIRST_LABEL:].log_softmax(-1)], -1)


def train_segmenter(data: Path, out: Path, **changes: Any) -> None:
    """Goes on from a stopped run in `out`, if there is one. `changes` replace settings of the recipe."""
    recipe = load_recipe("segmenter") | changes
    torch.set_num_threads(1)
    torch.manual_seed(recipe["seed"])
    rng = Random(recipe["seed"])
    composer = Composer(load_sources(data, rng), recipe, rng)
    texts = (piece.text for _ in range(40_000) for piece in composer.message())
    vocabulary = vocabulary_of(word for text in texts for word in text.split())
    model = WordModel(vocabulary, FIRST_LABEL + len(LABELS))
    batches = _batches(composer, WordFeatures(vocabulary, remembered=500_000), recipe["batch_words"], rng)
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.99), weight_decay=0.03, fused=True)
    for own_steps, step in enumerate(resumed_steps(model, recipe["steps"], out), 1):
        if own_steps == 1:  # a resumed run must not see the same messages again
            rng.seed(f"{recipe['seed']} {step}")
        optimiser.param_groups[0]["lr"] = recipe["rate"] * min(own_steps / 50, 1 - step / recipe["steps"])
        loss = _loss(model, list(islice(batches, recipe["batches_per_step"])))
        optimiser.zero_grad()
        torch.autograd.backward(loss / (recipe["batch_words"] * recipe["batches_per_step"]))
        torch.nn.utils.clip_grad_norm_(model.tagger.parameters(), 0.5)
        optimiser.step()
    (out / VOCABULARY).write_text("\n".join(vocabulary) + "\n", encoding="utf-8")
    export(model, out / GRAPH, chances)
