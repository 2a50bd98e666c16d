"""Trains the story MemNN's adapter by its recipe, and resumes a run that was stopped.

Each worker process has one core, draws its own examples and updates the shared weights without waiting
for the others, so a busy core slows only its own worker.
"""

import json
import random
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, multiprocessing
from tqdm import tqdm

from chatbot.errors import ChatbotError
from chatbot.locations import CHECKPOINTS
from chatbot.story.passage import Layout
from chatbot.training.int8_export import reader_config, tokenizer_of
from chatbot.training.progress import PROGRESS
from chatbot.training.recipes import load_recipe
from chatbot.training.story.examples import Example, ExampleMaker
from chatbot.training.story.loss import batches, losses
from chatbot.training.story.mixture import Mixture
from chatbot.training.story.model import ENCODER, MOST_FACT_TOKENS, StoryModel
from chatbot.training.story.sources import Stories
from chatbot.training.transformer import quantize

ADAPTER = "adapter.safetensors"
_EXAMPLES_PER_STEP = 32
_WARM_UP_STEPS = 20
_SAVE_SECONDS = 60
# Most examples are mastered. A batch whose loss is under this gets its backward pass only by chance.
_WORTH_LEARNING, _LEAST_CHANCE = 0.5, 0.04

Recipe = dict[str, Any]


def load_adapter(path: Path) -> tuple[StoryModel, list[str], int]:
    """The model, its answer kinds and the steps that it has had. Features that it lacks start at zero."""
    with safe_open(path, "pt") as file:
        kinds, step = json.loads(file.metadata()["kinds"]), int(file.metadata()["step"])
        weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    model = StoryModel(len(kinds))
    features = weights["features.weight"]
    weights["features.weight"] = torch.cat([features, model.features.weight.data[len(features) :]])
    model.load_state_dict(weights)
    return model, kinds, step


def _first_adapter(revision: str) -> tuple[StoryModel, list[str], int]:
    command = ["git", "-C", str(CHECKPOINTS), "show", f"{revision}:./story/{ADAPTER}"]
    if (shown := subprocess.run(command, capture_output=True)).returncode:
        raise ChatbotError(f"the recipe starts from the adapter of commit {revision}; train in a full clone")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, ADAPTER)).write_bytes(shown.stdout)
        return *load_adapter(path)[:2], 0


def _save_adapter(model: StoryModel, kinds: list[str], step: int, path: Path) -> None:
    weights = {name: tensor.half() for name, tensor in model.state_dict().items()}
    save_file(weights, path.with_suffix(".part"), {"kinds": json.dumps(kinds), "step": str(step)})
    path.with_suffix(".part").replace(path)


def mixture_for(data: Path, kinds: list[str], rng: random.Random, shares: dict[str, float]) -> Mixture:
    maker = ExampleMaker(Layout(tokenizer_of(ENCODER), reader_config(ENCODER, MOST_FACT_TOKENS)), kinds, rng)
    return Mixture(Stories(data, rng), maker, shares, rng)


@torch.no_grad()
def observe_inputs(model: StoryModel, mixture: Mixture) -> None:
    """Lets each layer see the range of its inputs, which int8 needs."""
    for batch in batches([next(mixture) for _ in range(40)], random.Random(0)):
        losses(model, batch)


def _optimiser(model: StoryModel) -> torch.optim.Optimizer:
    speeds = {"features": 0.8, "fact_bias": 8.0, "item_bias": 8.0, "token_head": 0.3, "question_head": 2.0}
    groups = [
        {"params": [weight], "speed": speeds.get(name.partition(".")[0], 1.0)}
        for name, weight in model.named_parameters()
    ]
    return torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)


def _backward(model: StoryModel, batch: list[Example], mixture: Mixture, rng: random.Random) -> None:
    each = losses(model, batch)
    for example, loss in zip(batch, each.tolist(), strict=True):
        mixture.record(example.topic, loss)
    chance = min(max(float(each.detach().sum()) / _WORTH_LEARNING, _LEAST_CHANCE), 1)
    if rng.random() < chance:
        torch.autograd.backward(each.sum() / (_EXAMPLES_PER_STEP * chance))


