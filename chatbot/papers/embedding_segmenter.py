"""The segmenter of Memory Networks (2014), section 3.2: seg(c) = W_segᵀ U_S Φ_seg(c).

It reads word by word, and a segment ends as soon as the bag of words since the last cut scores above the
margin. A segment that ends with a question mark is a question.

Departures from the paper:
- It learns from every statement and question of the training story, not only from the supporting facts.
- It also learns not to fire on an unfinished segment that lacks its marks or whose nouns are unknown.
- Whole segments are trained to twice the margin, so that they clear the threshold with room to spare.
"""

from collections.abc import Collection, Iterator, Sequence

import torch
from torch import Tensor, nn

from chatbot.papers.optimising import minimise
from chatbot.papers.simulation import Story
from chatbot.papers.words import WORD, bags_of_words, numbered, words_and_marks

MARGIN, DIMENSIONS = 0.1, 100
_STEPS, _RATE = 1500, 0.01


class EmbeddingSegmenter(nn.Module):
    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__()
        self.vocabulary = numbered([vocabulary])
        self.embeddings = nn.Parameter(0.01 * torch.randn(len(vocabulary), DIMENSIONS))
        self.classifier = nn.Parameter(0.01 * torch.randn(DIMENSIONS))

    def word_weights(self) -> Tensor:
        """seg(c) is linear, so it is the sum of these over the words of c."""
        return self.embeddings @ self.classifier

    def stops(self, words: Sequence[str]) -> Iterator[int]:
        """The index after the last word of each finished segment."""
        weights = dict(zip(self.vocabulary, self.word_weights().tolist(), strict=True))
        bag: dict[str, float] = {}
        for stop, word in enumerate(words, 1):
            if word in weights:
                bag[word] = weights[word]
            if sum(bag.values()) > MARGIN:
                yield stop
                bag = {}


def train(story: Story, seed: int, nouns: Collection[str] = ()) -> EmbeddingSegmenter:
    torch.manual_seed(seed)
    texts = (*story.statements, *(each.text for each in story.questions))
    segments = [*dict.fromkeys(map(words_and_marks, texts))]
    starts = {segment[:stop] for segment in segments for stop in range(1, len(segment))}
    starts |= {tuple(filter(WORD.match, start)) for start in starts}
    starts |= {tuple(word for word in start if word not in nouns) for start in starts}
    model = EmbeddingSegmenter([*numbered(segments)])
    whole = bags_of_words(segments, model.vocabulary)
    unfinished = bags_of_words(sorted(starts - {()}), model.vocabulary)

    def loss() -> Tensor:
        weights = model.word_weights()
        return (2 * MARGIN - whole @ weights).relu().sum() + (MARGIN + unfinished @ weights).relu().sum()

    minimise(model, loss, _STEPS, _RATE)
    return model
