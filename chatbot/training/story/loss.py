"""Batches of examples, and what the model loses on each."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from chatbot.training.story.examples import IGNORED, Example
from chatbot.training.story.model import StoryModel
from chatbot.training.transformer import MASKED

_BATCH_TOKENS = 170  # as fast as more on a processor, and a mastered batch can be skipped
_READING_WEIGHT_IN_HOPS = 0.5


def batches(examples: Sequence[Example], rng: random.Random) -> list[list[Example]]:
    """Examples of like length go together, so that little is padding."""

    def cut() -> Iterator[list[Example]]:
        batch: list[Example] = []
        for example in sorted(examples, key=lambda each: len(each.passage.ids)):
            if batch and (len(batch) + 1) * len(example.passage.ids) > _BATCH_TOKENS:
                yield batch
                batch = []
            batch.append(example)
        yield batch

    found = list(cut())
    rng.shuffle(found)
    return found


def _padded(arrays: Sequence[NDArray[np.generic] | list[int]], filler: int = 0) -> Tensor:
    return pad_sequence([torch.as_tensor(array) for array in arrays], batch_first=True, padding_value=filler)


def losses(model: StoryModel, batch: Sequence[Example]) -> Tensor:
    """One loss per example."""
    ids = _padded([each.passage.ids for each in batch], -1)
    owner = _padded([each.passage.owner for each in batch], -1)
    facts = _padded([each.facts for each in batch], IGNORED)
    edges = _padded([each.edges for each in batch])
    more, kinds = torch.tensor([[each.more, each.kind] for each in batch]).T
    members = owner[:, None, :] == torch.arange(facts.shape[1])[None, :, None]
    scores = model(model.words[ids], _padded([each.passage.features for each in batch]), members, ids >= 0)

    taken = scores.facts.clamp(max=-1e-6)
    choice = -(torch.where(facts == 1, taken, torch.log(-torch.expm1(taken))) * (facts != IGNORED)).sum(1)
    stop = functional.binary_cross_entropy_with_logits(scores.more, (more == 1).float(), reduction="none")
    kind = functional.cross_entropy(scores.kinds, kinds, ignore_index=IGNORED, reduction="none")

    in_facts = (owner >= 0)[..., None]
    spans = scores.edges[..., :2].masked_fill(~in_facts, MASKED).log_softmax(1)
    span = -(spans.masked_fill(~edges[..., :2], MASKED).logsumexp(1) * edges[..., :2].any(1)).mean(1)
    items = functional.binary_cross_entropy_with_logits(
        scores.edges[..., 2:], edges[..., 2:].float(), reduction="none"
    )
    listed = (items * in_facts).sum(1).mean(1) * edges[..., 2].any(1)
    hopping = more != IGNORED
    reading = (kind + span + listed) * torch.where(hopping, _READING_WEIGHT_IN_HOPS, 1.0)
    total: Tensor = choice + 0.5 * stop * hopping + reading
    return total
