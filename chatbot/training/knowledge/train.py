"""Trains the path scorer, fits its confidence on held-out questions, and exports it."""

import json
import random
import shutil
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from chatbot.knowledge.features import Inputs
from chatbot.knowledge.lexicon import Lexicon
from chatbot.knowledge.network import evidence
from chatbot.runtime.vectors import shipped_vectors
from chatbot.training.knowledge.curriculum import all_cases, frequent_words
from chatbot.training.knowledge.examples import EITHER, OUTRANKED, RIGHT, WRONG, Batch, collate, make_example
from chatbot.training.knowledge.model import Config, PathScorer
from chatbot.training.knowledge.prefilter import SCREENS, LinkScreen, fit_screen
from chatbot.training.knowledge.starting import Recipe, start_of, vocabulary_of
from chatbot.training.recipes import load_recipe

_BATCH, _SAVE_EVERY = 48, 500
_HELD_OUT = 0.04
# Every answerable question is also learned with its answer taken out of the pack, at this weight.
_WITHHELD = 0.3
_NEVER = -1e4
_TARGETS = ("labels", "goes_on", "every", "owners", "link_labels")


def train_knowledge(data: Path, out: Path, **changes: Any) -> None:
    """Writes the graphs into `out`, going on from an unfinished run there."""
    recipe = load_recipe("knowledge") | changes
    # Arithmetic on vanishing gradients is slow on many processors.
    torch.set_flush_denormal(True)
    start = start_of("knowledge", recipe)
    vocabulary, batches, held_out = prepare(data, recipe["seed"], recipe["share"], vocabulary_of(start))
    model = fit(batches, out / f"unfinished-{recipe['seed']}.safetensors", recipe, start)
    calibration = calibrate(model, held_out)
    for name, first in load_file(start).items() if start else ():
        model.state_dict()[name].lerp_(first.float(), recipe["kept_from_start"])
    export(model, vocabulary, calibration, batches[0], out / "paths.onnx")
    if not start:
        train_screens(batches, out, recipe["seed"])
    elif out.resolve() != start.parent.resolve():
        for file in SCREENS:
            shutil.copy(start.parent / file, out)
    for unfinished in out.glob("unfinished-*"):
        unfinished.unlink()


def prepare(
    data: Path, seed: int, share: float, vocabulary: list[str]
) -> tuple[list[str], list[Batch], dict[str, Batch]]:
    rng = random.Random(seed)
    by_width: dict[int, list[Inputs]] = defaultdict(list)
    held_out: dict[str, list[Inputs]] = defaultdict(list)
    batches = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        cases = [
            (name, case) for name, some in all_cases(data, Path(folder), rng, share).items() for case in some
        ]
        rng.shuffle(cases)
        vocabulary = vocabulary or frequent_words([case for _, case in cases], Config.vocabulary)
        lexicon = Lexicon(shipped_vectors(), vocabulary, cached=300_000)
        for name, case in tqdm(cases, desc="candidates", unit="question", mininterval=5):
            if (example := make_example(case, lexicon, rng)) is None:
                continue
            if rng.random() < _HELD_OUT:
                held_out[name].append(example)
                continue
            alike = by_width[example["slots"].shape[1] // 2]
            alike.append(example)
            if len(alike) == _BATCH:
                batches.append(collate(alike))
                alike.clear()
    return vocabulary, batches, {name: collate(examples) for name, examples in sorted(held_out.items())}


def graph_inputs(batch: Batch) -> Batch:
    return _widened(
        {name: tensor for name, tensor in batch.items() if name not in _TARGETS + LinkScreen.inputs}
    )


def _widened(inputs: Batch) -> Batch:
    return {name: tensor.float() if tensor.is_floating_point() else tensor for name, tensor in inputs.items()}


def _pooled(scores: Tensor, chosen: Tensor, owners: Tensor) -> Tensor:
    """For each question, the log of the summed odds of its chosen replies."""
    rows = scores.masked_fill(~chosen, _NEVER).logsumexp(1)
    peaks = torch.full((int(owners[-1]) + 1,), _NEVER).scatter_reduce(0, owners, rows.detach(), "amax")
    return peaks + torch.zeros_like(peaks).index_add(0, owners, (rows - peaks[owners]).exp()).log()


def loss_of(model: PathScorer, batch: Batch) -> Tensor:
    scores, _, go_on, every = model(**graph_inputs(batch))
    labels, owners = batch["labels"], batch["owners"]
    right = _pooled(scores, labels == RIGHT, owners)
    # "No path answers this" has the fixed score 0.
    astray = functional.softplus(_pooled(scores, labels == WRONG, owners))
    answerable = right > _NEVER / 2
    rivals = torch.logaddexp(astray, _pooled(scores, labels == OUTRANKED, owners))
    loss = torch.where(answerable, functional.softplus(rivals - right) + _WITHHELD * astray, astray)
    going = functional.binary_cross_entropy_with_logits(go_on, batch["goes_on"].float(), reduction="sum")
    judged = batch["every"] != EITHER
    listing = functional.binary_cross_entropy_with_logits(
        every[judged], batch["every"][judged].float(), reduction="sum"
    )
    return loss.mean() + 0.5 * (going + listing) / len(loss)


def fit(batches: Sequence[Batch], unfinished: Path, recipe: Recipe, start: Path | None = None) -> PathScorer:
    seed, rate = recipe["seed"], recipe["rate"]
    torch.manual_seed(seed)
    model = PathScorer(Config())
    if start:
        model.load_state_dict(load_file(start))
    optimiser = torch.optim.AdamW(model.parameters(), rate, (0.9, 0.98), weight_decay=0.05, fused=True)
    rng = random.Random(seed)
    order = [batch for _ in range(recipe["epochs"]) for batch in rng.sample(list(batches), len(batches))]
    done = _resume(model, optimiser, unfinished) if unfinished.exists() else 0
    smoothed = 1.0
    for step in (
        bar := tqdm(range(done, len(order)), desc="training", initial=done, total=len(order), mininterval=5)
    ):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 100, 1, 1.5 * (1 - step / len(order)))
        loss = loss_of(model, order[step])
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        optimiser.step()
        smoothed += (loss.item() - smoothed) / 100
        bar.set_postfix_str(f"loss {smoothed:.3f}", refresh=False)
        if (step + 1) % _SAVE_EVERY == 0:
            _save(model, optimiser, step + 1, unfinished)
    return model.eval()


