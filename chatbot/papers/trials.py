"""Trains one of the 2014 paper's models on one simulated task and scores it on a fresh story."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from chatbot.papers import embedding_segmenter, memnn, recurrent
from chatbot.papers.recurrent import END, Passage
from chatbot.papers.simulation import Question, Story, Task, is_right_reply, simulate
from chatbot.papers.words import WORD, Words, words_and_marks, words_of

MEMNNS = {
    "memnn-k1": memnn.Settings(hops=1, write_time=False),
    "memnn-k1-time": memnn.Settings(hops=1),
    "memnn-k2-time": memnn.Settings(hops=2),
}


@dataclass(frozen=True)
class Segmented:
    """A test story as a MemNN receives it. A question that the segmenter missed is absent, and so wrong."""

    statements: list[Words]
    questions: list[Words]
    told: list[int]
    gold: list[Question]

    @classmethod
    def as_written(cls, story: Story) -> "Segmented":
        questions = [words_of(each.text) for each in story.questions]
        told = [each.told for each in story.questions]
        return cls([*map(words_of, story.statements)], questions, told, [*story.questions])

    @classmethod
    def by(cls, segmenter: embedding_segmenter.EmbeddingSegmenter, story: Story) -> "Segmented":
        stream: list[str] = []
        ending_at: dict[int, Question] = {}
        for text, question in story.turns():
            stream += words_and_marks(text)
            ending_at[len(stream)] = question
        found, start = cls([], [], [], []), 0
        for stop in segmenter.stops(stream):
            words, start = tuple(filter(WORD.match, stream[start:stop])), stop
            if stream[stop - 1] != "?":
                found.statements.append(words)
            elif stop in ending_at:
                found.questions.append(words)
                found.told.append(len(found.statements))
                found.gold.append(ending_at[stop])
        return found

    def recalled_by(self, model: memnn.MemNN) -> tuple[memnn.Text, Tensor]:
        text = model.read(self.statements, self.questions, self.told)
        return text, model.recall(text)

    def answered_by(self, model: memnn.MemNN) -> list[Words]:
        text, chains = self.recalled_by(model)
        words = [*text.words]
        return [(words[best],) for best in model.respond(text, chains).argmax(1).tolist()]

    def prompts(self, chains: Tensor) -> list[Words]:
        """[x, o1, o2] for a recurrent R."""
        return [
            (*question, "?", *(word for slot in chain for word in (*self.statements[slot], ".")))
            for question, chain in zip(self.questions, chains.tolist(), strict=True)
        ]


@dataclass(frozen=True)
class Trial:
    task: Task
    seed: int
    training_questions: int = 3000
    test_questions: int = 3000

    @cached_property
    def training(self) -> Story:
        return simulate(self.task, f"training {self.seed}", self.training_questions)

    @cached_property
    def test(self) -> Story:
        return held_out_story(self.task, self.seed, self.test_questions)

    @cached_property
    def segmenter(self) -> embedding_segmenter.EmbeddingSegmenter:
        return embedding_segmenter.train(self.training, self.seed, self.task.cast.nouns)

    @cached_property
    def segmented(self) -> Segmented:
        return (
            Segmented.by(self.segmenter, self.test) if self.task.stream else Segmented.as_written(self.test)
        )

    def trained(self, settings: memnn.Settings) -> memnn.MemNN:
        return memnn.train(self.training, settings, self.seed, self.task.cast.nouns)

    def memnn_accuracy(self, model: memnn.MemNN) -> float:
        return self._accuracy(self.segmented.answered_by(model), self.segmented.gold)

    def baseline_accuracy(self, settings: recurrent.Settings, sentences: bool = False) -> float:
        """A language model over the word stream, which holds the right answers to earlier questions."""
        passages = [answered for _, answered in _windows(self.training, settings.window, sentences)]
        model = recurrent.train(passages, settings, self.seed)
        prompts = [asked.words for asked, _ in _windows(self.test, settings.window, sentences)]
        return self._accuracy(
            model.answer(prompts) if sentences else model.answer(prompts, 1), self.test.questions
        )

    def sentence_accuracy(self, model: memnn.MemNN, settings: recurrent.Settings) -> float:
        """The MemNN with a language model as its R, which answers in a sentence."""
        prompts = Segmented.as_written(self.training).prompts(
            memnn.gold_chains(self.training, model.settings.hops)
        )
        passages = [
            Passage((), ()).then(prompt, False, settings.window).then(_reply(question), True, settings.window)
            for prompt, question in zip(prompts, self.training.questions, strict=True)
        ]
        responder = recurrent.train(passages, settings, self.seed)
        _, chains = self.segmented.recalled_by(model)
        return self._accuracy(responder.answer(self.segmented.prompts(chains)), self.segmented.gold)

    def _accuracy(self, answers: Sequence[Words], gold: Sequence[Question]) -> float:
        pairs = zip(answers, gold, strict=True)
        return 100 * sum(is_right_reply(*pair, self.task.cast) for pair in pairs) / len(self.test.questions)


def held_out_story(task: Task, seed: int, questions: int = 3000) -> Story:
    return simulate(task, f"test {seed}", questions)


def _reply(question: Question) -> Words:
    return (*words_of(question.reply), END)


def _windows(story: Story, window: int, sentences: bool) -> Iterator[tuple[Passage, Passage]]:
    """The end of the stream at each question: before its answer, and with it."""
    answered = Passage((), ())
    for text, question in story.turns():
        asked = answered.then(words_and_marks(text), False, window)
        answered = asked.then(_reply(question) if sentences else (question.answer,), True, window)
        yield asked, answered


def use_one_thread() -> None:
    """The matrices are too small to share out."""
    torch.set_num_threads(1)
