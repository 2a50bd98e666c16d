"""Passages and questions written by people, as stories: SQuAD, SQuADShifts, FairytaleQA, QAMR and QA-SRL."""

import csv
import io
import json
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from chatbot.text.words import refers_back, terms_of
from chatbot.training.data_files import lines_of
from chatbot.training.story.stories import Question, Story, occurrences

_SENTENCE_END = re.compile(r"(?:(?<=[^A-Z.][^A-Z.][.!?])|(?<=[.!?][\"'”’])) (?=[\"'“‘]?[A-Z])")
_LONGEST_ANSWER = 10


def _sentences(passage: str) -> tuple[str, ...]:
    return tuple(_SENTENCE_END.split(" ".join(passage.split())))


def _with_context(place: int, asked: set[int], facts: Sequence[str]) -> tuple[int, ...]:
    """Adds the sentence before, where the answer's own cannot be tied to the question without it."""
    own = asked & terms_of(facts[place])
    before = asked & terms_of(facts[place - 1]) - own if place else set()
    leans_back = len(before) > len(own) or (len(before) * 2 >= len(own) and refers_back(facts[place]))
    return (place - 1, place) if before and leans_back else (place,)


def _question(text: str, answers: Sequence[str], facts: Sequence[str], tag: str) -> Iterator[Question]:
    """Takes the shortest answer that can be copied, from the sentence most like the question."""
    asked = terms_of(text)
    for answer in sorted({each.strip(" .,") for each in answers} - {""}, key=lambda each: (len(each), each)):
        holders = [place for place, fact in enumerate(facts) if occurrences(answer, fact)]
        if holders and len(answer.split()) <= _LONGEST_ANSWER:
            best = max(holders, key=lambda place: len(asked & terms_of(facts[place])))
            yield Question(
                text.strip(), len(facts), "span", (answer,), (_with_context(best, asked, facts),), tag
            )
            return


def squad_stories(data: Path) -> list[Story]:
    return _paragraph_stories(data.glob("squad/train-*.jsonl.gz"), "squad")


def post_stories(data: Path) -> list[Story]:
    paths = (data / f"squadshifts/train-{name}.jsonl.gz" for name in ("amazon", "reddit"))
    return _paragraph_stories(paths, "posts")


def _paragraph_stories(paths: Iterable[Path], tag: str) -> list[Story]:
    passages: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for path in sorted(paths):
        for row in map(json.loads, lines_of(path)):
            passages[row["context"]] |= {each["question"]: each["answers"] for each in row["qas"]}
    stories = []
    for passage, asked in passages.items():
        facts = _sentences(passage)
        questions = [
            found for text, answers in asked.items() for found in _question(text, answers, facts, tag)
        ]
        questions += [Question(text, len(facts), tag=tag) for text, answers in asked.items() if not answers]
        stories.append(Story(facts, tuple(questions)))
    return stories


def fairy_tale_stories(data: Path) -> list[Story]:
    with tarfile.open(data / "fairytaleqa/fairytaleqa.tar.gz") as archive:
        tables = {
            member.name: list(csv.DictReader(io.StringIO(file.read().decode())))
            for member in archive
            if re.search(r"/(train|val)/.*\.csv$", member.name) and (file := archive.extractfile(member))
        }
    stories = []
    for name in sorted(name for name in tables if name.endswith("-questions.csv")):
        sections = tables[name.replace("/questions/", "/section-stories/").replace("-questions.", "-story.")]
        for section in sections:
            facts = _sentences(section["text"])
            questions = [
                found
                for row in tables[name]
                if row["cor_section"] == section["section"]
                for found in _question(
                    row["question"], [row.get(f"answer{n}") or "" for n in range(1, 7)], facts, "tales"
                )
            ]
            stories.append(Story(facts, tuple(questions)))
    return stories


def _untokenised(text: str) -> str:
    for token, mark in {"-LRB- ": "(", " -RRB-": ")", "`` ": '"', " ''": '"', "$ ": "$"}.items():
        text = text.replace(token, mark)
    return re.sub(r" (?=[,.;:!?%]|'s\b|n't\b|'re\b|'ve\b)", "", text)


def sentence_stories(data: Path) -> list[Story]:
    """Single sentences, each with the many questions that QAMR and QA-SRL ask of it."""
    tokens = {
        key: text.split()
        for key, text in (line.split("\t") for line in lines_of(data / "qamr/wiki-sentences.tsv.gz"))
    }
    asked: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for line in lines_of(data / "qamr/dev.tsv.gz") + lines_of(data / "qamr/test.tsv.gz"):
        key, _, _, _, _, question, answer, *checks = line.split("\t")
        # Keep a question only where a second person marked much the same answer.
        if any(set(answer.split()) <= set(check.partition(":")[2].split()) for check in checks):
            asked[" ".join(tokens[key])][question] = [" ".join(tokens[key][int(n)] for n in answer.split())]
    for path in sorted(data.glob("qasrl/*.jsonl.gz")):
        for row in map(json.loads, lines_of(path)):
            if "some" not in row["question"]:
                asked[row["sentence"]][row["question"]] = row["answers"]
    stories = []
    for sentence, questions in asked.items():
        facts = (_untokenised(sentence),)
        found = (
            _question(text, [*map(_untokenised, spans)], facts, "sentences")
            for text, spans in questions.items()
        )
        stories.append(Story(facts, tuple(question for each in found for question in each)))
    return stories