def _save(model: PathScorer, optimiser: torch.optim.Optimizer, done: int, path: Path) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": tensor for name, tensor in state.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(tensors | {"run/done": torch.tensor(done), "run/random": torch.get_rng_state()}, f"{path}.part")
    Path(f"{path}.part").replace(path)


def _resume(model: PathScorer, optimiser: torch.optim.Optimizer, path: Path) -> int:
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in load_file(path).items():
        group, name = key.split("/")
        groups[group][name] = tensor
    run = groups.pop("run")
    model.load_state_dict(groups.pop("model"))
    state = {int(number): tensors for number, tensors in groups.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    torch.set_rng_state(run["random"])
    return int(run["done"])


def calibrate(model: PathScorer, held_out: Mapping[str, Batch]) -> list[float]:
    """Fits the chance that the best path is right, and prints how each source of questions fares."""
    rows: list[tuple[float, ...]] = []
    for name, batch in held_out.items():
        with torch.no_grad():
            scores = model(**graph_inputs(batch))[0].masked_fill(batch["labels"] == EITHER, _NEVER)
        sizes = torch.bincount(batch["owners"]).tolist()
        right = wrong = 0
        for own, labels in zip(torch.split(scores, sizes), torch.split(batch["labels"], sizes), strict=True):
            best, where = own.flatten().topk(2)
            good, answerable = bool(labels.flatten()[where[0]] == RIGHT), bool((labels == RIGHT).any())
            rows.append((*evidence(*best.tolist()), good, 1.0))
            if answerable:
                others = own.masked_fill(labels != WRONG, _NEVER).flatten().topk(2).values
                rows.append((*evidence(*others.tolist()), False, _WITHHELD))
            right += good if best[0] > 0 else not answerable
            wrong += bool(best[0] > 0) and not good
        count = len(sizes)
        tqdm.write(f"{name:12}{count:5} held out: {right / count:.1%} right, {wrong / count:.1%} wrong")
    table = torch.tensor([row for row in rows if row[0] > _NEVER])
    weights = torch.zeros(table.shape[1] - 2, requires_grad=True)
    optimiser = torch.optim.Adam([weights], 0.05)
    for _ in range(600):
        optimiser.zero_grad()
        odds = table[:, :-2] @ weights
        torch.autograd.backward(functional.binary_cross_entropy_with_logits(odds, table[:, -2], table[:, -1]))
        optimiser.step()
    return [round(weight, 4) for weight in weights.tolist()]


def export(
    model: PathScorer, vocabulary: Sequence[str], calibration: list[float], batch: Batch, path: Path
) -> None:
    _write_graph(model, graph_inputs(batch), ["scores", "go_on", "own_go_on", "every"], path)
    graph = onnx.load(path)
    onnx.helper.set_model_props(
        graph, {"vocabulary": " ".join(vocabulary), "calibration": json.dumps(calibration)}
    )
    onnx.save(graph, path)


def train_screens(batches: Sequence[Batch], out: Path, seed: int) -> None:
    for file, kind in SCREENS.items():
        inputs = _widened({name: batches[0][name] for name in kind.inputs})
        _write_graph(fit_screen(kind, batches, seed), inputs, [kind.output], out / file)


def _write_graph(model: nn.Module, inputs: Batch, outputs: list[str], path: Path) -> None:
    names = list(model.forward.__code__.co_varnames[1 : len(inputs) + 1])
    axes = {
        name: {0: f"{name}_rows"} | ({1: "slots"} if name in ("slots", "matches") else {}) for name in names
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"):
        # The tracing exporter writes an LSTM as one operator, for any length of question.
        torch.onnx.export(
            model,
            tuple(inputs[name] for name in names),
            path,
            input_names=names,
            output_names=outputs,
            dynamic_axes=axes,
            dynamo=False,
        )
