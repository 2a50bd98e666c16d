"""Fits the ranker's two stages to gold supports, and the scorer of revisions to marked ones."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from chatbot.memory.rows import Position
from chatbot.runtime.checksums import record
from chatbot.story.ranking.contest import Contest
from chatbot.story.ranking.pool import Pool
from chatbot.story.ranking.ranker import usual_reach
from chatbot.story.ranking.retrievers import Chain, Query
from chatbot.story.ranking.trees import Trees
from chatbot.story.view import View
from chatbot.training.ranker.revision_scorer import fit_revision_scorer
from chatbot.training.ranker.trees import Candidates, fit_trees
from chatbot.training.recipes import load_recipe
from chatbot.training.story.asking import Asked
from chatbot.training.story.lives import FOLDERS, Life, as_story, is_for_the_ranker, read_lives
from chatbot.training.story.mixture import drawn
from chatbot.training.story.sources import Source, Stories

Stage = Callable[[View, Query, Chain, int], Pool | Contest]


def _doubted(query: Query, rng: random.Random) -> Query:
    """The tagger is surer of its own training questions than of others, so the ranker must not lean on it."""
    doubt = rng.random() if rng.random() < 0.25 else 0
    chances = {
        kind: (1 - doubt) * chance + doubt * (kind == "get") for kind, chance in query.plan.chances.items()
    }
    return replace(query, plan=replace(query.plan, chances=chances))


def _hops(
    questions: Iterable[Asked], rng: random.Random
) -> Iterator[tuple[View, Query, Chain, list[Position]]]:
    """Each hop, with the facts that it should take; now and then one past the last."""
    for asked in questions:
        hops, query = asked.hops, _doubted(asked.query, rng)
        for depth in range(len(hops) + (not hops or rng.random() < 0.1)):
            yield asked.view, query, hops[:depth], hops[depth] if depth < len(hops) else []


def _candidates(questions: Iterable[Asked], stage: Stage, rng: random.Random) -> Iterator[Candidates]:
    for view, query, before, wanted in _hops(questions, rng):
        if (found := stage(view, query, before, usual_reach(view, query))).positions:
            yield Candidates(found.features, np.isin(found.positions, wanted))


def stage_candidates(
    stage: Stage,
    lives: Sequence[Life],
    sources: Mapping[str, Source],
    hops: Mapping[str, int],
    rng: random.Random,
) -> Iterable[Candidates]:
    """For all the questions of the lives, and for so many hops from each other source."""
    of_lives = (each for life in lives for each in Asked.all_of(as_story(life), life.name))
    others = (
        islice(_candidates((each for _ in count() for each in drawn(sources[name], rng)), stage, rng), number)
        for name, number in hops.items()
    )
    return tqdm(chain(_candidates(of_lives, stage, rng), *others), "ranker", unit="hop", mininterval=10)


def train_ranker(data: Path, out: Path, **changes: Any) -> None:
    """`changes` replace settings of the recipe."""
    recipe = load_recipe("ranker") | changes
    torch.set_num_threads(1)
    torch.manual_seed(recipe["seed"])
    out.mkdir(parents=True, exist_ok=True)
    rng = random.Random(recipe["seed"])
    sources = Stories(data, rng).sources
    lives = [life for folder in FOLDERS for life in read_lives(folder, held_out=False)]
    rng.shuffle(lives)
    early, late = ([life for life in lives if is_for_the_ranker(life) == kept] for kept in (False, True))

    def fit_stage(name: str, stage: Stage, own: list[Life]) -> Trees:
        hops = stage_candidates(stage, own[: recipe["lives"][name]], sources, recipe["hops"][name], rng)
        fit_trees(hops, out / f"{name}.onnx", recipe["trees"][name])
        record(out)  # the next stage loads what this may have replaced
        return Trees(out / f"{name}.onnx")

    marked = [life for life in early if life.name.startswith("lives")]
    fit_revision_scorer(marked[: recipe["lives"]["revisions"]], out, recipe["revisions"])
    fit_stage("second", partial(Contest, first=fit_stage("first", Pool, early)), late)
