"""End-To-End Memory Networks (Sukhbaatar, Szlam, Weston and Fergus, 2015).

    p = softmax(u · m),  o = Σ p c,  next u = u + o,  answer = softmax(W u)

Nothing but the answer is supervised. Where the paper and its authors' code differ, this follows the code:
- Position encoding is 1 + 4 (k - (d + 1) / 2) (j - (J + 1) / 2) / (d J), with one J for all sentences.
- Unused slots stay in the softmax with a score of 0, so a hop can attend to nothing.
- The linear start lasts a fixed number of epochs.
- Gradients are summed over a batch and clipped table by table.

Departures from both:
- An epoch is a shuffle of the examples, not a draw with replacement.
- Position encoding is 1 + a(k) b(j), so a sentence is summed twice, plainly and weighted by b. The result is
  the same, and it is quicker.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn

from chatbot.papers.words import Words, numbered


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's for one task."""

    hops: int = 3
    dimensions: int = 20
    position_encoding: bool = True
    temporal_encoding: bool = True
    tying: Literal["adjacent", "layer-wise"] = "adjacent"
    hop_map: bool = True  # with layer-wise tying, next u = H u + o
    empty_memories: float = 0.1
    linear_epochs: int = 20  # the linear start; 0 for none
    epochs: int = 100
    halving_epochs: int = 25
    slots: int = 50
    optimiser: Literal["sgd", "adam"] = "sgd"
    rate: float = 0.005
    batch: int = 32
    clip: float = 40


JOINT = Settings(dimensions=50, linear_epochs=30, epochs=60, halving_epochs=15)


@dataclass(frozen=True)
class Example:
    facts: Sequence[Words]
    """Oldest first."""
    question: Words
    answer: str = ""


@dataclass(frozen=True)
class Encoded:
    """Examples as rows of a table of their distinct sentences, in which row 0 is the empty one."""

    sentences: Tensor  # (distinct, J), padded with V
    memories: Tensor  # (examples, slots), newest first
    questions: Tensor  # (examples,)

    def __getitem__(self, rows: Tensor) -> "Encoded":
        return Encoded(self.sentences, self.memories[rows], self.questions[rows])


