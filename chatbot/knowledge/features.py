"""The model's inputs for one question and its candidate steps, built alike for training and for chat."""

import math
import struct
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatbot.knowledge.lexicon import SHAPE_TRAITS, Lexicon, Question, Relation
from chatbot.knowledge.linking import LINK_TRAITS, Link
from chatbot.knowledge.steps import Step
from chatbot.runtime.vectors import Floats

Inputs = dict[str, NDArray[Any]]

WORD_TRAITS, MENTION_TRAITS, MATCHES = 4, 6, 7
STEP_TRAITS = LINK_TRAITS + SHAPE_TRAITS + 15 + 2
# The first two rows of a question's words stand for padding and for the masked mention.
PADDING, MENTION, FIRST_WORD = 0, 1, 2


class Reply(IntEnum):
    """What a path can be used for."""

    NAMES = 0
    COUNT = 1
    YES = 2
    NO = 3
    # The entities of the hop before, narrowed to those from which this hop reaches a named entity.
    WHICH = 4


def possible_replies(steps: Sequence[Step]) -> NDArray[np.bool_]:
    flags: list[bool] = []
    for step in steps:
        direct, named = not step.climb, bool(step.named)
        narrows = named and step.parent is not None
        flags += (direct, direct and step.complete, named, step.complete and not step.leads_on, narrows)
    return np.frombuffer(bytearray(flags), bool).reshape(-1, len(Reply))


def encode(lexicon: Lexicon, question: Question, steps: Sequence[Step]) -> Inputs:
    """Every step's ancestors must be among `steps`."""
    links: dict[Link, int] = {}
    labels: dict[tuple[object, int], int] = {}
    relations: list[Relation] = []
    rows: dict[Step | None, int] = {None: -1, **{step: row for row, step in enumerate(steps)}}
    numbers: list[int] = []
    for step in steps:
        pack, parent = step.pack, step.parent
        relation = labels.setdefault((pack, step.relation), len(labels))
        if relation == len(relations):
            relations.append(lexicon.relation(pack.relations[step.relation]))
        link = links.setdefault(step.link, len(links))
        numbers += (link, relation, step.backward, rows[parent], rows[parent and parent.parent])
    indexes = np.array(numbers, np.int64).reshape(len(steps), -1)
    link_traits = float_rows([link.traits for link in links]).take(indexes[:, 0], 0)
    spans: dict[tuple[int, int], int] = {}
    mentions = np.array([spans.setdefault((link.start, link.end), len(spans)) for link in links])
    indexes[:, 0] = mentions[indexes[:, 0]]

    inputs = question_inputs(lexicon, question, list(spans))
    inputs["steps"] = indexes
    inputs["relations"] = stacked([relation.vector for relation in relations])
    inputs["relation_ids"] = np.array([relation.ends for relation in relations], np.int64)
    inputs["kinds"], shapes = lexicon.kinds([step.pack.names[step.first] for step in steps])
    inputs["matches"], stated = _matches(question, steps, relations, inputs)
    own_traits = float_rows([_step_traits(step) for step in steps])
    inputs["step_traits"] = np.concatenate([link_traits, shapes, own_traits, stated], axis=1)
    return inputs


def float_rows(rows: Sequence[Iterable[float]]) -> Floats:
    """`struct` reads a mixture of flags and numbers several times faster than numpy does."""
    values = [*chain.from_iterable(rows)]
    return np.frombuffer(bytearray(struct.pack(f"{len(values)}f", *values)), "f4").reshape(len(rows), -1)


def stacked(vectors: Sequence[Floats]) -> Floats:
    return np.concatenate(vectors).reshape(len(vectors), -1)


def _step_traits(step: Step) -> tuple[float, ...]:
    parent, size, rows = step.parent, step.size, step.pack.rows
    same = parent is not None and parent.pack is step.pack and parent.relation == step.relation
    return (
        step.backward,
        parent is None,
        parent is not None and parent.parent is None,
        parent is not None and parent.parent is not None,
        parent is not None and same and parent.backward != step.backward,
        parent is not None and same and parent.backward == step.backward,
        size == 1,
        0 if size == 1 else min(math.log(size), 4) / 2,
        rows[step.backward].single_share[step.relation],
        rows[not step.backward].single_share[step.relation],
        bool(step.named),
        max(other.coverage for other in step.named) if step.named else 0,
        bool(step.peers),
        bool(step.climb),
        len(step.climb) / 5,
    )


def question_inputs(lexicon: Lexicon, question: Question, spans: Sequence[tuple[int, int]]) -> Inputs:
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
        "words": stacked([lexicon.nothing] * FIRST_WORD + [word.vector for word in words]),
        "word_ids": np.array([0] * FIRST_WORD + [word.learned_id for word in words], np.int64),
        "word_traits": float_rows([(0,) * WORD_TRAITS] * FIRST_WORD + word_traits),
        "slots": np.array(slots, np.int64),
        "mentions": stacked([lexicon.blend(words[start:end]) for start, end in spans]),
        "mention_traits": float_rows(traits),
    }


def _matches(
    question: Question, steps: Sequence[Step], relations: Sequence[Relation], inputs: Inputs
) -> tuple[Floats, Floats]:
    """How each word of the question matches each step, and how much of each relation the question states."""
    words, mention, relation = inputs["words"], inputs["steps"][:, 0], inputs["steps"][:, 1]
    _, held, terms, shares, _ = zip(*relations, strict=True)
    starts = np.array([0, *accumulate(map(len, terms[:-1]))])
    asked = np.array([-1] * FIRST_WORD + question.terms)
    pairs = np.empty((len(words), 2, sum(map(len, terms))), np.float32)  # [word, alike or same, held word]
    pairs[:, 0] = words @ np.concatenate(held).T
    pairs[:, 1] = asked[:, None] == np.fromiter(chain.from_iterable(terms), np.int64)
    best = pairs.take(inputs["slots"].T, 0).max(axis=0) * np.fromiter(chain.from_iterable(shares), "f4")
    stated = np.add.reduceat(best, starts, axis=2)[mention, :, relation]

    by_relation = np.zeros((len(words), len(relations), MATCHES), np.float32)
    by_relation[:, :, :2] = np.maximum.reduceat(pairs, starts, axis=2).swapaxes(1, 2)
    by_relation[:, :, 2] = words @ inputs["relations"].T
    by_relation[:, :, 4] = inputs["word_traits"][:, :1]
    slots = inputs["slots"].take(mention, 0)  # [step, slot]
    matches = by_relation.reshape(-1, MATCHES).take(slots * len(relations) + relation[:, None], 0)
    matches[:, :, 3] = (inputs["kinds"] @ words.T)[np.arange(len(steps))[:, None], slots]
    for row, step in enumerate(steps):
        for other in step.peers:
            # The mention takes one slot, however many words it has.
            shift = step.link.end - step.link.start - 1 if other.start > step.link.start else 0
            place = slice(other.start - shift, other.end - shift)
            matches[row, place, 5 if other in step.named else 6] = other.coverage
    return matches, stated
