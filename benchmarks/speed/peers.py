"""Other ways to answer from notes, in torch: a language model, and readers behind a retriever."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import torch
import transformers

from chatbot.runtime.vectors import shipped_vectors

# Given the facts and a question, a peer does what is off the clock, and returns the rest to be timed.
Peer = Callable[[list[str], str], Callable[[], str | None]]
_RETRIEVED, _READ = 5, 8
_LONGEST_SPAN = 15


def language_model() -> Peer:
    """It reads every fact."""
    name = "google/flan-t5-base"
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32)

    def answer(facts: list[str], question: str) -> str | None:
        instruction = 'Answer in a few words, or say "unknown" if you cannot tell.'
        inputs = tokenizer("\n".join([*facts, "", instruction, f"Question: {question}"]), return_tensors="pt")
        output = model.generate(**inputs, max_new_tokens=16, do_sample=False)[0]
        text = str(tokenizer.decode(output, skip_special_tokens=True)).strip()
        return None if re.search(r"unknown|unanswerable|don't know", text, re.IGNORECASE) else text

    return lambda facts, question: partial(answer, facts, question)


def _reader(name: str) -> Callable[[list[str], str], str | None]:
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(name, dtype=torch.float32)

    def read(facts: list[str], question: str) -> str | None:
        inputs = tokenizer(question, " ".join(facts), return_tensors="pt", truncation=True)
        scores = model(**inputs)
        spans = scores.start_logits[0][:, None] + scores.end_logits[0]
        is_span = torch.ones_like(spans).triu().tril(_LONGEST_SPAN).bool()
        first, last = divmod(int(spans.masked_fill(~is_span, -torch.inf).argmax()), len(spans))
        return str(tokenizer.decode(inputs.input_ids[0, first : last + 1])).strip() if first else None

    return read


def _nearest(facts: list[str], similarities: list[float], count: int) -> list[str]:
    """In the order in which they were told."""
    return [facts[place] for place in sorted(np.argsort(similarities)[-count:])]


def retriever_and_reader() -> Peer:
    """Facts would be embedded when they are told, so that is off the clock."""
    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
    retriever, read = transformers.AutoModel.from_pretrained(name), _reader("deepset/tinyroberta-squad2")

    def embed(text: str) -> torch.Tensor:
        states = retriever(**tokenizer(text, return_tensors="pt", truncation=True)).last_hidden_state
        return torch.nn.functional.normalize(states.mean(1))[0]

    def answer(facts: list[str], vectors: torch.Tensor, question: str) -> str | None:
        return read(_nearest(facts, (vectors @ embed(question)).tolist(), _RETRIEVED), question)

    stored = cache(embed)
    return lambda facts, question: partial(answer, facts, torch.stack([*map(stored, facts)]), question)


def large_reader() -> Peer:
    """Only its reading is timed. The static vectors choose its notes."""
    read, vectors = _reader("deepset/roberta-base-squad2"), shipped_vectors()

    def prepare(facts: list[str], question: str) -> Callable[[], str | None]:
        similarities = vectors.embed_all(facts) @ vectors.embed(question)
        return partial(read, _nearest(facts, similarities.tolist(), _READ), question)

    return prepare