class MemN2N(nn.Module):
    def __init__(self, vocabulary: Sequence[str], longest: int, settings: Settings) -> None:
        """`longest` is J, the most words in a sentence."""
        super().__init__()
        self.vocabulary, self.longest, self.settings = numbered([vocabulary]), longest, settings
        # Adjacent: B = A1, each C is the next A, and W is the last C. Layer-wise: A, C, B and W.
        shape = (settings.hops + 1 if settings.tying == "adjacent" else 4, settings.dimensions)
        self.words = nn.Parameter(0.1 * torch.randn(len(vocabulary) + 1, *shape))
        self.ages = nn.Parameter(0.1 * torch.randn(settings.slots, *shape))
        has_map = settings.tying == "layer-wise" and settings.hop_map
        self.hop_map = nn.Linear(shape[1], shape[1], bias=False) if has_map else nn.Identity()
        self._by_dimension = 4 * _centred(settings.dimensions)  # a(k)
        self._by_place = _centred(longest)  # b(j)

    def encode(self, examples: Sequence[Example]) -> Encoded:
        """Words outside the vocabulary are left out, as are all but the newest facts."""
        slots, blank = self.settings.slots, len(self.vocabulary)
        rows: dict[Words | None, int] = {None: 0}
        newest = [each.facts[: -slots - 1 : -1] for each in examples]
        memories = [[rows.setdefault(fact, len(rows)) for fact in facts] for facts in newest]
        questions = [rows.setdefault(each.question, len(rows)) for each in examples]
        sentences = [[self.vocabulary.get(word, blank) for word in sentence or ()] for sentence in rows]
        return Encoded(
            _padded(sentences, self.longest, blank), _padded(memories, slots, 0), torch.tensor(questions)
        )

    def embed(self, sentences: Tensor) -> Tensor:
        """Each sentence by each table, (sentences, tables, d)."""

        def summed(weights: Tensor | None) -> Tensor:
            table, blank = self.words.flatten(1), len(self.vocabulary)
            sums = nn.functional.embedding_bag(
                sentences, table, mode="sum", per_sample_weights=weights, padding_idx=blank
            )
            return torch.unflatten(sums, 1, self.words.shape[1:])

        if not self.settings.position_encoding:
            return summed(None)
        return summed(None) + self._by_dimension * summed(self._by_place.repeat(len(sentences), 1))

    def forward(self, batch: Encoded, linear: bool = False) -> tuple[Tensor, list[Tensor]]:
        """The answers' logits (batch, V), and each hop's attention (batch, slots)."""
        settings = self.settings
        # The batch's facts stand in one list: `owner` is the example of each, and `slot` its place there.
        owner, slot = batch.memories.nonzero(as_tuple=True)
        sentences = batch.sentences[torch.cat([batch.questions, batch.memories[owner, slot]])]
        questions, facts = torch.split(self.embed(sentences), [len(batch.questions), len(owner)])
        if settings.temporal_encoding:
            facts = facts + self.ages.index_select(0, self._ages(batch.memories)[owner, slot])
        by_table = facts.unbind(1)
        if settings.tying == "adjacent":
            u, hops = questions[:, 0], [*pairwise(by_table)]
        else:
            u, hops = questions[:, 2], [(by_table[0], by_table[1])] * settings.hops
        attention = []
        for m, c in hops:
            p = torch.zeros(batch.memories.shape).index_put(
                (owner, slot), (u.index_select(0, owner) * m).sum(1)
            )
            p = p if linear else p.softmax(1)
            u = self.hop_map(u).index_add(0, owner, p[owner, slot, None] * c)
            attention.append(p)
        return u @ self.words[:-1, -1].T, attention

    def _ages(self, memories: Tensor) -> Tensor:
        """From 0 for the newest. In training, a few empty memories at random places push facts apart."""
        count, slots = memories.shape
        ages = torch.arange(slots).expand(count, slots)
        if not (self.training and self.settings.empty_memories):
            return ages
        told = (memories > 0).sum(1, keepdim=True)
        empties = (torch.rand(count, 1) * ((told * self.settings.empty_memories).ceil() + 1)).floor()
        most = int(empties.max())
        places = (torch.rand(count, most) * told).long()
        gaps = torch.zeros_like(ages).scatter_add(1, places, (torch.arange(most) < empties).long())
        return (ages + gaps.cumsum(1)).clamp(max=slots - 1)

    @torch.inference_mode()
    def answer(self, encoded: Encoded) -> tuple[Tensor, Tensor]:
        """The answers' probabilities (examples, V) and the attention (examples, hops, slots)."""
        self.eval()
        batches = [self(encoded[rows]) for rows in torch.split(torch.arange(len(encoded.questions)), 250)]
        chances = torch.cat([logits.softmax(1) for logits, _ in batches])
        return chances, torch.cat([torch.stack(attention, 1) for _, attention in batches])

    def answer_numbers(self, examples: Sequence[Example]) -> Tensor:
        return torch.tensor([self.vocabulary.get(each.answer, -1) for each in examples])

    def scorer(self, examples: Sequence[Example]) -> Callable[[], float]:
        """A function that gives the present accuracy on the examples, in percent."""
        encoded, answers = self.encode(examples), self.answer_numbers(examples)
        return lambda: 100 * int((self.answer(encoded)[0].argmax(1) == answers).sum()) / len(answers)


def _padded(rows: list[list[int]], width: int, blank: int) -> Tensor:
    return torch.tensor([(row + [blank] * width)[:width] for row in rows])


def _centred(size: int) -> Tensor:
    return (torch.arange(1, size + 1) - (size + 1) / 2) / size


def untrained(examples: Sequence[Example], settings: Settings, seed: int) -> MemN2N:
    torch.manual_seed(seed)
    sentences = dict.fromkeys(sentence for each in examples for sentence in (*each.facts, each.question))
    vocabulary = numbered([*sentences, (each.answer for each in examples)])
    return MemN2N([*vocabulary], max(map(len, sentences)), settings)


def epochs(model: MemN2N, examples: Sequence[Example]) -> Iterator[int]:
    """Trains the model, and pauses after each epoch."""
    settings = model.settings
    encoded, answers = model.encode(examples), model.answer_numbers(examples)
    kind = torch.optim.SGD if settings.optimiser == "sgd" else torch.optim.Adam
    optimiser = kind(model.parameters(), settings.rate, fused=True)
    for epoch in range(-settings.linear_epochs, settings.epochs):
        model.train()
        optimiser.param_groups[0]["lr"] = settings.rate / 2 ** (max(epoch, 0) // settings.halving_epochs)
        for rows in torch.split(torch.randperm(len(answers)), settings.batch):
            logits, _ = model(encoded[rows], linear=epoch < 0)
            optimiser.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(logits, answers[rows], reduction="sum"))
            _clip_each_table(model)
            optimiser.step()
        yield epoch


def _clip_each_table(model: MemN2N) -> None:
    for parameter in model.parameters():
        if (gradient := parameter.grad) is not None:
            norms = gradient.square().sum((0, -1), keepdim=True).sqrt()
            gradient *= (model.settings.clip / norms).clamp(max=1)
