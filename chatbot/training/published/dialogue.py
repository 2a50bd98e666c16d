"""Everyday typing: web text, requests to assistants, and chats."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from chatbot.training.published.forms import (
    DataSet,
    Files,
    Made,
    as_tsv,
    gzipped,
    on_github,
    one_line,
    read_csv,
    read_json,
)

_EWT = {split: f"en_ewt-ud-{split}.conllu" for split in ("train", "dev", "test")}
_LOCOMO_CHATS = ("26", "30", "41")
_LOCOMO_KINDS = {1: "several", 2: "when", 3: "inferred", 4: "one", 5: "unknown"}


def _web_sentences(path: Path) -> Iterator[list[str]]:
    document, paragraph = "", 0
    for line in path.read_text(encoding="utf-8").split("\n"):
        key, _, value = line.partition(" = ")
        if key == "# newdoc id":
            document, paragraph = value.replace("-", "/", 1), 0
        elif key.startswith("# newpar"):
            paragraph += 1
        elif key == "# text":
            yield [document, str(paragraph), value]


def _ud_ewt(files: Files) -> Made:
    return ((f"{split}.tsv.gz", as_tsv(_web_sentences(files[name]))) for split, name in _EWT.items())


def _sgd(files: Files) -> Made:
    def row(dialogue: str, turn: dict[str, Any]) -> list[str]:
        acts = {action["act"] for frame in turn["frames"] for action in frame["actions"]}
        return [dialogue, turn["speaker"], ",".join(sorted(acts)), one_line(turn["utterance"])]

    dialogues = (each for path in files.values() for each in read_json(path))
    yield (
        "turns.tsv.gz",
        as_tsv(row(each["dialogue_id"], turn) for each in dialogues for turn in each["turns"]),
    )


def _persona(files: Files) -> Made:
    rows = (row for path in files.values() for row in read_csv(path))
    lines = (line for row in rows for user in (1, 2) for line in row[f"user {user} personas"].splitlines())
    yield "persona_sentences.txt", as_tsv([line] for line in sorted({*map(one_line, lines)} - {""}))


def _locomo(files: Files) -> Made:
    """Each chat becomes a log, and a scenario that asks its questions a day after its end."""
    samples = {each["sample_id"]: each for each in read_json(files["locomo10.json"])}
    for name in _LOCOMO_CHATS:
        chat, log = samples[f"conv-{name}"]["conversation"], ""
        for session in takewhile(chat.__contains__, (f"session_{number}" for number in count(1))):
            time = datetime.strptime(chat[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in chat[session]:
                log += f"[{time:%Y-%m-%d %H:%M}] {turn['speaker']}: {one_line(turn['text'])}\n"
        yield f"logs/{name}.txt", log
        text = f"# LoCoMo, conversation {name}\n% {time + timedelta(1):%Y-%m-%d %H:%M}\n+ logs/{name}.txt\n"
        for asked in samples[f"conv-{name}"]["qa"]:
            kind = _LOCOMO_KINDS[asked["category"]]
            answer = "?" if kind == "unknown" else one_line(str(asked["answer"])).replace("&", "and")
            text += f"> {one_line(asked['question']).rstrip('?. ')}?\n= {answer}\n@ {kind}\n"
        yield f"{name}.txt", text


UD_EWT = DataSet(_ud_ewt, on_github("UniversalDependencies/UD_English-EWT", *_EWT.values(), revision="r2.14"))
CLINC150 = DataSet(gzipped, on_github("clinc/oos-eval", "data/data_full.json"))
SGD = DataSet(
    _sgd,
    on_github(
        "google-research-datasets/dstc8-schema-guided-dialogue",
        *(f"dev/dialogues_{number:03}.json" for number in range(1, 14, 2)),
    ),
)
PERSONA = DataSet(
    _persona,
    on_github(
        "google-research-datasets/Synthetic-Persona-Chat",
        *(f"data/Synthetic-Persona-Chat_{split}.csv" for split in ("valid", "test")),
    ),
)
LOCOMO = DataSet(_locomo, on_github("snap-research/locomo", "data/locomo10.json"))
