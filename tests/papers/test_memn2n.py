import random
from dataclasses import replace

import pytest
import torch

from chatbot.papers import checkpoints, memn2n
from chatbot.papers.memn2n import Example, Settings

PEOPLE, ROOMS = ("ann", "bob", "cy"), ("hall", "shed", "attic", "yard")
QUICK = Settings(hops=2, linear_epochs=2, epochs=10, optimiser="adam", rate=0.02, slots=8)


def moves(rng):
    facts = [(rng.choice(PEOPLE[:2]), "went", rng.choice(ROOMS)) for _ in range(6)]
    person = rng.choice(facts)[0]
    return Example(facts, ("where", "is", person), [fact[2] for fact in facts if fact[0] == person][-1])


def gifts(rng):
    giver, taker = rng.sample(PEOPLE, 2)
    return Example([(giver, "paid", taker)], ("who", "paid"), giver)


def trained(make, settings):
    rng = random.Random(0)
    training, test = ([make(rng) for _ in range(count)] for count in (500, 200))
    model = memn2n.untrained(training, settings, 0)
    list(memn2n.epochs(model, training))
    return model, test


@pytest.mark.parametrize(("make", "switch"), [(moves, "temporal_encoding"), (gifts, "position_encoding")])
def test_it_learns_and_fails_without_the_encoding_that_the_task_needs(make, switch):
    model, test = trained(make, QUICK)
    assert model.scorer(test)() >= 90
    model, test = trained(make, replace(QUICK, **{switch: False}))
    assert model.scorer(test)() < 70


@pytest.mark.parametrize("tying", ["adjacent", "layer-wise"])
@pytest.mark.parametrize("linear", [False, True])
def test_the_forward_pass_is_the_papers_formulas(tying, linear):
    example = Example([("ann", "went", "far", "off"), ("bob", "left")], ("where", "is", "ann"), "off")
    model = memn2n.untrained([example], Settings(tying=tying, slots=4), 0).eval()
    d, longest, k = 20, 4, torch.arange(1, 21)

    def embed(words, table):
        weights = (1 + 4 * (k - (d + 1) / 2) * (j - (longest + 1) / 2) / (d * longest) for j in range(1, 5))
        return sum(
            w * model.words[model.vocabulary[word], table] for w, word in zip(weights, words, strict=False)
        )

    def memory(table):
        facts = [embed(fact, table) + model.ages[age, table] for age, fact in enumerate(example.facts[::-1])]
        return torch.stack([*facts, torch.zeros(d), torch.zeros(d)])

    u = embed(example.question, 0 if tying == "adjacent" else 2)
    for hop in range(3):
        a, c = (hop, hop + 1) if tying == "adjacent" else (0, 1)
        p = memory(a) @ u
        u = model.hop_map(u) + (p if linear else p.softmax(0)) @ memory(c)
    torch.testing.assert_close(model(model.encode([example]), linear)[0][0], model.words[:-1, 3] @ u)


def test_empty_memories_change_ages_in_training_only():
    examples = [moves(random.Random(0))] * 40
    model = memn2n.untrained(examples, Settings(), 0)
    encoded = model.encode(examples)

    def distinct():
        return len(model(encoded)[0].round(decimals=4).unique(dim=0))

    assert distinct() > 1
    model.eval()
    assert distinct() == 1


def test_a_saved_model_answers_alike(tmp_path):
    model, test = trained(moves, replace(QUICK, tying="layer-wise", epochs=1))
    checkpoints.save_memn2n(model, tmp_path)
    loaded = checkpoints.load_memn2n(tmp_path)
    assert torch.equal(model.answer(model.encode(test))[0], loaded.answer(loaded.encode(test))[0])
