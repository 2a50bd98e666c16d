"""Questions for the built-in knowledge, and packs with their questions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from benchmarks.accuracy.cases.drawing import FACTS, Draw, Story, as_scenario
from chatbot.training.data_files import lines_of, records_of, rows_of

_QUESTIONS = "questions.txt"
_FALSE_FACTS, _WITHHELD_EVERY = 6, 6
_MOST_FILM_ANSWERS = 3


def _write_facts(draw: Draw, facts: Iterable[Sequence[str]], name: str = FACTS) -> None:
    draw.write(name, "".join("\t".join(fact) + "\n" for fact in facts))


def write_general(draw: Draw) -> None:
    """WebQuestions. Any one of the listed answers is right."""
    asked = records_of(draw.data / "webquestions/test.jsonl.gz")
    story: Story = []
    for each in draw.rng.sample(asked, min(draw.questions, len(asked))):
        forms = (re.sub(r"(?i) (language|time zone)$", "", answer) for answer in each["answers"])
        story.append((each["question"], " | ".join(form.replace("&", "and") for form in forms)))
    draw.write(_QUESTIONS, as_scenario(story, "knowledge"))


def write_simple(draw: Draw) -> None:
    """SimpleQuestions. Each subject gets false facts of related kinds, and some true facts are withheld."""
    train, test = (
        [row for row in rows_of(path) if all(row) and row[4].startswith("P")]
        for path in (draw.data / f"sq-wikidata-labels/{split}.tsv.gz" for split in ("train", "test"))
    )
    held: dict[str, set[str]] = defaultdict(set)
    values: dict[str, list[str]] = defaultdict(list)
    for subject, relation, value, *_ in train + test:
        held[subject].add(relation)
        values[relation].append(value)
    related: dict[str, set[str]] = defaultdict(set)
    for relations in held.values():
        for relation in relations:
            related[relation] |= relations

    one_each = list({row[0]: row for row in test}.values())
    asked = draw.rng.sample(one_each, min(draw.questions, len(one_each)))
    subjects = {row[0] for row in asked}
    facts, text = [row[:3] for row in train if row[0] not in subjects], ""
    for number, (subject, relation, value, question, _) in enumerate(asked):
        others = sorted(related[relation] - {relation})
        for other in draw.rng.sample(others, min(_FALSE_FACTS, len(others))):
            facts.append([subject, other, draw.rng.choice(values[other])])
        if number % _WITHHELD_EVERY:
            facts.append([subject, relation, value])
            text += as_scenario([(question, value)], "known")
        else:
            text += as_scenario([(question, "?")], "unknown")
    draw.rng.shuffle(facts)
    _write_facts(draw, facts)
    draw.write(_QUESTIONS, text)


def write_movies(draw: Draw) -> None:
    """MetaQA, with its entities unmarked. Only questions with few answers, so that a whole list is judged."""
    text = ""
    for hops in (1, 2, 3):
        lines = lines_of(draw.data / f"metaqa/{hops}-hop/vanilla/qa_test.txt.gz")
        pairs = [
            line.split("\t") for line in lines if line.count("|") < _MOST_FILM_ANSWERS and "&" not in line
        ]
        for question, answers in draw.rng.sample(pairs, min(draw.questions // 3, len(pairs))):
            bare = re.sub(r"[][]", "", question)
            text += as_scenario([(bare + "?", answers.replace("|", " & "))], f"{hops}-hop")
    _write_facts(draw, rows_of(draw.data / "metaqa/kb.txt.gz", "|"))
    draw.write(_QUESTIONS, text)


def write_packs(draw: Draw) -> None:
    """No questions: two large packs, to see whether they spoil the answers of other sets."""
    _write_facts(draw, rows_of(draw.data / "fb15k237/triples.tsv.gz"), "freebase.tsv")
    rows = rows_of(draw.data / "conceptnet/train100k.txt.gz")
    _write_facts(draw, ((head, relation, tail) for relation, head, tail, _ in rows), "commonsense.tsv")
