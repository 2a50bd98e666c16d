"""Accuracy and time per answer, beside two language models and a retriever with a reader, on one thread.

python benchmarks/story_peers.py [--every 4] [--plot peers.png] [FOLDER]
"""

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch
import transformers
from tqdm import tqdm
from trade_off import draw

from chatbot import Chat
from chatbot.scenarios import Playback, Step, read_scenario
from chatbot.scenarios.judging import matches

Peer = Callable[[list[str], str], str | None]
_RETRIEVED = 5


@dataclass(frozen=True)
class Trial:
    step: Step
    facts: list[str]
    question: str
    answer: str | None
    seconds: float


def our_trials(folder: Path) -> Iterator[Trial]:
    """The time is that of the whole message: cutting it, both networks, and writing the transcript."""
    with tempfile.TemporaryDirectory() as home, Chat(None, home=home) as chat:
        chat.load_models()
        for path in sorted(folder.glob("*.txt")):
            with Playback(chat, read_scenario(path)) as playback:
                while playback.upcoming:
                    start = time.perf_counter()
                    outcome = playback.step()
                    seconds = time.perf_counter() - start
                    if outcome.step.expected is not None:
                        facts = [fact.text for fact in playback.chat.facts()]
                        given = outcome.answer
                        question = given.question if given else outcome.step.message
                        yield Trial(outcome.step, facts, question, given.answer if given else None, seconds)


def language_model(name: str, loader: Any) -> Peer:
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
    model = loader.from_pretrained(name, dtype=torch.float32)

    def answer(facts: list[str], question: str) -> str | None:
        notes = "\n".join(facts)
        prompt = (
            f'{notes}\n\nAnswer in a few words, or say "unknown" if you cannot tell.\nQuestion: {question}'
        )
        if tokenizer.chat_template:
            message = [{"role": "user", "content": prompt}]
            prompt = tokenizer.apply_chat_template(message, tokenize=False, add_generation_prompt=True)
        inputs = tokenizer(prompt, return_tensors="pt")
        output = model.generate(**inputs, max_new_tokens=16, do_sample=False)[0]
        new = output if model.config.is_encoder_decoder else output[inputs.input_ids.shape[1] :]
        text = str(tokenizer.decode(new, skip_special_tokens=True)).strip()
        return None if re.search(r"unknown|unanswerable|don't know", text, re.IGNORECASE) else text

    return answer


def retriever_and_reader() -> Peer:
    names = "sentence-transformers/all-MiniLM-L6-v2", "deepset/tinyroberta-squad2"
    tokenizers: list[Any] = [transformers.AutoTokenizer.from_pretrained(name) for name in names]
    retriever = transformers.AutoModel.from_pretrained(names[0])
    reader = transformers.AutoModelForQuestionAnswering.from_pretrained(names[1])

    @cache
    def embed(text: str) -> torch.Tensor:
        states = retriever(**tokenizers[0](text, return_tensors="pt", truncation=True)).last_hidden_state
        return torch.nn.functional.normalize(states.mean(1))[0]

    def answer(facts: list[str], question: str) -> str | None:
        vectors = [embed(fact) for fact in facts]
        if not (facts and question):
            return None
        nearest = (torch.stack(vectors) @ embed(question)).topk(min(_RETRIEVED, len(facts))).indices
        context = " ".join(facts[place] for place in sorted(nearest.tolist()))
        inputs = tokenizers[1](question, context, return_tensors="pt", truncation=True)
        scores = reader(**inputs)
        spans = (scores.start_logits[0][:, None] + scores.end_logits[0]).triu().tril(15)
        first, last = divmod(int(spans.argmax()), len(spans))
        return str(tokenizers[1].decode(inputs.input_ids[0, first : last + 1])).strip() if first else None

    return answer


def peer_trials(name: str, peer: Peer, trials: list[Trial], indexes: bool) -> Iterator[Trial]:
    for trial in tqdm(trials, desc=name, leave=False):
        if indexes:  # facts are embedded when they are told, so that is not on the clock
            peer(trial.facts, "")
        start = time.perf_counter()
        answer = peer(trial.facts, trial.question)
        yield Trial(trial.step, trial.facts, trial.question, answer, time.perf_counter() - start)


def summary(trials: list[Trial]) -> tuple[float, float, float]:
    """Percent right, percent wrong, and the median in milliseconds."""
    right = [
        matches(each.answer, each.step.expected or "", each.question, may_list_more=True) for each in trials
    ]
    wrong = [not good and each.answer is not None for each, good in zip(trials, right, strict=True)]
    milliseconds = 1000 * statistics.median(each.seconds for each in trials)
    return 100 * statistics.mean(right), 100 * statistics.mean(wrong), milliseconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(__file__).parent / "sets/conversations-dev"
    )
    parser.add_argument("--every", type=int, default=4, help="take one question in so many")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)

    trials = list(our_trials(arguments.folder))[:: arguments.every]
    rows = {"this chatbot": summary(trials)}
    peers: dict[str, Callable[[], Peer]] = {
        "MiniLM + tinyroberta": retriever_and_reader,
        "flan-t5-base": lambda: language_model("google/flan-t5-base", transformers.AutoModelForSeq2SeqLM),
        "SmolLM2-360M": lambda: language_model(
            "HuggingFaceTB/SmolLM2-360M-Instruct", transformers.AutoModelForCausalLM
        ),
    }
    for name, load in peers.items():
        rows[name] = summary(list(peer_trials(name, load(), trials, load is retriever_and_reader)))
    print(
        f"{len(trials)} questions\n\n| | Right | Wrong | Median time | Against this |\n|---|--:|--:|--:|--:|"
    )
    for name, (right, wrong, milliseconds) in rows.items():
        ratio = milliseconds / rows["this chatbot"][2]
        print(f"| {name} | {right:.1f}% | {wrong:.1f}% | {milliseconds:,.1f} ms | {ratio:.1f}x |")
    if arguments.plot:
        draw({"Conversations": {name: (row[0], row[2]) for name, row in rows.items()}}, arguments.plot)


if __name__ == "__main__":
    main()
