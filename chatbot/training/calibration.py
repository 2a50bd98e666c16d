"""Learns how far to trust each network, on text that the story network has not been trained on."""

import json
import random
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from chatbot.answering.calibration import CALIBRATION, contested_signals, knowledge_signals, logistic
from chatbot.answering.lookup import Finding, Lookup
from chatbot.answering.plan import DATED, NUMERIC, OF_A_PERIOD
from chatbot.answering.proposal import Proposal
from chatbot.answering.second_opinion import BEYOND_DOUBT, Opinions, is_in_doubt, second_opinion
from chatbot.knowledge.library import Library
from chatbot.knowledge.network import KnowledgeNetwork
from chatbot.locations import CHECKPOINTS
from chatbot.scenarios.judging import contains, matches
from chatbot.story.candidates import for_hop, windows
from chatbot.story.encoder import Encoder, Scores
from chatbot.story.hops import WORTH_ANOTHER_HOP, choice_signals
from chatbot.story.passage import Passage
from chatbot.story.second_reader import shipped_second_reader
from chatbot.training.knowledge.declining import web_questions
from chatbot.training.recipes import load_recipe
from chatbot.training.story.asking import Asked
from chatbot.training.story.babi import babi_tasks
from chatbot.training.story.general import GeneralQuestions
from chatbot.training.story.lives import FOLDERS, as_story, read_lives
from chatbot.training.story.prose import fairy_tale_stories, post_stories, squad_stories
from chatbot.training.story.sources import split, written_conversations
from chatbot.training.story.stories import Question, Story
from chatbot.training.story.written import CONVERSATIONS, PASSAGES
from chatbot.training.workers import workers

Case = tuple[dict[str, float], bool]


def is_right(found: Finding, question: Question) -> bool:
    """The labels give the words that an answer is worked out from, so those are compared."""
    answer, expected = found.proposal.answer, " & ".join(question.answer)
    if question.kind == "unknown" or answer is None:
        return False
    if question.plan == "count":
        return answer == str(len(question.answer))
    if question.plan in NUMERIC and not question.amounts:
        return (
            found.kind == question.plan
            and len(found.words) == len(question.answer)
            and all(
                any(contains(words, item) or contains(item, words) for words in found.words)
                for item in question.answer
            )
        )
    if question.answer == ("told",) or question.plan in DATED and found.kind == "told":
        return found.dated is not None and found.proposal.supports[-1].id - 1 in question.supports
    said = found.words[0] if found.dated and found.words else answer
    return matches(said, expected, question.text) or question.kind == "span" and contains(expected, said)


def _fit(cases: Sequence[Case], prior: dict[str, float]) -> dict[str, float]:
    """Logistic regression, drawn towards the prior weights."""
    if not cases:
        return prior
    names = list(cases[0][0])
    signals = torch.tensor([[*each.values()] for each, _ in cases])
    right = torch.tensor([float(label) for _, label in cases])
    centre = torch.tensor([prior.get(name, 0.0) for name in names])
    weights = centre.clone().requires_grad_()
    optimiser = torch.optim.Adam([weights], lr=0.03)
    for _ in range(1000):
        optimiser.zero_grad()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(signals @ weights, right, reduction="sum")
        torch.autograd.backward(loss + (weights - centre).square().sum() / 2)
        optimiser.step()
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def held_out_stories(data: Path, rng: random.Random, recipe: dict[str, Any]) -> Iterator[Story]:
    """Lives, notes and chats; conversations with general questions mixed in; passages; and some of bAbI."""
    yield from islice(
        (as_story(life) for folder in FOLDERS for life in read_lives(folder, True)), recipe["lives"]
    )
    general = GeneralQuestions(rng)
    written = written_conversations(CONVERSATIONS, True) + written_conversations(PASSAGES, True)
    for conversation in rng.sample(written, recipe["conversations"]):
        story = conversation.story
        for _ in range(recipe["general_questions_each"]):
            story = general.added_to(story)
        yield story
    for read in (squad_stories, post_stories, fairy_tale_stories):
        yield from _single_questions(split(read(data), held_out=True), recipe["passages"], rng)
    for stories in babi_tasks(data).values():
        yield from _single_questions(stories, recipe["babi"], rng)


def _single_questions(stories: list[Story], number: int, rng: random.Random) -> list[Story]:
    singles = [replace(story, questions=(each,)) for story in stories for each in story.questions]
    return rng.sample(singles, min(number, len(singles)))


def _choice_cases(encoder: Encoder, asked: Asked) -> Iterator[Case]:
    """Each candidate along the right chain, and one hop past its end if the encoder would go there."""
    view, query, hops, more = asked.view, asked.query, asked.hops, 1.0
    for depth in range(len(hops) + 1):
        if depth == len(hops) and more < WORTH_ANOTHER_HOP:
            return
        before, wanted = hops[:depth], hops[depth] if depth < len(hops) else []
        dealt = windows(view, query, for_hop(view, query, before), before, encoder.layout.size)
        for window in islice(dealt, 1 + (query.plan.gathers and not before)):
            passage = encoder.layout.passage(view, query, window, before)
            scores = encoder.score(passage)
            more = scores.more
            own = dict(zip(passage.facts, scores.facts.tolist(), strict=True))
            own = {fact: score for fact, score in own.items() if not any(fact in hop for hop in before)}
            for fact, signals in choice_signals(view, query, window, own, bool(before)):
                if fact in wanted or fact not in asked.supports:
                    yield signals, fact in wanted


