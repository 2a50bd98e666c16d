"""The network of `story/ranking/scorer.py`, in torch, and its fitting."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from chatbot.runtime.vectors import Floats
from chatbot.story.profiles import Profile

_BATCH = 1024


@dataclass
class Group:
    """Some rows, such as one question's candidates."""

    features: Floats
    labels: NDArray[np.bool_]
    weights: Floats
    texts: Sequence[tuple[Profile, Profile]] = ()  # each row's pair, for a scorer that projects them


class ScorerModel(nn.Module):
    def __init__(self, features: int, sketch: int, width: int, projected: int) -> None:
        super().__init__()
        self.projects = projected > 0
        if self.projects:
            self.left, self.right = (nn.Linear(sketch, projected, bias=False) for _ in range(2))
        self.first = nn.Linear(features + 3 * projected, width)
        self.second, self.head = nn.Linear(width, width // 2), nn.Linear(width // 2, 1)

    def forward(self, features: Tensor, *sketches: Tensor) -> Tensor:
        if self.projects:
            one, other = self.left(sketches[0]), self.right(sketches[1])
            features = torch.cat(
                [features, functional.dropout(torch.cat([one, other, one * other], 1), 0.3)], 1
            )
        logits: Tensor = self.head(self.second(self.first(features).relu()).relu())[:, 0]
        return logits


def fit(groups: Sequence[Group], path: Path, settings: dict[str, Any]) -> None:
    numbers: dict[Profile, int] = {}
    pairs = torch.tensor(
        [
            [numbers.setdefault(text, len(numbers)) for text in pair]
            for group in groups
            for pair in group.texts
        ]
    )
    sketches = torch.from_numpy(np.array([text.sketch() for text in numbers]))
    features, labels, weights = (
        torch.from_numpy(np.concatenate([getattr(group, name) for group in groups])).float()
        for name in ("features", "labels", "weights")
    )
    model = ScorerModel(
        features.shape[1], sketches.shape[-1], settings["width"], settings.get("projected", 0)
    )
    is_projection = {weight: name.startswith(("left", "right")) for name, weight in model.named_parameters()}
    decays = [
        {"params": [weight], "weight_decay": settings["projection_decay"] if projects else settings["decay"]}
        for weight, projects in is_projection.items()
    ]
    optimiser = torch.optim.AdamW(decays, fused=True)
    for step in range(settings["steps"]):
        for group in optimiser.param_groups:
            group["lr"] = settings["rate"] * min((step + 1) / 30, 1 - step / settings["steps"])
        rows = torch.randint(len(labels), (_BATCH,))
        logits = model(features[rows], *(sketches[side] for side in (pairs[rows].T if numbers else ())))
        optimiser.zero_grad()
        torch.autograd.backward(
            functional.binary_cross_entropy_with_logits(logits, labels[rows], weights[rows])
        )
        optimiser.step()
    arrays: dict[str, Any] = {name: weight.numpy() for name, weight in model.state_dict().items()}
    np.savez(path, **arrays)
