"""Measures the knowledge network on test splits: python -m benchmarks.accuracy.knowledge DATA_FOLDER."""

import argparse
import random
import re
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.accuracy.shelf import Shelf
from benchmarks.speed.knowledge_search import as_sentence, index_facts, search
from chatbot.answering.proposal import Proposal
from chatbot.knowledge.library import STARTER_PACK
from chatbot.knowledge.network import KnowledgeNetwork
from chatbot.knowledge.pack import Pack
from chatbot.locations import CHECKPOINTS
from chatbot.scenarios import read_scenario
from chatbot.scenarios.judging import matches
from chatbot.training.data_files import rows_of
from chatbot.training.knowledge import public
from chatbot.training.knowledge.examples import Case
from chatbot.training.knowledge.held_out import answers_case, simple_test

LEAST_CONFIDENCE = 0.5
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
GENERAL = Path(__file__).parents[1] / "sets" / "general-knowledge.txt"
Check = tuple[str, Callable[[Proposal], bool]]


class Bench:
    def __init__(self, data: Path, folder: Path, checkpoint: Path) -> None:
        self.data, self.folder, self.checkpoint = data, folder, checkpoint

    def report(self, name: str, packs: Sequence[Pack], checks: Sequence[Check]) -> None:
        network = KnowledgeNetwork(Shelf(Pack(STARTER_PACK), *packs), self.checkpoint)
        right, wrong, seconds = 0, 0, []
        for question, is_right in checks:
            start = time.process_time()
            proposal = network.propose(question)
            seconds.append(time.process_time() - start)
            proposal = proposal if proposal.confidence >= LEAST_CONFIDENCE else Proposal("knowledge")
            right += is_right(proposal)
            wrong += proposal.answer is not None and not is_right(proposal)
        _row(name, len(checks), right, wrong, seconds)

    def simple(self) -> None:
        cases = simple_test(self.data, self.folder / "simple.pack", 2000)
        self.report("SimpleQuestions", cases[0].packs, [_cites_its_fact(case) for case in cases])

    def films(self) -> None:
        pack = public.pack_of(rows_of(self.data / "metaqa/kb.txt.gz", "|"), self.folder / "films.pack")
        for hops in (1, 2, 3):
            rows = rows_of(self.data / f"metaqa/{hops}-hop/vanilla/qa_test.txt.gz")
            rows = random.Random(0).sample([row for row in rows if row[1].count("|") < 15], 500)
            checks = [_lists(re.sub(r"[][]", "", question), answers.split("|")) for question, answers in rows]
            self.report(f"MetaQA, {hops}-hop", [pack], checks)

    def general(self) -> None:
        steps = [step for step in read_scenario(GENERAL).steps if step.expected]
        self.report("General knowledge", [], [_says(step.message, str(step.expected)) for step in steps])

    def personal(self) -> None:
        """Questions about a story, which no pack should answer."""
        famous = public.pack_of(rows_of(self.data / "fb15k237/triples.tsv.gz"), self.folder / "fb.pack")
        rows = rows_of(self.data / "conceptnet/train100k.txt.gz")
        concepts = public.pack_of(((s, r, o) for r, s, o, _ in rows), self.folder / "concepts.pack")
        files = sorted(self.data.glob("babi/en/*_test.txt.gz"))
        asked = {row[0].split(" ", 1)[1] for path in files for row in rows_of(path) if len(row) > 1}
        checks = [_says(question, "?") for question in sorted(asked)]
        self.report("bAbI questions, two big packs", [famous, concepts], checks)

    def unseen(self) -> None:
        """Freebase relations of the test split that the training split lacks."""
        rng = random.Random(0)
        trained = {asked.relation for asked in public.freebase_questions(self.data, rng)}
        trained |= {row[1] for row in rows_of(self.data / "fb15k237/triples.tsv.gz")}
        cases = public.crowded_cases(
            public.freebase_questions(self.data, rng, "test"), self.folder / "u.pack", rng
        )
        pack = cases[0].packs[0]
        cases = rng.sample([case for case in cases if pack.relations[case.moves[0][0]] not in trained], 300)
        self.report("Unseen relations", [pack], [_cites_its_fact(case) for case in cases])
        network = KnowledgeNetwork(Shelf(pack), self.checkpoint)
        right = sum(
            answers_case(case, best.step.first_fact()) and not best.step.parent
            for case in cases
            for best in network.rank(case.text)[:1]
        )
        _row("Unseen relations, always answering", len(cases), right, len(cases) - right, [])
        _rerank(pack, cases)


def _rerank(pack: Pack, cases: Sequence[Case]) -> None:
    index, tokenizer = index_facts(pack.triples()), AutoTokenizer.from_pretrained(RERANKER)
    model = AutoModelForSequenceClassification.from_pretrained(RERANKER).eval()
    first, reranked, seconds = 0, 0, []
    for case in cases:
        start = time.process_time()
        if facts := search(index, case.text, 10):
            texts = [as_sentence(fact) for fact in facts]
            with torch.no_grad():
                scores = model(
                    **tokenizer([case.text] * len(texts), texts, padding=True, return_tensors="pt")
                )
            first += answers_case(case, facts[0])
            reranked += answers_case(case, facts[int(scores.logits.argmax())])
        seconds.append(time.process_time() - start)
    _row("Unseen relations, BM25", len(cases), first, len(cases) - first, [])
    _row("Unseen relations, BM25 and reranking", len(cases), reranked, len(cases) - reranked, seconds)


def _cites_its_fact(case: Case) -> Check:
    return (
        case.text,
        lambda got: (
            bool(got.answer) and len(got.hops) == 1 and answers_case(case, got.supports[0].text.split(" — "))
        ),
    )


def _lists(question: str, answers: Sequence[str]) -> Check:
    return question, lambda got: set((got.answer or "").split(", ")) == set(", ".join(answers).split(", "))


def _says(question: str, expected: str) -> Check:
    return question, lambda got: matches(got.answer, expected, question, may_list_more=True)


def _row(name: str, count: int, right: int, wrong: int, seconds: Sequence[float]) -> None:
    median = f"{np.median(seconds) * 1e3:.1f} ms" if seconds else ""
    print(f"| {name} | {count} | {right / count:.1%} | {wrong / count:.1%} | {median} |", flush=True)


def main() -> None:
    parts = ["simple", "films", "general", "personal", "unseen"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--checkpoint", type=Path, default=CHECKPOINTS / "knowledge")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    print("| Set | Questions | Right | Wrong | Median CPU time |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for part in arguments.only:
            getattr(Bench(arguments.data, Path(folder), arguments.checkpoint), part)()


if __name__ == "__main__":
    main()
