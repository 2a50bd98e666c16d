"""Words as the published models see them: lower case, with no stemming."""

import re
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

Words = tuple[str, ...]

WORD = re.compile(r"\w+(?:[-'’]\w+)*")
_WORD_OR_MARK = re.compile(rf"{WORD.pattern}|[.,;?!]")


def words_of(text: str) -> Words:
    return tuple(WORD.findall(text.lower()))


def words_and_marks(text: str) -> Words:
    return tuple(_WORD_OR_MARK.findall(text.lower()))


def numbered(sentences: Iterable[Iterable[str]]) -> dict[str, int]:
    """Each distinct word with its number, in order of appearance."""
    distinct = dict.fromkeys(word for sentence in sentences for word in sentence)
    return {word: number for number, word in enumerate(distinct)}


def bags_of_words(sentences: Sequence[Words], numbers: dict[str, int]) -> Tensor:
    """(sentences, words): 1 where the sentence holds the word. Words with no number are left out."""
    width = len(numbers)
    cells = [
        row * width + numbers[word]
        for row, sentence in enumerate(sentences)
        for word in sentence
        if word in numbers
    ]
    bags = torch.zeros(len(sentences) * width).index_fill_(0, torch.tensor(cells, dtype=torch.long), 1)
    return bags.view(len(sentences), width)
