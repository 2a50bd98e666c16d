"""Trains and exports the tagger."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from chatbot.answering.plan import PLANS
from chatbot.segmenter.features import TOKEN, WordFeatures
from chatbot.segmenter.tagger import FIRST_PLAN, GRAPH, QUESTION_MARKER, REPLY, TAGS, VOCABULARY
from chatbot.training.progress import resumed_steps
from chatbot.training.recipes import load_recipe
from chatbot.training.tagger.examples import Example, Examples
from chatbot.training.word_model import WordModel, export, vocabulary_of, with_unknown_words

_BATCH_WORDS, _BATCHES_PER_STEP, _LONGEST = 256, 4, 40
_ALLOWED = {None: 2 ** (1 + len(TAGS)) - 1, "": 1}


class Batch(NamedTuple):
    """Texts of one length. A set of right labels is a bit mask; any other is -1 where it is not learned."""

    features: Tensor  # (words, texts, columns)
    begins: Tensor  # (words, texts)
    tags: Tensor  # (words, texts)
    plans: Tensor  # (texts,)
    replies: Tensor  # (texts,)


def _word_labels(example: Example) -> Iterator[tuple[int, int]]:
    owner = [place for place, (text, _) in enumerate(example.pieces) for _ in text]
    previous = -1
    for word in TOKEN.finditer(example.text):
        places = owner[word.start() : word.start() + len(word[0].rstrip())]
        place = next((each for each in places if example.pieces[each][1]), places[0])
        tags = example.pieces[place][1]
        allowed = sum(2 << bit for bit, tag in enumerate(TAGS) if tag in tags) if tags else _ALLOWED[tags]
        yield int(place != previous) if tags else -1, allowed
        previous = place


def _batches(examples: Iterable[Example], features: WordFeatures) -> Iterator[Batch]:
    waiting = defaultdict(list)
    for example in examples:
        asks = bool(example.plans)
        tokens = ([QUESTION_MARKER] * asks + TOKEN.findall(example.text))[:_LONGEST]
        if not tokens:
            continue
        labels = np.array([(-1, 1)] * asks + [*_word_labels(example)])[:_LONGEST]
        plans = sum(1 << PLANS.index(plan) for plan in set(example.plans)) or 2 ** len(PLANS) - 1
        reply = -1 if asks or example.is_reply is None else int(example.is_reply)
        waiting[len(tokens)].append((np.concatenate([features(tokens), labels], axis=1), plans, reply))
        if len(waiting[len(tokens)]) * len(tokens) >= _BATCH_WORDS:
            rows, masks, replies = zip(*waiting.pop(len(tokens)), strict=True)
            table = torch.from_numpy(np.stack(rows, axis=1))
            yield Batch(
                table[..., :-2], table[..., -2], table[..., -1], torch.tensor(masks), torch.tensor(replies)
            )


def _set_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Minus the log chance of all the allowed labels together."""
    barred = (allowed[..., None] >> torch.arange(logits.shape[-1])) & 1 == 0
    return (logits.logsumexp(-1) - logits.masked_fill(barred, -1e4).logsumexp(-1)).sum()


def _binary_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        logits, (labels == 1).float(), (labels >= 0).float(), reduction="sum"
    )


def _loss(model: WordModel, batches: list[Batch]) -> Tensor:
    words = model.embed(with_unknown_words(torch.cat([batch.features.flatten(0, 1) for batch in batches])))
    parts = torch.split(functional.dropout(words, 0.25), [batch.tags.numel() for batch in batches])
    total = torch.zeros(())
    for part, batch in zip(parts, batches, strict=True):
        logits = model.tagger(part.view(*batch.tags.shape, -1))
        total = total + _set_loss(logits[..., 1:REPLY], batch.tags)
        total = total + 2 * _set_loss(logits[..., FIRST_PLAN:].mean(0), batch.plans)
        total = (
            total
            + _binary_loss(logits[..., 0], batch.begins)
            + _binary_loss(logits[..., REPLY].mean(0), batch.replies)
        )
    return total / (_BATCH_WORDS * _BATCHES_PER_STEP)


def _finish(logits: Tensor) -> Tensor:
    return torch.cat([logits[..., :1], logits[..., 1:REPLY].log_softmax(-1), logits[..., REPLY:]], -1)


def train_tagger(out: Path, **changes: Any) -> None:
    """`changes` replace settings of the recipe."""
    recipe = load_recipe("tagger") | changes
    torch.set_num_threads(1)
    torch.manual_seed(recipe["seed"])
    examples = iter(Examples(recipe["shares"], Random(recipe["seed"])))
    vocabulary = vocabulary_of(word for each in islice(examples, 60_000) for word in each.text.split())
    model = WordModel(vocabulary, FIRST_PLAN + len(PLANS))
    batches = _batches(examples, WordFeatures(vocabulary, remembered=500_000))
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.99), weight_decay=0.05, fused=True)
    for own_steps, step in enumerate(resumed_steps(model, recipe["steps"], out), 1):
        optimiser.param_groups[0]["lr"] = recipe["rate"] * min(own_steps / 50, 1 - step / recipe["steps"])
        optimiser.zero_grad()
        torch.autograd.backward(_loss(model, list(islice(batches, _BATCHES_PER_STEP))))
        torch.nn.utils.clip_grad_norm_(model.tagger.parameters(), 0.5)
        optimiser.step()
    (out / VOCABULARY).write_text("\n".join(vocabulary) + "\n", encoding="utf-8")
    export(model, out / GRAPH, _finish)
