"""The large-scale model of Memory Networks (2014), sections 3.3, 3.6 and 5.1: one hop over many triples.

A question and a whole fact are embedded as bags of words and compared by a dot product. Hashing by word, or
by the cluster of each word's vector, picks the facts that are scored.

Departures from the paper:
- It learns from SimpleQuestions. The paper's 14M facts, 35M paraphrases and judged answers are not at hand.
- Words start from fixed pretrained vectors, which are also what is clustered; only maps of them are learned.
- Subject, relation and object each have a map, and learned match weights in place of one λ.
- The loss is a softmax over the batch's facts, not a margin.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from chatbot.knowledge.lexicon import Lexicon
from chatbot.knowledge.words import split
from chatbot.runtime.vectors import Floats, shipped_vectors
from chatbot.training.knowledge import public
from chatbot.training.knowledge.held_out import simple_test

WIDTH, CLUSTERS, EPOCHS, BATCH = 128, 1000, 3, 128
TRAINING_QUESTIONS, TEST_QUESTIONS = 15_000, 400
Ids = NDArray[np.int64]
Triple = tuple[str, ...]


class Memory:
    """Each fact as three bags of words, filed under its words and under their clusters."""

    def __init__(self, facts: Sequence[Triple]) -> None:
        self.lexicon = Lexicon(shipped_vectors(), [], cached=500_000)
        texts = {text: number for number, text in enumerate(dict.fromkeys(t for fact in facts for t in fact))}
        self.parts = np.array([[texts[text] for text in fact] for fact in facts])
        self.bags = np.array([self.bag(text) for text in texts])
        self.words = [self.words_of(text) for text in texts]
        holding: dict[str, list[int]] = defaultdict(list)
        for number, words in enumerate(self.words):
            for word in sorted(words):  # A set's order would give each run other clusters.
                holding[word].append(number)
        self.texts_with = {word: np.array(numbers) for word, numbers in holding.items()}
        self.lengths = np.array([len(words) or 1 for words in self.words], np.float32)
        vectors = np.array([self.lexicon.word(word).vector for word in holding])
        self.centres = _cluster(vectors)
        cluster_of = dict(zip(holding, (vectors @ self.centres.T).argmax(1).tolist(), strict=True))
        by_word: dict[object, list[int]] = defaultdict(list)
        for number, parts in enumerate(self.parts.tolist()):
            words = set().union(*(self.words[part] for part in parts))
            for key in (*words, *{cluster_of[word] for word in words}):
                by_word[key].append(number)
        self.buckets = {key: np.array(numbers) for key, numbers in by_word.items()}

    def words_of(self, text: str) -> set[str]:
        return set(split(text.lower()))

    def bag(self, text: str) -> Floats:
        return self.lexicon.blend([self.lexicon.word(word) for word in split(text.lower())])

    def matches(self, question: str, facts: Ids) -> Floats:
        """For each part of each fact, how many of its words the question holds, and what share."""
        shared = np.zeros(len(self.bags), np.float32)
        for word in self.words_of(question) & self.texts_with.keys():
            shared[self.texts_with[word]] += 1
        parts = self.parts[facts]
        return np.concatenate([shared[parts], shared[parts] / self.lengths[parts]], axis=1)

    def everything(self, question: str) -> Ids:
        return np.arange(len(self.parts))

    def by_words(self, question: str) -> Ids:
        return self._filed_under([*self.words_of(question)])

    def by_clusters(self, question: str) -> Ids:
        vectors = np.array([self.lexicon.word(word).vector for word in self.words_of(question)])
        return self._filed_under((vectors @ self.centres.T).argmax(1).tolist())

    def _filed_under(self, keys: Sequence[object]) -> Ids:
        found = np.zeros(len(self.parts), bool)
        for key in keys:
            found[self.buckets.get(key, [])] = True
        return np.flatnonzero(found)


def _cluster(vectors: Floats) -> Floats:
    centres: Floats = vectors[
        np.random.default_rng(0).choice(len(vectors), min(CLUSTERS, len(vectors)), replace=False)
    ]
    for _ in range(4):
        np.add.at(centres, (vectors @ centres.T).argmax(1), vectors)
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9
    return centres


class PaperScorer:
    def __init__(
        self, memory: Memory, questions: Sequence[tuple[str, int]], match: bool, seed: int = 0
    ) -> None:
        """Each question comes with its fact. The wrong ones are the batch's, and the next in the memory."""
        torch.manual_seed(seed)
        self.memory, self.match = memory, match
        start = torch.linalg.qr(torch.randn(memory.bags.shape[1], WIDTH)).Q * 3
        maps = torch.nn.Parameter(start.repeat(4, 1, 1))  # question, subject, relation, object
        weights = torch.nn.Parameter(torch.zeros(6))
        optimiser = torch.optim.Adam([maps], 0.01)
        optimiser.add_param_group({"params": [weights], "lr": 0.05})
        asked = torch.from_numpy(np.array([memory.bag(text) for text, _ in questions]))
        for _ in range(EPOCHS):
            for rows in torch.split(torch.randperm(len(questions)), BATCH):
                right = np.array([questions[row][1] for row in rows.tolist()])
                facts = np.concatenate([right, right - 1, (right + 1) % len(memory.parts)])
                embedded = torch.einsum(
                    "fpv,pvw->fw", torch.from_numpy(memory.bags[memory.parts[facts]]), maps[1:]
                )
                scores = asked[rows] @ maps[0] @ embedded.T
                if match:
                    found = np.array([memory.matches(questions[row][0], facts) for row in rows.tolist()])
                    scores = scores + torch.from_numpy(found) @ weights
                optimiser.zero_grad()
                torch.autograd.backward(functional.cross_entropy(scores, torch.arange(len(rows))))
                optimiser.step()
        self.maps, self.weights = maps.detach().numpy(), weights.detach().numpy()
        self.facts = np.sum([(memory.bags @ self.maps[p + 1])[memory.parts[:, p]] for p in range(3)], axis=0)

    def scores(self, question: str, facts: Ids) -> Floats:
        embedded = self.facts if len(facts) == len(self.facts) else self.facts[facts]
        scores: Floats = embedded @ (self.memory.bag(question) @ self.maps[0])
        if self.match:
            scores += self.memory.matches(question, facts) @ self.weights
        return scores

    def best(self, question: str, facts: Ids) -> int:
        return int(facts[self.scores(question, facts).argmax()]) if len(facts) else 0


class Benchmark:
    """SimpleQuestions as one memory, with training and test questions. Its pack goes in `folder`."""

    def __init__(self, data: Path, folder: Path, test_questions: int = TEST_QUESTIONS) -> None:
        self.cases = simple_test(data, folder / "simple.pack", test_questions)
        self.pack = self.cases[0].packs[0]
        self.facts: list[Triple] = list(self.pack.triples())
        self.memory = Memory(self.facts)
        numbers, known = (
            {fact: number for number, fact in enumerate(self.facts)},
            public.simple_questions(data),
        )
        self.training = [
            (asked.question, numbers[fact])
            for asked in random.Random(0).sample(known, min(TRAINING_QUESTIONS, len(known)))
            if (fact := (asked.subject, asked.relation, asked.answer)[:: -1 if asked.backward else 1])
            in numbers
        ]
        self.finders: dict[str, Callable[[str], Ids]] = {
            "All facts": self.memory.everything,
            "Word hashing": self.memory.by_words,
            "Cluster hashing": self.memory.by_clusters,
        }
