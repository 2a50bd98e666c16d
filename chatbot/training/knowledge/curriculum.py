"""Gathers every source of training questions, answerable and not."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from chatbot.knowledge.library import STARTER_PACK
from chatbot.knowledge.pack import Pack
from chatbot.knowledge.words import relation_words, split
from chatbot.training.data_files import lines_of, rows_of
from chatbot.training.knowledge import public
from chatbot.training.knowledge.asking import Asker
from chatbot.training.knowledge.contrasts import alike, is_of_own_thing, own_thing_cases, typical_cases
from chatbot.training.knowledge.declining import lacking_cases, negation_cases, web_cases
from chatbot.training.knowledge.examples import Case
from chatbot.training.knowledge.phrasing import blocks, everyday_blocks, fill, general, roughened
from chatbot.training.knowledge.starter import EVERYDAY, everyday_facts
from chatbot.training.knowledge.tables import kinship_cases, table_cases
from chatbot.training.knowledge.topics import Topic, entity_ids, relation_ids, topics_of

_CONVERSATIONS = EVERYDAY.parent / "conversations"
_PLACE_KIND = re.compile(r"\b(city|country|state|continent)\b")
_OWN_THING = re.compile(r"the \{S\}")
_OF_THINGS = ("kept in", "taste", "worn on", "travels on")


def all_cases(data: Path, folder: Path, rng: random.Random, share: float) -> dict[str, list[Case]]:
    def some(cases: Sequence[Case], most: int) -> list[Case]:
        return rng.sample(cases, min(len(cases), int(most * share)))

    starter = Pack(STARTER_PACK)
    commonsense = rows_of(data / "conceptnet/train100k.txt.gz")
    concepts = public.pack_of(((s, r, o) for r, s, o, _ in commonsense), folder / "concepts.pack")
    famous = public.pack_of(rows_of(data / "fb15k237/triples.tsv.gz"), folder / "famous.pack")
    nouns = sorted(
        {row[2] for row in commonsense if row[0] in ("IsA", "HasA", "PartOf") and row[2].isalpha()}
    )

    simple, freebase = public.simple_questions(data), public.freebase_questions(data, rng)
    templates = public.template_questions(data, simple, rng, each=3)
    nouns += 2 * sorted({asked.relation for asked in templates if asked.relation.count(" ") < 2})
    verbs = public.verb_phrases(data)
    short = {asked.relation: asked.relation.rpartition("/")[2].replace("_", " ") for asked in freebase}
    cases = {
        "simple": some(public.crowded_cases(simple, folder / "simple.pack", rng), 23_000),
        "freebase": some(public.crowded_cases(freebase, folder / "freebase.pack", rng), 6000)
        + some(public.crowded_cases(freebase, folder / "freebase-short.pack", rng, short), 6000),
        "kgconv": some(public.crowded_cases(templates, folder / "kgconv.pack", rng), 9000),
        "verbs": [],
        "films": list(public.film_cases(data, folder, int(10_000 * share), rng)),
        "tables": list(table_cases(folder, nouns, int(30_000 * share), rng)),
        "starter": list(_starter_cases(starter, int(42_000 * share), rng)),
        "records": some(list(_record_cases(starter, rng)), 1500),
        "concepts": list(
            Asker(concepts, topics_of(concepts, blocks("commonsense")), rng, 0).cases(int(3000 * share))
        ),
    }
    for number in range(6):
        renamed = {relation: rng.choice(phrases) for relation, phrases in verbs.items()}
        asked = [each for each in (*simple[number::30], *templates[number::6]) if each.relation in verbs]
        cases["verbs"] += some(
            public.crowded_cases(asked, folder / f"verbs-{number}.pack", rng, renamed), 400
        )

    big = [famous, concepts, cases["simple"][0].packs[0], cases["films"][0].packs[0]]
    cases["merged"] = public.on_merged_pack(some(cases["simple"], 9000), big, folder / "all.pack")
    # In use, the starter pack is there beside every other.
    for name in ("simple", "films", "tables"):
        cases[name] = [
            replace(case, packs=(*case.packs, starter)) if case.moves and rng.random() < 0.3 else case
            for case in cases[name]
        ]
    cases["hard"] = hard_cases(folder, nouns, 2 * share, rng)
    cases["personal"] = [
        Case(text, (starter, *rng.sample(big[:2] if rng.random() < 0.7 else big, rng.choice([0, 1, 2, 2]))))
        for text in _personal_questions(data, nouns, share, rng)
    ]
    for name in ("starter", "hard", "concepts"):
        cases[name] = [case for case in cases[name] if not is_of_own_thing(case)]
    cases["own"] = list(own_thing_cases(starter, int(9000 * share), rng))
    cases["typical"] = list(typical_cases(starter, int(3000 * share), rng))
    cases["pointing"] = some(list(_unanswered_pointers(starter, rng)), 2500)
    # These are few, and all of them are used whatever the share.
    cases["web"] = 2 * list(web_cases(data, starter))
    named = [
        each for each in topics_of(starter, blocks("starter")) if starter.names[each.facts[0][0]][0].isupper()
    ]
    cases["named"] = list(Asker(starter, named, rng, 0.05).cases(4000))
    cases["lacking"] = list(lacking_cases(starter, named, 6000, rng))
    triples = [(subject, relation, target) for relation, subject, target, _ in commonsense]
    cases["negation"] = list(negation_cases(triples, folder / "negation.pack", 1200, rng))
    # A table that has nothing to do with a question must not answer it.
    cases["unrelated"] = [
        Case(case.text, (starter,)) for case in some(cases["tables"], 1500) if _is_invented(case)
    ]
    return cases


def frequent_words(cases: Sequence[Case], count: int) -> list[str]:
    """The commonest words of the questions, names aside, and of the relations."""
    tally: Counter[str] = Counter()
    for case in cases:
        pack = case.packs[0]
        name = split(pack.names[case.entity].lower()) if case.entity >= 0 else []
        tally.update(word for word in split(case.text.lower()) if word not in name)
        tally.update(word for relation, _ in case.moves for word in relation_words(pack.relations[relation]))
    return [word for word, _ in tally.most_common(count)]


def _is_invented(case: Case) -> bool:
    return case.entity >= 0 and not case.given and " " in case.packs[0].names[case.entity]


def _starter_topics(starter: Pack) -> tuple[list[Topic], list[float]]:
    """The topics, and how often to ask about each."""
    everyday = {(subject, relation) for subject, relation, _ in everyday_facts()}
    familiar = {subject for subject, _ in everyday}
    written = everyday_blocks()
    kinds = next(block for block in blocks("starter") if block.lines["exclusive"]).lines["exclusive"]
    for block in written:
        block.lines["alike"] = alike(block.nouns[0])
        block.lines["exclusive"] = [*kinds, "fruit", "vegetable", "metal"] if block.nouns == ["is a"] else []
        if block.nouns == ["kept in"]:
            # "Which room is the kettle in?" is about the user's own kettle.
            for key in ("forward", "backward", "check"):
                block.lines[key] = [text for text in block.lines[key] if not _OWN_THING.search(text)]
        if block.nouns == ["located in"]:
            # starter.txt asks these only where the object is the kind of place that they name.
            block.lines["forward"] = [text for text in block.lines["forward"] if not _PLACE_KIND.search(text)]

    def narrowed(topic: Topic, names: set[str]) -> Topic:
        return replace(topic, facts=[fact for fact in topic.facts if starter.names[fact[0]] in names])

    topics = [
        narrowed(
            topic,
            {subject for subject, relation in everyday if relation == starter.relations[topic.relation]},
        )
        for topic in topics_of(starter, written)
    ]
    weights = [len(topic.facts) ** 0.5 for topic in topics]
    for topic in topics_of(starter, blocks("starter")):
        phrasings = sum(len(topic.lines[key]) for key in ("forward", "backward", "check", "denial", "about"))
        # WordNet is mostly rare words, and people mostly ask about common ones.
        for part in (topic, narrowed(topic, familiar)) if len(topic.facts) > 1000 else (topic,):
            topics.append(part)
            weights.append(phrasings * min(0.9, 0.3 + len(part.facts) / 100))
    kept = [number for number, topic in enumerate(topics) if topic.facts]
    return [topics[n] for n in kept], [weights[n] for n in kept]


def _starter_cases(starter: Pack, count: int, rng: random.Random) -> Iterator[Case]:
    topics, weights = _starter_topics(starter)
    return Asker(starter, topics, rng, 0.2).cases(count, weights)


def hard_cases(folder: Path, nouns: Sequence[str], share: float, rng: random.Random) -> list[Case]:
    """More of the distinctions that the model is slowest to learn."""
    starter = Pack(STARTER_PACK)
    topics, _ = _starter_topics(starter)
    asker, ids = Asker(starter, topics, rng, 0.1), relation_ids(starter)
    classes = [topic for topic in topics if topic.relation == ids["is a"] and not topic.lines["proper"]]
    checks = next(topic for topic in classes if topic.lines["exclusive"])
    eaters = [fact for fact in checks.facts if starter.rows[0].run(fact[0], ids["eats"])]
    for topic in classes:
        key = "check" if topic is checks else "forward"
        kept = {name: topic.lines[name] for name in (key, "alike", "exclusive")}
        classes[classes.index(topic)] = Topic(defaultdict(list, kept), topic.relation, eaters)
    cases = [*asker.cases(int(4000 * share)), *asker.overreaching(nouns, int(2000 * share))]
    cases += Asker(starter, classes[:2], rng, 0).cases(int(2000 * share), [5, 1])
    cases += kinship_cases(folder, nouns, int(4000 * share), rng)
    things = sorted({subject for subject, relation, _ in everyday_facts() if relation in _OF_THINGS})
    for template in rng.choices(general("whereabouts")["forward"], k=int(1500 * share)):
        slots = {"thing": rng.choice(things)} if rng.random() < 0.6 else {}
        cases.append(Case(roughened(fill(template, slots, rng), rng), (starter,)))
    return cases


def _record_cases(starter: Pack, rng: random.Random) -> Iterator[Case]:
    """Asks for "the largest planet" with its words apart, and for records that the pack does not hold."""
    entities, move = entity_ids(starter), (relation_ids(starter)["is"], False)
    found = (
        re.fullmatch(r"(\w+est|most \w+) (\w+)( .*)?", fact[0])
        for fact in everyday_facts()
        if fact[1] == "is"
    )
    for record in [each for each in found if each] * 12:
        answerable = rng.random() < 0.75
        template = rng.choice(general("records")["forward" if answerable else "backward"])
        text = roughened(fill(template, {"A": record[1], "N": record[2], "Z": record[3] or ""}, rng), rng)
        yield Case(text, (starter,), entities[record[0]], (move,)) if answerable else Case(text, (starter,))


def _told_questions() -> list[tuple[str, str]]:
    """The questions of the story network's conversations, with their answers."""
    texts = (path.read_text(encoding="utf-8") for path in sorted(_CONVERSATIONS.glob("*.txt")))
    return [pair for text in texts for pair in re.findall(r"^\? (.+?) = ([^@\n]*[^@\s])", text, re.MULTILINE)]


