import random
import shutil
from pathlib import Path

import pytest

from chatbot.knowledge import builder
from chatbot.knowledge.numbering import Numbering
from chatbot.knowledge.pack import Pack


def test_texts_are_numbered_as_a_dictionary_would():
    rng, numbering, numbers = random.Random(0), Numbering(), {}
    for size in (0, 1, 5, 300, 0, 4000, 4000):
        texts = ["", *(str(rng.randrange(3000)) for _ in range(size))]
        assert numbering.add(texts).tolist() == [numbers.setdefault(text, len(numbers)) for text in texts]
    assert numbering.texts == list(numbers)
    asked = [str(number) for number in range(6000)]
    assert numbering.find(asked) == [numbers.get(text) for text in asked]


@pytest.mark.parametrize("seed", range(5))
def test_each_fact_is_held_once_in_each_direction_whatever_the_blocks(seed, tmp_path, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(builder, "_BATCH", rng.randint(1, 90))
    monkeypatch.setattr(builder, "_BLOCK", rng.randint(1, 90))
    names = ["hub"] * 20 + [f"name {number}" for number in range(30)]
    facts = [(rng.choice(names), rng.choice("abc"), rng.choice(names)) for _ in range(900)]
    building = builder.PackBuilder()
    for fact in facts:
        building.add(*fact)
    assert building.write(tmp_path / "a.pack") == len(set(facts))

    pack = Pack(tmp_path / "a.pack")
    forward, backward = (
        {
            (pack.names[entity], pack.relations[relation]): [pack.names[end] for end in rows.reached(run)]
            for entity in range(pack.entities)
            for relation, run in rows.runs(entity)
        }
        for rows in pack.rows
    )
    in_order = {}
    for subject, relation, target in dict.fromkeys(facts):
        in_order.setdefault((subject, relation), []).append(target)
    assert forward == in_order
    reversed_facts = [(s, relation, target) for (target, relation), ends in backward.items() for s in ends]
    assert sorted(reversed_facts) == sorted(set(facts))


def test_a_pack_of_the_first_release_still_answers(library, network):
    library.folder.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("version-1.pack"), library.folder / "lands.pack")
    assert list(Pack(library.folder / "lands.pack", check=True).triples()) == [
        ("Zorbia", "capital", "Quuxton"),
        ("Zorbia", "anthem", "Onward"),
        ("Blahland", "capital", "Port Émile"),
    ]
    assert network.propose("What is the capital of the Zorb Republic?").answer == "Quuxton"
