"""Saves a small model as it trains, so that a run that was stopped can go on."""

from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from tqdm import tqdm

PROGRESS = "progress.safetensors"
_SAVE_EVERY = 250


def resumed_steps(model: nn.Module, steps: int, out: Path) -> Iterator[int]:
    """Loads what a stopped run left in `out`, and yields the steps that remain."""
    out.mkdir(parents=True, exist_ok=True)
    done = 0
    if (out / PROGRESS).exists():
        saved = load_file(out / PROGRESS)
        done = int(saved.pop("step"))
        model.load_state_dict(saved)
    for step in tqdm(
        range(done, steps), desc=out.name, unit="step", initial=done, total=steps, mininterval=10
    ):
        yield step
        if (step + 1) % _SAVE_EVERY == 0:
            save_file({**model.state_dict(), "step": torch.tensor(step + 1)}, out / "progress.part")
            (out / "progress.part").replace(out / PROGRESS)
    (out / PROGRESS).unlink(missing_ok=True)
