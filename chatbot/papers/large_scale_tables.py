"""Tables 1 and 2 of Memory Networks (2014), on SimpleQuestions."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from chatbot.errors import ChatbotError
from chatbot.papers.large_scale import Benchmark, PaperScorer
from chatbot.papers.report import Cell, progress
from chatbot.text.files import read_text
from chatbot.training.knowledge.held_out import answers_case

FILES = [f"sq-wikidata-labels/{split}.tsv.gz" for split in ("train", "valid", "test")]
MODELS = {"memnn-embedding": False, "memnn-embedding-match": True}
# F1 in percent for each model, and the candidates scored.
PUBLISHED = {
    "All facts": ((72, 82), 14_000_000),
    "Word hashing": ((63, 68), 13_000),
    "Cluster hashing": ((71, 80), 177_000),
}
_COLUMNS = ("subject", "relation", "answer", "question", "property")


@contextmanager
def open_benchmark(data: Path | None) -> Iterator[Benchmark]:
    if data is None or not all((data / name).is_file() for name in FILES):
        raise ChatbotError(
            f"--data must name a folder with {', '.join(FILES)}: SimpleQuestions for Wikidata, with labels "
            "(github.com/askplatypus/wikidata-simplequestions)"
        )
    for name in FILES:
        for number, line in enumerate(read_text(data / name).removesuffix("\n").split("\n"), 1):
            if line.count("\t") != len(_COLUMNS) - 1:
                raise ChatbotError(
                    f"{data / name}, line {number}: expected the columns {', '.join(_COLUMNS)}"
                )
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Benchmark(data, Path(folder))


def large_scale_table(seed: int, benchmark: Benchmark, hashing: bool) -> Iterator[Cell]:
    memory, cases = benchmark.memory, benchmark.cases
    scorers = [
        PaperScorer(memory, benchmark.training, match, seed)
        for match in progress(MODELS.values(), f"Seed {seed}, models")
    ]
    finders = [*PUBLISHED] if hashing else ["All facts"]
    right = {finder: [0] * len(scorers) for finder in finders}
    scored: dict[str, list[int]] = {finder: [] for finder in finders}
    for case in progress(cases, f"Seed {seed}, questions"):
        # A fact's score is the same however it was found, so each is scored once.
        every_score = [scorer.scores(case.text, memory.everything(case.text)) for scorer in scorers]
        for finder in finders:
            found = benchmark.finders[finder](case.text)
            scored[finder].append(len(found))
            for model, scores in enumerate(every_score if len(found) else ()):
                right[finder][model] += answers_case(case, benchmark.facts[found[scores[found].argmax()]])
    for finder in finders:
        figures, candidates = PUBLISHED[finder]
        for name, count, figure in zip(MODELS, right[finder], figures, strict=True):
            yield Cell(finder.lower(), name, 100 * count / len(cases), figure)
        if hashing:
            yield Cell(finder.lower(), "both", fmean(scored[finder]), candidates, "candidates_scored")
