"""The bAbI tasks (Weston et al. 2015, CC BY 3.0): finding, fetching and reading their files."""

import re
import shutil
import tarfile
from pathlib import Path

from tqdm import tqdm

from chatbot.errors import ChatbotError
from chatbot.knowledge.downloads import KnownSource, download
from chatbot.papers.memn2n import Example
from chatbot.papers.words import Words, words_of
from chatbot.scenarios import read_scenario

ARCHIVE = KnownSource(
    "The bAbI tasks",
    "http://parl.ai/downloads/babi/babi.tar.gz",
    19,
    "CC BY 3.0",
    "babi",
    "f7f0bee187efca0d81c3daac1b162cda4eb7f9505dee5ad6846eabbed3dbf92e",
)
TASKS = range(1, 21)
FOLDERS = {"1k": "en", "10k": "en-10k"}
_WANTED = re.compile(r"(?:^|/)((?:en|en-10k)/qa\d+_[\w-]+\.txt)$")


def fetch(folder: Path) -> Path:
    """The folder with the English tasks, which the first call downloads, checks and unpacks."""
    tasks, unfinished = folder / "babi", folder / "babi.part"
    if tasks.is_dir():
        return tasks
    with tqdm(
        desc=f"Downloading {ARCHIVE.address}", unit="B", unit_scale=True, leave=False, delay=0.5
    ) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        archive = download(ARCHIVE, folder, advance)
    unfinished.mkdir(exist_ok=True)
    with tarfile.open(archive) as members:
        for member in members:
            if (wanted := _WANTED.search(member.name)) and (source := members.extractfile(member)):
                (unfinished / wanted[1]).parent.mkdir(exist_ok=True)
                with (unfinished / wanted[1]).open("wb") as target:
                    shutil.copyfileobj(source, target)
    unfinished.replace(tasks)
    archive.unlink()
    return tasks


def find(data: Path, size: str, task: int, split: str) -> Path:
    """`data` is `en` or `en-10k` itself, or a folder up to three levels above it."""
    name = f"qa{task}_*_{split}.txt"
    own = [""] if data.name == FOLDERS[size] else []
    for folder in (*own, *("*/" * depth + f"{FOLDERS[size]}/" for depth in range(3))):
        for path in sorted([*data.glob(folder + name), *data.glob(f"{folder}{name}.gz")]):
            return path
    raise ChatbotError(f"{data} holds no {FOLDERS[size]}/{name}; unpack {ARCHIVE.address} there")


def read(path: Path) -> list[Example]:
    """A list or a path is one answer word, as in the paper."""
    examples: list[Example] = []
    facts: list[Words] = []
    for step in read_scenario(path).steps:
        if step.starts_afresh:
            facts = []
        if step.expected is None:
            facts.append(words_of(step.message))
        else:
            answer = step.expected.split(" | ")[0].replace(" & ", ", ").lower()
            examples.append(Example(tuple(facts), words_of(step.message), answer))
    if not examples:
        raise ChatbotError(f"{path} holds no question with an answer")
    return examples
