"""Learns how far to trust each network, on text that the story network has not been trained on."""

import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from chatbot.answering.calibration import CALIBRATION, contested_signals, knowledge_signals, logistic
from chatbot.answering.lookup import Finding, Lookup
from chatbot.answering.plan import DATED, NUMERIC, OF_A_PERIOD
from chatbot.knowledge.library import Library
from chatbot.knowledge.network import KnowledgeNetwork
from chatbot.locations import CHECKPOINTS
from chatbot.scenarios.judging import contains, matches
from chatbot.story.candidates import in_period, windows
from chatbot.story.encoder import Encoder, Scores
from chatbot.story.hops import WORTH_ANOTHER_HOP, choice_signals
from chatbot.story.passage import Passage
from chatbot.story.ranking.ranker import rank
from chatbot.training.recipes import load_recipe
from chatbot.training.story.asking import Asked
from chatbot.training.story.general import GeneralQuestions
from chatbot.training.story.lives import FOLDERS, as_story, read_lives
from chatbot.training.story.prose import fairy_tale_stories, squad_stories
from chatbot.training.story.sources import split, written_conversations
from chatbot.training.story.stories import Question, Story
from chatbot.training.story.written import CONVERSATIONS, PASSAGES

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
    """Lives, notes and chats; conversations with general questions mixed in; and some passages."""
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
    passages = split(squad_stories(data), held_out=True) + split(fairy_tale_stories(data), held_out=True)
    for story in rng.sample(passages, recipe["passages"]):
        yield replace(story, questions=tuple(rng.sample(story.questions, min(2, len(story.questions)))))


def _choice_cases(encoder: Encoder, asked: Asked) -> Iterator[Case]:
    """Each candidate along the right chain, and one hop past its end if the encoder would go there."""
    view, query, hops, more = asked.view, asked.query, asked.hops, 1.0
    for depth in range(len(hops) + 1):
        if depth == len(hops) and more < WORTH_ANOTHER_HOP:
            return
        chain, wanted = hops[:depth], hops[depth] if depth < len(hops) else []
        ranked = rank(view, query, chain)
        dealt = windows(
            view, query, ranked if chain else in_period(view, query, ranked), chain, encoder.layout.size
        )
        for window in islice(dealt, 1 + (query.plan.gathers and not chain)):
            passage = encoder.layout.passage(view, query, window, chain)
            scores = encoder.score(passage)
            more = scores.more
            own = dict(zip(passage.facts, scores.facts.tolist(), strict=True))
            own = {fact: score for fact, score in own.items() if not any(fact in hop for hop in chain)}
            for fact, signals in choice_signals(view, query, window, own, bool(chain)):
                if fact in wanted or fact not in asked.supports:
                    yield signals, fact in wanted


class _RememberingEncoder(Encoder):
    """The two rounds of fitting read many of the same passages."""

    def __init__(self) -> None:
        super().__init__(CHECKPOINTS / "story")
        self._scores: dict[bytes, Scores] = {}

    def score(self, passage: Passage) -> Scores:
        if (key := passage.ids.tobytes() + passage.features.tobytes()) not in self._scores:
            self._scores[key] = super().score(passage)
        return self._scores[key]


def _questions(stories: list[Story], stage: str) -> Iterator[Asked]:
    asked = (each for story in tqdm(stories, stage) for each in Asked.all_of(story, stage))
    return (
        each for each in asked if each.question.plan not in ("about", *OF_A_PERIOD) and each.question.told
    )


def train_calibration(data: Path, out: Path, **changes: Any) -> None:
    """`changes` replace settings of the recipe."""
    recipe = load_recipe("ensemble") | changes
    encoder, stories = _RememberingEncoder(), [*held_out_stories(data, random.Random(recipe["seed"]), recipe)]
    choices = [case for asked in _questions(stories, "choice") for case in _choice_cases(encoder, asked)]
    choice = _fit(choices, {"encoder": 1.0})
    with tempfile.TemporaryDirectory() as home:
        knowledge = KnowledgeNetwork(Library(Path(home)))
        cases = [
            (
                each.question,
                Lookup(encoder, each.view, each.query, choice).finding(),
                knowledge.propose(each.question.text),
            )
            for each in _questions(stories, "confidence")
        ]
    story_weights = _fit(
        [(found.signals, is_right(found, each)) for each, found, _ in cases if found.signals], {}
    )
    contested: list[Case] = []
    known_cases: list[Case] = []
    for question, found, known in (case for case in cases if case[2].answer is not None):
        told = replace(found.proposal, confidence=logistic(story_weights, found.signals))
        if found.signals:
            contested.append((contested_signals(told, known), is_right(found, question)))
        right = any(contains(known.answer or "", item) for item in question.answer)
        known_cases.append((knowledge_signals(told, known), right))
    weights = {
        "choice": choice,
        "story": story_weights,
        "contested": _fit(contested, {"own": 1.0}),
        "knowledge": _fit(known_cases, {"own": 1.0}),
    }
    out.mkdir(parents=True, exist_ok=True)
    (out / CALIBRATION).write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
