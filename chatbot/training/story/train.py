"""Trains the story MemNN's adapter, and resumes from the one in the output folder.

Each worker process has one core, draws its own examples and updates the shared weights without waiting
for the others, so a busy core slows only its own worker.
"""

import json
import random
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from tokenizers import Tokenizer
from torch import Tensor, multiprocessing
from tqdm import tqdm

from chatbot.errors import ChatbotError
from chatbot.runtime.vectors import shipped_vectors
from chatbot.story.candidates import Finder
from chatbot.story.passage import Layout
from chatbot.training.story.examples import ExampleMaker
from chatbot.training.story.loss import batches, losses
from chatbot.training.story.mixture import Mixture
from chatbot.training.story.model import ENCODER, StoryModel
from chatbot.training.story.sources import SHARES, Stories

ADAPTER = "adapter.safetensors"
_COPIED_KINDS = ["unknown", "span", "list", "bridge"]
_POOL = 1500
_BATCHES_PER_STEP = 4
_WARM_UP_STEPS = 30
_SAVE_SECONDS = 60


@dataclass(frozen=True)
class Plan:
    """Train until `steps` are done in all; over the last `cooling` of them the rate falls to zero."""

    steps: int
    cooling: int
    rate: float = 4e-4
    seed: int = 0
    workers: int = 2
    shares: Mapping[str, float] = field(default_factory=lambda: SHARES)


def load_adapter(folder: Path) -> tuple[StoryModel, list[str], int]:
    """The model, its answer kinds and the steps that it has had."""
    with safe_open(folder / ADAPTER, "pt") as file:
        kinds, step = json.loads(file.metadata()["kinds"]), int(file.metadata()["step"])
        model = StoryModel(len(kinds))
        model.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    return model, kinds, step


def _save_adapter(model: StoryModel, kinds: list[str], step: int, folder: Path) -> None:
    weights = {name: tensor.half() for name, tensor in model.state_dict().items()}
    save_file(weights, folder / "adapter.part", {"kinds": json.dumps(kinds), "step": str(step)})
    (folder / "adapter.part").replace(folder / ADAPTER)


def mixture_for(
    data: Path, kinds: list[str], rng: random.Random, shares: Mapping[str, float] = SHARES
) -> Mixture:
    layout = Layout(Tokenizer.from_pretrained(ENCODER))
    maker = ExampleMaker(layout, Finder(shipped_vectors(), layout.size), kinds, rng)
    return Mixture(Stories(data, rng), maker, shares, rng)


@torch.no_grad()
def observe_inputs(model: StoryModel, mixture: Mixture) -> None:
    """Lets each layer see the range of its inputs, which int8 needs."""
    for batch in batches([next(mixture) for _ in range(40)], random.Random(0)):
        losses(model, batch)


def _optimiser(model: StoryModel) -> torch.optim.Optimizer:
    speeds = {"features": 0.4, "fact_bias": 8.0, "item_bias": 8.0, "token_head": 0.3}
    groups = [
        {"params": [weight], "speed": speeds.get(name.partition(".")[0], 1.0)}
        for name, weight in model.named_parameters()
    ]
    return torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)


def _work(
    worker: int, model: StoryModel, kinds: list[str], steps: Tensor, data: Path, out: Path, plan: Plan
) -> None:
    torch.set_num_threads(1)
    rng = random.Random(f"{plan.seed} {worker} {int(steps.sum())}")
    mixture = mixture_for(data, kinds, rng, plan.shares)
    # Without the hardware for it, bfloat16 is many times slower than float32.
    if torch.cpu.get_capabilities().get("avx512_bf16"):
        observe_inputs(model, mixture)
        model.hasten()
    optimiser, own_steps = _optimiser(model), 0
    while True:
        pool = batches([next(mixture) for _ in range(_POOL)], rng)
        for start in range(0, len(pool), _BATCHES_PER_STEP):
            if (left := plan.steps - int(steps.sum())) <= 0:
                return
            model.zero_grad()
            for batch in pool[start : start + _BATCHES_PER_STEP]:
                each = losses(model, batch)
                torch.autograd.backward(each.sum() / 32)
                for example, loss in zip(batch, each.tolist(), strict=True):
                    mixture.record(example.topic, loss)
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            own_steps += 1
            rate = plan.rate * min(1, own_steps / _WARM_UP_STEPS, left / max(plan.cooling, 1))
            for group in optimiser.param_groups:
                group["lr"] = rate * group["speed"]
            optimiser.step()
            steps[worker + 1] += 1
        if worker == 0:
            with (out / "losses.jsonl").open("a", encoding="utf-8") as log:
                running = {topic: round(loss, 2) for topic, loss in sorted(mixture.losses.items())}
                print(json.dumps({"step": int(steps.sum()), **running}), file=log)


def train_story(data: Path, out: Path, plan: Plan) -> None:
    torch.manual_seed(plan.seed)
    out.mkdir(parents=True, exist_ok=True)
    if (out / ADAPTER).exists():
        model, kinds, done = load_adapter(out)
    else:
        kinds, done = [*_COPIED_KINDS, *Stories(data, random.Random(plan.seed)).answer_words], 0
        model = StoryModel(len(kinds))
    steps = torch.tensor([done, *[0] * plan.workers])
    context = multiprocessing.get_context("spawn")  # moves the tensors that it is given into shared memory
    workers = [
        context.Process(target=_work, args=(worker, model, kinds, steps, data, out, plan), daemon=True)
        for worker in range(plan.workers)
    ]
    for worker in workers:
        worker.start()
    saved = time.monotonic()
    with tqdm(
        total=plan.steps, initial=done, desc="story", unit="step", mininterval=5, smoothing=0.05
    ) as bar:
        while any(worker.is_alive() for worker in workers) and not any(worker.exitcode for worker in workers):
            time.sleep(1)
            bar.update(int(steps.sum()) - bar.n)
            if time.monotonic() - saved > _SAVE_SECONDS:
                _save_adapter(model, kinds, int(bar.n), out)
                saved = time.monotonic()
    _save_adapter(model, kinds, int(steps.sum()), out)
    if any(worker.exitcode for worker in workers):
        raise ChatbotError("a training worker failed; run the command again to resume")
