"""The network of `story/revision_scorer.py`, in torch, and its fitting to marked revisions."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from chatbot.memory.index import WordIndex
from chatbot.runtime.vectors import Floats
from chatbot.story.profiles import Profile
from chatbot.story.revision_scorer import WEIGHTS
from chatbot.story.revisions import pair_features, relatives
from chatbot.story.view import View
from chatbot.training.story.asking import empty_memory, position_of, tell
from chatbot.training.story.lives import Life, as_story

_BATCH = 1024


class _Pair(NamedTuple):
    features: Floats
    old: Profile
    new: Profile
    revises: bool


class _Model(nn.Module):
    def __init__(self, features: int, sketch: int, width: int, projected: int) -> None:
        super().__init__()
        self.left, self.right = (nn.Linear(sketch, projected, bias=False) for _ in range(2))
        self.first = nn.Linear(features + 3 * projected, width)
        self.second, self.head = nn.Linear(width, width // 2), nn.Linear(width // 2, 1)

    def forward(self, features: Tensor, old: Tensor, new: Tensor) -> Tensor:
        one, other = self.left(old), self.right(new)
        states = torch.cat([features, functional.dropout(torch.cat([one, other, one * other], 1), 0.3)], 1)
        logits: Tensor = self.head(self.second(self.first(states).relu()).relu())[:, 0]
        return logits


def _pairs(life: Life) -> Iterator[_Pair]:
    with empty_memory() as db:
        tell(db, as_story(life), 0, len(life.notes))
        view = View(WordIndex(db, life.notes[-1].told.replace(tzinfo=UTC)))
        revisers = {
            (position_of(old), position_of(new))
            for new, note in enumerate(life.notes)
            for old in note.replaces
        }
        for fact in map(position_of, range(len(life.notes))):
            if later := relatives(view, fact, later=True):
                # What replaces its replacement is as good a sign that it no longer holds.
                revised = min((new for old, new in revisers if old == fact), default=0)
                for other, features in zip(later, pair_features(view, fact, later), strict=True):
                    if (revised, other) not in revisers:
                        texts = view.profile(fact), view.profile(other)
                        yield _Pair(features, *texts, (fact, other) in revisers)


def fit_revision_scorer(lives: Iterable[Life], out: Path, settings: Mapping[str, Any]) -> None:
    pairs = [pair for life in lives for pair in _pairs(life)]
    numbers: dict[Profile, int] = {}
    sides = torch.tensor(
        [[numbers.setdefault(text, len(numbers)) for text in (each.old, each.new)] for each in pairs]
    )
    sketches = torch.from_numpy(np.array([text.sketch() for text in numbers]))
    features = torch.from_numpy(np.array([each.features for each in pairs]))
    labels = torch.tensor([float(each.revises) for each in pairs])
    model = _Model(features.shape[1], sketches.shape[1], settings["width"], settings["projected"])
    decays = [
        {
            "params": [weight],
            "weight_decay": settings["projection_decay" if name.startswith(("left", "right")) else "decay"],
        }
        for name, weight in model.named_parameters()
    ]
    optimiser = torch.optim.AdamW(decays, fused=True)
    for step in range(settings["steps"]):
        for group in optimiser.param_groups:
            group["lr"] = settings["rate"] * min((step + 1) / 30, 1 - step / settings["steps"])
        rows = torch.randint(len(labels), (_BATCH,))
        logits = model(features[rows], *sketches[sides[rows].T])
        optimiser.zero_grad()
        torch.autograd.backward(functional.binary_cross_entropy_with_logits(logits, labels[rows]))
        optimiser.step()
    arrays: dict[str, Any] = {name: weight.numpy() for name, weight in model.state_dict().items()}
    np.savez(out / WEIGHTS, **arrays)
