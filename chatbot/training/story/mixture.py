"""The endless stream of examples that training draws from its sources."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from chatbot.answering.plan import GATHERED
from chatbot.training.story import noise
from chatbot.training.story.asking import Asked
from chatbot.training.story.examples import Example, ExampleMaker
from chatbot.training.story.sources import Source, Stories

_SKIPPED = 0.7  # of the questions that teach least


def drawn(source: Source, rng: random.Random) -> Iterator[Asked]:
    """The questions of the source's next story."""
    topic, story = source.draw()
    if len(story.questions) > 3 and topic.startswith("babi"):
        story = replace(story, questions=tuple(sorted(rng.sample(story.questions, 3), key=lambda q: q.told)))
    return (
        each
        for each in Asked.all_of(noise.typed(story, rng, source.carelessness), topic)
        if each.question.told
    )


class Mixture:
    """Gives each source its share of the tokens. Mastered bAbI tasks give way to hard ones."""

    def __init__(
        self, stories: Stories, maker: ExampleMaker, shares: Mapping[str, float], rng: random.Random
    ) -> None:
        self._maker, self._shares, self._rng = maker, shares, rng
        self._streams = {name: self._stream(stories.sources[name]) for name in shares}
        self._tokens: Counter[str] = Counter()
        self._seen: Counter[str] = Counter()
        self.losses: dict[str, float] = defaultdict(lambda: 1.0)

    def __next__(self) -> Example:
        name = min(self._shares, key=lambda name: self._tokens[name] / self._shares[name])
        example = next(self._streams[name])
        self._tokens[name] += len(example.passage.ids)
        return example

    def record(self, topic: str, loss: float) -> None:
        self._seen[topic] += 1
        self.losses[topic] += max(0.015, 1 / (self._seen[topic] + 2)) * (loss - self.losses[topic])

    def _needs(self, topic: str) -> bool:
        return not topic.startswith(("babi", "step", "puzzle")) or self._rng.random() < 0.03 + min(
            self.losses[topic], 0.5 if topic.endswith("hop") else 1
        )

    def _stream(self, source: Source) -> Iterator[Example]:
        rng = self._rng
        while True:
            for asked in drawn(source, rng):
                topic, plan = asked.topic, asked.question.plan
                if (
                    plan == "about" or plan == "get" and self._maker.is_easy(asked)
                ) and rng.random() < _SKIPPED:
                    continue
                if rng.random() < source.hop_share and self._needs(f"{topic}/hop"):
                    depth = len(asked.hops)
                    ends_in_nothing = asked.question.kind == "unknown" or rng.random() < 0.1
                    yield from (self._maker.hop(asked, each) for each in range(depth + ends_in_nothing))
                if self._needs(f"{topic}/read"):
                    # The reader's pass is cheap, and these kinds are new to it.
                    for _ in range(2 if plan in (*GATHERED, "yn") else 1):
                        yield from self._maker.readings(asked)
                if rng.random() < source.refusal_share:
                    yield from self._maker.refusal(asked)
