"""Fits the ranker's two scorers to gold supports, and the third to gold revisions. It takes minutes."""

import random
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from chatbot.memory.index import WordIndex
from chatbot.runtime.vectors import Floats
from chatbot.story.ranking.pool import Pool
from chatbot.story.ranking.ranker import usual_reach
from chatbot.story.ranking.retrievers import Query
from chatbot.story.ranking.scorer import Scorer
from chatbot.story.revisions import pair_features, relatives
from chatbot.story.view import View
from chatbot.training.ranker.model import Group, fit
from chatbot.training.recipes import load_recipe
from chatbot.training.story.asking import empty_memory, position_of, tell
from chatbot.training.story.lives import Life, as_story, read_lives
from chatbot.training.story.mixture import drawn
from chatbot.training.story.sources import Source, Stories

Labelled = tuple[Pool, NDArray[np.bool_]]


def _doubted(query: Query, rng: random.Random) -> Query:
    """The tagger is surer of its own training questions than of others, so the ranker must not lean on it."""
    doubt = rng.random() if rng.random() < 0.25 else 0
    chances = {
        kind: (1 - doubt) * chance + doubt * (kind == "get") for kind, chance in query.plan.chances.items()
    }
    return replace(query, plan=replace(query.plan, chances=chances))


def labelled_pools(source: Source, rng: random.Random) -> Iterator[Labelled]:
    for asked in (each for _ in count() for each in drawn(source, rng)):
        hops, query = asked.hops, _doubted(asked.query, rng)
        for depth in range(len(hops) + (not hops or rng.random() < 0.1)):
            pool = Pool(asked.view, query, hops[:depth], usual_reach(asked.view, query))
            if pool.positions:
                yield pool, np.isin(pool.positions, hops[depth] if depth < len(hops) else [])


def revision_groups(life: Life) -> Iterator[Group]:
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
                labels = np.array([(fact, other) in revisers for other in later])
                # What replaces its replacement is as good a sign that it no longer holds.
                revised = min((new for old, new in revisers if old == fact), default=0)
                weights = np.array([(revised, other) not in revisers for other in later], np.float32)
                profiles = [*map(view.profile, later)]
                yield Group(pair_features(view, fact, later), labels, view.profile(fact), profiles, weights)


def _thinned(pool: Pool, labels: NDArray[np.bool_], chances: Floats, rng: np.random.Generator) -> Group:
    """Keeps few of the plain misses, and weighs those the more."""
    kept_share = np.where(labels, 1, np.clip(chances * 60, 0.08, 1)).astype(np.float32)
    kept = np.flatnonzero(rng.random(len(labels)) < kept_share)
    profiles = [pool.profiles[at] for at in kept]
    return Group(
        pool.with_leaders(chances)[kept],
        labels[kept],
        pool.question,
        profiles,
        np.reciprocal(kept_share[kept]),
    )


def fit_ranker(pools: list[Labelled], out: Path, recipe: dict[str, Any]) -> None:
    groups = [
        Group(pool.features, labels, pool.question, (), np.ones(len(labels), np.float32))
        for pool, labels in pools
    ]
    fit(groups, out / "first.npz", recipe["first"])
    first, rng = Scorer(out / "first.npz"), np.random.default_rng(recipe["seed"])
    groups = [_thinned(pool, labels, first(pool.features), rng) for pool, labels in pools]
    fit(groups, out / "second.npz", recipe["second"])


def train_ranker(data: Path, out: Path, **changes: Any) -> None:
    """`changes` replace settings of the recipe."""
    recipe = load_recipe("ranker") | changes
    torch.set_num_threads(1)
    torch.manual_seed(recipe["seed"])
    out.mkdir(parents=True, exist_ok=True)
    rng = random.Random(recipe["seed"])
    sources = Stories(data, rng).sources
    pools = (
        each
        for name, hops in recipe["hops"].items()
        for each in islice(labelled_pools(sources[name], rng), hops)
    )
    fit_ranker(
        [*tqdm(pools, "ranker", sum(recipe["hops"].values()), unit="hop", mininterval=10)], out, recipe
    )
    lives = read_lives("lives", held_out=False)[: recipe["revisions"].get("lives")]
    fit(
        [group for life in lives for group in revision_groups(life)],
        out / "revisions.npz",
        recipe["revisions"],
    )
