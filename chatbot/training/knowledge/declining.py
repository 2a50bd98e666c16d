"""Questions that a pack seems to answer and does not: people's real ones, and near misses."""

import json
import random
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from chatbot.knowledge.lexicon import Lexicon, Question
from chatbot.knowledge.linking import find_links
from chatbot.knowledge.pack import Pack
from chatbot.knowledge.steps import Step, Stepper
from chatbot.runtime.vectors import shipped_vectors
from chatbot.text.words import terms_of
from chatbot.training.data_files import lines_of
from chatbot.training.knowledge.examples import Case
from chatbot.training.knowledge.phrasing import blocks, everyday_blocks, fill, roughened, verb_forms
from chatbot.training.knowledge.public import pack_of
from chatbot.training.knowledge.topics import Topic, entity_ids, facts_by_relation, relation_ids

_MOST_TARGETS = 30
_LEAST_WORDED = 0.6
_ANY_QUESTION = "kind type name called main major now today most people use"
# One in so many of the training split's questions is left for calibration.
_LEFT_OUT = 4


def web_questions(data: Path, held_out: bool) -> Iterator[tuple[str, list[str]]]:
    for asked in map(json.loads, lines_of(data / "webquestions/train.jsonl.gz")):
        if (zlib.crc32(asked["question"].encode()) % _LEFT_OUT == 0) == held_out:
            yield asked["question"], asked["answers"]


def web_cases(data: Path, starter: Pack) -> Iterator[Case]:
    """WebQuestions has answers but no paths. A question that no hop is about is one to decline.

    A hop that reaches the answer may do so by chance, so the question must also be worded like its relation.
    """
    lexicon, wordings = Lexicon(shipped_vectors(), []), _wordings()
    for text, written in web_questions(data, held_out=False):
        question, answers = Question(lexicon, text), [*map(terms_of, written)]
        stepper = Stepper(question, find_links(lexicon, question, [starter]), [starter])
        about_it = []
        for step in stepper.first_steps(stepper.starts):
            rest = terms_of(" ".join(question.lower[: step.link.start] + question.lower[step.link.end :]))
            worded = wordings[starter.relations[step.relation], bool(step.backward)]
            if step.link.coverage >= 0.5 and worded and len(rest & worded) >= _LEAST_WORDED * len(rest):
                about_it.append(step)
        best = max(about_it, key=lambda step: _fit(step, answers), default=None)
        if best is None:
            yield Case(text, (starter,))
        # Otherwise the set may only word the answer differently, so the question is left out.
        elif _fit(best, answers) > 0.25:
            yield Case(text, (starter,), best.link.entity, ((best.relation, best.backward),))


def _wordings() -> defaultdict[tuple[str, bool], set[int]]:
    """The terms of each relation's phrasings, forward and backward."""
    found: defaultdict[tuple[str, bool], set[int]] = defaultdict(set)
    for block in (*blocks("starter"), *everyday_blocks()):
        for is_backward, key in enumerate(("forward", "backward")):
            if block.lines[key]:
                found[block.nouns[0], bool(is_backward)] |= terms_of(
                    " ".join([*block.lines[key], _ANY_QUESTION])
                )
    return found


def _fit(step: Step, answers: Sequence[set[int]]) -> float:
    """The share of the step's targets that are among the answers, give or take a word."""
    names = [terms_of(step.pack.names[target]) for target in step.targets()[:_MOST_TARGETS]]
    return sum(any(name & answer and len(name ^ answer) < 2 for answer in answers) for name in names) / len(
        names
    )


def lacking_cases(pack: Pack, topics: Sequence[Topic], count: int, rng: random.Random) -> Iterator[Case]:
    """Asks a relation of an entity that is like those which have it, but has only other relations."""
    ids, facts = relation_ids(pack), facts_by_relation(pack)
    topics = [topic for topic in topics if topic.lines["forward"] and len(topic.facts) > 15]
    for topic in rng.choices(topics, k=count):
        fitting = {
            topic.relation,
            *(
                ids[name.lstrip("-")]
                for name in topic.lines["alike"] + topic.lines["via"]
                if name.lstrip("-") in ids
            ),
        }
        example = rng.choice(topic.facts)[0]
        shared, run = rng.choice(list(pack.rows[0].runs(example)))
        # Such as another that is a kind of the same thing.
        peers = pack.rows[1].reached(pack.rows[1].run(next(iter(pack.rows[0].reached(run))), shared))
        subject = rng.choice(list(peers)) if rng.random() < 0.5 else rng.choice(facts[shared])[0]
        template = rng.choice(topic.lines["forward"])
        is_held = any(fitting.intersection(rows.held(subject, fitting)) for rows in pack.rows)
        if not is_held and "{K}" not in template and pack.names[subject][0].isupper():
            yield Case(roughened(fill(template, {"S": pack.names[subject]}, rng), rng), (pack,))


def negation_cases(
    triples: Sequence[Sequence[str]], path: Path, count: int, rng: random.Random
) -> Iterator[Case]:
    """Where a subject has only NotCapableOf, "What can it do?" has no answer; and the reverse."""
    phrased = {block.nouns[0]: block.lines for block in blocks("commonsense")}
    pairs = [
        (name.removeprefix("Not"), name)
        for name in phrased
        if name.startswith("Not") and phrased[name]["forward"]
    ]
    facts = defaultdict(list)
    for subject, relation, target in triples:
        if " " not in subject:
            facts[relation].append((subject, target))
    chosen: dict[str, tuple[tuple[str, str], int, str]] = {}
    for pair in rng.choices(pairs, [3 if "Capable" in pair[0] else 1 for pair in pairs], k=count):
        subject, target = rng.choice(facts[pair[0]])
        chosen.setdefault(subject, (pair, rng.random() < 0.65, target))
    pack = pack_of(((subject, pair[held], target) for subject, (pair, held, target) in chosen.items()), path)
    entities, relations = entity_ids(pack), relation_ids(pack)
    for subject, (pair, held, target) in chosen.items():
        for asked, relation in enumerate(pair):
            key = "backward" if rng.random() < 0.25 and asked != held else "forward"
            if templates := phrased[relation][key]:
                text = roughened(
                    fill(rng.choice(templates), {"S": subject, "K": "thing"} | verb_forms(target), rng), rng
                )
                moves = ((relations[pair[held]], False),) if asked == held else ()
                yield Case(text, (pack,), entities[subject], moves)