class _RememberingEncoder(Encoder):
    """The rounds of fitting read many of the same passages."""

    def __init__(self) -> None:
        super().__init__(CHECKPOINTS / "story")
        self._scores: dict[bytes, Scores] = {}

    def score(self, passage: Passage) -> Scores:
        if (key := passage.ids.tobytes() + passage.features.tobytes()) not in self._scores:
            self._scores[key] = super().score(passage)
        return self._scores[key]


@cache
def _encoder() -> Encoder:
    return _RememberingEncoder()


def _questions(stories: list[Story], stage: str) -> Iterator[Asked]:
    asked = (each for story in tqdm(stories, stage, mininterval=10) for each in Asked.all_of(story, stage))
    return (
        each for each in asked if each.question.plan not in ("about", *OF_A_PERIOD) and each.question.told
    )


@dataclass(frozen=True)
class Trial:
    """What each model made of a question."""

    question: Question
    found: Finding
    opinions: Opinions | None
    known: Proposal


def _with_own_chance(found: Finding, weights: dict[str, float]) -> Finding:
    return found.with_confidence(logistic(weights, found.signals) if found.signals else 0)


def _opinions(encoder: Encoder, asked: Asked, choice: dict[str, float], found: Finding) -> Opinions | None:
    if found.proposal.confidence >= BEYOND_DOUBT:
        return None
    lookup = Lookup(encoder, asked.view, asked.query, choice)
    return second_opinion(shipped_second_reader(), lookup, found) if is_in_doubt(lookup, found) else None


def _cases(trials: Iterable[tuple[Question, Finding]]) -> list[Case]:
    return [(found.signals, is_right(found, question)) for question, found in trials if found.signals]


def _ensemble_weights(trials: Sequence[Trial], web: Sequence[Trial]) -> dict[str, dict[str, float]]:
    contested: list[Case] = []
    known: list[Case] = []
    for each in (each for each in (*trials, *web) if each.known.answer is not None):
        if each.found.signals:
            signals = contested_signals(each.found.proposal, each.known)
            contested.append((signals, is_right(each.found, each.question)))
        right = any(contains(each.known.answer or "", item) for item in each.question.answer)
        known.append((knowledge_signals(each.question.text, each.found.proposal, each.known), right))
    both = [(each.question, each.opinions) for each in trials if each.opinions]
    return {
        "first reader": _fit(_cases((asked, each.first) for asked, each in both), {"first": 1.0}),
        "second reader": _fit(_cases((asked, each.second) for asked, each in both), {"known": 0.5}),
        "contested": _fit(contested, {"own": 1.0}),
        "knowledge": _fit(known, {"own": 1.0}),
    }


def _choices(stories: list[Story]) -> list[Case]:
    return [case for asked in _questions(stories[::2], "choice") for case in _choice_cases(_encoder(), asked)]


def _findings(stories: list[Story], choice: dict[str, float]) -> list[tuple[Question, Finding]]:
    return [
        (each.question, Lookup(_encoder(), each.view, each.query, choice).finding())
        for each in _questions(stories, "confidence")
    ]


def _trials(stories: list[Story], choice: dict[str, float], findings: list[Finding]) -> list[Trial]:
    with tempfile.TemporaryDirectory() as home:
        propose = KnowledgeNetwork(Library(Path(home))).propose
        return [
            Trial(
                each.question, found, _opinions(_encoder(), each, choice, found), propose(each.question.text)
            )
            for each, found in zip(_questions(stories, "second opinion"), findings, strict=True)
        ]


def _web_trials(data: Path, number: int) -> list[Trial]:
    with tempfile.TemporaryDirectory() as home:
        propose = KnowledgeNetwork(Library(Path(home))).propose
        return [
            Trial(Question(text, 0, answer=(*answers,)), Finding(Proposal("story")), None, propose(text))
            for text, answers in islice(web_questions(data, held_out=True), number)
        ]


def train_calibration(data: Path, out: Path, **changes: Any) -> None:
    """`changes` replace settings of the recipe."""
    recipe = load_recipe("ensemble") | changes
    stories = [*held_out_stories(data, random.Random(recipe["seed"]), recipe)]
    with workers() as (count, on_each):
        shards = [stories[at::count] for at in range(count)]
        choice = _fit([*chain(*on_each(_choices, shards))], {"encoder": 0.6, "ranker": 0.4})
        findings = on_each(_findings, shards, [choice] * count)
        story = _fit(_cases(chain(*findings)), {})
        weighed = [[_with_own_chance(found, story) for _, found in shard] for shard in findings]
        trials = [*chain(*on_each(_trials, shards, [choice] * count, weighed))]
    both = _ensemble_weights(trials, _web_trials(data, recipe["web_questions"]))
    out.mkdir(parents=True, exist_ok=True)
    weights = json.dumps({"choice": choice, "story": story, **both}, indent=2)
    (out / CALIBRATION).write_text(weights + "\n", encoding="utf-8")