def _work(
    worker: int, model: StoryModel, kinds: list[str], steps: Tensor, data: Path, out: Path, recipe: Recipe
) -> None:
    torch.set_num_threads(1)
    rng = random.Random(f"{recipe['seed']} {worker} {int(steps.sum())}")
    mixture = mixture_for(data, kinds, rng, recipe["shares"])
    observe_inputs(model, mixture)
    quantize(model)
    optimiser, own_steps, seen = _optimiser(model), 0, 0
    while True:
        for batch in batches([next(mixture) for _ in range(recipe["pool"])], rng):
            if (left := recipe["steps"] - int(steps.sum())) <= 0:
                return
            _backward(model, batch, mixture, rng)
            if (seen := seen + len(batch)) < _EXAMPLES_PER_STEP:
                continue
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            own_steps, seen = own_steps + 1, 0
            rate = recipe["rate"] * min(1, own_steps / _WARM_UP_STEPS, left / recipe["decay_steps"])
            for group in optimiser.param_groups:
                group["lr"] = rate * group["speed"]
            optimiser.step()
            model.zero_grad()
            steps[worker + 1] += 1
        if worker == 0:
            with (out / "losses.jsonl").open("a", encoding="utf-8") as log:
                running = {topic: round(loss, 2) for topic, loss in sorted(mixture.losses.items())}
                print(json.dumps({"step": int(steps.sum()), **running}), file=log)


def _train(data: Path, out: Path, recipe: Recipe) -> None:
    """Goes on from the saved progress until the recipe's `steps` are done in all."""
    model, kinds, done = load_adapter(out / PROGRESS)
    steps = torch.tensor([done, *[0] * recipe["workers"]])
    context = multiprocessing.get_context("spawn")  # moves the tensors that it is given into shared memory
    workers = [
        context.Process(target=_work, args=(worker, model, kinds, steps, data, out, recipe), daemon=True)
        for worker in range(recipe["workers"])
    ]
    for worker in workers:
        worker.start()
    saved = time.monotonic()
    with tqdm(
        total=recipe["steps"], initial=done, desc="story", unit="step", mininterval=5, smoothing=0.05
    ) as bar:
        while any(worker.is_alive() for worker in workers) and not any(worker.exitcode for worker in workers):
            time.sleep(1)
            bar.update(int(steps.sum()) - bar.n)
            if time.monotonic() - saved > _SAVE_SECONDS:
                _save_adapter(model, kinds, int(bar.n), out / PROGRESS)
                saved = time.monotonic()
    _save_adapter(model, kinds, int(steps.sum()), out / PROGRESS)
    if any(worker.exitcode for worker in workers):
        raise ChatbotError("a training worker failed; run the command again to resume")


def _blend(path: Path, revision: str, share: float) -> None:
    """Draws the adapter back towards the first, which keeps more of what that one knew."""
    (model, kinds, step), first = load_adapter(path), _first_adapter(revision)[0]
    for trained, old in zip(model.parameters(), first.parameters(), strict=True):
        trained.data.lerp_(old.data, 1 - share)
    _save_adapter(model, kinds, step, path)


def train_story(data: Path, out: Path, steps: int | None = None, **changes: Any) -> None:
    """The last stage ends at `steps`, if given. `changes` replace other settings of the recipe."""
    recipe = load_recipe("story") | changes
    torch.manual_seed(recipe["seed"])
    out.mkdir(parents=True, exist_ok=True)
    if not (out / PROGRESS).exists():
        _save_adapter(*_first_adapter(recipe["start"]), out / PROGRESS)
    *earlier, last = recipe["stages"]
    last = last | {"steps": steps or last["steps"]}
    for stage in (*(each for each in earlier if each["steps"] < last["steps"]), last):
        if load_adapter(out / PROGRESS)[2] < stage["steps"]:
            _train(data, out, recipe | stage)
            if "blend" in stage:
                _blend(out / PROGRESS, recipe["start"], stage["blend"])
    (out / PROGRESS).replace(out / ADAPTER)
