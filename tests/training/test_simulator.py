import re
import warnings
from collections import Counter
from random import Random

import pytest

from chatbot.training.simulator import attribute_story, tracking_story
from chatbot.training.simulator.bank import load_attributes
from chatbot.training.simulator.lexicon import words
from chatbot.training.simulator.names import person_name, proper_name
from chatbot.training.simulator.script import Script
from chatbot.training.simulator.wording import PRONOUNS, Entity, Mention, fill
from chatbot.training.simulator.world import Event, World

ACTIONS = ("move", "take", "drop", "give", "stow", "unstow", "deliver", "place")


@pytest.fixture(scope="module", params=[attribute_story, tracking_story])
def stories(request):
    return [request.param(Random(seed)) for seed in range(600)]


def test_stories_keep_their_shape(stories):
    for story in stories:
        assert 6 <= len(story.facts) <= 35
        assert 4 <= len(story.questions) <= 8
        told = [question.told for question in story.questions]
        assert told == sorted(told)
        for text in (*story.facts, *(question.text for question in story.questions)):
            assert not re.search(r"[{}<>|]|  ", text), text


def test_supports_were_told_and_hold_the_answer(stories):
    for story in stories:
        for question in story.questions:
            assert all(fact < question.told for fact in question.supports)
            assert sum(map(len, question.hops)) == len(question.supports) <= 8
            assert bool(question.answer) == (question.kind != "unknown")
            assert question.hops or question.kind == "unknown"
            if question.kind == "word":
                assert re.fullmatch(r"yes|no|nothing|\d", question.answer[0])
            else:
                for span in question.answer:
                    assert any(span in story.facts[fact] for fact in question.supports)


def test_a_follow_up_comes_right_after_a_question(stories):
    follow_ups = [
        (story.questions[:at], question)
        for story in stories
        for at, question in enumerate(story.questions)
        if question.tag == "follow-up"
    ]
    assert follow_ups
    assert all(earlier[-1].told == question.told for earlier, question in follow_ups)


@pytest.mark.parametrize("make", [attribute_story, tracking_story])
def test_a_seed_fixes_the_story(make):
    assert make(Random(7)) == make(Random(7)) != make(Random(8))


def test_attribute_questions_are_mixed():
    rng = Random(0)
    questions = [question for _ in range(600) for question in attribute_story(rng).questions]
    kinds = Counter(question.kind for question in questions)
    assert 0.13 < kinds["unknown"] / len(questions) < 0.21
    assert 0.02 < kinds["bridge"] / len(questions) < 0.045
    assert {len(question.hops) for question in questions} == {0, 1, 2, 3, 4}


@pytest.mark.parametrize("pattern", ["attributes-*.txt", "events-bridges.txt"])
def test_no_phrasing_is_left_out(pattern):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert load_attributes.__wrapped__(pattern)


def test_half_of_the_names_are_coined():
    rng = Random(0)
    names = [person_name(rng, "f") for _ in range(1000)]
    assert 400 < sum(name in words("female") for name in names) < 600
    assert any(not proper_name(rng).isascii() for _ in range(200))


def test_phrasings_agree_with_subject_tense_and_value():
    assert fill("{S} {is|am} a {V}", PRONOUNS["I"], V="architect") == "I am an architect"
    assert fill("{S} <hurry> and <go>", Mention.of("Ines"), past=False) == "Ines hurries and goes"
    assert fill("{S} <hurry> and <go>", Mention.of("Ines")) == "Ines hurried and went"


def test_a_pronoun_brings_in_the_fact_that_names_it():
    ines, mill = Entity("Ines", "person", "she"), Entity("the mill", "site")
    script = Script(Random(0))
    script.tell("Ines woke up", ines, plain=True)
    moved = script.tell("she went to the mill", ines, pronouns=[ines], plain=True)
    named = script.tell("Ines took the key", ines, plain=True)
    script.ask("where is Ines", "", [[moved]], [mill])
    script.ask("where is the key", "", [[named], [moved]], [mill])
    assert [question.hops for question in script.questions] == [((0, 1),), ((2,), (1,))]
    assert script.questions[0].answer == ("mill",)


def test_a_dropped_thing_stays_where_it_was_dropped():
    world = World(["Joe"], ["milk"], ["kitchen", "office", "bathroom"])
    world.apply(Event("move", "Joe", None, "kitchen"))
    world.apply(Event("take", "Joe", "milk"))
    world.apply(Event("move", "Joe", None, "office"))
    world.apply(Event("drop", "Joe", "milk"))
    world.apply(Event("move", "Joe", None, "bathroom"))
    assert [(trail.place, trail.hops) for trail in world.route("milk")] == [
        ("kitchen", ((1,), (0, 2))),
        ("office", ((3,), (2,))),
    ]


def replay(events):
    """Where everything is, worked out by carrying things along instead of by following hops."""
    place, on = {}, {}
    for event in events:
        if event.action in ("move", "deliver"):
            place[event.actor] = event.target
        if event.action in ("take", "unstow"):
            on[event.thing] = event.actor
        elif event.action in ("give", "stow"):
            on[event.thing] = event.target
            if event.action == "stow" and event.target not in on:
                place.setdefault(event.target, place.get(event.actor))
        elif event.thing:
            on.pop(event.thing, None)
            place[event.thing] = event.target or place.get(event.actor)
        for _ in range(2):
            place |= {thing: place.get(carrier) for thing, carrier in on.items()}
    return place


@pytest.mark.parametrize("seed", range(30))
def test_the_world_agrees_with_a_replay_and_its_supports_suffice(seed):
    rng = Random(seed)
    world = World(["Ann", "Bo", "Cy"], ["key", "map", "pen"], ["hall", "shed", "yard"], ["box", "bag"])
    for _ in range(120):
        if events := list(world.legal(rng.choice(ACTIONS), rng.choice(world.people))):
            world.apply(rng.choice(events))
        truth = replay(world.events)
        for item in (*world.people, *world.things, *world.containers):
            trail = world.locate(item)
            assert trail.place == truth.get(item)
            supports = sorted(number for hop in trail.hops for number in hop)
            assert replay(world.events[number] for number in supports).get(item) == trail.place
