"""Learns how far to trust each network, on conversations that the story network has not been trained on."""

import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from tqdm import tqdm

from chatbot.answering.calibration import CALIBRATION, knowledge_signals, story_signals
from chatbot.knowledge.library import Library
from chatbot.knowledge.network import KnowledgeNetwork
from chatbot.scenarios.judging import contains, matches
from chatbot.story.network import StoryNetwork
from chatbot.training.story.examples import questions_in_turn
from chatbot.training.story.general import GeneralQuestions
from chatbot.training.story.prose import fairy_tale_stories, squad_stories
from chatbot.training.story.sources import split, written_conversations
from chatbot.training.story.stories import Question, Story
from chatbot.training.story.written import CONVERSATIONS, PASSAGES

Case = tuple[dict[str, float], bool]
_GENERAL_PER_CONVERSATION = 3


def _is_right(answer: str, question: Question) -> bool:
    if question.kind == "unknown":
        return False
    expected = " & ".join(question.answer)
    return matches(answer, expected, question.text) or (
        question.kind == "span" and contains(expected, answer)
    )


def _fit(cases: Sequence[Case], prior: dict[str, float]) -> dict[str, float]:
    """Logistic regression, drawn towards the prior weights."""
    names = list(cases[0][0])
    signals = torch.tensor([[*each.values()] for each, _ in cases])
    right = torch.tensor([float(label) for _, label in cases])
    centre = torch.tensor([prior.get(name, 0.0) for name in names])
    weights = centre.clone().requires_grad_()
    optimiser = torch.optim.Adam([weights], lr=0.03)
    for _ in range(1000):
        optimiser.zero_grad()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(signals @ weights, right, reduction="sum")
        torch.autograd.backward(loss + (weights - centre).square().sum() / 4)
        optimiser.step()
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def held_out_stories(data: Path, rng: random.Random) -> Iterator[Story]:
    """Conversations with general-knowledge questions mixed in, and some passages."""
    general = GeneralQuestions(rng)
    for conversation in written_conversations(CONVERSATIONS, True) + written_conversations(PASSAGES, True):
        story = conversation.story
        for _ in range(_GENERAL_PER_CONVERSATION):
            story = general.added_to(story)
        yield story
    for story in split(squad_stories(data), held_out=True) + split(fairy_tale_stories(data), held_out=True):
        yield replace(story, questions=tuple(rng.sample(story.questions, min(2, len(story.questions)))))


def train_calibration(data: Path, out: Path, seed: int = 0) -> None:
    story_cases: list[Case] = []
    knowledge_cases: list[Case] = []
    with tempfile.TemporaryDirectory() as home:
        story_network, knowledge_network = StoryNetwork(), KnowledgeNetwork(Library(Path(home)))
        for story in tqdm(list(held_out_stories(data, random.Random(seed))), desc="calibration"):
            for question, memory, earlier in questions_in_turn(story):
                told = story_network.propose(question.text, memory, earlier)
                known = knowledge_network.propose(question.text)
                if told.answer is not None:
                    story_cases.append((story_signals(told, known), _is_right(told.answer, question)))
                if known.answer is not None:
                    right = any(contains(known.answer, item) for item in question.answer)
                    knowledge_cases.append((knowledge_signals(told, known), right))
    weights = {"story": _fit(story_cases, {"reader": 1.0}), "knowledge": _fit(knowledge_cases, {"own": 1.0})}
    out.mkdir(parents=True, exist_ok=True)
    (out / CALIBRATION).write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
