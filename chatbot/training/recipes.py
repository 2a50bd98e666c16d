"""A model's recipe: the settings of its one training run, kept beside its weights."""

import tomllib
from typing import Any

from chatbot.locations import CHECKPOINTS

RECIPE = "recipe.toml"


def load_recipe(name: str) -> dict[str, Any]:
    return tomllib.loads((CHECKPOINTS / name / RECIPE).read_text(encoding="utf-8"))
