"""Turns a labelled question into the candidates that the chat would weigh, and batches of those."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from chatbot.knowledge.answers import entities_of
from chatbot.knowledge.features import FIRST_WORD, Inputs, Reply, encode, possible_replies
from chatbot.knowledge.lexicon import Lexicon, Question
from chatbot.knowledge.linking import Link, find_links
from chatbot.knowledge.pack import Pack
from chatbot.knowledge.prefilter import link_inputs
from chatbot.knowledge.steps import MOST_HOPS, Step, Stepper

# A relation's id in its pack, and whether it is followed from object to subject.
Move = tuple[int, bool]
Batch = dict[str, Tensor]

# An outranked reply would do if the right one were not there. One marked EITHER is not judged.
RIGHT, WRONG, EITHER, OUTRANKED = 1, 0, -1, 2
_STEPS_PER_HOP, _STEPS_ASTRAY = 18, 5
_LONGEST_QUESTION = 28


@dataclass(frozen=True)
class Case:
    """The answer lies along `moves` from `entity` in the first pack. With no moves there is no answer."""

    text: str
    packs: tuple[Pack, ...]
    entity: int = -1
    moves: tuple[Move, ...] = ()
    reply: Reply = Reply.NAMES
    given: str = ""
    # The entity at the far end of a yes-or-no question, from which the same fact can be found.
    other: int = -1
    # Single hops from an entity of the same name that would answer acceptably too.
    alike: frozenset[Move] = frozenset()
    # Whether all the objects are asked for, or the typical one; None where the wording does not teach that.
    every: bool | None = None


def make_example(case: Case, lexicon: Lexicon, rng: random.Random) -> Inputs | None:
    question = Question(lexicon, case.text, case.given)
    if len(question.words) > _LONGEST_QUESTION:
        return None
    stepper = Stepper(question, find_links(lexicon, question, case.packs), case.packs)
    steps = _explore(case, question, lexicon, stepper, rng)
    if not steps:
        return None
    inputs = encode(lexicon, question, steps)
    possible, labels = possible_replies(steps), np.array(_labels(case, steps))
    inputs["labels"] = np.where(possible, labels, EITHER).astype(np.int8)
    inputs["goes_on"] = np.array(
        [_follows(case, step) and len(step.path) < len(case.moves) for step in steps]
    )
    judged = (labels[:, Reply.NAMES] == RIGHT) & (case.every is not None)
    inputs["every"] = np.where(judged, bool(case.every), EITHER).astype(np.int8)
    inputs |= link_inputs(question, stepper.starts)
    inputs["link_labels"] = np.array(_link_labels(case, stepper.starts), np.int8)
    return {
        name: array.astype(np.float16) if array.dtype == np.float32 else array
        for name, array in inputs.items()
    }


def _link_labels(case: Case, links: Sequence[Link]) -> list[int]:
    """Every link of the right words counts as right: choosing among namesakes is left to the path scorer."""
    right = [link for link in links if link.entity == case.entity and link.pack is case.packs[0]]
    spans = {(link.start, link.end) for link in right}
    return [((link.start, link.end) in spans) if right else EITHER for link in links]


def _follows(case: Case, step: Step) -> bool:
    path = step.path
    return (
        step.link.entity == case.entity
        and all(each.pack is case.packs[0] for each in path)
        and (not step.leads_on or bool(step.climb) == (case.reply is Reply.YES))
        and tuple((each.relation, each.backward) for each in path) == case.moves[: len(path)]
    )


def _explore(
    case: Case, question: Question, lexicon: Lexicon, stepper: Stepper, rng: random.Random
) -> list[Step]:
    """Follows the right path and now and then a tempting one, keeping the steps likeliest to mislead."""
    gist = lexicon.blend(question.words)

    def temptation(step: Step) -> float:
        alike = float(lexicon.relation(step.pack.relations[step.relation]).vector @ gist)
        return 9 * _follows(case, step) + alike + 0.3 * (step.link.entity == case.entity) + 0.3 * rng.random()

    level = sorted(stepper.checked(stepper.first_steps(stepper.starts)), key=temptation, reverse=True)[
        :_STEPS_PER_HOP
    ]
    steps = list(level)
    for hop in range(1, MOST_HOPS):
        right = [step for step in level if _follows(case, step) and hop < len(case.moves)]
        astray = [step for step in level[:3] if step not in right and step.size <= 10]
        astray = rng.sample(astray, 1) if astray and rng.random() < (0.6 if right else 0.2) else []
        level = []
        for parent in right + astray:
            children = sorted(stepper.checked(stepper.next_steps(parent)), key=temptation, reverse=True)
            level += children[: _STEPS_PER_HOP if parent in right else _STEPS_ASTRAY]
        steps += level
    return steps


def _labels(case: Case, steps: Sequence[Step]) -> list[list[int]]:
    right = next((step for step in steps if _follows(case, step) and len(step.path) == len(case.moves)), None)
    answers = _names(right, case.reply) if right else set()
    labels = [[WRONG] * len(Reply) for _ in steps]
    for step, label in zip(steps, labels, strict=True):
        if step is right:
            label[case.reply] = RIGHT
        elif not case.moves:
            continue
        elif not right and _stands_in(case, step):
            label[case.reply] = EITHER
        elif case.reply in (Reply.YES, Reply.NO):
            label[case.reply] = EITHER if _also_checks(case, step) else WRONG
        elif step.size < 30:
            for reply in (Reply.COUNT,) if case.reply is Reply.COUNT else (Reply.NAMES, Reply.WHICH):
                if (names := _names(step, reply)) and names <= answers:
                    label[reply] = EITHER
        if right and step is not right and label[case.reply] == WRONG:
            label[case.reply] = _as_second_best(case, step, right)
    return labels


def _stands_in(case: Case, step: Step) -> bool:
    """A rare sense of a word may be out of reach. The same hop from a commoner sense is then no mistake."""
    pack = case.packs[0]
    same_hop = step.pack is pack and not step.parent and ((step.relation, step.backward),) == case.moves
    return same_hop and pack.names[step.link.name] == pack.names[case.entity]


def _names(step: Step, reply: Reply) -> set[str]:
    if reply is Reply.WHICH and not (step.parent and step.named):
        return set()
    return {step.pack.names[entity] for entity in entities_of(step, reply)[:30]}


def _also_checks(case: Case, step: Step) -> bool:
    """Whether the step checks the same thing from its other end, or by a relation of the same sense."""
    fitting = {relation for relation, _ in (*case.moves, *case.alike)}
    if step.pack is not case.packs[0] or step.parent or step.relation not in fitting:
        return False
    names = step.pack.names
    return step.link.entity == case.other or any(names[o.entity] == names[case.other] for o in step.named)


def _as_second_best(case: Case, step: Step, right: Step) -> int:
    """Namesakes, similar relations and other packs may answer too; the user's own pack comes first."""
    if step.link.coverage < 1 or step.link.end != right.link.end or step.link.start > right.link.start + 1:
        return WRONG
    if step.link.pack is not case.packs[0]:
        return OUTRANKED
    move = (step.relation, step.backward)
    if step.parent or right.parent or (move not in case.alike and move not in case.moves):
        return WRONG
    if case.reply is Reply.NO and step.named:
        return WRONG
    return OUTRANKED if step.link.rivals > right.link.rivals else EITHER


def collate(examples: Sequence[Inputs]) -> Batch:
    """Joins examples into the shapes of one; `owners` says which example each step belongs to."""
    width = max(example["slots"].shape[1] for example in examples)
    parts: dict[str, list[NDArray[Any]]] = {name: [] for name in (*examples[0], "owners")}
    words = mentions = relations = steps = 0
    for number, example in enumerate(examples):
        slots, rows = example["slots"], example["steps"] + (mentions, relations, 0, steps, steps)
        rows[example["steps"] < 0] = -1
        moved = {"slots": np.where(slots < FIRST_WORD, slots, slots + words), "steps": rows}
        for name, array in (example | moved | {"owners": np.full(len(rows), number)}).items():
            if name in ("slots", "matches") and array.shape[1] < width:
                wider = np.zeros((len(array), width, *array.shape[2:]), array.dtype)
                wider[:, : array.shape[1]] = array
                array = wider
            parts[name].append(array)
        words, mentions = words + len(example["words"]), mentions + len(slots)
        relations, steps = relations + len(example["relations"]), steps + len(rows)
    return {name: torch.from_numpy(np.concatenate(arrays)) for name, arrays in parts.items()}
