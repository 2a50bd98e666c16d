"""A passage that a person wrote, as one message; then a question with a short answer, or with none."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy.cases.drawing import Draw, as_scenario, fits_an_answer_line
from chatbot.training.data_files import fairy_tales, records_of

_LONGEST_ANSWER = 5


class Case(NamedTuple):
    passage: str
    question: str
    answers: list[str]


def _tale_cases(data: Path) -> Iterator[Case]:
    for sections, questions in fairy_tales(data, "test"):
        passages = {row["section"]: " ".join(row["text"].split()) for row in sections}
        for row in questions:
            passage = passages.get(row["cor_section"], "")
            given = [row[f"answer{number}"].strip(" .") for number in range(1, 7)]
            if spans := [answer for answer in given if answer and answer.lower() in passage.lower()]:
                yield Case(passage, row["question"], spans)


def _paragraph_cases(path: Path) -> list[Case]:
    return [
        Case(" ".join(paragraph["context"].split()), each["question"], each["answers"])
        for paragraph in records_of(path)
        for each in paragraph["qas"]
    ]


def _write_sample(draw: Draw, tag: str, cases: Sequence[Case], share: float) -> None:
    short = [
        case
        for case in cases
        if min(len(each.split()) for each in case.answers) <= _LONGEST_ANSWER
        and fits_an_answer_line(case.answers)
    ]
    for number, case in enumerate(draw.rng.sample(short, min(int(draw.questions * share), len(short)))):
        story = [(case.passage, None), (case.question.strip(), " | ".join(dict.fromkeys(case.answers)))]
        draw.write(f"{tag}-{number:04}.txt", as_scenario(story, tag))


def write_prose(draw: Draw) -> None:
    """FairytaleQA and SQuAD 2."""
    squad = _paragraph_cases(draw.data / "squad/test.jsonl.gz")
    _write_sample(draw, "story", [*_tale_cases(draw.data)], 0.4)
    _write_sample(draw, "article", [case for case in squad if case.answers], 0.4)
    _write_sample(draw, "unknown", [case._replace(answers=["?"]) for case in squad if not case.answers], 0.2)


def write_posts(draw: Draw) -> None:
    """SQuADShifts' posts and reviews."""
    _write_sample(draw, "post", _paragraph_cases(draw.data / "squadshifts/test.jsonl.gz"), 1.0)
