"""Questions on the starter pack that differ in a word or two, and must not get the same answer."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from chatbot.knowledge.pack import Pack
from chatbot.training.knowledge.asking import Asker
from chatbot.training.knowledge.examples import Case
from chatbot.training.knowledge.phrasing import everyday_blocks, fill, roughened, word_list
from chatbot.training.knowledge.starter import everyday_facts
from chatbot.training.knowledge.topics import Topic, entity_ids, relation_ids, topics_of

# Relations of the starter pack that answer one another's questions.
_ALIKE = (
    {"is a", "is a kind of", "is", "means"},
    {"made of", "is made of", "contains", "comes from", "is dried"},
    {"located in", "is part of", "country", "flows through"},
    {"part of", "is part of"},
    {"comes from", "country of origin", "grows on"},
    {"used for", "can", "job", "measures"},
)
# What people ask of their own pets, things and food, as well as of the kind.
_OF_ONE = {"eats", "drinks", "lives in", "colour", "made of", "kept in", "comes from", "taste"}
_ANY_ONE = re.compile(r"(\bdoes|\bis|\bof|'s) (an? |the )?\{S\}(?!s)")
_OF_THE_KIND = re.compile("usually|habitat")
_PETS = ("dog", "cat", "rabbit", "hamster", "horse", "fish", "bird", "parrot", "goldfish", "tortoise")
_KEPT = "cow pig sheep chicken hen donkey mouse puppy kitten lamb calf goose rooster bull baby"
_OWNED_TOPICS = ("household", "food", "transport", "music", "sports")
_NATURAL_TOPICS = ("animals", "space", "body", "science", "places", "miscellany")


def alike(relation: str) -> list[str]:
    return sorted({name for group in _ALIKE if relation in group for name in group})


@cache
def _owned() -> frozenset[str]:
    things = {subject for subject, _, _ in everyday_facts(_OWNED_TOPICS) if subject.islower()}
    # Snow and blood are listed with the materials, yet are nobody's.
    things -= {subject for subject, _, _ in everyday_facts(("space", "body", "science"))}
    return frozenset({*things, *word_list("species"), *_PETS, *_KEPT.split()})


def is_of_own_thing(case: Case) -> bool:
    """Whether a question that was written as a general one reads as a question about somebody's own."""
    pack = case.packs[0]
    if not case.moves or case.moves[0][1] or pack.relations[case.moves[0][0]] not in _OF_ONE:
        return False
    name = pack.names[case.entity]
    return name in _owned() and bool(re.search(rf"\bthe {re.escape(name)}\b", case.text.lower()))


def own_thing_cases(starter: Pack, count: int, rng: random.Random) -> Iterator[Case]:
    """No pack knows what "the dog" eats, which is somebody's. "A dog" and "the blue whale" are kinds."""
    entities, relations = entity_ids(starter), relation_ids(starter)
    natural = {subject for subject, _, _ in everyday_facts(_NATURAL_TOPICS)}
    subjects: dict[tuple[str, bool, bool], list[str]] = defaultdict(list)
    for subject, relation in dict.fromkeys(fact[:2] for fact in everyday_facts()):
        owned = subject in _owned()
        if relation in _OF_ONE and (owned or (subject in natural and relation != "kept in")):
            subjects[relation, owned, subject in _PETS].append(subject)
    phrasings = {block.nouns[0]: block.lines["forward"] for block in everyday_blocks()}
    groups = [group for group in subjects if group[0] in phrasings]
    # Only its name tells a pet from a wild animal, so the commonest pets get many questions each.
    weights = [len(subjects[group]) ** 0.4 * (3 if group[2] else 1) for group in groups]
    for group in rng.choices(groups, weights, k=count):
        (relation, owned, _), subject = group, rng.choice(subjects[group])
        template = rng.choice(phrasings[relation])
        if rng.random() < (0.8 if owned else 0.5):
            template = _ANY_ONE.sub(r"\1 the {S}", template)
        text = roughened(fill(template, {"S": subject}, rng), rng)
        if owned and "the {S}" in template and not _OF_THE_KIND.search(template):
            yield Case(text, (starter,))
        else:
            others = frozenset((relations[name], False) for name in alike(relation) if name in relations)
            yield Case(text, (starter,), entities[subject], ((relations[relation], False),), alike=others)


def typical_cases(starter: Pack, count: int, rng: random.Random) -> Iterator[Case]:
    """Pairs "Which animal gives milk?", for the typical one, with "Which animals give milk?", for all."""
    marked = {hop[1:] for hop in starter.typical}
    topics = []
    for topic in topics_of(starter, everyday_blocks()):
        for backward, keys in enumerate([("forward", "every"), ("backward", "every backward")]):
            if (topic.relation, backward) in marked and topic.lines[keys[1]]:
                lines = {key: topic.lines[key] for key in keys}
                lines["alike"] = alike(starter.relations[topic.relation])
                topics.append(Topic(defaultdict(list, lines), topic.relation, topic.facts))
    cases = Asker(starter, topics, rng, 0).cases(count)
    return (case for case in cases if not is_of_own_thing(case))
