"""The MemNN of Memory Networks (Weston, Chopra and Bordes, 2014), section 3.

    I  a sentence becomes a bag of words             `MemNN.read`
    G  it takes the next slot of the memory          `Text.memory`
    O  k hops each choose one supporting memory      `MemNN.recall`
    R  the best word, given question and supports    `MemNN.respond`

Departures from the paper:
- The write-time features are -1, 0 or 1 (older, the same, newer), not 0 or 1. With 0 or 1, all three are 0
  when the tournament's first hop compares two copies of a sentence, so the newer could not win by a margin.
- Adam on batches for a fixed number of steps, in place of ten epochs of SGD on single questions.
- A step samples many wrong memories, recent ones more often, and learns from the one that does most harm.
  R is ranked against every wrong word.
- Questions are not written to the memory. A question with one support takes it on both hops.
- Words that match the question and words that match a support have a dictionary each, and every dictionary
  has its own context features. Dropout hides only nouns.
"""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from chatbot.papers.optimising import minimise
from chatbot.papers.simulation import Story
from chatbot.papers.words import Words, bags_of_words, numbered, words_of


@dataclass(frozen=True)
class Settings:
    hops: int = 2
    write_time: bool = True  # section 3.4
    unseen_words: bool = False  # section 3.5
    match_features: bool = False  # section 3.6
    dimensions: int = 100
    margin: float = 0.1
    dropout: float = 0.5
    negatives: int = 64
    batch: int = 32
    steps: int = 500
    rate: float = 0.005


@dataclass(frozen=True)
class Text:
    """A story as the model sees it. Its W words are the vocabulary and then the words never seen before."""

    words: dict[str, int]
    features: Tensor  # (W, features): what stands for each word
    memory: Tensor  # (memories, W)
    questions: Tensor  # (questions, W)
    told: Tensor  # (questions,) how many memories precede each


@dataclass(frozen=True)
class Query:
    """The left half of s(x, y), multiplied out: a candidate's score is the sum of its words' weights."""

    words: Tensor  # (batch, W)
    time: Tensor  # (3, batch)


class Scorer(nn.Module):
    """s(x, y) = Φx(x)ᵀ UᵀU Φy(y), with U split into one block for each dictionary."""

    def __init__(self, features: int, settings: Settings) -> None:
        super().__init__()
        dictionaries = 5 if settings.match_features else 3
        self.embeddings = nn.Parameter(0.01 * torch.randn(dictionaries, features, settings.dimensions))
        self.time = nn.Parameter(0.01 * torch.randn(3, settings.dimensions))

    def forward(self, question: Tensor, supports: Tensor, features: Tensor) -> Query:
        in_question, in_support, in_candidate, *in_match = features @ self.embeddings  # each (W, n)
        x = question @ in_question + supports @ in_support  # (batch, n)
        weights = x @ in_candidate.T
        for matched, embedding in zip((question, supports), in_match, strict=False):
            weights = weights + matched * (x @ embedding.T)
        return Query(weights, self.time @ x.T)


def preference(lead: Tensor, time: Tensor, x: Tensor, y: Tensor, rival: Tensor) -> Tensor:
    """s_Ot(x, y, y'), above 0 if y is the better. `lead` is s(x, y) - s(x, y'); the rest are slots."""
    return lead + time[0] * (y - x).sign() + time[1] * (rival - x).sign() + time[2] * (y - rival).sign()


def tournament(scores: Tensor, time: Tensor, x: Tensor) -> Tensor:
    """Algorithm 1 for all questions at once: each memory in turn challenges the winner so far."""
    slots, x = torch.arange(len(scores), dtype=scores.dtype), x.to(scores.dtype)
    winner, best = torch.zeros_like(x), scores[0]
    for slot, score in zip(slots[1:], scores[1:], strict=True):
        wins = preference(score - best, time, x, slot, winner) > 0
        winner, best = torch.where(wins, slot, winner), torch.where(wins, score, best)
    return winner.long()


