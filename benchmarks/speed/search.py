"""Measures `Chat.search` beside all-MiniLM-L6-v2 with an exact scan.

python -m benchmarks.speed.search LIVES_FOLDER LOCOMO_FOLDER [--sizes 1000 100000]

Both get the same facts, with their context, and one thread. The times are processor time. MiniLM runs in
PyTorch, as sentence-transformers runs it, and keeps its vectors in memory; ours writes to the disk.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.speed.actions import sentences
from benchmarks.speed.notes import seconds
from chatbot import Chat, Fact
from chatbot.runtime.vectors import Floats
from chatbot.scenarios import judging
from chatbot.scenarios.reading import Scenario, Step, read_scenario
from chatbot.story.slots import with_context
from chatbot.text.words import terms_of

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
FIRST = 10
_BATCH, _QUERIES = 32, 100


class MiniLM:
    def __init__(self) -> None:
        self._tokenizer, self._model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> Floats:
        vectors = np.zeros((len(texts), self._model.config.hidden_size), np.float32)
        order = np.argsort([len(text) for text in texts])
        for batch in (order[start : start + _BATCH] for start in range(0, len(texts), _BATCH)):
            inputs = self._tokenizer(
                [texts[n] for n in batch], padding=True, truncation=True, return_tensors="pt"
            )
            words = self._model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
            vectors[batch] = torch.nn.functional.normalize(words.sum(1)).numpy()
        return vectors

    def search(self, vectors: Floats, text: str) -> list[int]:
        scores = vectors @ self.embed([text])[0]
        best = np.argpartition(-scores, min(FIRST, len(scores) - 1))[:FIRST]
        return [int(n) for n in best[np.argsort(-scores[best])]]


def _judge(step: Step, facts: Sequence[Fact]) -> Callable[[Sequence[str]], bool] | None:
    """LoCoMo's copy marks no evidence; there it is any of the few facts that hold all the answer's words."""
    if step.evidence:
        return None if step.evidence[FIRST:] else lambda found: not judging.missing(found, step.evidence)
    terms = terms_of(step.expected or "") if step.expected not in ("?", "yes", "no") else set()
    holders = {fact.text for fact in facts if terms and terms <= terms_of(fact.text)}
    return (lambda found: not holders.isdisjoint(found)) if 0 < len(holders) <= FIRST else None


def _hits(scenario: Scenario, base: Chat, peer: MiniLM) -> Iterable[tuple[bool, bool]]:
    """For each question, whether ours and MiniLM find its evidence among the facts before it."""
    clock = [base.now()]
    facts: list[Fact] = []
    vectors = peer.embed([])
    with base.throwaway(lambda: clock[-1]) as chat:
        for step in scenario.steps:
            for setting in step.before:
                if isinstance(setting, datetime):
                    clock.append(setting)
                else:
                    chat.import_files(setting)
            if step.expected is None:
                chat.remember(step.message)
                continue
            new = chat.facts(after=facts[-1].id if facts else None)
            facts, vectors = facts + new, np.concatenate([vectors, peer.embed([*map(with_context, new)])])
            if has_evidence := _judge(step, facts):
                ours = [each.text for each in chat.search(step.message, FIRST)]
                yield (
                    has_evidence(ours),
                    has_evidence([facts[n].text for n in peer.search(vectors, step.message)]),
                )


def _median_ms(search: Callable[[str], object], questions: Sequence[str]) -> float:
    search(questions[-1])
    return 1000 * statistics.median(seconds(partial(search, question)) for question in questions)


def _speeds(lives: Sequence[Scenario], sizes: Sequence[int], peer: MiniLM, home: Path) -> None:
    """The lives' own statements, and then made-up sentences up to each size."""
    steps = [step for life in lives for step in life.steps]
    told = [step.message for step in steps if step.expected is None][: min(sizes)]
    questions = [step.message for step in steps if step.expected][::3][:_QUERIES]
    with Chat(home=home) as chat:
        with chat.throwaway() as warm:
            warm.remember(told[0])
        began = time.process_time()
        vectors = peer.embed(told)
        theirs, ours = time.process_time() - began, seconds(lambda: chat.remember("\n\n".join(told)))
        print(f"lives' facts stored a second: {len(told) / ours:,.0f}, MiniLM {len(told) / theirs:,.0f}")
        for size in sorted(sizes):
            if (missing := size - chat.count()) > 0:
                chat.remember("\n\n".join(sentences(missing, size)))
            # A scan takes as long whatever the vectors are.
            scanned = np.resize(vectors, (size, vectors.shape[1]))
            ours, theirs = (
                _median_ms(each, questions) for each in (chat.search, partial(peer.search, scanned))
            )
            print(f"median search of {size:,} facts: {ours:.1f} ms, MiniLM {theirs:.1f} ms")


def _import_speed(logs: Path, peer: MiniLM, home: Path) -> None:
    with Chat("logs", home=home) as chat:
        chat.cut("Loads the segmenter.")
        ours = seconds(lambda: chat.import_files(logs))
        texts = [*map(with_context, chat.each_fact())]
    theirs = seconds(lambda: peer.embed(texts))
    print(f"locomo's facts stored a second: {len(texts) / ours:,.0f}, MiniLM {len(texts) / theirs:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lives", type=Path)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000])
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    peer = MiniLM()
    folders = {"lives": arguments.lives, "locomo": arguments.locomo}
    sets = {name: [*map(read_scenario, sorted(folder.glob("*.txt")))] for name, folder in folders.items()}
    with tempfile.TemporaryDirectory() as home, Chat(None, home=home) as chat:
        for name, scenarios in sets.items():
            hits = [pair for scenario in scenarios for pair in _hits(scenario, chat, peer)]
            ours, theirs = np.mean(hits, 0)
            print(f"{name}, evidence in the first {FIRST}: {ours:.1%}, MiniLM {theirs:.1%}, of {len(hits)}")
        _speeds(sets["lives"], arguments.sizes, peer, Path(home))
        _import_speed(arguments.locomo / "logs", peer, Path(home))


if __name__ == "__main__":
    main()
