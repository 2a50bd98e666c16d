"""The screen's models: which words name what is asked about, and which relations the other words ask for.

Shapes: N links, W words, M mentions, L slots in a masked question, R relations.
"""

import random
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from chatbot.knowledge.prefilter import HOP_INPUTS, LINK_WORDS, SCREEN_TRAITS
from chatbot.training.knowledge.examples import EITHER, RIGHT, Batch
from chatbot.training.knowledge.model import Config

_WORD, _WIDTH, _PAIR = 12, 64, 32
_HIDDEN_WORDS, _RATE = 0.15, 5e-3


class LinkScreen(nn.Module):
    inputs, output, epochs = ("link_words", "link_traits"), "chances", 3

    def __init__(self) -> None:
        super().__init__()
        self.word = nn.Embedding(Config.vocabulary + 1, _WORD)
        self.hidden = nn.Linear(LINK_WORDS * _WORD + SCREEN_TRAITS, _WIDTH)
        self.odds = nn.Linear(_WIDTH, 1)
        nn.init.normal_(self.word.weight, std=0.1)

    def forward(self, link_words: Tensor, link_traits: Tensor) -> Tensor:
        """Each link's log chance [N]."""
        if self.training:
            link_words = link_words * (torch.rand(link_words.shape) > _HIDDEN_WORDS)
        hidden = self.hidden(torch.cat([self.word(link_words).flatten(1), link_traits], 1))
        return -functional.softplus(-self.odds(torch.relu(hidden)).flatten())

    def loss(self, batch: Batch) -> Tensor:
        judged = batch["link_labels"] != EITHER
        chances = self(batch["link_words"][judged], batch["link_traits"][judged].float()).exp()
        return functional.binary_cross_entropy(chances, batch["link_labels"][judged].float(), reduction="sum")


class HopScreen(nn.Module):
    """The paper's embedding score of a bag of words and a relation, with the best word's match beside it."""

    inputs, output, epochs = HOP_INPUTS, "odds", 2

    def __init__(self) -> None:
        super().__init__()
        self.word = nn.Linear(Config.vector, _WIDTH, bias=False)
        self.learned_word = nn.Embedding(Config.vocabulary + 1, _WIDTH, padding_idx=0)
        self.question = nn.Linear(_WIDTH, 2 * _PAIR)
        self.relation = nn.Linear(Config.vector, _PAIR)
        self.match = nn.Parameter(torch.tensor(5.0))
        with torch.no_grad():
            self.learned_word.weight *= 0.1

    def forward(self, words: Tensor, word_ids: Tensor, slots: Tensor, relations: Tensor) -> Tensor:
        """The log odds of each relation, followed forward and backward, from each mention [M, R, 2]."""
        read = functional.embedding(slots, words)
        bag = self.word(read.sum(1)) + self.learned_word(word_ids[slots]).sum(1)
        asked = self.question(torch.tanh(bag)).reshape(-1, 2, _PAIR)
        matches = (read @ relations.T).max(1).values
        odds: Tensor = (asked @ self.relation(relations).T).transpose(1, 2) + self.match * matches[:, :, None]
        return odds

    def loss(self, batch: Batch) -> Tensor:
        """Each hop of a right path competes with all the relations of its batch."""
        on_path = (batch["labels"] == RIGHT).any(1) | batch["goes_on"]
        mention, relation, backward = batch["steps"][on_path, :3].T
        odds = self(
            batch["words"].float(), batch["word_ids"], batch["slots"][mention], batch["relations"].float()
        )
        return functional.cross_entropy(odds.flatten(1), 2 * relation + backward, reduction="sum")


SCREENS: dict[str, type[LinkScreen | HopScreen]] = {"links.onnx": LinkScreen, "hops.onnx": HopScreen}


def fit_screen(
    kind: type[LinkScreen | HopScreen], batches: Sequence[Batch], seed: int
) -> LinkScreen | HopScreen:
    torch.manual_seed(seed)
    screen, rng = kind(), random.Random(seed)
    optimiser = torch.optim.AdamW(screen.parameters(), _RATE, fused=True)
    order = [batch for _ in range(screen.epochs) for batch in rng.sample(list(batches), len(batches))]
    for step, batch in enumerate(order):
        optimiser.param_groups[0]["lr"] = _RATE * (1 - step / len(order))
        optimiser.zero_grad()
        torch.autograd.backward(screen.loss(batch))
        optimiser.step()
    return screen.eval()
