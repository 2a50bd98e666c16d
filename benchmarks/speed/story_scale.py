"""How the time of an answer, the rate of telling and the process's size grow with the memory.

python -m benchmarks.speed.story_scale DATA
"""

import argparse
import itertools
import random
import resource
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.accuracy.cases.babi import novel_sentences
from chatbot import Chat
from chatbot.training.simulator import attribute_story, tracking_story

_SENTENCES_PER_MESSAGE = 100
_STORIES = 12


def fill(chat: Chat, sentences: list[str], words: int) -> float:
    """Tells so many words, and returns the words taken in each second."""
    told, start, stream = 0, time.perf_counter(), itertools.cycle(sentences)
    while told < words:
        message = " ".join(itertools.islice(stream, min(_SENTENCES_PER_MESSAGE, 1 + (words - told) // 40)))
        chat.tell(message)
        told += len(message.split())
    return told / (time.perf_counter() - start)


def median_answer(chat: Chat, questions: list[str]) -> float:
    seconds = []
    for question in questions:
        start = time.perf_counter()
        chat.ask(question)
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    sentences = novel_sentences(parser.parse_args().data)
    rng = random.Random(0)
    stories = [make(rng) for make in (attribute_story, tracking_story) for _ in range(_STORIES // 2)]
    with tempfile.TemporaryDirectory() as home, Chat(home=home) as chat:
        chat.load_models()
        for words in (1000, 1_000_000):
            chat.switch(f"words-{words}")
            rate, medians = fill(chat, sentences, words), []
            for story in stories:
                chat.tell("\n".join(story.facts))
                medians.append(median_answer(chat, [question.text for question in story.questions]))
                chat.undo()
            median = statistics.median(medians)
            print(f"{words:9,} words: told at {rate:7,.0f} words/s, an answer in {median:.1f} ms")
        for name, count in (("Oriel", 20), ("Tamsin", 10_000)):
            chat.tell("\n".join(f"{name} counted crate {n} in bay {n % 97}." for n in range(count)))
            chat.tell(f"{name} lives in Norby. {name} plays the oboe. {name} went to the mill.")
            questions = [f"Where does {name} live?", f"What does {name} play?", f"Where is {name}?"] * 5
            print(f"a name in {count:6,} facts: an answer in {median_answer(chat, questions):.1f} ms")
    print(f"peak size {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
