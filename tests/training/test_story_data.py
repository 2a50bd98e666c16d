import random
from pathlib import Path

import pytest

from chatbot.scenarios import read_scenario
from chatbot.story.candidates import for_hop, windows
from chatbot.training.simulator import attribute_story, tracking_story
from chatbot.training.story import noise
from chatbot.training.story.asking import Asked
from chatbot.training.story.lives import FOLDERS, read_lives
from chatbot.training.story.stories import occurrences
from chatbot.training.story.written import CONTRASTS, CONVERSATIONS, read_conversations

VALIDATION = Path(__file__).parents[2] / "benchmarks/sets/conversations-dev"


def written(faults=None):
    return [
        each
        for path in sorted([*CONVERSATIONS.glob("*.txt"), *CONTRASTS.glob("*.txt")])
        for each in read_conversations(path, faults)
    ]


def test_every_written_question_is_well_formed():
    faults = []
    assert len(written(faults)) > 500
    assert faults == []


def test_no_long_validation_message_is_in_the_training_text():
    trained = {fact.lower() for each in written() for fact in each.story.facts}
    messages = {
        step.message.lower() for path in VALIDATION.glob("*.txt") for step in read_scenario(path).steps
    }
    assert {message for message in messages & trained if len(message.split()) > 7} == set()


def test_careless_typing_leaves_answers_in_their_supports():
    rng = random.Random(0)
    kept = []
    for conversation in rng.sample(written(), 100):
        story = noise.typed(
            noise.renamed(conversation.story, dict.fromkeys(conversation.names, "Zed")), rng, 1
        )
        for question in story.questions:
            if question.kind in ("span", "list"):
                supports = " ".join(story.facts[fact] for fact in question.supports)
                kept.append(all(occurrences(item, supports) for item in question.answer))
    assert sum(kept) / len(kept) > 0.99


@pytest.fixture(scope="module")
def share_of_first_windows_with_their_supports():
    rng, held = random.Random(0), []
    for make in (attribute_story, tracking_story) * 25:
        for asked in Asked.all_of(make(rng), ""):
            for depth, hop in enumerate(asked.hops):
                ranked = for_hop(asked.view, asked.query, chain := asked.hops[:depth])
                window = next(windows(asked.view, asked.query, ranked, chain, lambda text: len(text) // 4))
                held.append(set(hop) <= window.keys())
    return sum(held) / len(held)


@pytest.mark.parametrize(
    "least", [0.95, pytest.param(0.98, marks=pytest.mark.xfail(strict=True, reason="windows close early"))]
)
def test_the_first_window_holds_the_next_support(share_of_first_windows_with_their_supports, least):
    assert share_of_first_windows_with_their_supports > least


def test_every_dated_question_is_well_formed():
    lives = [
        life for folder in FOLDERS for held_out in (False, True) for life in read_lives(folder, held_out)
    ]
    assert len(lives) >= 100
    assert [fault for life in lives for fault in life.faults] == []