def _personal_questions(data: Path, nouns: Sequence[str], share: float, rng: random.Random) -> Iterator[str]:
    def some(questions: Sequence[str], most: int) -> list[str]:
        distinct = sorted(set(questions))
        return rng.sample(distinct, min(len(distinct), int(most * share)))

    yield from some([question for question, _ in _told_questions()], 7000)
    for path in sorted(data.glob("babi/en/*_train.txt.gz")):
        yield from some([row[0].split(" ", 1)[1] for row in rows_of(path) if len(row) > 1], 50)
    paragraphs = lines_of(data / "squad/train-v1.1.jsonl.gz")
    yield from some([qa["question"] for line in paragraphs for qa in json.loads(line)["qas"]], 2000)
    things = sorted(
        {subject for subject, relation, _ in everyday_facts() if subject.islower() and relation != "is"}
    )
    for template in rng.choices(general("personal")["forward"], k=int(7000 * share)):
        slots = {"noun": rng.choice(nouns)} | ({"thing": rng.choice(things)} if rng.random() < 0.3 else {})
        yield roughened(fill(template, slots, rng), rng)


def _unanswered_pointers(starter: Pack, rng: random.Random) -> Iterator[Case]:
    """The story memory's own answer is all that these ask for, so a pack has nothing to add to it."""
    for question, answer in _told_questions()[::3]:
        if len(answer) > 3 and "country" not in question:
            yield Case(question, (starter,), given=answer)
    placed = [relation_ids(starter)[name] for name in ("country", "currency")]
    places = [
        e for e in range(min(starter.entities, 20_000)) if any(starter.rows[0].run(e, r) for r in placed)
    ]
    for template in rng.choices(general("direct")["forward"], k=1500):
        yield Case(
            roughened(fill(template, {}, rng), rng), (starter,), given=starter.names[rng.choice(places)]
        )
