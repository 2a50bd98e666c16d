"""Two tiny learned models that spare the path scorer the links and hops that a question is unlikely to mean.

In a pack of millions nearly every word is some entity's name, and some entities have hundreds of relations.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from chatbot.knowledge.features import Inputs, float_rows, question_inputs, stacked
from chatbot.knowledge.lexicon import Lexicon, Question
from chatbot.knowledge.linking import LINK_TRAITS, Link
from chatbot.knowledge.pack import Pack
from chatbot.knowledge.steps import Step
from chatbot.runtime.graphs import open_graph

LINK_WORDS, SCREEN_TRAITS = 6, LINK_TRAITS + 11
# A link is followed if its chance is at least this share of the best link's.
_LEAST_SHARE = math.log(0.02)
_MOST_STEPS = 24
HOP_INPUTS = ("words", "word_ids", "slots", "relations")


def link_inputs(question: Question, links: Sequence[Link]) -> Inputs:
    """For each link: its first and last word and two on either side, and its own traits and its words'."""
    ids = [0, 0, *[word.learned_id for word in question.words], 0, 0]
    rarities = [word.rarity for word in question.words]
    capitals = [at > 0 and word[0].isupper() for at, word in enumerate(question.typed)]
    words, traits = [], []
    for link in links:
        start, end = link.start, link.end
        own, before, after = rarities[start:end], rarities[:start] or [0], rarities[end:] or [0]
        words.append(ids[start : start + 3] + ids[end + 1 : end + 4])
        rarity = max(own), min(own), before[-1], after[0], max(before), max(after)
        place = math.log(end - start), start == 0, end == len(ids) - 4, capitals[end - 1], any(capitals)
        traits.append(link.traits + rarity + place)
    return {"link_words": np.array(words, np.int64), "link_traits": float_rows(traits)}


class Screen:
    def __init__(self, checkpoint: Path, lexicon: Lexicon) -> None:
        self._links, self._hops = open_graph(checkpoint / "links.onnx"), open_graph(checkpoint / "hops.onnx")
        self._lexicon = lexicon

    def links(self, question: Question, links: Sequence[Link]) -> dict[Link, float]:
        """The links that are worth following, with their log chances."""
        if len(links) < 2:
            return dict.fromkeys(links, 0.0)
        chances = self._links.run(["chances"], link_inputs(question, links))[0].tolist()
        least = max(chances) + _LEAST_SHARE
        return {link: chance for link, chance in zip(links, chances, strict=True) if chance >= least}

    def steps(
        self, question: Question, steps: list[Step], chances: Mapping[Link | Step, float]
    ) -> list[Step]:
        """The steps that are worth scoring. `chances` holds the log chance of each one's parent, or link."""
        if len(steps) <= _MOST_STEPS:
            return steps
        spans: dict[tuple[int, int], int] = {}
        relations: dict[tuple[Pack, int], int] = {}
        mentions = [spans.setdefault((step.link.start, step.link.end), len(spans)) for step in steps]
        rows = [relations.setdefault((step.pack, step.relation), len(relations)) for step in steps]
        inputs = question_inputs(self._lexicon, question, list(spans))
        inputs["relations"] = stacked(
            [self._lexicon.relation(pack.relations[relation]).vector for pack, relation in relations]
        )
        odds = self._hops.run(["odds"], {name: inputs[name] for name in HOP_INPUTS})[0]
        odds = odds[mentions, rows, [int(step.backward) for step in steps]]
        odds += [chances[step.parent or step.link] for step in steps]
        return [steps[row] for row in sorted(np.argsort(-odds, kind="stable")[:_MOST_STEPS].tolist())]
