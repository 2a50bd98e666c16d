"""Trains and exports the segmenter, and resumes from the weights in the output folder."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from chatbot.segmenter.features import TOKEN, WordFeatures
from chatbot.segmenter.network import GRAPH, KINDS, VOCABULARY, WINDOW
from chatbot.training.segmenter.messages import Composer, Piece
from chatbot.training.segmenter.sources import load_sources
from chatbot.training.word_model import WordModel, export, vocabulary_of, with_unknown_words

STEPS = 12_000
PROGRESS = "progress.safetensors"
_RATE = 5e-3
_BATCH_WORDS, _BATCHES_PER_STEP = 640, 4
_SAVE_EVERY = 500
_EXACT_LENGTHS = 48
_LONE_SEGMENT_WEIGHT = 3.0  # cutting up a single fact or question costs most


class Batch(NamedTuple):
    """Messages of one length, so that none is padded. Each tensor starts (words, messages)."""

    features: Tensor
    ends: Tensor
    end_weights: Tensor
    kinds: Tensor
    kind_weights: Tensor


def _labelled(message: list[Piece], features: WordFeatures) -> NDArray[np.int64]:
    """Per word: its features, whether it ends a segment, its kind, and its segment's length or 0."""
    tokens: list[str] = []
    labels: list[int] = []
    for piece in message:
        found = TOKEN.findall(piece.text + piece.gap)
        kind = [KINDS.index(piece.kind), len(found)] if piece.kind else [0, 0]
        tokens += found
        labels += [0, *kind] * (len(found) - 1) + [1, *kind]
    return np.concatenate([features(tokens), np.array(labels).reshape(-1, 3)], axis=1)


def _batch(rows: Tensor) -> Batch:
    ends, kinds, lengths = rows[..., -3:].unbind(-1)
    end_weights = torch.where(lengths == len(rows), _LONE_SEGMENT_WEIGHT, 1.0)
    # A short segment's kind matters as much as a long one's.
    return Batch(rows[..., :-3], ends.float(), end_weights, kinds, (lengths > 0) * 4 / (lengths + 2))


def _batches(composer: Composer, features: WordFeatures, rng: Random) -> Iterator[Batch]:
    waiting: dict[int, list[NDArray[np.int64]]] = defaultdict(list)
    while True:
        rows = _labelled([piece for piece in composer.message() if piece.text.strip()], features)
        if len(rows) > _EXACT_LENGTHS:  # cropped, like a window on a long message
            length = min(WINDOW, len(rows) // 16 * 16)
            start = rng.choice((0, len(rows) - length, rng.randint(0, len(rows) - length)))
            rows = rows[start : start + length]
        waiting[len(rows)].append(rows)
        if len(waiting[len(rows)]) >= min(128, max(8, _BATCH_WORDS // len(rows))):
            yield _batch(torch.from_numpy(np.stack(waiting.pop(len(rows)), axis=1)))


def _loss(model: WordModel, batches: list[Batch]) -> Tensor:
    features, ends, end_weights, kinds, kind_weights = (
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
    end_loss = functional.binary_cross_entropy_with_logits(logits[:, 0], ends, end_weights, reduction="sum")
    kind_loss = (functional.cross_entropy(logits[:, 1:], kinds, reduction="none") * kind_weights).sum()
    return (end_loss + kind_loss) / (_BATCH_WORDS * _BATCHES_PER_STEP)


def chances(logits: Tensor) -> Tensor:
    return torch.cat([logits[..., :1].sigmoid(), logits[..., 1:].log_softmax(-1)], -1)


def _save(model: WordModel, step: int, out: Path) -> None:
    save_file({**model.state_dict(), "step": torch.tensor(step)}, out / "progress.part")
    (out / "progress.part").replace(out / PROGRESS)


def train_segmenter(data: Path, out: Path, seed: int = 0, steps: int = STEPS) -> None:
    """Trains until `steps` are done in all, then writes the graph beside its vocabulary."""
    torch.set_num_threads(1)
    out.mkdir(parents=True, exist_ok=True)
    saved = load_file(out / PROGRESS) if (out / PROGRESS).exists() else {}
    done = int(saved.pop("step")) if saved else 0
    torch.manual_seed(seed + done)
    rng = Random(f"{seed} {done}")
    composer = Composer(load_sources(data, rng), rng)
    if not saved:
        words = (word for _ in range(40_000) for piece in composer.message() for word in piece.text.split())
        (out / VOCABULARY).write_text("\n".join(vocabulary_of(words)) + "\n", encoding="utf-8")
    vocabulary = (out / VOCABULARY).read_text(encoding="utf-8").splitlines()
    model = WordModel(vocabulary, 1 + len(KINDS))
    if saved:
        model.load_state_dict(saved)
    batches = _batches(composer, WordFeatures(vocabulary, remembered=500_000), rng)
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.99), weight_decay=0.03, fused=True)
    running = 0.0
    with tqdm(
        range(done, steps), desc="segmenter", unit="step", initial=done, total=steps, mininterval=5
    ) as bar:
        for step in bar:
            optimiser.param_groups[0]["lr"] = _RATE * min((step - done + 1) / 50, 1 - step / steps)
            loss = _loss(model, list(islice(batches, _BATCHES_PER_STEP)))
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(model.tagger.parameters(), 0.5)
            optimiser.step()
            running += (loss.item() - running) / min(step - done + 1, 100)
            bar.set_postfix(loss=f"{running:.4f}", refresh=False)
            if (step + 1) % _SAVE_EVERY == 0 or step + 1 == steps:
                _save(model, step + 1, out)
    export(model, out / GRAPH, chances)
