"""The model's inputs for one question and its candidate steps, built alike for training and for chat."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatbot.knowledge.lexicon import SHAPE_TRAITS, Kind, Lexicon, Question, Relation
from chatbot.knowledge.linking import LINK_TRAITS
from chatbot.knowledge.steps import Step
from chatbot.vectors import Floats

Inputs = dict[str, NDArray[Any]]

WORD_TRAITS, MENTION_TRAITS, MATCHES = 4, 6, 7
STEP_TRAITS = LINK_TRAITS + SHAPE_TRAITS + 15 + 2
# The first two rows of a question's words stand for padding and for the masked mention.
PADDING, MENTION, FIRST_WORD = 0, 1, 2
_RELATION_WORDS = 6


class Reply(IntEnum):
    """What a path can be used for."""

    NAMES = 0
    COUNT = 1
    YES = 2
    NO = 3
    # The entities of the hop before, narrowed to those from which this hop reaches a named entity.
    WHICH = 4


def possible_replies(steps: Sequence[Step]) -> NDArray[np.bool_]:
    rows = []
    for step in steps:
        direct, named = not step.climb, bool(step.named)
        narrows = named and step.parent is not None
        rows.append((direct, direct and step.complete, named, step.complete and not step.leads_on, narrows))
    return np.array(rows, bool)


def encode(lexicon: Lexicon, question: Question, steps: Sequence[Step]) -> Inputs:
    """Every step's ancestors must be among `steps`."""
    spans: dict[tuple[int, int], int] = {}
    labels: dict[tuple[object, int], int] = {}
    relations: list[Relation] = []
    rows: dict[Step | None, int] = {None: -1, **{step: row for row, step in enumerate(steps)}}
    indexes, kinds, traits = [], [], []
    for step in steps:
        mention = spans.setdefault((step.link.start, step.link.end), len(spans))
        relation = labels.setdefault((step.pack, step.relation), len(labels))
        if relation == len(relations):
            relations.append(lexicon.relation(step.pack.relations[step.relation]))
        grandparent = step.parent.parent if step.parent else None
        indexes.append((mention, relation, int(step.backward), rows[step.parent], rows[grandparent]))
        kinds.append(lexicon.kind(step.pack.names[next(step.reach())[0]]))
        traits.append(_step_traits(step, kinds[-1]))

    inputs = _question_inputs(lexicon, question, list(spans))
    inputs["steps"] = np.array(indexes, np.int64)
    inputs["relations"] = np.array([relation.vector for relation in relations])
    ends = [(relation.words[0].learned_id, relation.words[-1].learned_id) for relation in relations]
    inputs["relation_ids"] = np.array(ends, np.int64)
    inputs["kinds"] = np.array([kind.vector for kind in kinds])
    inputs["matches"], stated = _matches(question, steps, relations, inputs)
    inputs["step_traits"] = np.concatenate([np.array(traits, np.float32), stated], axis=1)
    return inputs


def _step_traits(step: Step, kind: Kind) -> tuple[float, ...]:
    parent, size = step.parent, step.size
    same = parent is not None and parent.pack is step.pack and parent.relation == step.relation
    return (
        *step.link.traits,
        *kind.shape,
        step.backward,
        parent is None,
        parent is not None and parent.parent is None,
        parent is not None and parent.parent is not None,
        parent is not None and same and parent.backward != step.backward,
        parent is not None and same and parent.backward == step.backward,
        size == 1,
        min(math.log(size), 4) / 2,
        step.pack.rows[step.backward].single_share[step.relation],
        step.pack.rows[not step.backward].single_share[step.relation],
        bool(step.named),
        max(other.coverage for other in step.named) if step.named else 0,
        bool(step.peers),
        bool(step.climb),
        len(step.climb) / 5,
    )


def _question_inputs(lexicon: Lexicon, question: Question, spans: Sequence[tuple[int, int]]) -> Inputs:
    words, count = question.words, len(question.words)
    capitals = [at > 0 and word[0].isupper() for at, word in enumerate(question.typed)]
    width = count + 1 - min(end - start for start, end in spans)
    slots, traits = [], []
    for start, end in spans:
        row = [*range(FIRST_WORD, FIRST_WORD + start), MENTION, *range(FIRST_WORD + end, FIRST_WORD + count)]
        slots.append(row + [PADDING] * (width - len(row)))
        rarities = [word.rarity for word in words[start:end]]
        given = question.given_from is not None
        traits.append((max(rarities), min(rarities), end - start == 1, capitals[end - 1], given, 1))
    word_traits = [
        (word.weight, word.rarity, capital, typed[0].isdigit())
        for word, capital, typed in zip(words, capitals, question.typed, strict=True)
    ]
    return {
        "words": np.array([lexicon.nothing] * FIRST_WORD + [word.vector for word in words]),
        "word_ids": np.array([0] * FIRST_WORD + [word.learned_id for word in words], np.int64),
        "word_traits": np.array([(0,) * WORD_TRAITS] * FIRST_WORD + word_traits, np.float32),
        "slots": np.array(slots, np.int64),
        "mentions": np.array([lexicon.blend(words[start:end]) for start, end in spans]),
        "mention_traits": np.array(traits, np.float32),
    }


def _matches(
    question: Question, steps: Sequence[Step], relations: Sequence[Relation], inputs: Inputs
) -> tuple[Floats, Floats]:
    """How each word of the question matches each step, and how much of each relation the question states."""
    words, of_step = inputs["words"], inputs["steps"][:, 1]
    slots = inputs["slots"][inputs["steps"][:, 0]]  # [step, slot]
    held = [word for relation in relations for word in relation.words]
    places, weights, start = [], [], 0
    for relation in relations:
        count = len(relation.words)
        places.append([*range(start, start + count)] + [start] * (_RELATION_WORDS - count))
        weights.append([word.weight + 0.01 for word in relation.words] + [0] * (_RELATION_WORDS - count))
        start += count
    terms = np.array([-1] * FIRST_WORD + question.terms)
    alike = np.array([word.vector for word in held]) @ words.T
    same = np.array([word.term for word in held])[:, None] == terms
    pairs = np.stack([alike, same], axis=2)[np.array(places)[of_step][:, :, None], slots[:, None, :]]
    shares = np.array(weights, np.float32)[of_step]
    stated = (pairs.max(axis=2) * shares[:, :, None]).sum(axis=1) / shares.sum(axis=1, keepdims=True)

    whole = np.zeros((len(steps), len(words), MATCHES), np.float32)
    whole[:, :, 2] = (inputs["relations"] @ words.T)[of_step]
    whole[:, :, 3] = inputs["kinds"] @ words.T
    whole[:, :, 4] = inputs["word_traits"][:, 0]
    for row, step in enumerate(steps):
        for other in step.peers:
            place = slice(FIRST_WORD + other.start, FIRST_WORD + other.end)
            whole[row, place, 5 if other in step.named else 6] = other.coverage
    matches = whole[np.arange(len(steps))[:, None], slots]
    matches[:, :, :2] = pairs.max(axis=1)
    return matches, stated
