"""Trains the query scorer by its recipe, reports on held-out tables, and exports it."""

import gc
import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from chatbot.runtime.checksums import record
from chatbot.training.knowledge.starting import Recipe, start_of, vocabulary_of
from chatbot.training.progress import resumed_steps
from chatbot.training.recipes import load_recipe
from chatbot.training.tables.curriculum import curriculum
from chatbot.training.tables.examples import Choice, Example, collate
from chatbot.training.tables.model import NEVER, Answering, Config, Proposals, QueryScorer
from chatbot.training.tables.schemas import column_kinds

_SORTED_TOGETHER = 40


def train_tables(data: Path, out: Path, **changes: Any) -> None:
    """Writes the graph into `out`, going on from an unfinished run there."""
    recipe = load_recipe("tables") | changes
    # Arithmetic on vanishing gradients is slow on many processors.
    torch.set_flush_denormal(True)
    torch.manual_seed(recipe["seed"])
    # The examples are millions of objects that all stay, so collecting would only cost time.
    gc.disable()
    try:
        lessons = curriculum(data, recipe, vocabulary_of(start := start_of("tables", recipe)))
        model = QueryScorer(Config(recipe["vocabulary"], len(column_kinds())))
        if start:
            model.load_state_dict(load_file(start), strict=False)
        fit(model, lessons.examples, recipe, out)
    finally:
        gc.enable()
    report(model, lessons.held_out)
    export(model, lessons.vocabulary, lessons.examples[0], out / "queries.onnx")
    record(out)


def _batches(examples: Sequence[Example], size: int, rng: random.Random) -> list[list[Example]]:
    """Examples of like size go together, to save padding."""
    shuffled, batches, pool = rng.sample(examples, len(examples)), [], size * _SORTED_TOGETHER
    for start in range(0, len(shuffled), pool):
        by_length = sorted(shuffled[start : start + pool], key=lambda each: len(each.inputs["words"]))
        for first in range(0, len(by_length), 5 * size):
            alike = sorted(by_length[first : first + 5 * size], key=lambda each: len(each.inputs["parts"]))
            batches += [alike[at : at + size] for at in range(0, len(alike), size)]
    return rng.sample(batches, len(batches))


def _beam(model: QueryScorer, factors: tuple[Tensor, Tensor, Tensor]) -> list[list[Choice]]:
    with torch.no_grad():
        return [[*map(tuple, choices)] for choices in model.beam(factors).tolist()]


def loss_of(model: QueryScorer, examples: Sequence[Example], unreached_weight: float) -> Tensor:
    inputs = collate(examples)
    proposals = model.propose(inputs)
    beams = _beam(model, proposals.factors)
    for beam, example in zip(beams, examples, strict=True):
        if example.right and not any(choice in example.right for choice in beam):
            beam[-1] = example.right[0]
    labels = [
        [choice[0] >= 0 and example.is_right(choice) for choice in beam]
        for beam, example in zip(beams, examples, strict=True)
    ]
    right, choices = torch.tensor(labels), torch.tensor(beams)
    is_answerable = right.any(1)
    scores = model.score(inputs, proposals, choices)
    every = functional.softplus(scores.logsumexp(1))
    deciding = every - torch.where(is_answerable, scores.masked_fill(~right, NEVER).logsumexp(1), 0)
    priors = sum(
        each.gather(1, at) for each, at in zip(proposals.factors, choices.clamp(min=0).unbind(2), strict=True)
    )
    proposing = -torch.where(is_answerable, torch.where(right, priors, NEVER).logsumexp(1), 0)
    # A person's question that the beam missed may well have a query, so it says less than a known "none".
    weights = torch.tensor(
        [
            unreached_weight if each.answers and not any(own) else 1
            for each, own in zip(examples, labels, strict=True)
        ]
    )
    is_value, is_tagged = torch.zeros_like(proposals.is_value), torch.zeros_like(proposals.is_value)
    for row, example in enumerate(examples):
        if example.value:
            is_value[row, example.value.start : example.value.stop] = 1
            is_tagged[row, : len(example.inputs["words"])] = 1
    tagging = functional.binary_cross_entropy_with_logits(
        proposals.is_value, is_value, is_tagged, reduction="sum"
    )
    return (weights * deciding + proposing).mean() + (tagging + _sorting_loss(proposals, examples)) / len(
        examples
    )


