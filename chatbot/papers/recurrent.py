"""The RNN and LSTM of Memory Networks (2014): language models that learn from the answers' words alone.

As a baseline, one reads the story itself. As a MemNN's R, it reads the question and the supports.

Departures from the paper:
- One size, window and rate serve every task; the paper tuned them for each.
- Adam on batches of windows that end with an answer. Each window starts from an empty state.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from chatbot.papers.optimising import minimise
from chatbot.papers.words import Words, numbered

Kind = Literal["rnn", "lstm"]
BLANK, END = "<blank>", "<end>"
LONGEST_ANSWER = 12


@dataclass(frozen=True)
class Settings:
    kind: Kind
    embedding: int = 32
    hidden: int = 64
    window: int = 40
    batch: int = 32
    steps: int = 1000
    rate: float = 0.01


@dataclass(frozen=True)
class Passage:
    """Words to read, and which of them belong to an answer."""

    words: Words
    in_answer: tuple[bool, ...]

    def then(self, words: Words, in_answer: bool, window: int) -> "Passage":
        """The last `window` words, once these are added."""
        marks = self.in_answer + (in_answer,) * len(words)
        return Passage((self.words + words)[-window:], marks[-window:])


class LanguageModel(nn.Module):
    def __init__(self, vocabulary: Sequence[str], settings: Settings) -> None:
        super().__init__()
        self.vocabulary = numbered([(BLANK, END), vocabulary])
        self.embedding = nn.Embedding(len(self.vocabulary), settings.embedding, padding_idx=0)
        cell = nn.LSTM if settings.kind == "lstm" else nn.RNN
        self.recurrence = cell(settings.embedding, settings.hidden, batch_first=True)
        self.next_word = nn.Linear(settings.hidden, len(self.vocabulary))

    def numbers(self, texts: Sequence[Words]) -> Tensor:
        """(texts, words), padded on the left so that all end together."""
        width = max(map(len, texts))
        rows = [[0] * (width - len(text)) + [self.vocabulary.get(word, 0) for word in text] for text in texts]
        return torch.tensor(rows)

    def loss(self, words: Tensor, in_answer: Tensor) -> Tensor:
        states, _ = self.recurrence(self.embedding(words[:, :-1]))
        learned = in_answer[:, 1:]
        return nn.functional.cross_entropy(self.next_word(states[learned]), words[:, 1:][learned])

    @torch.inference_mode()
    def answer(self, prompts: Sequence[Words], longest: int = LONGEST_ANSWER) -> list[Words]:
        """The likeliest next word, again and again, up to `END`."""
        read, state, said = self.numbers(prompts), None, []
        for _ in range(longest):
            states, state = self.recurrence(self.embedding(read), state)
            read = self.next_word(states[:, -1:]).argmax(2)
            said.append(read)
        vocabulary = [*self.vocabulary]
        rows = [(*(vocabulary[word] for word in row), END) for row in torch.cat(said, 1).tolist()]
        return [row[: row.index(END)] for row in rows]


def train(passages: Sequence[Passage], settings: Settings, seed: int) -> LanguageModel:
    torch.manual_seed(seed)
    model = LanguageModel([*numbered(each.words for each in passages)], settings)
    words = model.numbers([each.words for each in passages])
    padding = (False,) * words.shape[1]
    in_answer = torch.tensor([(padding + each.in_answer)[-len(padding) :] for each in passages])

    def loss() -> Tensor:
        rows = torch.randint(len(words), (settings.batch,))
        return model.loss(words[rows], in_answer[rows])

    minimise(model, loss, settings.steps, settings.rate, clip=1.0)
    return model
