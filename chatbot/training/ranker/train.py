"""Fits the ranker's two scorers to gold supports, and the third to gold revisions. It takes minutes."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from chatbot.memory.index import WordIndex
from chatbot.memory.rows import Position
from chatbot.runtime.checksums import record
from chatbot.story.ranking.pool import Pool
from chatbot.story.ranking.ranker import usual_reach
from chatbot.story.ranking.retrievers import Chain, Query
from chatbot.story.ranking.scorer import Scorer
from chatbot.story.ranking.shortlist import Shortlist
from chatbot.story.revisions import pair_features, relatives
from chatbot.story.view import View
from chatbot.training.ranker.model import Group, fit
from chatbot.training.recipes import load_recipe
from chatbot.training.story.asking import Asked, empty_memory, position_of, tell
from chatbot.training.story.lives import FOLDERS, Life, as_story, is_for_the_ranker, read_lives
from chatbot.training.story.mixture import drawn
from chatbot.training.story.sources import Source, Stories

Stage = Callable[[View, Query, Chain, int], Pool | Shortlist]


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


def _groups(questions: Iterable[Asked], stage: Stage, rng: random.Random) -> Iterator[Group]:
    for view, query, before, wanted in _hops(questions, rng):
        if (found := stage(view, query, before, usual_reach(view, query))).positions:
            labels = np.isin(found.positions, wanted)
            yield Group(found.features, labels, np.ones(len(labels), np.float32))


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
                yield Group(
                    pair_features(view, fact, later),
                    labels,
                    weights,
                    [(view.profile(fact), each) for each in profiles],
                )


def stage_groups(
    stage: Stage,
    lives: Sequence[Life],
    sources: Mapping[str, Source],
    hops: Mapping[str, int],
    rng: random.Random,
) -> list[Group]:
    """All the questions of the lives, and so many hops from each other source."""
    of_lives = (each for life in lives for each in Asked.all_of(as_story(life), life.name))
    others = (
        islice(_groups((each for _ in count() for each in drawn(sources[name], rng)), stage, rng), number)
        for name, number in hops.items()
    )
    return [*tqdm(chain(_groups(of_lives, stage, rng), *others), "ranker", unit="hop", mininterval=10)]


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
    first, second, revisions = (recipe[name] for name in ("first", "second", "revisions"))
    marked = [life for life in lives if life.name.startswith("lives")][: revisions.get("lives")]
    fit([group for life in marked for group in revision_groups(life)], out / "revisions.npz", revisions)
    record(out)  # the second stage loads the shipped scorer of revisions, which this may have replaced
    fit(stage_groups(Pool, lives[: first["lives"]], sources, recipe["hops"], rng), out / "first.npz", first)
    unmatched = [*filter(is_for_the_ranker, lives)][: second.get("lives")]
    stage = partial(Shortlist, first=Scorer(out / "first.npz"))
    fit(stage_groups(stage, unmatched, sources, recipe["hops"], rng), out / "second.npz", second)
