"""Reads a WordNet's relations, not its definitions: Princeton's database files, or WN-LMF XML."""

import re
import tarfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from chatbot.errors import ChatbotError
from chatbot.knowledge.builder import PackBuilder
from chatbot.knowledge.readers.source import Source, opened

KIND_OF, SYNONYM = "is a kind of", "synonym"
# Each relation under its pointer in the database files and its name in WN-LMF. Inverses add nothing.
_RELATIONS = {
    **dict.fromkeys(("@", "hypernym"), KIND_OF),
    **dict.fromkeys(("@i", "instance_hypernym"), "is a"),
    **dict.fromkeys(("#p", "holo_part"), "is part of"),
    **dict.fromkeys(("#m", "holo_member"), "is a member of"),
    **dict.fromkeys(("%s", "mero_substance"), "is made of"),
    **dict.fromkeys(("!", "antonym"), "opposite"),
    **dict.fromkeys(("*", "entails"), "entails"),
    **dict.fromkeys((">", "causes"), "causes"),
    **dict.fromkeys((";u", "exemplifies"), "usage"),
}
_PARTS_OF_SPEECH = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
_DATABASE_FILES = {f"{kind}.{part}" for kind in ("data", "index") for part in _PARTS_OF_SPEECH}
_POSITION_MARK = re.compile(r"\((a|p|ip)\)$")
_SYNONYM_RANK = 100


@dataclass
class Synset:
    """`words` maps each word to its sense number, 0 for the word's commonest sense."""

    words: dict[str, int] = field(default_factory=dict)
    links: list[tuple[str, str]] = field(default_factory=list)
    topic: int = 0


Synsets = dict[str, Synset]


def is_archive(source: Source) -> bool:
    return source.start[257:262] == b"ustar"


def read(source: Source, builder: PackBuilder) -> None:
    add_synsets(_read_archive(source) if is_archive(source) else _read_lmf(source), builder)


def add_synsets(synsets: Synsets, builder: PackBuilder) -> None:
    for key, synset in synsets.items():
        if not synset.words:
            continue
        head, *others = synset.words
        builder.labels[key] = head
        for word, sense in synset.words.items():
            builder.alias(key, word, sense)
        for word in others:
            builder.add(key, SYNONYM, spelt := f"word:{word}")
            builder.labels[spelt] = word
            builder.alias(spelt, word, _SYNONYM_RANK)
        for relation, target in synset.links:
            if target in synsets and synsets[target].words:
                builder.add(key, relation, target)


def read_folder(folder: Path) -> Synsets:
    files = {}
    for name in _DATABASE_FILES:
        if (folder / name).is_file():
            with opened(folder / name) as source:
                files[name] = list(source.lines())
    return _read_database(folder, files)


def _read_archive(source: Source) -> Synsets:
    files = {}
    try:
        with tarfile.open(fileobj=source.bytes, mode="r|") as archive:
            for member in archive:
                name = PurePosixPath(member.name).name
                if name in _DATABASE_FILES and member.isfile() and (file := archive.extractfile(member)):
                    files[name] = file.read().decode().splitlines()
    except tarfile.TarError as error:
        raise ChatbotError(f"{source.path} is a damaged archive") from error
    return _read_database(source.path, files)


def _read_database(path: Path, files: dict[str, list[str]]) -> Synsets:
    if "data.noun" not in files:
        raise ChatbotError(f"{path} holds no WordNet (it has no data.noun); name one file of facts")
    synsets: Synsets = {}
    for part, letter in _PARTS_OF_SPEECH.items():
        try:
            senses = _senses(files.get(f"index.{part}", []))
            for line in files.get(f"data.{part}", []):
                if line[:1].isdigit():
                    synsets[letter + line[:8]] = _synset(line.partition("|")[0].split(), senses)
        except (ValueError, IndexError) as error:
            raise ChatbotError(f"{path} has a malformed line in data.{part} or index.{part}") from error
    return synsets


def _senses(index: Iterable[str]) -> dict[tuple[str, str], int]:
    rows = (line.split() for line in index if line[:1].strip())
    return {(row[0], offset): sense for row in rows for sense, offset in enumerate(row[-int(row[2]) :])}


def _synset(cells: list[str], senses: dict[tuple[str, str], int]) -> Synset:
    end = 4 + 2 * int(cells[3], 16)
    words = [_POSITION_MARK.sub("", word) for word in cells[4:end:2]]
    synset = Synset({word.replace("_", " "): senses.get((word.lower(), cells[0]), 0) for word in words})
    synset.topic = int(cells[1])
    for at in range(end + 1, end + 1 + 4 * int(cells[end]), 4):
        if relation := _RELATIONS.get(cells[at]):
            synset.links.append((relation, cells[at + 2].replace("s", "a") + cells[at + 1]))
    return synset


def _read_lmf(source: Source) -> Synsets:
    synsets: Synsets = defaultdict(Synset)
    synset_of: dict[str, str] = {}
    word_of: dict[str, str] = {}
    english = None
    try:
        for event, element in ElementTree.iterparse(source.bytes, ("start", "end")):
            if event == "start":
                if element.tag in ("Lexicon", "LexiconExtension"):
                    english = element.get("language", "en").partition("-")[0] == "en"
            elif element.tag in ("LexicalEntry", "Synset"):
                if english and element.tag == "Synset":
                    _read_lmf_synset(element, synsets[element.get("id", "")], word_of)
                elif english:
                    _read_lmf_entry(element, synsets, synset_of, word_of)
                element.clear()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise ChatbotError(f"{source.path} is not well-formed XML: {error}") from error
    if english is None:
        raise ChatbotError(f"{source.path} is XML, but not a WordNet in the WN-LMF format")
    for synset in synsets.values():
        synset.links = [(relation, synset_of.get(target, target)) for relation, target in synset.links]
    return dict(synsets)


def _read_lmf_entry(
    entry: ElementTree.Element, synsets: Synsets, synset_of: dict[str, str], word_of: dict[str, str]
) -> None:
    lemma = entry.find("Lemma")
    if lemma is not None and (word := lemma.get("writtenForm", "").strip()):
        for number, sense in enumerate(entry.iterfind("Sense")):
            key = synset_of[sense.get("id", "")] = sense.get("synset", "")
            synsets[key].words[word] = number
            word_of[entry.get("id", "")] = word_of[sense.get("id", "")] = word
            synsets[key].links += _lmf_links(sense.iterfind("SenseRelation"))


def _read_lmf_synset(element: ElementTree.Element, synset: Synset, word_of: dict[str, str]) -> None:
    synset.links += _lmf_links(element.iterfind("SynsetRelation"))
    # `members` lists entries or senses in order. Without it, a word that chiefly means this is first.
    places = {word_of.get(member): place for place, member in enumerate(element.get("members", "").split())}
    synset.words = dict(
        sorted(synset.words.items(), key=lambda item: (places.get(item[0], len(places)), item[1]))
    )


def _lmf_links(elements: Iterable[ElementTree.Element]) -> list[tuple[str, str]]:
    found = ((_RELATIONS.get(each.get("relType", "")), each.get("target", "")) for each in elements)
    return [(relation, target) for relation, target in found if relation]
