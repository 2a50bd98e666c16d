import random
from pathlib import Path

from chatbot.runtime.vectors import shipped_vectors
from chatbot.scenarios import read_scenario
from chatbot.story.candidates import Finder
from chatbot.training.simulator import attribute_story, tracking_story
from chatbot.training.story import noise
from chatbot.training.story.examples import Asked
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


def test_the_candidates_hold_the_next_support():
    rng, finder = random.Random(0), Finder(shipped_vectors(), lambda text: len(text) // 4)
    held = [
        set(hop)
        <= finder.find(asked.memory, f"{asked.earlier} {asked.question.text}", asked.hops[:depth]).keys()
        for make in (attribute_story, tracking_story) * 40
        for asked in Asked.all_of(make(rng), "")
        for depth, hop in enumerate(asked.hops)
    ]
    assert sum(held) / len(held) > 0.98
