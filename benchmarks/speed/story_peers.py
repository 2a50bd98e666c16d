"""Accuracy and time per answer beside other models, in one run and on the same number of threads.

python -m benchmarks.speed.story_peers [--peers minilm flan roberta] [--every 4] [--questions N]

Both sides use the cores that the process may use, up to four; `taskset` gives them fewer.
"""

import argparse
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from statistics import mean, median
from typing import Any
from unittest import mock

import numpy as np
import onnxruntime
import torch
from tqdm import tqdm

from benchmarks.accuracy.scoring import SETS, fresh_chat, said
from benchmarks.processor import processor_kind
from benchmarks.speed import peers
from benchmarks.trade_off import draw
from chatbot.runtime.graphs import cores
from chatbot.scenarios import Playback, read_scenario
from chatbot.scenarios.judging import matches

OURS = "this chatbot"
TOKEN_COSTS = {"story": 1, "reader": 2, "matcher": 0.25}  # by the weights of their layers


@dataclass(frozen=True)
class Rival:
    title: str
    scoring_set: str
    load: Callable[[], peers.Peer]


RIVALS = {
    "minilm": Rival("MiniLM + tinyroberta", "conversations-dev", peers.retriever_and_reader),
    "flan": Rival("flan-t5-base", "conversations-dev", peers.language_model),
    "roberta": Rival("roberta-base-squad2 on 8 notes", "lives", peers.large_reader),
}


@dataclass(frozen=True)
class Trial:
    facts: list[str]
    question: str
    expected: str
    answer: str | None
    right: bool
    seconds: float
    tokens: int | None


@contextmanager
def counting_tokens() -> Iterator[list[float]]:
    """Lists each pass of a transformer, as the tokens that would cost the story encoder as much."""
    passes: list[float] = []
    run = onnxruntime.InferenceSession.run

    def counted(graph: Any, outputs: Any, inputs: dict[str, Any]) -> Any:
        if cost := TOKEN_COSTS.get(Path(graph._model_path).parent.name):
            passes.append(cost * inputs["words"].shape[1])
        return run(graph, outputs, inputs)

    with mock.patch.object(onnxruntime.InferenceSession, "run", counted):
        yield passes


def our_trials(folder: Path) -> Generator[Trial, None, None]:
    """The time is that of the whole message: cutting it, both networks, and writing the transcript."""
    with fresh_chat() as chat, counting_tokens() as passes:
        chat.load_models()
        for path in sorted(folder.glob("*.txt")):
            with Playback(chat, read_scenario(path)) as playback:
                while playback.upcoming:
                    passes.clear()
                    start = time.perf_counter()
                    outcome = playback.step()
                    seconds = time.perf_counter() - start
                    if (expected := outcome.step.expected) is not None:
                        facts = [fact.text for fact in playback.chat.facts()]
                        question = outcome.answer.question if outcome.answer else outcome.step.message
                        tokens = round(sum(passes))
                        yield Trial(
                            facts, question, expected, said(outcome), bool(outcome.right), seconds, tokens
                        )


def peer_trials(rival: Rival, trials: Sequence[Trial]) -> Iterator[Trial]:
    peer = rival.load()
    peer(["This warms the model up."], "What does this do?")()
    for trial in tqdm(trials, desc=rival.title, leave=False):
        timed = peer(trial.facts or [""], trial.question)
        start = time.perf_counter()
        answer = timed()
        seconds = time.perf_counter() - start
        right = matches(answer, trial.expected, trial.question, may_list_more=True)
        yield replace(trial, answer=answer, right=right, seconds=seconds, tokens=None)


def point(trials: Sequence[Trial]) -> tuple[float, float]:
    """Percent right, and the median in milliseconds."""
    return 100 * mean(each.right for each in trials), 1000 * median(each.seconds for each in trials)


def row(scoring_set: str, title: str, trials: Sequence[Trial], ours: Sequence[Trial]) -> str:
    right, milliseconds = point(trials)
    wrong = mean(not each.right and each.answer is not None for each in trials)
    slow = 1000 * np.percentile([each.seconds for each in trials], 95)
    counts = [each.tokens for each in trials if each.tokens is not None]
    tokens = f"{median(counts):.0f}" if counts else ""
    return (
        f"| {scoring_set} | {title} | {len(trials)} | {right:.1f}% | {wrong:.1%} | {milliseconds:,.1f} ms"
        f" | {slow:,.1f} ms | {milliseconds / point(ours)[1]:.1f}x | {tokens} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peers", nargs="+", choices=RIVALS, default=list(RIVALS))
    parser.add_argument("--every", type=int, default=4, help="compare on one question in so many")
    parser.add_argument("--questions", type=int, metavar="N", help="play only the first so many of a set")
    parser.add_argument("--plot", type=Path)
    given = parser.parse_args()
    torch.set_num_threads(cores())
    torch.set_grad_enabled(False)

    print(processor_kind(), end="\n\n")
    print("| Set | System | Questions | Right | Wrong | Median time | 95th percentile", end=" ")
    print("| Against this | Median tokens |\n|---|---|--:|--:|--:|--:|--:|--:|--:|", flush=True)
    rivals, panels = [RIVALS[name] for name in given.peers], {}
    for name in dict.fromkeys(rival.scoring_set for rival in rivals):
        with closing(our_trials(SETS / name)) as played:
            ours = list(islice(played, 0, given.questions, given.every))
        systems = {OURS: ours} | {
            rival.title: list(peer_trials(rival, ours)) for rival in rivals if rival.scoring_set == name
        }
        print(*(row(name, title, trials, ours) for title, trials in systems.items()), sep="\n", flush=True)
        panels[name] = {title: point(trials) for title, trials in systems.items()}
    if given.plot:
        draw(panels, given.plot)


if __name__ == "__main__":
    main()
