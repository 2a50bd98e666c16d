"""Stories, passages and sentences, with their questions."""

import io
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chatbot.training.data_files import records_of
from chatbot.training.published.forms import (
    DataSet,
    Files,
    Made,
    as_json_lines,
    github_archive,
    gzipped,
    on_github,
    read_json,
    zipped,
)

_SQUAD_TEST_ARTICLES = {
    *("Amazon_rainforest", "Black_Death", "Harvard_University", "Normans", "Steam_engine", "Warsaw")
}
_SHIFTS = {"reddit": "reddit_v1.0.json", "amazon": "amazon_reviews_v1.0.json", "wiki": "new_wiki_v1.0.json"}
_SHIFTS_TEST_EVERY = 5
_NOVELS = {"pride-and-prejudice": 1342, "sherlock-holmes": 1661, "war-and-peace": 2600}


def _babi(files: Files) -> Made:
    with tarfile.open(files["babi.tar.gz"]) as archive:
        for member in archive:
            found = re.search(r"/(en(?:-10k)?/qa[\w-]+\.txt)$", member.name)
            if found and (file := archive.extractfile(member)):
                yield f"{found[1]}.gz", file.read()


def _paragraphs(path: Path) -> list[dict[str, Any]]:
    """SQuAD's form, less the answers' offsets."""
    return [
        {
            "title": article["title"],
            "context": paragraph["context"],
            "qas": [
                {"question": each["question"], "answers": [answer["text"] for answer in each["answers"]]}
                for each in paragraph["qas"]
            ],
        }
        for article in read_json(path)["data"]
        for paragraph in article["paragraphs"]
    ]


def _squad(files: Files) -> Made:
    """The public dev sets, split by article."""
    for version in ("v1.1", "v2.0"):
        paragraphs = sorted(_paragraphs(files[f"dev-{version}.json"]), key=lambda each: each["title"])
        kept = (each for each in paragraphs if each["title"] not in _SQUAD_TEST_ARTICLES)
        yield f"train-{version}.jsonl.gz", as_json_lines(kept)
    yield "test.jsonl.gz", as_json_lines(each for each in paragraphs if each["title"] in _SQUAD_TEST_ARTICLES)


def _squadshifts(files: Files) -> Made:
    """Split by paragraph. Only posts and reviews are tested."""
    test = []
    for kind, name in _SHIFTS.items():
        paragraphs: list[dict[str, Any]] = [each | {"title": kind} for each in _paragraphs(files[name])]
        for asked in (each for paragraph in paragraphs for each in paragraph["qas"]):
            asked["answers"] = list(dict.fromkeys(asked["answers"]))
        if kind != "wiki":
            test += paragraphs[::_SHIFTS_TEST_EVERY]
            del paragraphs[::_SHIFTS_TEST_EVERY]
        yield f"train-{kind}.jsonl.gz", as_json_lines(paragraphs)
    yield "test.jsonl.gz", as_json_lines(test)


def _fairytaleqa(files: Files) -> Made:
    pattern = r"(?:questions|section-stories)/(?:train|val|test)/[^/]+\.csv"
    if tables := zipped(files["FairytaleQAData.zip"], pattern):
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
            for name, content in tables.items():
                member = tarfile.TarInfo(f"fairytaleqa/{name}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        yield "fairytaleqa.tar.gz", packed.getvalue()


def _role_questions(sentence: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Those that everyone who judged them found valid."""
    tokens = sentence["sentenceTokens"]
    for verb in sentence["verbEntries"].values():
        for question, label in verb["questionLabels"].items():
            if all(each["isValid"] for each in label["answerJudgments"]):
                spans = (span for each in label["answerJudgments"] for span in each["spans"])
                answers = dict.fromkeys(" ".join(tokens[start:end]) for start, end in spans)
                yield {"sentence": " ".join(tokens), "question": question, "answers": list(answers)}


def _qasrl(files: Files) -> Made:
    for name, path in files.items():
        asked = (each for sentence in records_of(path) for each in _role_questions(sentence))
        yield f"qasrl-v2_1_orig_{name}", as_json_lines(asked)


def _gutenberg(files: Files) -> Made:
    for title, number in _NOVELS.items():
        text = files[f"pg{number}.txt"].read_text(encoding="utf-8")
        _, novel, _ = re.split(r"(?m)^\*\*\* ?(?:START|END) OF TH.*$", text)
        yield f"{title}.txt.gz", novel.strip() + "\n"


BABI = DataSet(
    _babi,
    ["http://parl.ai/downloads/babi/babi.tar.gz"],
    "f7f0bee187efca0d81c3daac1b162cda4eb7f9505dee5ad6846eabbed3dbf92e",
)
SQUAD = DataSet(
    _squad,
    [f"https://rajpurkar.github.io/SQuAD-explorer/dataset/dev-{each}.json" for each in ("v1.1", "v2.0")],
)
SQUADSHIFTS = DataSet(
    _squadshifts,
    on_github("modestyachts/squadshifts-website", *(f"datasets/{name}" for name in _SHIFTS.values())),
)
FAIRYTALEQA = DataSet(_fairytaleqa, github_archive("uci-soe/FairytaleQAData"))
QAMR = DataSet(
    gzipped,
    on_github("uwnlp/qamr", "data/filtered/dev.tsv", "data/filtered/test.tsv", "data/wiki-sentences.tsv"),
)
QASRL = DataSet(
    _qasrl,
    on_github(
        "julianmichael/qasrl.org", *(f"data/qasrl-v2_1/orig/{each}.jsonl.gz" for each in ("dev", "test"))
    ),
)
GUTENBERG = DataSet(
    _gutenberg, [f"https://www.gutenberg.org/cache/epub/{each}/pg{each}.txt" for each in _NOVELS.values()]
)