class MemNN(nn.Module):
    def __init__(self, vocabulary: Sequence[str], settings: Settings) -> None:
        super().__init__()
        self.vocabulary, self.settings = numbered([vocabulary]), settings
        features = len(vocabulary) * (3 if settings.unseen_words else 1)
        self.output = Scorer(features, settings)
        self.response = Scorer(features, settings)

    def read(self, statements: Sequence[Words], questions: Sequence[Words], told: Sequence[int]) -> Text:
        words = numbered([self.vocabulary, *statements, *questions])
        features = self._features(words, statements, words.keys() - self.vocabulary.keys())
        bags = bags_of_words(statements, words), bags_of_words(questions, words)
        return Text(words, features, *bags, torch.tensor(told))

    def _features(self, words: dict[str, int], sentences: Sequence[Words], unseen: Collection[str]) -> Tensor:
        """A known word stands for itself; an unseen one for its mean bags of left and of right context."""
        size = len(self.vocabulary)
        if not self.settings.unseen_words:
            return torch.eye(len(words), size)
        known = {word: number for word, number in self.vocabulary.items() if word not in unseen}
        features = torch.zeros(len(words), 3 * size).numpy()
        features[[*known.values()], [*known.values()]] = 1
        uses = Counter(word for sentence in sentences for word in sentence)
        for sentence in sentences:
            neighbours = [(at, known[word]) for at, word in enumerate(sentence) if word in known]
            for place, word in enumerate(sentence):
                for at, neighbour in neighbours if word in unseen else ():
                    features[words[word], (1 if at < place else 2) * size + neighbour] += 1 / uses[word]
        return torch.from_numpy(features)

    def _query(self, scorer: Scorer, text: Text, chain: Tensor) -> Query:
        supports = text.memory[chain].sum(1).clamp(max=1)
        query: Query = scorer(text.questions, supports, text.features)
        return query

    @torch.inference_mode()
    def recall(self, text: Text) -> Tensor:
        """O: the slots of the supporting memories, (questions, hops)."""
        chain = text.told.new_zeros(len(text.told), 0)
        untold = torch.arange(len(text.memory))[:, None] >= text.told
        for _ in range(self.settings.hops):
            query = self._query(self.output, text, chain)
            scores = text.memory @ query.words.T  # (memories, questions)
            scores.masked_fill_(untold, -torch.inf)
            if self.settings.write_time:
                chosen = tournament(scores, query.time, _time_of_x(text, chain))
            else:
                chosen = scores.max(0).indices
            chain = torch.cat([chain, chosen[:, None]], 1)
        return chain

    @torch.inference_mode()
    def respond(self, text: Text, chain: Tensor) -> Tensor:
        """R: the score of each word as the answer, (questions, W)."""
        return self._query(self.response, text, chain).words

    def lead_over(self, text: Text, chain: Tensor, chosen: Tensor, rivals: Tensor) -> Tensor:
        """By how much the chosen memory beats each rival on the hop after `chain`, (questions, rivals)."""
        query, chosen = self._query(self.output, text, chain), chosen[:, None]
        bags = nn.functional.embedding(torch.cat([chosen, rivals], 1), text.memory)
        scores = (query.words[:, None] @ bags.mT)[:, 0]
        lead = scores[:, :1] - scores[:, 1:]
        if not self.settings.write_time:
            return lead
        time, x = query.time[:, :, None], _time_of_x(text, chain)[:, None]
        # It must win as the challenger and as the holder.
        return torch.minimum(
            preference(lead, time, x, chosen, rivals), -preference(-lead, time, x, rivals, chosen)
        )

    def loss(self, text: Text, supports: Tensor, answers: Tensor) -> Tensor:
        """The margin ranking loss, equations 6 to 8."""
        margin, told = self.settings.margin, text.told[:, None]
        scores = self._query(self.response, text, supports).words
        shortfall = margin - scores.gather(1, answers[:, None]) + scores
        loss = shortfall.scatter(1, answers[:, None], 0).relu().sum(1)
        for hop, right in enumerate(supports.T):
            rivals = told - ((told + 1) ** torch.rand(len(told), self.settings.negatives)).long().minimum(
                told
            )
            shortfall = margin - self.lead_over(text, supports[:, :hop], right, rivals)
            loss = loss + shortfall.masked_fill(rivals == right[:, None], 0).relu().amax(1)
        return loss.mean()

    def hiding(self, nouns: Sequence[str], statements: Sequence[Words], rng: random.Random) -> Tensor:
        """Dropout: word features as if some nouns were new, and met only in a short stretch of the story."""
        start = rng.randrange(len(statements))
        stretch = statements[start : start + rng.randint(4, 30)]
        met = numbered(stretch)
        hidden = {noun for noun in nouns if noun in met and rng.random() < self.settings.dropout}
        return self._features(self.vocabulary, stretch, hidden)


def _time_of_x(text: Text, chain: Tensor) -> Tensor:
    """The question is as old as the next free slot; later hops compare with the latest support."""
    return chain[:, -1] if chain.shape[1] else text.told


def gold_chains(story: Story, hops: int) -> Tensor:
    return torch.tensor([(each.supports + each.supports[-1:] * hops)[:hops] for each in story.questions])


def train(story: Story, settings: Settings, seed: int, nouns: Sequence[str] = ()) -> MemNN:
    """`nouns` are the words that dropout may hide."""
    torch.manual_seed(seed)
    rng = random.Random(seed)
    statements = [*map(words_of, story.statements)]
    questions = [words_of(each.text) for each in story.questions]
    model = MemNN([*numbered(statements + questions)], settings)
    text = model.read(statements, questions, [each.told for each in story.questions])
    supports = gold_chains(story, settings.hops)
    answers = torch.tensor([text.words[each.answer] for each in story.questions])

    def loss() -> Tensor:
        rows = torch.randint(len(answers), (settings.batch,))
        features = model.hiding(nouns, statements, rng) if settings.unseen_words else text.features
        batch = Text(text.words, features, text.memory, text.questions[rows], text.told[rows])
        return model.loss(batch, supports[rows], answers[rows])

    minimise(model, loss, settings.steps, settings.rate)
    return model
