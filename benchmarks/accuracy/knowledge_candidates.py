"""Compares the paper's ways to find candidates, and its match features, with entity linking.

python -m benchmarks.accuracy.knowledge_candidates DATA_FOLDER

The paper's scorer is trained here, on SimpleQuestions' training split: a question and a whole fact are
embedded as bags of words, and compared by a dot product.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from benchmarks.accuracy.shelf import Shelf
from chatbot.knowledge.network import KnowledgeNetwork
from chatbot.papers.large_scale import Benchmark, Ids, PaperScorer, Triple
from chatbot.training.knowledge.held_out import answers_case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        benchmark = Benchmark(data, Path(folder))
        cases, facts = benchmark.cases, benchmark.facts

        def measure(name: str, answer: Callable[[str], tuple[Sequence[str], int]]) -> None:
            start = time.process_time()
            found = [answer(case.text) for case in cases]
            each = (time.process_time() - start) / len(cases)
            right = np.mean([answers_case(case, fact) for case, (fact, _) in zip(cases, found, strict=True)])
            scored = np.mean([count for _, count in found])
            print(f"| {name} | {right:.1%} | {scored:,.0f} | {each * 1e3:.1f} ms |")

        print(f"{len(facts):,} facts, {len(cases)} questions\n")
        print("| Candidates | Scorer | Right | Candidates scored | Mean CPU time |\n|---|---|--:|--:|--:|")
        for match in (False, True):
            scorer = PaperScorer(benchmark.memory, benchmark.training, match)
            for name, way in benchmark.finders.items():

                def by_paper(
                    question: str, way: Callable[[str], Ids] = way, scorer: PaperScorer = scorer
                ) -> tuple[Triple, int]:
                    return facts[scorer.best(question, found := way(question))], len(found)

                measure(f"{name} | embedding{' and match features' if match else ''}", by_paper)
        network = KnowledgeNetwork(Shelf(benchmark.pack))

        def by_linking(question: str) -> tuple[Triple, int]:
            readings = network.rank(question)
            if not readings or (step := readings[0].step).parent:
                return ("", "", ""), len(readings)
            return step.first_fact(), len(readings)

        measure("Entity linking (the default) | path scorer", by_linking)


if __name__ == "__main__":
    main()