def _sorting_loss(proposals: Proposals, examples: Sequence[Example]) -> Tensor:
    """Of the sorts of column that a table has, and that a question speaks of, where those are known."""
    columns = np.full(proposals.column_sorts.shape[:2], -1)
    spoken_of, is_known = (
        np.zeros((len(examples), proposals.token_sorts.shape[2]), "f4"),
        np.zeros((len(examples), 1), "f4"),
    )
    for row, example in enumerate(examples):
        columns[row, 1 : 1 + len(example.column_sorts)] = example.column_sorts
        if example.asked_sorts is not None:
            spoken_of[row, example.asked_sorts], is_known[row] = 1, 1
    of_columns = functional.nll_loss(
        proposals.column_sorts.flatten(0, 1),
        torch.from_numpy(columns).flatten(),
        ignore_index=-1,
        reduction="sum",
    )
    of_tokens = functional.binary_cross_entropy_with_logits(
        proposals.token_sorts.amax(1),
        torch.from_numpy(spoken_of),
        torch.from_numpy(is_known),
        reduction="sum",
    )
    return 0.1 * of_columns + 0.4 * of_tokens


def fit(model: QueryScorer, examples: Sequence[Example], recipe: Recipe, out: Path) -> None:
    """People's questions have answers but no queries. They join once the beam is good enough to find some."""
    rng, batches = random.Random(recipe["seed"]), []
    for epoch in range(recipe["epochs"]):
        batches += _batches(
            [each for each in examples if epoch or recipe["start"] or not each.answers], recipe["batch"], rng
        )
    optimiser = torch.optim.AdamW(
        model.parameters(), recipe["rate"], (0.9, 0.98), weight_decay=recipe["weight_decay"], fused=True
    )
    model.train()
    for step in resumed_steps(model, len(batches), out):
        optimiser.param_groups[0]["lr"] = recipe["rate"] * min(
            (step + 1) / 60, 1, 1.6 * (1 - step / len(batches))
        )
        optimiser.zero_grad()
        torch.autograd.backward(loss_of(model, batches[step], recipe["unreached_weight"]))
        torch.nn.utils.clip_grad_norm_(model.parameters(), 2.0, foreach=True)
        optimiser.step()
    model.eval()


@torch.no_grad()
def report(model: QueryScorer, held_out: Sequence[Example]) -> None:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for examples in _batches(held_out, 64, random.Random(0)):
        proposals = model.propose(inputs := collate(examples))
        beams = _beam(model, proposals.factors)
        scores = model.score(inputs, proposals, torch.tensor(beams))
        for example, beam, own in zip(examples, beams, scores, strict=True):
            is_answerable = bool(example.right or example.answers)
            if own.max() <= 0:
                outcome = "declined" if is_answerable else "right"
            else:
                outcome = "right" if example.is_right(beam[int(own.argmax())]) else "wrong"
            tallies[f"{example.source}, {'answerable' if is_answerable else 'no answer'}"][outcome] += 1
    for name, tally in sorted(tallies.items()):
        right, wrong = (tally[outcome] / tally.total() for outcome in ("right", "wrong"))
        tqdm.write(f"{name:24}{tally.total():5} held out: {right:.1%} right, {wrong:.1%} wrong")


def export(model: QueryScorer, vocabulary: Sequence[str], example: Example, path: Path) -> None:
    names = list(example.inputs)
    axes = {name: {0: f"{name}_rows"} | ({1: "tokens"} if name == "matches" else {}) for name in names}
    with warnings.catch_warnings(action="ignore"):
        # The tracing exporter writes an LSTM as one operator, for any length of question.
        torch.onnx.export(
            Answering(model, names).eval(),
            tuple(torch.tensor(example.inputs[name]) for name in names),
            path,
            input_names=names,
            output_names=["choices", "scores", "is_value"],
            dynamic_axes=axes,
            dynamo=False,
        )
    graph = onnx.load(path)
    onnx.helper.set_model_props(graph, {"vocabulary": " ".join(vocabulary)})
    onnx.save(graph, path)
